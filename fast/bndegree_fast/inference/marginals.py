"""The marginal of every family under a network, and its counts in a sample of any size."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bndegree_fast.arrays import Floats, Ints
from bndegree_fast.inference.count_sampling import sample_multinomial
from bndegree_fast.inference.elimination import Elimination
from bndegree_fast.inference.factors import (
    Factor,
    build_log_factors,
    extract_subnetwork,
    find_ancestral_set,
    log_sum_exp,
)
from bndegree_fast.inference.ordering import TooWideError
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.networks.network import CodedNetwork

type Allocation = Callable[[NDArray[Any], Floats], NDArray[Any]]
"""Divides a total per context by probabilities of shape (state_count, context_count)."""


class CliqueTree:
    """`p` as a product of conditional distributions whose cliques cover `families`."""

    def __init__(self, p: CodedNetwork, families: Sequence[Sequence[int]]) -> None:
        arities = p.arities.tolist()
        self._scopes = [tuple(v for v in family if arities[v] > 1) for family in families]
        self._child_arities = [arities[family[-1]] for family in families]
        factors = build_log_factors(p)
        for scope in sorted(set(self._scopes) - {factor.scope for factor in factors}):
            factors.append(Factor(scope, np.broadcast_to(0.0, (1, *(arities[v] for v in scope)))))
        self._elimination = elimination = Elimination.from_factors(factors, arities)
        elimination.compute_total()
        cliques = map(elimination.multiply_bucket, range(len(elimination.order)))
        self._conditionals = [_normalize_clique(clique) for clique in cliques]

    @classmethod
    def from_graph(cls, p: CodedNetwork, graph: Graph) -> CliqueTree:
        """Build the tree that covers the families of `graph`."""
        return cls(p, [(*parents, child) for child, parents in enumerate(graph)])

    def compute_masses(self) -> list[Floats]:
        """Return the marginal of each family, in CPT layout."""
        return self._propagate_total(1.0, np.multiply)

    def sample_counts(self, row_count: int, generator: np.random.Generator) -> list[Ints]:
        """Return the counts of each family in one sample of `row_count` rows, in CPT layout."""
        return self._propagate_total(row_count, partial(sample_multinomial, generator=generator))

    def _propagate_total(self, total: float, allocate: Allocation) -> list[NDArray[Any]]:
        cliques = {len(self._conditionals): Factor((), np.array([total]))}

        def get_marginal(scope: tuple[int, ...]) -> NDArray[Any]:
            return cliques[self._elimination.find_bucket(scope)].marginalize(scope).values

        for index, (scope, conditional) in reversed(list(enumerate(self._conditionals))):
            probabilities = conditional.reshape(conditional.shape[1], -1)
            values = allocate(get_marginal(scope[1:]).ravel(), probabilities)
            cliques[index] = Factor(scope, values.reshape(conditional.shape))
        families = zip(self._scopes, self._child_arities, strict=True)
        return [get_marginal(scope).reshape(-1, arity) for scope, arity in families]


def _normalize_clique(clique: Factor) -> Factor:
    totals = log_sum_exp(clique.values)[:, None]
    return Factor(clique.scope, np.exp(clique.values - np.where(np.isinf(totals), 0, totals)))


def compute_family_masses(p: CodedNetwork, graph: Graph) -> list[Floats]:
    """Return P(xᵢ, πᵢ) of equation 4.2 for each family of `graph`, in CPT layout."""
    try:
        return CliqueTree.from_graph(p, graph).compute_masses()
    except TooWideError:
        # Each family's ancestral subnetwork may still be narrow. Late ones fail soonest.
        masses = {v: _compute_family_mass(p, (*graph[v], v)) for v in reversed(p.order)}
        return [masses[v] for v in range(len(graph))]


def _compute_family_mass(p: CodedNetwork, family: Sequence[int]) -> Floats:
    variables = find_ancestral_set(family, p.graph)
    tree = CliqueTree(extract_subnetwork(p, variables), [[variables.index(v) for v in family]])
    return tree.compute_masses()[0]
