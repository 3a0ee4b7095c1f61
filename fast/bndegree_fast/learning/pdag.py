"""Partially directed acyclic graphs: equivalence classes, and the orientation phase of PC."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from bndegree_fast.arrays import Bools, Floats
from bndegree_fast.learning.skeleton import ColliderVotes, Triple
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.search.constraints import CodedConstraints

type Edge = tuple[int, int]
type ConflictKind = Literal["disagreement", "undecided", "overruled", "forced", "cycle", "limit"]

MIN_ADJACENCY_PROBABILITY = 0.5
MIN_DIRECTION_PROBABILITY = 0.9
"""The thresholds of `build_consensus_pdag`; the second is conditional on adjacency."""


@dataclass(frozen=True)
class PDAG:
    """A graph with directed and undirected edges, and no directed cycle."""

    directed: Graph
    undirected: tuple[Edge, ...]


@dataclass(frozen=True)
class CodedConflict:
    """A substructure on which no DAG agrees with all tests and constraints."""

    kind: ConflictKind
    variables: tuple[int, ...]
    """A triple; or for `cycle` and `limit`, the tail and head of an omitted arc."""


@dataclass(frozen=True)
class Orientation:
    """The result of `orient_skeleton`."""

    pdag: PDAG
    extension: Graph
    """A DAG that contains the arcs of `pdag` and orients its other edges."""
    conflicts: tuple[CodedConflict, ...]


def compute_equivalence_class(graph: Graph, constraints: CodedConstraints) -> PDAG:
    """Return the CPDAG of `graph`, oriented further where `constraints` exclude the reverse arc."""
    arcs = [(parent, child) for child, parents in enumerate(graph) for parent in parents]
    builder = _PDAGBuilder(len(graph), arcs)
    for child, parents in enumerate(graph):
        for first, second in combinations(parents, 2):
            if second not in builder.neighbors[first]:
                builder.orient_edge(first, child)
                builder.orient_edge(second, child)
    for tail, head in arcs:
        if not (constraints.is_optional[tail, head] and constraints.free_parent_counts[tail]):
            builder.orient_edge(tail, head)
    builder.apply_meek_rules()
    return builder.build_pdag()


def build_consensus_pdag(arc_probabilities: Floats, constraints: CodedConstraints) -> PDAG:
    """Summarize `arc_probabilities`, indexed by parent and child, as the probable edges.

    A probable direction alone is not evidence: in the class of A — B — C, two of the three DAGs
    have B → A. So an edge is directed only if it is also compelled in the consensus DAG.
    """
    adjacency = arc_probabilities + arc_probabilities.T
    edges = [
        (a, b) for a, b in np.argwhere(np.triu(adjacency) > MIN_ADJACENCY_PROBABILITY).tolist()
    ]
    builder = _PDAGBuilder(len(adjacency), edges)
    arcs = [max(edge, edge[::-1], key=arc_probabilities.__getitem__) for edge in edges]
    for arc in sorted(arcs, key=lambda arc: -arc_probabilities[arc]):
        builder.orient_edge(*(arc if builder.can_orient(*arc) else arc[::-1]))
    compelled = compute_equivalence_class(builder.build_pdag().directed, constraints).directed
    consensus = _PDAGBuilder(len(adjacency), edges)
    for tail, head in arcs:
        is_probable = (
            arc_probabilities[tail, head] >= MIN_DIRECTION_PROBABILITY * adjacency[tail, head]
        )
        if is_probable and tail in compelled[head]:
            consensus.orient_edge(tail, head)
    return consensus.build_pdag()


def orient_skeleton(
    is_adjacent: Bools,
    constraints: CodedConstraints,
    count_votes: Callable[[Bools], dict[Triple, ColliderVotes]],
) -> Orientation:
    """Orient a skeleton by `constraints`, then by collider votes, then by Meek's rules.

    `count_votes` receives the adjacency matrix, without the edges that the constraints remove.
    """
    is_adjacent, is_allowed = is_adjacent.copy(), constraints.is_allowed
    builder = _PDAGBuilder(len(is_adjacent), ((a, b) for a, b in np.argwhere(is_adjacent).tolist()))
    conflicts = []
    is_irreversible = is_adjacent & is_allowed & ~is_allowed.T & ~constraints.is_required
    for is_oriented in (constraints.is_required, is_irreversible):
        for head, tail in np.argwhere(is_oriented).tolist():
            if builder.can_orient(tail, head):
                builder.orient_edge(tail, head)
            else:
                builder.remove_edge(tail, head)
                is_adjacent[tail, head] = is_adjacent[head, tail] = False
                conflicts.append(CodedConflict("cycle", (tail, head)))
    conflicts += _orient_colliders(builder, count_votes(is_adjacent))
    builder.apply_meek_rules()
    extension, new_colliders = builder.find_extension(constraints.max_in_degrees.tolist())
    conflicts += [CodedConflict("forced", triple) for triple in new_colliders]
    return Orientation(builder.build_pdag(), extension, tuple(conflicts))


def _orient_colliders(
    builder: _PDAGBuilder, votes: dict[Triple, ColliderVotes]
) -> list[CodedConflict]:
    """Apply the majority rule. Among conflicting colliders, the highest p-value has priority."""
    conflicts = []
    for triple, vote in sorted(votes.items(), key=lambda item: -item[1].max_collider_p_value):
        *ends, middle = triple
        is_collider = vote.collider_count > vote.noncollider_count
        if vote.collider_count == vote.noncollider_count:
            builder.ambiguous_triples.add(triple)
            conflicts.append(CodedConflict("undecided", triple))
        elif is_collider and not all(builder.can_orient(end, middle) for end in ends):
            builder.ambiguous_triples.add(triple)
            conflicts.append(CodedConflict("overruled", triple))
        else:
            for end in ends if is_collider else ():
                builder.orient_edge(end, middle)
            if vote.collider_count and vote.noncollider_count:
                conflicts.append(CodedConflict("disagreement", triple))
    return conflicts + [
        CodedConflict("forced", triple)
        for triple, vote in votes.items()
        if vote.noncollider_count > vote.collider_count
        and builder.parents[triple[2]].issuperset(triple[:2])
    ]


class _PDAGBuilder:
    """The working state of one orientation. Its directed part never has a cycle."""

    def __init__(self, variable_count: int, edges: Iterable[Edge]) -> None:
        self.neighbors: list[set[int]] = [set() for _ in range(variable_count)]
        for first, second in edges:
            self.neighbors[first].add(second)
            self.neighbors[second].add(first)
        self.undirected_neighbors = [set(neighbors) for neighbors in self.neighbors]
        self.parents: list[set[int]] = [set() for _ in range(variable_count)]
        # No rule may assume that these are colliders, or that they are not.
        self.ambiguous_triples: set[Triple] = set()

    def build_pdag(self) -> PDAG:
        edges = tuple((tail, head) for tail, head in self._list_undirected_arcs() if tail < head)
        return PDAG(tuple(tuple(sorted(parents)) for parents in self.parents), edges)

    def can_orient(self, tail: int, head: int) -> bool:
        """Return whether the arc would leave the graph acyclic, visiting only its ancestors."""
        ancestors, stack = {tail}, [tail]
        while stack and head not in ancestors:
            stack += (unvisited := self.parents[stack.pop()] - ancestors)
            ancestors |= unvisited
        return head not in ancestors

    def orient_edge(self, tail: int, head: int) -> None:
        self.undirected_neighbors[tail].discard(head)
        self.undirected_neighbors[head].discard(tail)
        self.parents[head].add(tail)

    def remove_edge(self, first: int, second: int) -> None:
        for variable, neighbor in ((first, second), (second, first)):
            self.neighbors[variable].discard(neighbor)
            self.undirected_neighbors[variable].discard(neighbor)

    def apply_meek_rules(self) -> None:
        """Apply Meek's four rules to a fixed point, skipping edges compelled in both directions."""
        is_changed = True
        while is_changed:
            arcs = {arc: None for arc in self._list_undirected_arcs() if self._is_compelled(*arc)}
            is_changed = False
            for tail, head in arcs:
                if (head, tail) not in arcs and self.can_orient(tail, head):
                    self.orient_edge(tail, head)
                    is_changed = True

    def find_extension(self, max_in_degrees: list[int]) -> tuple[Graph, list[Triple]]:
        """Return a consistent extension (Dor and Tarsi), and the colliders it had to add, if any.

        The extension satisfies `max_in_degrees` if any consistent extension does.
        """
        remaining = set(range(len(self.neighbors)))
        graph: list[tuple[int, ...]] = [()] * len(remaining)
        new_colliders: list[Triple] = []

        def find_violations(sink: int) -> tuple[list[Triple], bool]:
            parents = sorted(self.neighbors[sink] & remaining)
            colliders = [
                (first, second, sink)
                for first, second in combinations(parents, 2)
                if self._is_noncollider(first, second, sink)
                and {first, second} & self.undirected_neighbors[sink]
            ]
            return colliders, len(parents) > max_in_degrees[sink]

        def is_sink(variable: int) -> bool:
            neighbors = self.neighbors[variable] & remaining
            return not neighbors - self.undirected_neighbors[variable] - self.parents[variable]

        violations = {v: find_violations(v) for v in remaining if is_sink(v)}
        while remaining:
            sink = min(violations, key=lambda v: (len(violations[v][0]), violations[v][1], -v))
            new_colliders += violations.pop(sink)[0]
            remaining.remove(sink)
            graph[sink] = tuple(sorted(self.neighbors[sink] & remaining))
            violations |= {v: find_violations(v) for v in graph[sink] if is_sink(v)}
        return tuple(graph), new_colliders

    def _list_undirected_arcs(self) -> list[Edge]:
        """List both directions of each undirected edge."""
        items = enumerate(self.undirected_neighbors)
        return [(tail, head) for tail, heads in items for head in sorted(heads)]

    def _is_noncollider(self, first: int, second: int, middle: int) -> bool:
        triple = (min(first, second), max(first, second), middle)
        return second not in self.neighbors[first] and triple not in self.ambiguous_triples

    def _is_compelled(self, tail: int, head: int) -> bool:
        """Return whether one of Meek's rules, tried in order, orients `tail` → `head`."""
        if any(self._is_noncollider(parent, head, tail) for parent in self.parents[tail]):
            return True
        intermediates = self.parents[head] & self.neighbors[tail]
        if any(tail in self.parents[intermediate] for intermediate in intermediates):
            return True
        pairs = combinations(intermediates & self.undirected_neighbors[tail], 2)
        if any(self._is_noncollider(first, second, tail) for first, second in pairs):
            return True
        return any(
            self._is_noncollider(source, head, tail)
            for intermediate in intermediates
            for source in self.parents[intermediate] & self.undirected_neighbors[tail]
        )
