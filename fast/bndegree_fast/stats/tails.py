"""Tail bounds that hold at every sample size. Each is rounded conservatively."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from bndegree_fast.arrays import Floats

RELATIVE_TOLERANCE = 1e-12
"""A relative margin, far above the rounding error of the few operations in one formula."""


def compute_log_tail_bound(log_ratio: ArrayLike, degrees_of_freedom: ArrayLike) -> Floats:
    """Return ln of e^(−x)·(e·x/j)^j, or 0 unless x > j > 0. Claim: `multinomial-kl`.

    It bounds the probability that Σ n·KL(p̂ ‖ p) reaches x = `log_ratio`, over independent
    multinomials with j = `degrees_of_freedom` free parameters in total.
    """
    x, j = np.asarray(log_ratio, dtype=np.float64), np.asarray(degrees_of_freedom, dtype=np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        exponent = j - x + j * np.log(x / j) + RELATIVE_TOLERANCE * x
    return np.where((x > j) & (j > 0), np.minimum(exponent, 0), 0.0)


def compute_tail_quantile(degrees_of_freedom: int, delta: float) -> float:
    """Return a log-likelihood ratio that is exceeded with probability at most `delta`."""
    if degrees_of_freedom == 0:
        return 0.0
    log_delta = math.log(delta)
    return bisect_predicate(
        lambda log_ratio: bool(compute_log_tail_bound(log_ratio, degrees_of_freedom) <= log_delta),
        degrees_of_freedom,
        4 * (degrees_of_freedom - log_delta),
    )


def bound_mean(mean: float, draw_count: int, delta: float) -> float:
    """Bound the expectation of values in [0, 1] from above, with confidence 1 − `delta`.

    `mean` is the mean of `draw_count` independent values. Claim: `bounded-mean`.
    """
    mean = mean * (1 + RELATIVE_TOLERANCE)
    if draw_count == 0 or mean >= 1:
        return 1.0
    min_divergence = -math.log(delta) / draw_count * (1 + 1e-6)

    def is_excluded(bound: float) -> bool:
        first_term = -40 * RELATIVE_TOLERANCE  # A lower bound on the term for a negligible mean.
        if mean > RELATIVE_TOLERANCE * bound:
            first_term = mean * math.log1p((mean - bound) / bound)
        return first_term + (1 - mean) * math.log1p((bound - mean) / (1 - bound)) >= min_divergence

    return bisect_predicate(is_excluded, mean, 1.0)


def compute_log_cantelli_bound(excess: float, variance: float) -> float:
    """Return ln of a bound on Pr[X ≥ E X + `excess`]. Claim: `collision-cantelli`."""
    if excess <= 0 or variance <= 0:
        return 0.0
    log_inverse = float(np.logaddexp(0, 2 * math.log(excess) - math.log(variance)))
    return -log_inverse * (1 - RELATIVE_TOLERANCE)


def bisect_predicate(predicate: Callable[[float], bool], low: float, high: float) -> float:
    """Return the least value that satisfies the monotone `predicate`, rounded up to nine digits.

    Returns `high`, without testing it, if no smaller value does.
    """
    while high - low > 1e-9 * high:
        middle = (low + high) / 2
        low, high = (low, middle) if predicate(middle) else (middle, high)
    return high
