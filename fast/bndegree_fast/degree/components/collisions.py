"""The collision test, for dependence that no small set of variables shows.

With w_x = N_x(N_x − 1)/(m(m − 1)), U(Q) = Σ w_x/Q(x) has mean at most 1 at the true Q. See
`collision-moments`.
"""

import math

import numpy as np

from bndegree_fast.arrays import Floats, Ints
from bndegree_fast.data.counting import compute_domain_sizes, label_contexts
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.degree.evidence import (
    CollisionEvidence,
    NoEvidence,
    NotRun,
    Outcome,
    Thresholds,
)
from bndegree_fast.degree.hypotheses import Hypothesis
from bndegree_fast.degree.split import PSEUDOCOUNT, SampleSplit
from bndegree_fast.networks.graphs import Graph, build_family_sets
from bndegree_fast.networks.network import compute_log_probabilities, fit_network
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.search.bounds import UpperBound
from bndegree_fast.stats.tails import RELATIVE_TOLERANCE, compute_log_cantelli_bound

_ITERATION_COUNT = 5
_DAMPING = 0.3
_SEARCH_BUDGET_FRACTION = 0.01
_BOUND_BUDGET_FRACTION = 0.15
_MAX_EXPONENT = 600.0


def run_collision_test(
    split: SampleSplit, hypothesis: Hypothesis, thresholds: Thresholds, budget: Budget
) -> Outcome:
    """Test whether rows repeat more often than every network of the class allows."""
    states, sample = split.pilot_state_space, split.non_pilot_sample
    if states.log_cell_count > _MAX_EXPONENT:
        return NotRun("the variables have too many joint states")
    if sample.counts.max() < 2:
        return NoEvidence()
    repeats = states.restrict_sample(sample.filter_rows(sample.counts > 1))[0]
    if repeats.row_count == 0:
        return NoEvidence()
    log_weights = compute_log_collision_weights(repeats.counts, sample.row_count)
    variance = bound_collision_variance(math.prod(states.arities.tolist()), sample.row_count)

    def compute_log_p(log_statistic: float) -> float:
        return compute_log_cantelli_bound(math.expm1(min(log_statistic, _MAX_EXPONENT)), variance)

    graph = hypothesis.learn_graph(split)
    network = fit_network(states.merge_unknown_states(sample.table), graph, PSEUDOCOUNT)
    log_terms = log_weights - compute_log_probabilities(network, repeats.unique_table)
    if compute_log_p(np.logaddexp.reduce(log_terms)) > thresholds.log_futility_threshold:
        return NoEvidence()
    generator = split.create_generator("collisions")
    log_estimate, mixture = _optimize_mixture(
        hypothesis, repeats.unique_table, log_weights, log_terms, generator, budget
    )
    if compute_log_p(log_estimate) > thresholds.log_futility_threshold:
        return NoEvidence()
    table = repeats.unique_table.with_weights(mixture)
    log_target = np.logaddexp(0, (math.log(variance) - thresholds.log_early_stop_threshold) / 2)
    target_bound = (_compute_jensen_term(log_weights, mixture) - log_target) * table.total_weight
    bound_budget = budget.allocate(_BOUND_BUDGET_FRACTION)
    bound = hypothesis.bound_likelihood(table, bound_budget, target_bound)
    log_statistic = bound_log_statistic(log_weights, mixture, bound)
    statistic = math.exp(min(log_statistic, _MAX_EXPONENT))
    return CollisionEvidence(compute_log_p(log_statistic), len(mixture), statistic)


def compute_log_collision_weights(counts: Ints, row_count: int) -> Floats:
    """Return ln w_x for each of `counts`, which must be at least 2."""
    return np.log(counts * (counts - 1.0) / (row_count * (row_count - 1.0)))


def bound_collision_variance(cell_count: int, row_count: int) -> float:
    """Bound the variance of U plus the term of one more cell for all rows outside S.

    That sum is at least U and has mean 1. Claim: `collision-moments`.
    """
    return 2 * cell_count / (row_count * (row_count - 1)) * (1 + RELATIVE_TOLERANCE)


def bound_log_statistic(log_weights: Floats, mixture: Floats, bound: UpperBound) -> float:
    """Bound ln U(Q) from below over the class, from its likelihood `bound` under `mixture`.

    Claim: `collision-jensen`.
    """
    entropy, likelihood = _compute_jensen_term(log_weights, mixture), bound.value / mixture.sum()
    return float(entropy - likelihood - RELATIVE_TOLERANCE * (abs(entropy) + abs(likelihood) + 1))


def _compute_jensen_term(log_weights: Floats, mixture: Floats) -> float:
    probabilities = mixture / mixture.sum()
    return float(np.sum(probabilities * (log_weights - np.log(probabilities))))


def _optimize_mixture(
    hypothesis: Hypothesis,
    cells: PackedTable,
    log_weights: Floats,
    log_terms: Floats,
    generator: np.random.Generator,
    budget: Budget,
) -> tuple[float, Floats]:
    """Move the mixture r toward w/Q, where Q maximizes the likelihood under r.

    Returns the best mixture, and the estimate of its bound on ln U from a heuristic search.
    """
    iterates = []
    for _ in range(_ITERATION_COUNT):
        mixture = np.exp(np.maximum(log_terms - log_terms.max(), -_MAX_EXPONENT / 2))
        mixture *= len(mixture) / mixture.sum()
        table = cells.with_weights(mixture)
        search_budget = budget.allocate(_SEARCH_BUDGET_FRACTION)
        graph = hypothesis.search_likely_graph(table, generator, search_budget)
        log_probabilities = _compute_fitted_log_probabilities(table, graph)
        likelihood = float(np.sum(mixture * log_probabilities)) / table.total_weight
        iterates.append((_compute_jensen_term(log_weights, mixture) - likelihood, mixture))
        log_terms = (1 - _DAMPING) * log_terms + _DAMPING * (log_weights - log_probabilities)
    return max(iterates, key=lambda iterate: iterate[0])


def _compute_fitted_log_probabilities(table: PackedTable, graph: Graph) -> Floats:
    """Return ln Q(x) for each stored row, where Q is the maximum-likelihood network on `graph`."""
    cell_count = compute_domain_sizes(table.arities, build_family_sets(graph)).sum()
    if cell_count <= len(graph) * table.stored_row_count:
        return compute_log_probabilities(fit_network(table, graph, 0.0), table)

    # Dense tables would be mostly empty, and may not fit in memory.
    def compute_log_counts(variables: tuple[int, ...]) -> Floats:
        labels = label_contexts(table, variables)
        return np.log(np.bincount(labels, table.weights))[labels]

    log_probabilities = np.zeros(table.stored_row_count)
    for child, parents in enumerate(graph):
        log_probabilities += compute_log_counts((*parents, child)) - compute_log_counts(parents)
    return log_probabilities
