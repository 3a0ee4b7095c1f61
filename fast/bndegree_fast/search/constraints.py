"""Constraints on the structure of a DAG, as arrays."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bndegree_fast.arrays import ABSENT, Bools, Ints, Sets
from bndegree_fast.networks.graphs import Graph


@dataclass(frozen=True, eq=False)
class CodedConstraints:
    """The feasible DAGs, on variable indices. The graph `required` must itself be feasible."""

    max_in_degrees: Ints
    required: Graph
    is_optional: Bools
    """Indexed by child and parent: whether the arc is neither required nor forbidden."""

    @cached_property
    def required_counts(self) -> Ints:
        """The number of required parents of each variable."""
        return np.array([len(parents) for parents in self.required])

    @cached_property
    def optional_counts(self) -> Ints:
        """The number of variables from which each variable can select optional parents."""
        return np.array([np.count_nonzero(row) for row in self.is_optional])

    @cached_property
    def free_parent_counts(self) -> Ints:
        """The maximum number of optional parents of each variable."""
        counts: Ints = np.minimum(self.max_in_degrees - self.required_counts, self.optional_counts)
        return counts

    @cached_property
    def max_in_degree(self) -> int:
        """The maximum in-degree of any feasible family."""
        return int((self.free_parent_counts + self.required_counts).max())

    @cached_property
    def is_required(self) -> Bools:
        """Indexed by child and parent: whether the arc is required."""
        return build_arc_matrix(self.required)

    @cached_property
    def is_allowed(self) -> Bools:
        """Indexed by child and parent: whether some feasible family contains the arc."""
        return self.is_required | (self.is_optional & (self.free_parent_counts > 0)[:, None])

    def limit_free_parents(self, max_count: int) -> CodedConstraints:
        """Return these constraints with at most `max_count` optional parents per variable."""
        limits = np.minimum(self.max_in_degrees, self.required_counts + max_count)
        return replace(self, max_in_degrees=limits)

    def check_families(self, children: Ints, parents: Sets) -> Bools:
        """Return whether each family ``(children[i], parents[i])`` is feasible."""
        is_parent, arcs = parents != ABSENT, (children[:, None], parents)
        optional_counts = (self.is_optional[arcs] & is_parent).sum(axis=1)
        required_counts = (self.is_required[arcs] & is_parent).sum(axis=1)
        in_degrees = is_parent.sum(axis=1)
        is_feasible: Bools = (
            (required_counts == self.required_counts[children])
            & (optional_counts + required_counts == in_degrees)
            & (in_degrees <= self.max_in_degrees[children])
        )
        return is_feasible


def build_arc_matrix(graph: Graph) -> Bools:
    """Return the adjacency matrix of `graph`, indexed by child and parent."""
    arcs = np.zeros((len(graph), len(graph)), dtype=np.bool_)
    for child, parents in enumerate(graph):
        if parents:
            arcs[child, list(parents)] = True
    return arcs


def build_constraints(
    max_in_degrees: Ints, required: Graph, is_forbidden: Bools | None = None
) -> CodedConstraints:
    """Combine in-degree limits, `required` arcs and `is_forbidden`, indexed by child and parent."""
    is_optional = np.ones((len(required),) * 2, np.bool_) if is_forbidden is None else ~is_forbidden
    np.fill_diagonal(is_optional, False)
    for child, parents in enumerate(required):
        for parent in parents:
            is_optional[child, parent] = is_optional[parent, child] = False
    sorted_required = tuple(tuple(sorted(parents)) for parents in required)
    return CodedConstraints(max_in_degrees, sorted_required, is_optional)


def coerce_constraints(limit: CodedConstraints | int, variable_count: int) -> CodedConstraints:
    """Return `limit` as constraints; an integer is a maximum in-degree for every variable."""
    if isinstance(limit, CodedConstraints):
        return limit
    max_in_degrees = np.full(variable_count, min(limit, variable_count - 1))
    return build_constraints(max_in_degrees, ((),) * variable_count)
