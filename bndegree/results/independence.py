"""The results of `independence_test` and `independence_tests`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bndegree.formatting import exponentiate_p_value, format_count, format_names, format_p_value
from bndegree_fast.arrays import Floats, Ints
from bndegree_fast.learning.independence import (
    IndependenceStatistics,
    Statistic,
    compute_asymptotic_p_values,
    compute_log_valid_p_values,
)

_STATISTIC_NAMES = {"g": "G", "pearson": "Pearson's χ²", "mi": "mutual information"}


@dataclass(frozen=True, eq=False, repr=False)
class IndependenceResults:
    """A batch of independence tests, as arrays. ``results[i]`` is an `IndependenceResult`.

    Attributes
    ----------
    tests : sequence of tuple of str
        The conditioning variables of each test, followed by X and Y.
    kind : {"g", "pearson", "mi"}
    row_count : int
    assumptions : tuple of str
        Assumptions made while reading the table.
    """

    tests: Sequence[tuple[str, ...]]
    kind: Statistic
    row_count: int
    assumptions: tuple[str, ...]
    _statistics: IndependenceStatistics

    @cached_property
    def statistic(self) -> Floats:
        """The values of the statistic `kind`."""
        return self._statistics.select_values(self.kind, self.row_count)

    @property
    def df(self) -> Ints:
        """The degrees of freedom, from the states observed in each stratum."""
        return self._statistics.df

    @cached_property
    def p_value(self) -> Floats:
        """The asymptotic χ² p-values."""
        return compute_asymptotic_p_values(self._statistics, self.kind)

    @cached_property
    def log_valid_p_value(self) -> Floats:
        """The logarithms of `valid_p_value`, which do not underflow."""
        return compute_log_valid_p_values(self._statistics.g, self.df, self.row_count)

    @cached_property
    def valid_p_value(self) -> Floats:
        """The p-values that are valid at every sample size. They use G, whatever `kind` is."""
        return np.array([exponentiate_p_value(log_p) for log_p in self.log_valid_p_value.tolist()])

    def to_dict(self) -> dict[str, object]:
        """Convert to a JSON-compatible record.

        Returns
        -------
        dict
            The key "tests" holds the record of each test.
        """
        return {"tests": [self[index].to_dict() for index in range(len(self))]}

    def __len__(self) -> int:
        return len(self.tests)

    def __getitem__(self, index: int) -> IndependenceResult:
        return IndependenceResult(self, range(len(self))[index])

    def __repr__(self) -> str:
        return f"IndependenceResults({format_count(len(self), 'test')})"

    def __str__(self) -> str:
        return "\n".join(str(self[index]) for index in range(len(self)))


@dataclass(frozen=True, eq=False, repr=False)
class IndependenceResult:
    """One test of conditional independence."""

    _batch: IndependenceResults
    _index: int

    @property
    def statistic(self) -> float:
        """The value of the requested statistic."""
        return float(self._batch.statistic[self._index])

    @property
    def df(self) -> int:
        """The degrees of freedom, from the states observed in each stratum."""
        return int(self._batch.df[self._index])

    @property
    def p_value(self) -> float:
        """The asymptotic χ² p-value."""
        return float(self._batch.p_value[self._index])

    @property
    def valid_p_value(self) -> float:
        """A p-value that is valid at every sample size. It uses G, whatever the statistic is."""
        return float(self._batch.valid_p_value[self._index])

    @property
    def notes(self) -> list[str]:
        """Sentences on the assumptions, and on a test that has no degrees of freedom."""
        *given, x, y = self._batch.tests[self._index]
        scope = " in every stratum" if given else ""
        note = f"{x!r} or {y!r} is constant{scope}, so p = 1 is no evidence of independence."
        return [*self._batch.assumptions, *([] if self.df else [note])]

    def to_dict(self) -> dict[str, object]:
        """Convert to a JSON-compatible record.

        Returns
        -------
        dict
        """
        *given, x, y = self._batch.tests[self._index]
        names = ("statistic", "df", "p_value", "valid_p_value", "notes")
        record = {"x": x, "y": y, "given": given, "kind": self._batch.kind}
        return record | {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        *given, x, y = self._batch.tests[self._index]
        condition = f" given {format_names(given)}" if given else ""
        valid_p_value = format_p_value(float(self._batch.log_valid_p_value[self._index]))
        return (
            f"{x!r} and {y!r}{condition}: {_STATISTIC_NAMES[self._batch.kind]} = "
            f"{self.statistic:.6g}, df = {self.df}, asymptotic p = {self.p_value:.3g}; "
            f"at any sample size, {valid_p_value}" + ("" if self.df else f". {self.notes[-1]}")
        )
