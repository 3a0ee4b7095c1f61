"""Section 4.1: the add-K estimator, and bounds on its χ² error."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bndegree_fast.arrays import Floats, Ints
from bndegree_fast.constants import PAPER_CONSTANTS, PaperConstants
from bndegree_fast.errors import InputError, TooLargeError
from bndegree_fast.paper.rationals import ceil_log, compute_log
from bndegree_fast.paper.supports import TIE_TOLERANCE

MAX_ENUMERATED_COUNTS = 1 << 25
MAX_RISK_TERMS = 1 << 29
MAX_BOUND_STATES = 10**7
_MAX_TERMS_PER_STATE = 1 << 25
# Beyond 14 standard deviations plus 70 from its mean, a binomial has a mass below e⁻⁹⁰.
_TAIL_DEVIATIONS, _TAIL_OFFSET = 14, 70
# The rounding error of (p − q)²/q where q equals p in exact arithmetic.
_ABSOLUTE_TOLERANCE = 1e-30


def estimate_add_k(counts: NDArray[Any], k: float) -> Floats:
    """Return (Nᵢ + K)/(N + K·|Σ|) of equation 4.1, along the last axis."""
    smoothed = counts + float(k)
    if not (totals := smoothed.sum(axis=-1, keepdims=True)).all():
        raise InputError(f"k or a count must be > 0, got k={k} and an empty sample")
    estimate: Floats = smoothed / totals
    return estimate


def compute_chi2_terms(p: Floats, q: Floats) -> Floats:
    """Return (p − q)²/q elementwise, with 0/0 = 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(p == q, 0, (p - q) ** 2 / q)


def count_outcomes(p: Floats, sample_size: int) -> float:
    """Return the number of count vectors of positive probability, or ∞ if it is very large."""
    state_count = int(np.count_nonzero(p))
    smaller = min(sample_size, state_count - 1)
    return float(math.comb(sample_size + state_count - 1, smaller)) if smaller < 20 else math.inf


def enumerate_outcomes(p: Floats, sample_size: int) -> tuple[Ints, Floats]:
    """Return every count vector of positive probability, and its log probability."""
    from scipy.special import gammaln

    if count_outcomes(p, sample_size) * len(p) > MAX_ENUMERATED_COUNTS:
        raise TooLargeError(
            f"the outcomes of {sample_size:,} samples on {len(p):,} states exceed the limit of "
            f"{MAX_ENUMERATED_COUNTS:,} counts; use estimate_chi2_quantile or add_k_bound"
        )
    possible = np.flatnonzero(p)
    remaining, steps = np.array([sample_size]), []
    for _ in possible[1:]:
        origins = np.repeat(np.arange(len(remaining)), remaining + 1)
        assigned = np.arange(len(origins)) - (np.cumsum(remaining + 1) - remaining - 1)[origins]
        remaining = remaining[origins] - assigned
        steps.append((origins, assigned))
    counts, indices = np.zeros((len(remaining), len(p)), dtype=np.int64), np.arange(len(remaining))
    counts[:, possible[0]] = remaining
    for state, (origins, assigned) in zip(possible[1:], reversed(steps), strict=True):
        counts[:, state], indices = assigned[indices], origins[indices]
    log_coefficients = gammaln(sample_size + 1) - gammaln(counts + 1).sum(axis=1)
    return counts, log_coefficients + counts[:, possible] @ np.log(p[possible])


def _tabulate_errors(p: Floats, sample_size: int, k: float) -> tuple[Floats, Floats]:
    """Return the distinct values of χ² in ascending order, and their log probabilities."""
    counts, log_probabilities = enumerate_outcomes(p, sample_size)
    errors = compute_chi2_terms(p, estimate_add_k(counts, k)).sum(axis=1)
    order = np.argsort(errors)
    errors = np.where(errors < _ABSOLUTE_TOLERANCE, 0, errors)[order]
    # The rounding error of χ is absolute, so ties are detected on the square roots.
    roots = np.sqrt(errors)
    is_new = roots[1:] > roots[:-1] * (1 + 1e-14) + math.sqrt(_ABSOLUTE_TOLERANCE)
    starts = np.flatnonzero([True, *is_new])
    return errors[starts], np.logaddexp.reduceat(log_probabilities[order], starts)


def compute_error_distribution(p: Floats, sample_size: int, k: float) -> dict[float, float]:
    """Return the probability of each value of χ²(P, estimate), in ascending order."""
    errors, log_probabilities = _tabulate_errors(p, sample_size, k)
    return dict(zip(errors.tolist(), np.exp(log_probabilities).tolist(), strict=True))


def compute_error_quantile(p: Floats, sample_size: int, k: float, delta: float) -> float:
    """Return the smallest t ≥ 0 with Pr[χ² ≤ t] ≥ 1 − `delta`."""
    errors, log_probabilities = _tabulate_errors(p, sample_size, k)
    if delta == 1:
        return 0.0
    log_tails = np.logaddexp.accumulate(log_probabilities[::-1])
    tail_size = np.searchsorted(log_tails, math.log(delta) + TIE_TOLERANCE, "right") if delta else 0
    return float(errors[max(len(errors) - 1 - int(tail_size), 0)])


def compute_risk(p: Floats, sample_size: int, k: float) -> float:
    """Return E χ²(P, estimate). Each count is binomial, so the sum runs state by state."""
    if sample_size == 0:
        return next(iter(compute_error_distribution(p, 0, k)))
    if k == 0:
        return 0.0 if np.count_nonzero(p) == 1 else math.inf
    masses, multiplicities = np.unique(p, return_counts=True)
    deviations = np.sqrt(sample_size * masses * (1 - masses))
    radii = np.minimum(_TAIL_DEVIATIONS * deviations + _TAIL_OFFSET, sample_size)
    if 2 * radii.sum() > MAX_RISK_TERMS or 2 * radii.max() > _MAX_TERMS_PER_STATE:
        raise TooLargeError(
            f"the exact risk for samples={sample_size:,} needs {2 * radii.sum():.2g} terms, which "
            "exceeds the limit; at this size it is close to (states − 1)/samples"
        )
    risk, total = 0.0, sample_size + k * len(p)
    for mass, multiplicity, radius in zip(masses.tolist(), multiplicities, radii, strict=True):
        counts, probabilities = _tabulate_binomial(sample_size, mass, math.ceil(radius))
        residuals = (sample_size * mass - counts) + k * (len(p) * mass - 1)
        risk += multiplicity * float(probabilities @ (residuals**2 / (counts + k))) / total
    return float(risk)


def _tabulate_binomial(trial_count: int, probability: float, radius: int) -> tuple[Floats, Floats]:
    """Return the counts within `radius` of the mode, and their probabilities by recurrence."""
    if probability in (0, 1):
        return np.array([trial_count * probability]), np.ones(1)
    mode = min(int((trial_count + 1) * probability), trial_count)
    odds = probability / (1 - probability)
    above = np.arange(mode + 1, min(mode + radius, trial_count) + 1.0)
    below = np.arange(mode - 1, max(mode - radius, 0) - 1.0, -1)
    upward = np.cumprod(odds * (trial_count + 1 - above) / above)
    downward = np.cumprod((below + 1) / (odds * (trial_count - below)))
    weights = np.concatenate([[1], upward, downward])
    return np.concatenate([[mode], above, below]), weights / weights.sum()


def compute_add_k_bound(
    state_count: int, sample_size: int, delta: Fraction, constants: PaperConstants = PAPER_CONSTANTS
) -> tuple[int, float]:
    """Return K = ⌈ln(2·|Σ|/δ)⌉, and a value that χ² exceeds with probability at most `delta`.

    Claim: `proposition-4.1`.
    """
    k = ceil_log(2 * state_count / delta)
    return k, float(constants.add_k_factor * (state_count - 1) * k / sample_size)


def choose_smoothing(state_count: int, delta: Fraction) -> float:
    """Return K = max(1, ln(1/δ)/√s), for which χ² is of order (s + √s·ln(1/δ))/N."""
    return max(1.0, -compute_log(delta) / math.sqrt(state_count))


def bound_minimax_chi2(state_count: int, sample_size: int, delta: Fraction) -> float:
    """Return (√s − 1)·(1 − δ^(1/N)), a lower bound. See `chi2-minimax-lower-bound`."""
    return (math.sqrt(state_count) - 1) * -math.expm1(compute_log(delta) / sample_size)


def bound_add_k_chi2(state_count: int, sample_size: int, k: float, delta: Fraction) -> float:
    """Return a value that the χ² of add-K exceeds with probability at most `delta`, for any K > 0.

    See `add-k-deviance-bound`.
    """
    from scipy.special import gammaln

    scale = (1 + state_count * k / sample_size) / sample_size
    if state_count > MAX_BOUND_STATES:
        raise TooLargeError(f"states must be <= {MAX_BOUND_STATES:,}, got {state_count:,}")
    s, log_term = state_count, -compute_log(delta / 2)
    total = s - 1 + math.sqrt(2 * (s - 1) * log_term) + log_term
    ranks = np.arange(1.0, s + 1)
    log_binomials = gammaln(s + 1) - gammaln(ranks + 1) - gammaln(s - ranks + 1)
    deviances = (log_binomials + np.log(ranks * (ranks + 1)) + log_term) / ranks
    return float(scale * (2 * total + deviances @ deviances / k + s * k))
