"""Selection of the in-degree that predicts best. No guarantee depends on it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bndegree_fast.arrays import Floats, Ints
from bndegree_fast.degree.graph_cache import GraphCache
from bndegree_fast.degree.split import PSEUDOCOUNT, SampleSplit
from bndegree_fast.networks.graphs import Graph, get_max_in_degree
from bndegree_fast.networks.network import compute_log_probabilities, fit_network
from bndegree_fast.runtime.progress import report_stage
from bndegree_fast.scores.families import Score, score_graph

_BIC = Score("bic")
_BIC_TOLERANCE = 1e-3
_FOLD_COUNT = 10
_MAX_REPETITION_COUNT = 5
_CROSS_VALIDATION_COST = 10_000_000
_FOLD_OVERHEAD_ROWS = 4000


@dataclass(frozen=True)
class HoldoutScore:
    """The predictive performance of the networks learned with one maximum in-degree.

    Attributes
    ----------
    log_likelihood : float
        Mean log-likelihood per held-out row.
    standard_error : float
        Standard error of `log_likelihood`.
    is_near_best : bool
        Whether it is within one paired standard error of the best in-degree's.
    bic : float
        The best BIC found on all rows.
    is_constraint_active : bool
        Whether a network with more parents per node had a higher BIC.
    """

    log_likelihood: float
    standard_error: float
    is_near_best: bool
    bic: float
    is_constraint_active: bool


def score_degrees(split: SampleSplit, max_degree: int) -> list[HoldoutScore]:
    """Score each in-degree from 0 to `max_degree` on held-out rows."""
    sample, degrees = split.sample, range(max_degree + 1)
    sums = np.zeros((len(degrees), len(sample.counts)))
    holdout_totals = np.zeros_like(sample.counts)
    graphs: dict[Graph, None] = {}
    with report_stage("selecting the in-degree"):
        for holdout_counts in _iter_folds(split):
            is_held_out = holdout_counts > 0
            keys = sample.filter_rows(is_held_out).unique_table
            table = sample.with_counts(sample.counts - holdout_counts).table
            cache = GraphCache(table, _BIC, split.create_generator, split.budget)
            fold_graphs = [cache.get_graph(degree) for degree in degrees]
            log_probabilities = {
                graph: compute_log_probabilities(fit_network(table, graph, PSEUDOCOUNT), keys)
                for graph in dict.fromkeys(fold_graphs)
            }
            for degree, graph in enumerate(fold_graphs):
                sums[degree, is_held_out] += log_probabilities[graph] * holdout_counts[is_held_out]
            holdout_totals += holdout_counts
            graphs |= dict.fromkeys(fold_graphs)
        bics = _compute_bics(split, max_degree, list(graphs))
    is_held_out = holdout_totals > 0
    means = sums[:, is_held_out] / holdout_totals[is_held_out]
    counts = np.minimum(holdout_totals, sample.counts)[is_held_out]
    best_means, scores = means[np.argmax([np.sum(row * counts) for row in means])], []
    for degree in degrees:
        loss, loss_error = compute_mean_and_error(best_means - means[degree], counts)
        bic = max(score for graph, score in bics.items() if get_max_in_degree(graph) <= degree)
        is_active = max(bics.values()) > bic + _BIC_TOLERANCE
        mean, error = compute_mean_and_error(means[degree], counts)
        scores.append(HoldoutScore(mean, error, loss <= loss_error, bic, is_active))
    return scores


def compute_mean_and_error(values: Floats, counts: Ints) -> tuple[float, float]:
    """Return the mean of `values` with multiplicities `counts`, and its standard error."""
    row_count = int(counts.sum())
    mean = float(np.sum(values * counts)) / row_count
    if row_count < 2:
        return mean, math.inf
    sum_of_squares = float(np.sum((values - mean) ** 2 * counts))
    return mean, math.sqrt(sum_of_squares / (row_count * (row_count - 1)))


def _iter_folds(split: SampleSplit) -> Iterator[Ints]:
    """Yield the counts of each held-out part, in as many folds as the size of the table allows."""
    sample = split.sample
    cost = split.variable_count**2 * (len(sample.counts) + _FOLD_OVERHEAD_ROWS)
    repetition_count = min(_CROSS_VALIDATION_COST // (_FOLD_COUNT * cost), _MAX_REPETITION_COUNT)
    if repetition_count == 0 or sample.row_count < _FOLD_COUNT:
        yield split.train_counts
        return
    generator = split.create_generator("cross-validation")
    for _ in range(repetition_count):
        rest = sample
        for fold_count in range(_FOLD_COUNT, 0, -1):
            counts = rest.draw_subsample(rest.row_count // fold_count, generator).counts
            rest = rest.with_counts(rest.counts - counts)
            yield counts


def _compute_bics(split: SampleSplit, max_degree: int, graphs: list[Graph]) -> dict[Graph, float]:
    cache = GraphCache(split.sample.table, _BIC, split.create_generator, split.budget)
    graphs = [
        *graphs,
        cache.get_unconstrained_graph(),
        *map(cache.get_graph, range(max_degree + 2)),
    ]
    return {graph: score_graph(cache.table, graph, _BIC) for graph in dict.fromkeys(graphs)}
