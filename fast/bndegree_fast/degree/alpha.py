"""Every division of the significance level α. See `alpha-shares`.

Each `adjust_*` function divides a p-value by its Bonferroni weight, on the logarithmic scale and
without clipping at 1. Each `allocate_*` function returns the failure probability of one event.
"""

import math
from fractions import Fraction

TEST_ALPHA_WEIGHTS = {
    "likelihood": Fraction(1, 10),
    "witness": Fraction(1, 2),
    "collisions": Fraction(2, 5),
}
"""Weight of each component test."""

FULL_SET_ALPHA_WEIGHT = Fraction(3, 4)
"""Within the witness test on a small table, the weight of the set of all variables."""

NODE_ALPHA_WEIGHTS = {1: Fraction(1, 2), 2: Fraction(1, 8), 3: Fraction(1, 8), None: Fraction(1, 4)}
"""Within the test of a given graph, the weight of each number of non-descendants; None is all."""

QUERY_ALPHA_WEIGHTS = {
    "closed form": Fraction(1, 10),
    "moment bound": Fraction(1, 10),
    "permutation": Fraction(4, 5),
}
"""Within one conditional-independence query, the weight of each method."""

WIDE_ALPHA_WEIGHTS = {"summary": Fraction(1, 2), "full query": Fraction(1, 2)}
"""On a wide table, the weight of a query's 2 × 2 summary and of its three methods together."""

DISTANCE_ALPHA_WEIGHTS = {
    "cell inequality": Fraction(13, 20),
    "mass left out": Fraction(1, 10),
    "effective cells": Fraction(1, 20),
    "well-filled cells": Fraction(1, 5),
}
"""Weight of each failure event of the assumption-free distance bound."""

PROMISE_ALPHA_WEIGHTS = {
    "likelihood ratio": Fraction(1, 20),
    "outside mass": Fraction(1, 20),
    "assumption-free bound": Fraction(9, 10),
}
"""Weight of each failure event of the distance bound under an assumed in-degree."""

MISFIT_ALPHA_WEIGHTS = {
    "likelihood": Fraction(1, 2),
    "selected witness": Fraction(1, 4),
    "non-pilot sample": Fraction(1, 4),
}
"""Weight of each p-value from which a lower bound on χ² is derived."""

# Exceeds the rounding error of a logarithm or of a product of a few floats.
_ROUNDING_MARGIN = 1e-13


def adjust_component_p_value(log_p: float, component: str) -> float:
    """Adjust the p-value of `component` for the other component tests."""
    return _divide_by_weight(log_p, TEST_ALPHA_WEIGHTS[component])


def adjust_witness_p_value(log_p: float, *, is_full_set: bool, has_full_set: bool) -> float:
    """Adjust the p-value of one witness. `has_full_set` is whether all variables form a second."""
    full_set_weight = FULL_SET_ALPHA_WEIGHT if has_full_set else Fraction(0)
    return _divide_by_weight(log_p, full_set_weight if is_full_set else 1 - full_set_weight)


def adjust_node_p_value(log_p: float, set_size: int | None, query_count: int) -> float:
    """Adjust the p-value of one of `query_count` queries with `set_size` non-descendants."""
    return _divide_by_weight(log_p, NODE_ALPHA_WEIGHTS[set_size] / query_count)


def adjust_query_p_value(log_p: float, method: str) -> float:
    """Adjust the p-value of `method` for the other methods that test the same query."""
    return _divide_by_weight(log_p, QUERY_ALPHA_WEIGHTS[method])


def adjust_summary_p_value(log_p: float, stage_count: int) -> float:
    """Adjust the p-value of a query's summary on one of `stage_count` prefixes of the rows."""
    return _divide_by_weight(log_p, WIDE_ALPHA_WEIGHTS["summary"] / stage_count)


def adjust_full_query_p_value(log_p: float) -> float:
    """Adjust the p-value of a query whose summary was tested too."""
    return _divide_by_weight(log_p, WIDE_ALPHA_WEIGHTS["full query"])


def allocate_distance_alpha(alpha: float, event: str) -> float:
    """Return the probability allowed for one failure `event` of the distance bound."""
    return _multiply_by_weight(alpha, DISTANCE_ALPHA_WEIGHTS[event])


def allocate_promise_alpha(alpha: float, event: str) -> float:
    """Return the probability allowed for one failure `event` under an assumed in-degree."""
    return _multiply_by_weight(alpha, PROMISE_ALPHA_WEIGHTS[event])


def allocate_misfit_alpha(alpha: float, source: str) -> float:
    """Return the failure probability of the χ² bound from the p-value `source`."""
    return _multiply_by_weight(alpha, MISFIT_ALPHA_WEIGHTS[source])


def allocate_scan_alpha(alpha: float, bound_count: int) -> float:
    """Return the failure probability of each of `bound_count` bounds. See `scan-coverage`."""
    return _multiply_by_weight(alpha, Fraction(1, bound_count))


def _divide_by_weight(log_p: float, weight: Fraction) -> float:
    return log_p - math.log(weight) + _ROUNDING_MARGIN * (1 + abs(log_p))


def _multiply_by_weight(alpha: float, weight: Fraction) -> float:
    return alpha * float(weight) * (1 - _ROUNDING_MARGIN)
