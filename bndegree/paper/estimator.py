"""Section 4.1: the add-K estimator, and bounds on its χ² error."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from bndegree.paper.arguments import (
    Number,
    validate_constants,
    validate_number,
    validate_probability_vector,
    validate_sample_size,
    validate_unit_interval,
)
from bndegree.validation import validate_integer
from bndegree_fast.arrays import Floats
from bndegree_fast.constants import PAPER_CONSTANTS, PaperConstants
from bndegree_fast.paper import estimator


def add_k(counts: Iterable[int], k: Number) -> Floats:
    """Return the add-K estimate (Nᵢ + K)/(N + K·|Σ|) of equation 4.1.

    Parameters
    ----------
    counts : sequence of int
        The count Nᵢ of each state.
    k : number
        The smoothing parameter K ≥ 0.

    Returns
    -------
    ndarray
        The estimated probability of each state.

    Examples
    --------
    >>> add_k([3, 0], 1).tolist()
    [0.8, 0.2]
    """
    array = np.array([validate_sample_size("each count", count) for count in counts])
    return estimator.estimate_add_k(array, float(validate_number("k", k)))


def _validate_estimation(p: ArrayLike, samples: int, k: Number) -> tuple[Floats, int, float]:
    truth, size = validate_probability_vector(p), validate_sample_size("samples", samples)
    return truth, size, float(validate_number("k", k))


def add_k_errors(p: ArrayLike, samples: int, k: Number) -> dict[float, float]:
    """Return the distribution of χ²(P, estimate) over all samples.

    Parameters
    ----------
    p : sequence of numbers
        The true probability of each state.
    samples : int
        The sample size N.
    k : number
        The smoothing parameter K ≥ 0.

    Returns
    -------
    dict
        The probability of each value, in ascending order.

    Raises
    ------
    TooLargeError
        If the outcomes hold more than 2²⁵ counts.
    """
    return estimator.compute_error_distribution(*_validate_estimation(p, samples, k))


def add_k_risk(p: ArrayLike, samples: int, k: Number) -> float:
    """Return E χ²(P, estimate).

    Parameters
    ----------
    p : sequence of numbers
        The true probability of each state.
    samples : int
        The sample size N.
    k : number
        The smoothing parameter K ≥ 0.

    Returns
    -------
    float
    """
    return estimator.compute_risk(*_validate_estimation(p, samples, k))


def add_k_quantile(p: ArrayLike, samples: int, k: Number, delta: Number) -> float:
    """Return the smallest t ≥ 0 with Pr[χ²(P, estimate) ≤ t] ≥ 1 − δ.

    Parameters
    ----------
    p : sequence of numbers
        The true probability of each state.
    samples : int
        The sample size N.
    k : number
        The smoothing parameter K ≥ 0.
    delta : number
        The error probability δ.

    Returns
    -------
    float

    Raises
    ------
    TooLargeError
        If the outcomes hold more than 2²⁵ counts. `estimate_chi2_quantile` has no such limit.
    """
    failure = float(validate_number("delta", delta, 1))
    return estimator.compute_error_quantile(*_validate_estimation(p, samples, k), failure)


def _validate_sizes(states: int, samples: int) -> tuple[int, int]:
    return validate_integer("states", states, 1), validate_sample_size("samples", samples, 1)


def add_k_bound(
    states: int, samples: int, delta: Number, constants: PaperConstants = PAPER_CONSTANTS
) -> tuple[int, float]:
    """Return the smoothing and the χ² bound of Proposition 4.1.

    Parameters
    ----------
    states : int
        The alphabet size s = |Σ|.
    samples : int
        The sample size N.
    delta : number
        The error probability δ.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.

    Returns
    -------
    k : int
        K = ⌈ln(2·|Σ|/δ)⌉.
    bound : float
        A value that χ² exceeds with probability at most δ.
    """
    sizes, failure = _validate_sizes(states, samples), validate_unit_interval("delta", delta)
    return estimator.compute_add_k_bound(*sizes, failure, validate_constants(constants))


def choose_smoothing(states: int, delta: Number) -> float:
    """Return K = max(1, ln(1/δ)/√s), for which χ² is of order (s + √s·ln(1/δ))/N.

    Parameters
    ----------
    states : int
        The alphabet size s = |Σ|.
    delta : number
        The error probability δ.

    Returns
    -------
    float

    Examples
    --------
    >>> choose_smoothing(100, 0.001)
    1.0
    """
    state_count = validate_sample_size("states", states, 1)
    return estimator.choose_smoothing(state_count, validate_unit_interval("delta", delta))


def bound_minimax_chi2(states: int, samples: int, delta: Number) -> float:
    """Return (√s − 1)·(1 − δ^(1/N)), a lower bound for every deterministic estimator.

    For some P, its χ² is at least this value with probability at least δ.

    Parameters
    ----------
    states : int
        The alphabet size s = |Σ|.
    samples : int
        The sample size N.
    delta : number
        The error probability δ.

    Returns
    -------
    float
    """
    failure = validate_unit_interval("delta", delta)
    return estimator.bound_minimax_chi2(*_validate_sizes(states, samples), failure)


def bound_add_k_chi2(states: int, samples: int, k: Number, delta: Number) -> float:
    """Return a value that the χ² of add-K exceeds with probability at most δ, for any K > 0.

    Parameters
    ----------
    states : int
        The alphabet size s = |Σ|.
    samples : int
        The sample size N.
    k : number
        The smoothing parameter K ≥ 0.
    delta : number
        The error probability δ.

    Returns
    -------
    float
    """
    smoothing = float(validate_number("k", k, allow_zero=False))
    failure = validate_unit_interval("delta", delta)
    return estimator.bound_add_k_chi2(*_validate_sizes(states, samples), smoothing, failure)
