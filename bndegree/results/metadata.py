"""Metadata that every result computed from a table carries."""

import math
from dataclasses import dataclass
from functools import cache

from bndegree.formatting import format_table_size
from bndegree.model.table import Table
from bndegree_fast.runtime.budget import Budget, BudgetOverrun

# An overrun within this factor of the budget means that the step ran and stopped early.
_EARLY_STOP_FACTOR = 1.2


@dataclass(frozen=True)
class RunMetadata:
    """Input size, settings and caveats of one computation.

    Attributes
    ----------
    row_count : int
        Number of rows in the table.
    used_row_count : int
        Number of rows used: fewer than `row_count` if the budget required a random subsample.
    variables : tuple of str
        Names of the columns.
    seed : int
        Seed of the random number generators.
    operation_limit : float
        The `budget` argument.
    assumptions : tuple of str
        Assumptions made while reading the table or interpreting the arguments.
    overruns : tuple of BudgetOverrun
        Steps that the budget did not cover.
    """

    row_count: int
    used_row_count: int
    variables: tuple[str, ...]
    seed: int
    operation_limit: float
    assumptions: tuple[str, ...]
    overruns: tuple[BudgetOverrun, ...]

    @classmethod
    def from_table(
        cls,
        table: Table,
        seed: int,
        budget: Budget,
        *,
        used_row_count: int | None = None,
        assumptions: tuple[str, ...] = (),
    ) -> RunMetadata:
        """Record a finished computation. `assumptions` are appended to those of `table`."""
        return cls(
            table.rows,
            table.rows if used_row_count is None else used_row_count,
            table.variables,
            seed,
            budget.operation_limit,
            (*table.assumptions, *assumptions),
            tuple(budget.overruns),
        )

    @property
    def heading(self) -> str:
        """The sentence that states the size of the table."""
        return format_table_size(self.row_count, len(self.variables))

    @property
    def notes(self) -> list[str]:
        """Sentences on the assumptions, the subsample and the budget."""
        notes = list(self.assumptions)
        if self.used_row_count < self.row_count:
            notes.append(f"The test used a random subsample of {self.used_row_count:,} rows.")
        if self.overruns:
            steps = "; ".join(map(self._format_overrun, self.overruns))
            notes.append(
                f"The budget of {self.operation_limit:.2g} operations did not cover: {steps}. "
                "A larger budget may improve the result; every stated guarantee still holds."
            )
        return notes

    @property
    def software(self) -> str:
        """The versions and the seed that reproduce the result."""
        versions = get_versions()
        return f"bndegree {versions['bndegree']}, numpy {versions['numpy']}, seed {self.seed}"

    def to_dict(self) -> dict[str, object]:
        """Return the JSON keys that all results share."""
        return {
            "rows": self.row_count,
            "variables": len(self.variables),
            "rows_used": self.used_row_count,
            "seed": self.seed,
            "versions": dict(get_versions()),
            "budget": self.operation_limit,
            "assumptions": list(self.assumptions),
            "shortfalls": [dict(vars(overrun)) for overrun in self.overruns],
        }

    def _format_overrun(self, overrun: BudgetOverrun) -> str:
        if math.isinf(overrun.budget_needed):
            return f"{overrun.step} (too large for any budget)"
        if overrun.budget_needed < _EARLY_STOP_FACTOR * self.operation_limit:
            return f"{overrun.step} (stopped early)"
        return f"{overrun.step} (needs {overrun.budget_needed:.1e} or more)"


@cache
def get_versions() -> dict[str, str]:
    """Return the versions that determine the random streams, which numpy may change."""
    from importlib.metadata import version

    return {package: version(package) for package in ("bndegree", "numpy")}
