"""Rigorous comparison of exact real numbers, and their outward-rounded decimal form."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

import sympy

from bndegree_fast.errors import InputError
from bndegree_fast.stats.rounding import round_down, round_up
from bndegree_reference import enclosure
from bndegree_reference.paper.numbers import to_rational

type Expression = Any
"""An int, a Fraction, an infinity, a sympy number or an `Interval`; or a container of these."""
type ExtendedRational = Fraction | float
"""A Fraction or an infinity."""

_INITIAL_BITS, _MAX_BITS = 256, 4096
_MAX_NUMBER_LENGTH = 400
_MAX_EXACTLY_PRINTED = 10**24
_FOUR_DIGIT_EXPONENT = re.compile(r"[eE][-+]?[0-9_]{4}")


@dataclass(frozen=True)
class Interval:
    """An enclosure [`low`, `high`] of a real number, which is exact if the ends are equal."""

    low: ExtendedRational
    high: ExtendedRational

    def __str__(self) -> str:
        if self.low == self.high and _has_few_digits(self.low):
            return str(self.low)
        low, high = format_rounded_down(self.low), format_rounded_up(self.high)
        return low if low == high else f"[{low}, {high}]"


def _has_few_digits(value: ExtendedRational) -> bool:
    return (
        isinstance(value, float) or max(map(abs, value.as_integer_ratio())) < _MAX_EXACTLY_PRINTED
    )


def enclose_value(value: object, bits: int = _INITIAL_BITS) -> Interval:
    """Enclose an exact `value`, working with `bits` bits of precision if it is irrational."""
    if isinstance(value, Interval):
        return value
    if isinstance(value, int | Fraction):
        return Interval(Fraction(value), Fraction(value))
    if value in (math.inf, -math.inf):
        return Interval(float(value), float(value))
    if not isinstance(value, sympy.Expr) or value.has(sympy.Float):
        raise InputError(
            f"each side must be an exact number, got {value!r}; write Fraction(1) / n for 1/n, "
            "and use the ln, exp and sqrt of bndegree_proofs"
        )
    if value.is_Rational:
        return enclose_value(Fraction(value.p, value.q))
    try:
        return Interval(*enclosure(value, bits))
    except KeyError, AttributeError, ValueError:
        raise InputError(
            f"each side must be a real number built from + − × ÷, powers, ln and exp, got {value}"
        ) from None


@dataclass(frozen=True)
class Comparison:
    """One evaluated instance of ``left <= right``, or of ``left == right``.

    Attributes
    ----------
    left, right : Interval
        Enclosures of the two sides.
    is_equation : bool
        Whether the relation is an equation.
    is_identity : bool
        Whether symbolic expansion showed two irrational sides to be equal.
    """

    left: Interval
    right: Interval
    is_equation: bool = False
    is_identity: bool = False

    @property
    def slack(self) -> Interval:
        """An enclosure of right − left, which is 0 for two equal infinities."""
        if self.is_identity or (self.left == self.right and self.left.low == self.left.high):
            return enclose_value(0)
        return Interval(self.right.low - self.left.high, self.right.high - self.left.low)

    @property
    def is_violated(self) -> bool:
        """Whether the enclosures prove that the relation is false."""
        return self.slack.high < 0 or (self.is_equation and self.slack.low > 0)

    @property
    def is_decided(self) -> bool:
        """Whether the enclosures prove the relation or its negation."""
        return self.is_violated or self.slack.low >= 0

    @property
    def relative_excess(self) -> float:
        """(left − right)/(|left| + |right|), in [−1, 1]: the objective that a search maximizes."""
        excess, left, right = -self.slack.low, self.left.high, self.right.low
        magnitude = max(left, -left) + max(right, -right)
        if isinstance(excess, float):
            return math.copysign(1, excess)
        if not magnitude:  # 0 ≤ 0 is no evidence that a claim is tight.
            return -1.0
        ratio = float(excess / magnitude)
        return abs(ratio) if self.is_equation else ratio

    def __str__(self) -> str:
        return f"left {self.left}, right {self.right}, slack {self.slack}"

    def to_dict(self) -> dict[str, object]:
        """Return the sides and the slack as text, and whether the relation may hold."""
        intervals = {"left": self.left, "right": self.right, "slack": self.slack}
        texts = {name: str(interval) for name, interval in intervals.items()}
        return texts | {"holds": not self.is_violated}


def compare_sides(left: Expression, right: Expression, is_equation: bool = False) -> Comparison:
    """Compare `left` with `right`, raising the precision until the relation is decided."""
    bits = _INITIAL_BITS
    comparison = Comparison(enclose_value(left), enclose_value(right), is_equation)
    if comparison.is_decided or isinstance(left, Interval) or isinstance(right, Interval):
        return comparison
    if sympy.expand(sympy.Add(right, sympy.Mul(-1, left)), factor=True) == 0:
        return replace(comparison, is_identity=True)
    while not comparison.is_decided and bits < _MAX_BITS:
        bits *= 4
        comparison = Comparison(enclose_value(left, bits), enclose_value(right, bits), is_equation)
    return comparison


def parse_rational(name: str, value: object) -> Fraction:
    """Convert the argument `name`, such as "1/48", "0.8", 1e-6 or a Fraction, to a Fraction."""
    if isinstance(value, str) and (
        len(value) > _MAX_NUMBER_LENGTH or _FOUR_DIGIT_EXPONENT.search(value)
    ):
        raise InputError(
            f"{name} must have at most {_MAX_NUMBER_LENGTH} characters and an exponent of at most "
            f"3 digits, got {value[:20]!r}"
        )
    try:
        return to_rational(name, value)  # type: ignore[arg-type]
    except ValueError as error:
        raise InputError(str(error)) from None


def format_rounded_up(value: ExtendedRational, digit_count: int = 6) -> str:
    """Format an upper bound on `value` with at most `digit_count` significant digits."""
    return _format_rounded(value, digit_count, round_up)


def format_rounded_down(value: ExtendedRational, digit_count: int = 6) -> str:
    """Format a lower bound on `value` with at most `digit_count` significant digits."""
    return _format_rounded(value, digit_count, round_down)


def _format_rounded(
    value: ExtendedRational, digit_count: int, rounding: Callable[[ExtendedRational, int], Decimal]
) -> str:
    if value in (math.inf, -math.inf):
        return str(value)
    rounded = rounding(value, digit_count).normalize(Context(Emin=-(10**15), Emax=10**15))
    return f"{rounded:f}" if -5 < rounded.adjusted() < digit_count else f"{rounded:e}"
