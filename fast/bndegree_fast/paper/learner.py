"""Section 4.2: Algorithms 1 and 2."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from bndegree_fast.inference.support_masks import SupportMask
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.networks.network import CodedNetwork, normalize_rows
from bndegree_fast.paper.oracles import SampleOracle
from bndegree_fast.paper.plans import Plan
from bndegree_fast.paper.supports import find_frequent_families, find_positive_families, shift_mass

type FamilyCounts = Sequence[NDArray[Any]]
"""For each variable, its counts in the layout of its CPT."""


@dataclass(frozen=True)
class LearnerOutput[NetworkType = CodedNetwork, SupportType = SupportMask]:
    """Q, Algorithm 1's S̃, the hypothesis Q̃ (Q in total variation) and its support."""

    unshifted: NetworkType
    frequent: SupportType
    network: NetworkType
    support: SupportType
    plan: Plan


def fit_add_k_network(counts: FamilyCounts, graph: Graph, k: float) -> CodedNetwork:
    """Return the add-K estimate of every CPT row, by lines 5 to 12 of Algorithm 2."""
    return CodedNetwork(graph, tuple(normalize_rows(table + float(k)) for table in counts))


def learn_from_counts(
    support_counts: FamilyCounts, learning_counts: FamilyCounts, graph: Graph, plan: Plan
) -> LearnerOutput:
    """Run Algorithm 2 on its two samples. In the repair, S̃ becomes the support of Q̃."""
    frequent = find_frequent_families(support_counts, graph, plan.threshold)
    q = fit_add_k_network(learning_counts, graph, plan.k)
    if plan.distance == "tv":
        return LearnerOutput(q, frequent, q, frequent, plan)
    shifted = shift_mass(q, frequent)
    return LearnerOutput(q, frequent, shifted, find_positive_families(shifted), plan)


def learn_support(oracle: SampleOracle, graph: Graph, plan: Plan) -> SupportMask:
    """Run Algorithm 1. See `lemma-4.2`."""
    oracle.validate_sizes(plan.support_rows)
    counter = oracle.create_counter(graph, plan.support_rows)
    return find_frequent_families(counter(plan.support_rows), graph, plan.threshold)


def learn_network(oracle: SampleOracle, graph: Graph, plan: Plan) -> LearnerOutput:
    """Run Algorithm 2, with the mass shift as its last step. See `theorem-4.1`."""
    oracle.validate_sizes(row_count := plan.support_rows + plan.learning_rows)
    counter = oracle.create_counter(graph, row_count)
    return learn_from_counts(counter(plan.support_rows), counter(plan.learning_rows), graph, plan)
