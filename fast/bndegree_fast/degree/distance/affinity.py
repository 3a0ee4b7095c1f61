"""Lower confidence bounds on the affinity Σ √(P·Q), which is 1 − H²."""

import math

import numpy as np

from bndegree_fast.arrays import Floats, Ints
from bndegree_fast.stats.tails import compute_tail_quantile

# Exceeds the rounding error of ln Q(x), which is a sum over thousands of variables at most.
_TOLERANCE = 1e-9


def bound_poisson_affinity(
    counts: Ints,
    expected_counts: Floats,
    weights: Floats,
    *,
    rate: float,
    tilt: float,
    mean_weight: float,
    effective_cells: float,
    delta: float,
) -> float:
    """Bound the affinity from Poisson(`rate`) rows, with confidence 1 − `delta`.

    The arrays hold N, ν = rate·Q(x) and t, for any cells that include those with N·t > 0. `weights`
    and `tilt` are fixed in advance, `mean_weight` ≤ E_P[t], and `effective_cells` is at least
    Σ t²·(1 + k·s·t³/ν) over all cells. Claim: `affinity-bound`.
    """
    positive_terms = 2 * np.sum(weights * counts) + rate * mean_weight
    negative_terms = np.sum(weights**3 * counts * (counts - 1.0) / expected_counts)
    negative_terms += tilt * effective_cells - math.log(delta) / tilt
    return float(positive_terms * (1 - _TOLERANCE) - negative_terms * (1 + _TOLERANCE)) / (2 * rate)


def bound_affinity_on_frequent_cells(
    counts: Ints | Floats, probabilities: Floats, row_count: int, delta: float
) -> float:
    """Bound the affinity from the `counts`, among `row_count` rows, of cells fixed in advance.

    The angle from √Q to √P is at most that to the empirical distribution plus the angle from there
    to √P. Claim: `well-filled-bound`.
    """
    norm = math.sqrt(probabilities.sum())
    if norm == 0 or row_count == 0:
        return 0.0
    cosine = float(np.sqrt(counts * probabilities / row_count).sum()) / norm
    observed_angle = math.acos(min(cosine * (1 - _TOLERANCE), 1))
    divergence = compute_tail_quantile(len(counts), delta) / row_count
    sampling_angle = math.acos(math.exp(-divergence / 2) * (1 - _TOLERANCE))
    angle = min(observed_angle + sampling_angle, math.pi / 2)
    return norm * (1 - _TOLERANCE) * math.cos(angle) - _TOLERANCE


def bound_affinity_under_promise(
    log_ratio: float, row_count: int, outside_mass: float, delta: float
) -> float:
    """Bound the affinity with confidence 1 − `delta`, if P belongs to a known class.

    `log_ratio` is at most ln Q minus the maximum log-likelihood over the class, on those of
    `row_count` rows that lie in Q's state space S. `outside_mass` is at least P(not S).
    Claim: `promise-bound`.
    """
    exponent = min((math.log(delta) + log_ratio / 2) / row_count, 0)
    return math.exp(exponent) * (1 - _TOLERANCE) - outside_mass
