"""Scores that decompose over families. Logarithms are natural, and higher is better."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bndegree_fast.arrays import ABSENT, Floats, Ints, Sets
from bndegree_fast.data.counting import compute_conditional_terms, compute_domain_sizes, pad_sets
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.networks.graphs import Graph

ScoreKind = Literal["loglik", "bic", "bdeu", "k2"]
GraphPrior = Literal["uniform", "sparse"]


@dataclass(frozen=True)
class Score:
    """A scoring function: term(child and parents) − term(parents) − penalty + ln prior.

    `compute_set_terms` defines the terms.
    """

    kind: ScoreKind
    equivalent_sample_size: float = 1.0
    graph_prior: GraphPrior = "uniform"
    """Under `sparse`, a family with k parents has the prior weight 1 / C(n − 1, k)."""
    extra_cost: float = 0.0
    """An additional penalty per free parameter, used only by heuristic searches."""

    def compute_cell_priors(self, cell_counts: Floats) -> Floats:
        """Return the Dirichlet weight per cell of each family, or 0 for maximum likelihood."""
        if self.kind == "bdeu":
            return self.equivalent_sample_size / cell_counts
        return np.full(cell_counts.shape, 1.0 if self.kind == "k2" else 0.0)

    def compute_parameter_cost(self, row_count: float) -> float:
        """Return the penalty per free parameter."""
        return self.extra_cost + (math.log(max(row_count, 1)) / 2 if self.kind == "bic" else 0.0)

    def compute_log_priors(self, variable_count: int, max_in_degree: int) -> Floats:
        """Return the log prior weight of a family with 0 to `max_in_degree` parents."""
        if self.graph_prior == "uniform":
            return np.zeros(max_in_degree + 1)
        set_counts = (math.comb(variable_count - 1, size) for size in range(max_in_degree + 1))
        return -np.array([math.log(set_count or 1) for set_count in set_counts])


LOG_LIKELIHOOD = Score("loglik")


def score_families(table: PackedTable, children: Ints, parents: Sets, score: Score) -> Floats:
    """Return the score of each family ``(children[i], parents[i])``.

    Consecutive families that differ only in their last parent share most of the counting.
    """
    sets = np.empty((len(children), parents.shape[1] + 1), dtype=np.int32)
    sets[:, 0], sets[:, 1:] = children, parents
    cell_counts, arities = compute_domain_sizes(table.arities, sets), table.arities[children]
    scores = compute_conditional_terms(table, sets, score.compute_cell_priors(cell_counts))
    if parameter_cost := score.compute_parameter_cost(table.total_weight):
        scores -= parameter_cost * (cell_counts - cell_counts / arities)
    if score.graph_prior != "uniform":
        in_degrees = np.count_nonzero(parents != ABSENT, axis=1)
        scores += score.compute_log_priors(table.variable_count, parents.shape[1])[in_degrees]
    return scores


def score_graph_families(table: PackedTable, graph: Graph, score: Score) -> Floats:
    """Return the score of each variable's family in `graph`."""
    return score_families(table, np.arange(len(graph)), pad_sets(graph), score)


def compute_arc_losses(
    table: PackedTable, graph: Graph, score: Score
) -> dict[tuple[int, int], float]:
    """Return, for each arc (parent, child), the decrease in score if only that arc is removed."""
    arcs = [(parent, child) for child, parents in enumerate(graph) for parent in parents]
    children = np.array([child for _, child in arcs], dtype=np.int64)
    remaining = pad_sets([v for v in graph[child] if v != parent] for parent, child in arcs)
    scores = score_graph_families(table, graph, score)[children]
    losses = scores - score_families(table, children, remaining, score)
    return dict(zip(arcs, losses.tolist(), strict=True))


def score_graph(table: PackedTable, graph: Graph, score: Score) -> float:
    """Return the sum of the family scores of `graph`."""
    return float(score_graph_families(table, graph, score).sum())
