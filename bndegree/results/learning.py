"""The result of `learn`."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from bndegree.formatting import format_count, format_upper_bound, wrap_paragraphs
from bndegree.model.names import NamedGraph, decode_graph
from bndegree.model.network import Network
from bndegree.model.table import Table
from bndegree.results.metadata import RunMetadata
from bndegree.results.settings import (
    SCORE_NAMES,
    Arc,
    StructureConstraints,
    describe_score,
    serialize_score,
)
from bndegree_fast.learning.canonical import LearningProblem
from bndegree_fast.learning.pdag import PDAG, compute_equivalence_class
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.networks.network import fit_network
from bndegree_fast.scores.families import Score, compute_arc_losses
from bndegree_fast.search.structure import SearchResult

Method = Literal["search", "climb", "tabu", "tree", "exact", "pc"]

_METHOD_NAMES = {
    "search": "simulated annealing over variable orders",
    "climb": "hill climbing",
    "tabu": "tabu search",
    "tree": "the Chow–Liu algorithm",
    "exact": "exact search",
    "pc": "the PC-stable algorithm",
}
_CONFLICT_TEMPLATES = {
    "disagreement": "The tests disagree on the collider {0} → {2} ← {1}; the majority decided.",
    "undecided": "The tests do not decide whether {0} → {2} ← {1} is a collider.",
    "overruled": "The collider {0} → {2} ← {1} contradicts a stronger test or a constraint.",
    "forced": "Other arcs force the collider {0} → {2} ← {1}, which the tests contradict.",
    "cycle": "{0} → {1} was omitted: it would create a cycle, and its reverse is forbidden.",
    "limit": "{0} → {1} was omitted from the graph to satisfy the maximum in-degree.",
}
_MAX_PRINTED_CONFLICTS = 8


@dataclass(frozen=True)
class Conflict:
    """A substructure on which the tests of PC contradict each other or the constraints.

    Attributes
    ----------
    kind : {"disagreement", "undecided", "overruled", "forced", "cycle", "limit"}
    variables : tuple of str
        The two ends of a triple and its middle; for "cycle" and "limit", the omitted arc.
    """

    kind: str
    variables: tuple[str, ...]

    def __str__(self) -> str:
        return _CONFLICT_TEMPLATES[self.kind].format(*self.variables)


@dataclass(frozen=True)
class LearnedArc:
    """One arc of a learned DAG.

    Attributes
    ----------
    parent, child : str
    directed : bool
        False if the edge is undirected in the equivalence class.
    score_loss : float
        The decrease in score, in nats, if only this arc is removed.
    """

    parent: str
    child: str
    directed: bool
    score_loss: float

    def __str__(self) -> str:
        return f"{self.parent} {'→' if self.directed else '—'} {self.child}"


@dataclass(frozen=True)
class LearnSettings:
    """The validated arguments of `learn` that are neither constraints nor run metadata."""

    method: Method
    score: Score
    pseudocount: float
    alpha: float
    restart_count: int


@dataclass(frozen=True, eq=False, repr=False)
class LearnResult:
    """A learned DAG, with its score, optimality gap and equivalence class.

    Attributes
    ----------
    score : float
        The score of `graph`, in nats.
    conflicts : list of Conflict
        Contradictions among the tests of PC; empty for the other methods.
    settings : LearnSettings
    constraints : StructureConstraints
    metadata : RunMetadata
    """

    score: float
    conflicts: list[Conflict]
    settings: LearnSettings
    constraints: StructureConstraints
    metadata: RunMetadata
    _table: Table
    _problem: LearningProblem
    _search: SearchResult
    _pc_pdag: PDAG | None

    @property
    def graph(self) -> NamedGraph:
        """The parents of each variable."""
        return decode_graph(self._coded_graph, self.metadata.variables)

    @property
    def optimal(self) -> bool:
        """Whether an exact solver certified, to nine digits, that no feasible DAG scores higher."""
        return self._search.solver is not None

    @property
    def gap(self) -> float:
        """An upper bound on the optimal score minus `score`; infinite if none is known."""
        return self._search.gap

    @cached_property
    def network(self) -> Network:
        """The network on `graph`, fitted with the `pseudocount` argument."""
        coded = fit_network(self._table.packed, self._coded_graph, self.settings.pseudocount)
        return Network.from_coded(coded, self._table.states)

    @property
    def directed(self) -> list[Arc]:
        """The arcs, as (parent, child), that all DAGs of the equivalence class share."""
        return decode_pdag(self._pdag, self._problem, self.metadata.variables)[0]

    @property
    def undirected(self) -> list[Arc]:
        """The edges whose direction differs among the DAGs of the equivalence class."""
        return decode_pdag(self._pdag, self._problem, self.metadata.variables)[1]

    @cached_property
    def arcs(self) -> tuple[LearnedArc, ...]:
        """The arcs of `graph`, by descending loss in score if removed."""
        names = [self.metadata.variables[index] for index in self._problem.order.columns]
        losses = compute_arc_losses(self._problem.table, self._search.graph, self.settings.score)
        arcs = (
            LearnedArc(names[parent], names[child], parent in self._pdag.directed[child], loss)
            for (parent, child), loss in losses.items()
        )
        return tuple(sorted(arcs, key=lambda arc: -arc.score_loss))

    @property
    def heading(self) -> str:
        """The sentence that states the size of the table."""
        return self.metadata.heading

    @property
    def summary(self) -> str:
        """The sentences that state the score and its optimality."""
        score_name = SCORE_NAMES[self.settings.score.kind]
        text = f"Found {self._format_arc_count()}, with {score_name} {self.score:,.4f}."
        if self.optimal:
            return f"{text} That is the optimum among {self.constraints.description}."
        if self.gap < math.inf:
            return f"{text} The optimum is at most {format_upper_bound(self.gap)} higher."
        return f"{text} A graph with a higher score may exist."

    @property
    def notes(self) -> list[str]:
        """Sentences on the assumptions, the budget and the conflicts."""
        notes = self.metadata.notes
        if self.settings.method == "pc":
            notes.append("The tests of PC are asymptotic, and its graph has no error guarantee.")
        notes += map(str, self.conflicts[:_MAX_PRINTED_CONFLICTS])
        if (omitted_count := len(self.conflicts) - _MAX_PRINTED_CONFLICTS) > 0:
            notes.append(f"The result lists {format_count(omitted_count, 'more conflict')}.")
        return notes

    @property
    def method_text(self) -> str:
        """A paragraph that describes the method, for a publication."""
        settings, criterion = self.settings, describe_score(self.settings.score)
        if settings.method == "pc":
            criterion = f"asymptotic G tests at level {settings.alpha:g} and the majority rule"
        return (
            f"The network was learned by {self._search.solver or _METHOD_NAMES[settings.method]}, "
            f"with {criterion}, among {self.constraints.description} ({self.metadata.software}). "
            f"{self.summary}"
        )

    def to_dict(self) -> dict[str, object]:
        """Convert to the record that ``--json`` prints.

        Returns
        -------
        dict
        """
        return {
            "graph": self.graph,
            "score": self.score,
            "optimal": self.optimal,
            "gap": self.gap,
            "summary": self.summary,
            "method": self.settings.method,
            "scoring": serialize_score(self.settings.score),
            "directed": self.directed,
            "undirected": self.undirected,
            "arcs": [dict(vars(arc)) for arc in self.arcs],
            "conflicts": [vars(conflict) | {"text": str(conflict)} for conflict in self.conflicts],
            **self.constraints.to_dict(),
            **self.metadata.to_dict(),
        }

    @cached_property
    def _coded_graph(self) -> Graph:
        return self._problem.order.restore_graph(self._search.graph)

    @cached_property
    def _pdag(self) -> PDAG:
        if self._pc_pdag:
            return self._pc_pdag
        return compute_equivalence_class(self._search.graph, self._problem.constraints)

    def _format_arc_count(self) -> str:
        return format_count(sum(map(len, self._search.graph)), "arc")

    def __repr__(self) -> str:
        arc_count = self._format_arc_count()
        return f"LearnResult({arc_count}, score={self.score:.4f}, optimal={self.optimal})"

    def __str__(self) -> str:
        lines = [f"  {arc.score_loss:15,.2f}  {arc}" for arc in self.arcs]
        lines = ["  loss if removed  edge", *lines] if lines else []
        if undirected_count := sum(not arc.directed for arc in self.arcs):
            lines.append(
                f"The data do not determine the direction of "
                f"{format_count(undirected_count, 'edge')} (—); the network uses left to right."
            )
        return wrap_paragraphs([self.heading, self.summary, *lines, *self.notes])

    def _repr_html_(self) -> str:
        from bndegree.reports.results import render_fragment

        return render_fragment(self)


def decode_pdag(
    pdag: PDAG, problem: LearningProblem, names: tuple[str, ...]
) -> tuple[list[Arc], list[Arc]]:
    """Return the directed and the undirected edges of the canonical `pdag`, by name."""
    graph = decode_graph(problem.order.restore_graph(pdag.directed), names)
    edges = sorted(map(problem.order.restore_variables, pdag.undirected))
    return (
        [(parent, child) for child, parents in graph.items() for parent in parents],
        [(names[first], names[second]) for first, second in edges],
    )
