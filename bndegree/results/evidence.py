"""The results of the component tests, with variable names."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from bndegree.formatting import exponentiate_p_value, format_count, format_p_value


@dataclass(frozen=True)
class ComponentTestResult:
    """The result of one component test. Its p-value is adjusted for the other components.

    Attributes
    ----------
    route : {"witness", "likelihood", "collisions"}
        Name of the component test.
    status : {"evidence", "no evidence", "not run"}
        "no evidence" means that the test ran, and that its p-value exceeds 0.25 or that of an
        earlier component.
    log_p_value : float
        Logarithm of the p-value: 0 without evidence, and NaN if the test did not run.
    text : str
        The evidence in words, or the reason why there is none.
    variables : tuple of str
        The witness, if there is one. Against a given graph, the tested node comes first.
    details : mapping
        Further JSON keys, which depend on the component.
    """

    route: str
    status: Literal["evidence", "no evidence", "not run"]
    log_p_value: float
    text: str
    variables: tuple[str, ...] = ()
    details: Mapping[str, object] = field(default_factory=dict)

    @property
    def p_value(self) -> float:
        """The adjusted p-value, or NaN if the test did not run."""
        return math.nan if self.status == "not run" else exponentiate_p_value(self.log_p_value)

    def to_dict(self) -> dict[str, object]:
        """Return the JSON object, in which a test that did not run has null p-values."""
        has_run = self.status != "not run"
        return {
            "route": self.route,
            "status": self.status,
            "p_value": self.p_value if has_run else None,
            "log_p_value": self.log_p_value if has_run else None,
            "text": self.text,
            "variables": list(self.variables),
            **self.details,
        }

    def __str__(self) -> str:
        outcome = format_p_value(self.log_p_value) if self.status == "evidence" else self.status
        return f"{self.route.capitalize()} test ({outcome}): {self.text}"


@dataclass(frozen=True)
class ViolationResult:
    """An independence that the graph implies and the data reject.

    Attributes
    ----------
    variable : str
        The tested node.
    others : tuple of str
        Non-descendants on which it depends.
    given : tuple of str
        Its parents in the graph.
    mutual_information : float
        Plug-in estimate of the conditional mutual information, in nats.
    log_p_value : float
        Logarithm of the p-value, adjusted for all tests of the graph.
    """

    variable: str
    others: tuple[str, ...]
    given: tuple[str, ...]
    mutual_information: float
    log_p_value: float

    @property
    def p_value(self) -> float:
        """The adjusted p-value."""
        return exponentiate_p_value(self.log_p_value)

    def format_cells(self) -> dict[str, str]:
        """Return one row of the table of violations, by column heading."""
        return {
            "variable": self.variable,
            "depends on": ", ".join(self.others),
            "given": ", ".join(self.given) or "–",
            "mutual information": f"{self.mutual_information:.3g}",
            "adjusted p-value": format_p_value(self.log_p_value)[4:],
        }

    def to_dict(self) -> dict[str, object]:
        """Return the JSON object."""
        sets = {"others": list(self.others), "given": list(self.given)}
        return {**vars(self), **sets, "p_value": self.p_value}


@dataclass(frozen=True)
class RepairResult:
    """Arcs to add to the graph, after those of the earlier repairs.

    Attributes
    ----------
    arcs : tuple of (str, str)
        Pairs of a parent and a child. Their direction is not a causal claim.
    mutual_information : float
        Increase in the maximum log-likelihood per row.
    violation_count : int
        Number of further violations that the graph then no longer implies.
    """

    arcs: tuple[tuple[str, str], ...]
    mutual_information: float
    violation_count: int

    def to_dict(self) -> dict[str, object]:
        """Return the JSON object."""
        return {**vars(self), "arcs": [list(arc) for arc in self.arcs]}

    def __str__(self) -> str:
        arcs = join_names(tuple(" → ".join(arc) for arc in self.arcs))
        return f"{arcs} (removes {format_count(self.violation_count, 'violation')})"


def join_names(names: tuple[str, ...]) -> str:
    """Join `names` with commas and a final "and"."""
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)
