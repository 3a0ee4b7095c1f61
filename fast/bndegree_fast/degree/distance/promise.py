"""The distance bound under an assumed in-degree of the true distribution. See `promise-bound`."""

import math

from bndegree_fast.degree.alpha import allocate_promise_alpha
from bndegree_fast.degree.distance.affinity import bound_affinity_under_promise
from bndegree_fast.degree.distance.bound import (
    Distance,
    convert_affinity_bound,
    convert_hellinger_bound,
)
from bndegree_fast.degree.hypotheses import DegreeLimit
from bndegree_fast.degree.split import Model, SampleSplit
from bndegree_fast.scores.families import LOG_LIKELIHOOD, score_graph
from bndegree_fast.search.bounds import UpperBound, bound_likelihood
from bndegree_fast.stats.tails import bisect_predicate, bound_mean

_BOUND_BUDGET_FRACTION = 0.25
_THOROUGH_BUDGET_FRACTION = 1.0
_SEARCH_BUDGET_FRACTION = 0.01
# The thorough relaxation seldom closes more of the gap between the first one and a good graph.
_MAX_CLOSED_GAP_FRACTION = 0.75
# Exceeds the relative rounding error of ln Q(x) and of its sum over the rows.
_TOLERANCE = 1e-10


def bound_hellinger_under_promise(
    split: SampleSplit,
    model: Model,
    assumed_degree: int,
    alpha: float,
    epsilon: float = 1.0,
    distance: Distance = "hellinger",
) -> float:
    """Bound H(P, Q) if P has in-degree at most `assumed_degree`, with two parts of `alpha`.

    If `distance` exceeds `epsilon`, a costlier likelihood bound is tried where it may suffice.
    """
    sample, row_count = split.test_sample_in_support, split.test_sample.row_count
    if sample.row_count == 0:
        return 1.0
    log_likelihood = float((model.log_probabilities * sample.counts).sum()) * (1 + _TOLERANCE)
    outside_mass = bound_mean(
        (row_count - sample.row_count) / row_count,
        row_count,
        allocate_promise_alpha(alpha, "outside mass"),
    )
    delta = allocate_promise_alpha(alpha, "likelihood ratio")

    def bound_distance(likelihood_bound: float) -> float:
        log_ratio = log_likelihood - likelihood_bound
        affinity = bound_affinity_under_promise(log_ratio, row_count, outside_mass, delta)
        return convert_affinity_bound(affinity)

    bound = split.memoize(_bound_test_likelihood, assumed_degree)

    def is_sufficient(decrease: float) -> bool:
        return convert_hellinger_bound(bound_distance(bound.value - decrease), distance) <= epsilon

    if bound.attained_by or is_sufficient(0):
        return bound_distance(bound.value)
    gap = bound.value - split.memoize(_search_test_likelihood, assumed_degree)
    if not is_sufficient(_MAX_CLOSED_GAP_FRACTION * gap):
        return bound_distance(bound.value)
    target_bound = bound.value - bisect_predicate(is_sufficient, 0, gap)
    tighter_bound = _bound_test_likelihood(split, assumed_degree, target_bound)
    return bound_distance(min(bound.value, tighter_bound.value))


def _bound_test_likelihood(
    split: SampleSplit, degree: int, target_bound: float = -math.inf
) -> UpperBound:
    table, is_thorough = split.test_sample_in_support.table, math.isfinite(target_bound)
    fraction = _THOROUGH_BUDGET_FRACTION if is_thorough else _BOUND_BUDGET_FRACTION
    budget = split.budget.allocate(fraction)
    return bound_likelihood(table, degree, budget, target_bound, is_thorough=is_thorough)


def _search_test_likelihood(split: SampleSplit, degree: int) -> float:
    """Return the log-likelihood of a good graph, which only tells how loose a bound may be."""
    table, budget = (
        split.test_sample_in_support.table,
        split.budget.allocate(_SEARCH_BUDGET_FRACTION),
    )
    graph = DegreeLimit(degree).search_likely_graph(
        table, split.create_generator("promise"), budget
    )
    return score_graph(table, graph, LOG_LIKELIHOOD)
