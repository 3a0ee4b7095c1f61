"""Directed rounding to significant digits, so that a printed bound remains a bound."""

from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction


def round_up(value: Decimal | Fraction | float, digit_count: int) -> Decimal:
    """Return the smallest decimal of `digit_count` significant digits that is >= `value`."""
    return _round_directed(value, digit_count, ROUND_CEILING)


def round_down(value: Decimal | Fraction | float, digit_count: int) -> Decimal:
    """Return the largest decimal of `digit_count` significant digits that is <= `value`."""
    return _round_directed(value, digit_count, ROUND_FLOOR)


def _round_directed(value: Decimal | Fraction | float, digit_count: int, rounding: str) -> Decimal:
    context = Context(prec=digit_count, rounding=rounding, Emin=MIN_EMIN, Emax=MAX_EMAX)
    if isinstance(value, Fraction):
        return context.divide(value.numerator, value.denominator)
    return context.plus(Decimal(value))
