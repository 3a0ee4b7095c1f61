"""Conditional probability tables with the names of their states."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from itertools import islice, product

from bndegree.formatting import format_table
from bndegree_fast.arrays import Floats

_MAX_PRINTED_ROW_COUNT = 1000


@dataclass(frozen=True, eq=False, repr=False)
class LabeledCpt:
    """The distribution of one variable for each configuration of its parents.

    Attributes
    ----------
    variable : str
    states : tuple of str
        The states of `variable`, one per column of `values`.
    parent_states : mapping from str to tuple of str
        The parents in order, with their states.
    values : ndarray of shape (configuration_count, len(states))
        The probabilities. The last parent changes fastest along the rows.
    """

    variable: str
    states: tuple[str, ...]
    parent_states: Mapping[str, tuple[str, ...]]
    values: Floats

    def to_dict(self) -> dict[str, object]:
        """Return the table in a JSON-serializable form.

        Returns
        -------
        dict
            `variable`, `parents`, and `rows`, each with `given` and `probabilities` by name.
        """
        rows = [
            {
                "given": dict(zip(self.parent_states, configuration, strict=True)),
                "probabilities": dict(zip(self.states, probabilities, strict=True)),
            }
            for configuration, probabilities in zip(
                product(*self.parent_states.values()), self.values.tolist(), strict=True
            )
        ]
        return {"variable": self.variable, "parents": list(self.parent_states), "rows": rows}

    def __repr__(self) -> str:
        header, *rows = self._format_cells()
        return format_table([dict(zip(header, row, strict=True)) for row in rows])

    def _repr_html_(self) -> str:
        header, *rows = self._format_cells()
        lines = [
            "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
            for tag, cells in [("th", header), *(("td", row) for row in rows)]
        ]
        return "\n".join(["<table>", *lines, "</table>"])

    def _format_cells(self) -> list[list[str]]:
        """Return the header and the first rows."""
        header = [*self.parent_states, *(f"P({self.variable}={state})" for state in self.states)]
        configurations = islice(product(*self.parent_states.values()), _MAX_PRINTED_ROW_COUNT)
        rows = [
            [*configuration, *(f"{probability:.4g}" for probability in probabilities)]
            for configuration, probabilities in zip(configurations, self.values, strict=False)
        ]
        if omitted_count := len(self.values) - len(rows):
            rows.append([f"({omitted_count:,} more rows)", *[""] * (len(header) - 1)])
        return [header, *rows]
