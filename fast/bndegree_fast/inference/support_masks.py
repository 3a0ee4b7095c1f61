"""Sets of cells that factorize over a graph, and their probability under a network."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from bndegree_fast.arrays import Bools
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.inference.elimination import Elimination, iter_cell_blocks
from bndegree_fast.inference.factors import (
    Factor,
    build_cpt_factors,
    build_log_factors,
    evaluate_factors,
    extract_subnetwork,
    find_ancestral_set,
    reindex_parents,
)
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.networks.network import CodedNetwork


@dataclass(frozen=True, eq=False)
class SupportMask:
    """The cells in which every family's configuration is flagged.

    `families` has one Boolean array per variable, in the layout of its CPT on `graph`.
    """

    graph: Graph
    families: tuple[Bools, ...]

    @classmethod
    def from_arities(cls, arities: Iterable[int]) -> SupportMask:
        """Return the mask that contains every cell."""
        families = tuple(np.ones((1, arity), dtype=np.bool_) for arity in arities)
        return cls(((),) * len(families), families)

    def build_log_indicators(self) -> list[Factor]:
        """Return a factor of 0 and −∞ for each family that excludes a configuration."""
        return [
            Factor(scope, np.where(flags, 0.0, -np.inf))
            for scope, flags in build_cpt_factors(self.graph, self.families)
            if not flags.all()
        ]

    def find_constrained_variables(self) -> set[int]:
        """Return the variables of the families that exclude a configuration."""
        children = (child for child, flags in enumerate(self.families) if not flags.all())
        return {v for child in children for v in (*self.graph[child], child)}

    def contains_rows(self, table: PackedTable) -> Bools:
        """Return whether each stored row of `table` is in the support."""
        return np.isfinite(evaluate_factors(table, self.build_log_indicators()))

    def flag_cells(self) -> Bools:
        """Return whether each cell, in lexicographic order, is in the support."""
        arities = [flags.shape[1] for flags in self.families]
        blocks = iter_cell_blocks([Factor((), np.zeros(1)), *self.build_log_indicators()], arities)
        return np.concatenate([np.isfinite(block[0]) for block in blocks])

    def select_variables(self, variables: Sequence[int]) -> SupportMask:
        """Return the mask reindexed on `variables`, which must include the constrained ones."""
        is_full = {v: self.families[v].all() for v in variables}
        parent_sets = [() if is_full[v] else self.graph[v] for v in variables]
        families = [self.families[v][:1] if is_full[v] else self.families[v] for v in variables]
        return SupportMask(reindex_parents(parent_sets, variables), tuple(families))


def compute_support_mass(p: CodedNetwork, support: SupportMask) -> float:
    """Return the probability of `support` under `p`."""
    if not (variables := find_ancestral_set(support.find_constrained_variables(), p.graph)):
        return 1.0
    marginal = extract_subnetwork(p, variables)
    indicators = support.select_variables(variables).build_log_indicators()
    factors = [*build_log_factors(marginal), *indicators]
    log_mass = Elimination.from_factors(factors, marginal.arities.tolist()).compute_total()[0]
    return min(math.exp(log_mass), 1.0)
