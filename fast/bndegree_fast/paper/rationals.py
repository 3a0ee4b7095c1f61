"""Conversions to Fraction, and rational upper bounds on ln, exp and square roots.

`decimal` rounds ln and exp correctly, so the next representable number is an upper bound.
"""

import math
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction

from bndegree_fast.stats.rounding import round_up

_MAX_TYPED_DENOMINATOR = 10**8
_DIGIT_COUNT = 30
_MIN_EXPONENT = -10_000


def to_fraction(value: Fraction | float) -> Fraction:
    """Return the number that was typed: 1/48 for the float nearest to it, and 1/10 for 0.1."""
    if not isinstance(value, float):
        return Fraction(value)
    simplest = Fraction(value).limit_denominator(_MAX_TYPED_DENOMINATOR)
    return simplest if float(simplest) == value else Fraction(str(value))


def compute_log(value: Fraction) -> float:
    """Return ln `value` as a float, also where `value` is outside the range of floats."""
    return math.log(value.numerator) - math.log(value.denominator) if value else -math.inf


def bound_log(value: Fraction) -> Fraction:
    """Return an upper bound on ln `value`, with about 30 digits."""
    if value == 1:
        return Fraction(0)
    context = Context(_DIGIT_COUNT, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return Fraction(context.next_plus(context.ln(round_up(value, _DIGIT_COUNT))))


def bound_exp(exponent: Fraction) -> Fraction:
    """Return an upper bound on exp(`exponent`), with about 30 digits above exp(−10,000)."""
    context = Context(_DIGIT_COUNT, Emin=MIN_EMIN, Emax=MAX_EMAX)
    rounded = round_up(max(exponent, Fraction(_MIN_EXPONENT)), _DIGIT_COUNT)
    return Fraction(context.next_plus(context.exp(rounded)))


def bound_sqrt(value: Fraction | int) -> Fraction:
    """Return √`value` rounded up to six decimal places."""
    return Fraction(ceil_sqrt(value * 10**12), 10**6)


def ceil_log(value: Fraction) -> int:
    """Return ⌈ln `value`⌉, rounded up if 30 digits do not decide it."""
    return math.ceil(bound_log(value))


def ceil_sqrt(value: Fraction | int) -> int:
    """Return ⌈√`value`⌉."""
    return math.isqrt(math.ceil(value) - 1) + 1 if value else 0
