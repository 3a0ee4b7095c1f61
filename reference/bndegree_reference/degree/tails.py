"""Tail bounds, as exact sympy numbers of rational arguments."""

from fractions import Fraction

import sympy

from bndegree_reference.paper.numbers import Symbolic, enclosure

_BISECTION_COUNT = 48


def is_greater(number: Symbolic, threshold: Symbolic) -> bool:
    """Return whether an enclosure proves `number` > `threshold`."""
    return enclosure(sympy.sympify(number) - threshold)[0] > 0


def compute_log_tail_bound(log_ratio: Symbolic, degrees_of_freedom: int) -> Symbolic:
    """Return ln of e^(−x)·(e·x/j)^j if x > j > 0, and otherwise 0."""
    x, j = sympy.sympify(log_ratio), degrees_of_freedom
    return -x + j * (1 + sympy.log(x / j)) if j > 0 and is_greater(x, j) else sympy.Integer(0)


def compute_tail_quantile(degrees_of_freedom: int, delta: Fraction) -> Fraction:
    """Return a rational just above the log-likelihood ratio whose tail bound is δ."""
    if degrees_of_freedom == 0:
        return Fraction(0)

    def is_above(log_ratio: Fraction) -> bool:
        return is_greater(sympy.log(delta), compute_log_tail_bound(log_ratio, degrees_of_freedom))

    low, high = Fraction(degrees_of_freedom), Fraction(2 * degrees_of_freedom)
    while not is_above(high):
        low, high = high, 2 * high
    for _ in range(_BISECTION_COUNT):
        middle = (low + high) / 2
        low, high = (low, middle) if is_above(middle) else (middle, high)
    return high


def bound_mean(mean: Fraction, draw_count: int, delta: Fraction) -> Fraction:
    """Return a rational just above the p ≥ mean with exp(−draw_count·KL(mean ‖ p)) = δ.

    `mean` is a count over `draw_count`, so that the exponential is a ratio of likelihoods.
    """
    success_count = mean * draw_count
    if success_count.denominator != 1:
        raise ValueError(f"mean * draw_count must be an integer, got {mean} * {draw_count}")

    def compute_likelihood(p: Fraction) -> Fraction:
        return p ** int(success_count) * (1 - p) ** (draw_count - int(success_count))

    low, high = mean, Fraction(1)
    for _ in range(_BISECTION_COUNT):
        middle = (low + high) / 2
        is_excluded = compute_likelihood(middle) <= delta * compute_likelihood(mean)
        low, high = (low, middle) if is_excluded else (middle, high)
    return high


def compute_log_cantelli_bound(excess: Fraction, variance: Fraction) -> Symbolic:
    """Return ln of V/(V + excess²) for an excess above 0, and otherwise 0."""
    return sympy.log(variance / (variance + excess**2) if excess > 0 and variance > 0 else 1)
