"""Section 4.1: the add-K estimator, and the paper's second open problem."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import cmp_to_key
from math import comb

from bndegree_reference.paper.constants import DEFAULTS, Constants
from bndegree_reference.paper.divergences import chi2
from bndegree_reference.paper.networks import validate_distribution
from bndegree_reference.paper.numbers import (
    DisplayList,
    Rational,
    Symbolic,
    ceil_log,
    divide_extended,
    enclosure,
    is_at_most,
    is_symbolic,
    normalize_result,
    sum_extended,
    validate_integer,
    validate_number,
    validate_rational,
)
from bndegree_reference.paper.sampling import enumerate_outcomes

type Vector = Iterable[Rational | Symbolic]


def add_k(counts: Iterable[int], k: Rational | Symbolic) -> list[Symbolic]:
    """Return the add-K estimate (Nᵢ + K)/(N + K·|Σ|) of equation 4.1.

    Parameters
    ----------
    counts : sequence of int
        The count Nᵢ of each state.
    k : rational number or sympy expression
        The smoothing parameter K ≥ 0.

    Returns
    -------
    list
        The estimated probability of each state.

    Raises
    ------
    ValueError
        If an argument is negative, or `k` and all counts are 0.

    Examples
    --------
    >>> add_k([3, 0], 1)
    [Fraction(4, 5), Fraction(1, 5)]
    """
    smoothing = validate_number("k", k)
    smoothed = [validate_integer("each count", count) + smoothing for count in counts]
    if not (total := sum(smoothed)):
        raise ValueError(f"k or a count must be > 0, got k={k} and an empty sample")
    return DisplayList(count / total for count in smoothed)


def add_k_errors(p: Vector, samples: int, k: Rational | Symbolic) -> dict[Symbolic, Symbolic]:
    """Return the distribution of χ²(P, estimate) over all samples.

    Parameters
    ----------
    p : sequence of numbers
        The true probability of each state.
    samples : int
        The sample size N.
    k : rational number or sympy expression
        The smoothing parameter K ≥ 0.

    Returns
    -------
    dict
        The probability of each value, in ascending order unless a value has a free symbol.

    Raises
    ------
    ValueError
        If the sample has more than 10⁶ outcomes.
    """
    truth = validate_distribution("p", p)
    errors: dict[Symbolic, Symbolic] = defaultdict(Fraction)
    for counts, probability in enumerate_outcomes(truth, validate_integer("samples", samples)):
        errors[chi2(truth, add_k(counts, k))] += probability
    if any(is_symbolic(error) and error.free_symbols for error in errors):
        return dict(errors)
    return {error: errors[error] for error in _sort_numbers(errors)}


def _sort_numbers(numbers: Iterable[Symbolic]) -> list[Symbolic]:
    return sorted(numbers, key=cmp_to_key(lambda left, right: 1 if is_at_most(right, left) else -1))


def add_k_risk(p: Vector, samples: int, k: Rational | Symbolic) -> Symbolic:
    """Return E χ²(P, estimate). Each count is binomial, so the sum runs state by state.

    Parameters
    ----------
    p : sequence of numbers
        The true probability of each state.
    samples : int
        The sample size N.
    k : rational number or sympy expression
        The smoothing parameter K ≥ 0.

    Returns
    -------
    Fraction, sympy expression or math.inf
        A closed form if `p` or `k` is symbolic.

    Examples
    --------
    >>> add_k_risk(["1/2", "1/2"], 3, 1)
    Fraction(11, 64)
    """
    truth, size = validate_distribution("p", p), validate_integer("samples", samples)
    terms = []
    for count in range(size + 1):
        # The estimate of one state does not depend on the other states' individual counts.
        other_counts = [size - count, *[0] * len(truth)][: len(truth) - 1]
        estimate = add_k([count, *other_counts], k)[0] if other_counts else Fraction(1)
        for mass in truth:
            if probability := comb(size, count) * mass**count * (1 - mass) ** (size - count):
                terms.append(divide_extended(probability * (mass - estimate) ** 2, estimate))
    return normalize_result(sum_extended(*terms))


def add_k_quantile(p: Vector, samples: int, k: Rational | Symbolic, delta: Rational) -> Symbolic:
    """Return the smallest t ≥ 0 with Pr[χ²(P, estimate) ≤ t] ≥ 1 − δ.

    Parameters
    ----------
    p : sequence of numbers
        The true probability of each state.
    samples : int
        The sample size N.
    k : rational number or sympy expression
        The smoothing parameter K ≥ 0.
    delta : rational number
        The error probability δ.

    Returns
    -------
    Fraction, sympy expression or math.inf

    Raises
    ------
    ValueError
        If the assumptions on the symbols do not order the values of χ².
    """
    level, errors = 1 - validate_rational("delta", delta, 1), add_k_errors(p, samples, k)
    quantile = cumulative = Fraction(0)
    for error in _sort_numbers(errors):
        if not is_at_most(level, cumulative):
            quantile, cumulative = error, cumulative + errors[error]
    return normalize_result(quantile)


def add_k_bound(
    states: int, samples: int, delta: Rational, constants: Constants = DEFAULTS
) -> tuple[int, Fraction]:
    """Return the smoothing and the χ² bound of Proposition 4.1.

    Parameters
    ----------
    states : int
        The alphabet size s = |Σ|.
    samples : int
        The sample size N.
    delta : rational number
        The error probability δ.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.

    Returns
    -------
    k : int
        K = ⌈ln(2·|Σ|/δ)⌉.
    bound : Fraction
        A value that χ² exceeds with probability at most δ.
    """
    state_count, size, failure = _validate_problem(states, samples, delta)
    k = ceil_log(2 * state_count / failure)
    return k, constants.add_k_factor * (state_count - 1) * k / size


def choose_smoothing(states: int, delta: Rational) -> Symbolic:
    """Return K = max(1, ln(1/δ)/√s), for which χ² is of order (s + √s·ln(1/δ))/N.

    Parameters
    ----------
    states : int
        The alphabet size s = |Σ|.
    delta : rational number
        The error probability δ.

    Returns
    -------
    sympy expression
    """
    import sympy

    state_count, _, failure = _validate_problem(states, 1, delta)
    return sympy.Max(1, sympy.log(1 / failure) / sympy.sqrt(state_count))


def bound_minimax_chi2(states: int, samples: int, delta: Rational) -> Symbolic:
    """Return (√s − 1)·(1 − δ^(1/N)), a lower bound for every deterministic estimator.

    For some P, its χ² is at least this value with probability at least δ.

    Parameters
    ----------
    states : int
        The alphabet size s = |Σ|.
    samples : int
        The sample size N.
    delta : rational number
        The error probability δ.

    Returns
    -------
    Fraction
        The bound, rounded down with an error below 10⁻⁶⁰.
    """
    import sympy

    state_count, size, failure = _validate_problem(states, samples, delta)
    # sympy would simplify the radical, and compute integers with N digits.
    power = enclosure(sympy.exp(sympy.log(failure) / size, evaluate=False), 256)[1]
    root = enclosure(sympy.sqrt(state_count), 256)[0]
    return normalize_result((root - 1) * (1 - power))


def bound_add_k_chi2(
    states: int, samples: int, k: Rational | Symbolic, delta: Rational
) -> Symbolic:
    """Return a value that the χ² of add-K exceeds with probability at most δ, for any K > 0.

    It is (1 + sK/N)·(2x + Σ tⱼ²/K + sK)/N. Here x bounds the sum of the states' Poisson deviances,
    and tⱼ the j-th largest among the states whose count is below its mean.

    Parameters
    ----------
    states : int
        The alphabet size s = |Σ|.
    samples : int
        The sample size N.
    k : rational number or sympy expression
        The smoothing parameter K ≥ 0.
    delta : rational number
        The error probability δ.

    Returns
    -------
    sympy expression
    """
    import sympy

    s, size, failure = _validate_problem(states, samples, delta)
    if not (smoothing := validate_number("k", k)):
        raise ValueError("k must be > 0, got 0")
    scale = (1 + s * smoothing / size) / size
    log_term = sympy.log(2 / failure)
    total = s - 1 + sympy.sqrt(2 * (s - 1) * log_term) + log_term
    ranked = (sympy.log(2 * comb(s, j) * j * (j + 1) / failure) / j for j in range(1, s + 1))
    squares = sympy.Add(*(deviance**2 for deviance in ranked))
    return scale * (2 * total + squares / smoothing + s * smoothing)


def _validate_problem(states: int, samples: int, delta: Rational) -> tuple[int, int, Fraction]:
    failure = validate_rational("delta", delta, 1, allow_zero=False)
    return validate_integer("states", states, 1), validate_integer("samples", samples, 1), failure
