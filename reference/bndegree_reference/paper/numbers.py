"""Exact numbers: validation, arithmetic with ∞, symbolic comparisons and rigorous enclosures."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from functools import cache, reduce
from typing import Any

type Rational = Fraction | int | str | Decimal | float
type Extended = Fraction | float
"""A Fraction, or `math.inf`; or `math.nan` for a difference of two infinite terms."""
type Symbolic = Any
"""A sympy expression, or a Fraction where the value is rational."""

_MAX_FLOAT_DIGITS = 12
_MAX_PRECISION_DOUBLINGS = 6
_precision_lock = threading.RLock()


class DisplayFraction(Fraction):
    """A Fraction that a notebook renders as mathematics."""

    __slots__ = ()

    def __repr__(self) -> str:
        return repr(Fraction(self))

    def _repr_latex_(self) -> str:
        return f"${format_latex(Fraction(self))}$"


class DisplayList(list[Any]):
    """A list of exact numbers that a notebook renders as mathematics."""

    def _repr_latex_(self) -> str:
        return f"${format_latex(list(self))}$"


def format_latex(value: Any) -> str:
    """Return the LaTeX source of a number, or of a nested list of numbers."""
    import sympy

    return str(sympy.latex(sympy.sympify(value)))


def is_symbolic(value: object) -> bool:
    """Return whether `value` is a sympy expression, without importing sympy."""
    return hasattr(value, "free_symbols")


def to_rational(name: str, value: Rational) -> Fraction:
    """Convert the argument `name` to a Fraction. A float must be a short decimal."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, float) and float(f"{value:.{_MAX_FLOAT_DIGITS}g}") != value:
        raise ValueError(f"{name} must be exact, such as '1/48', got the rounded float {value}")
    try:
        return Fraction(str(value))
    except ValueError, ZeroDivisionError:
        raise ValueError(f"{name} must be a rational number, got {value!r}") from None


def validate_rational(
    name: str, value: Rational, maximum: float = math.inf, *, allow_zero: bool = True
) -> Fraction:
    """Return the argument `name` as a Fraction in [0, `maximum`], or raise ValueError."""
    number = to_rational(name, value)
    if not 0 <= number <= maximum or not (number or allow_zero):
        raise ValueError(
            f"{name} must be in {'[' if allow_zero else '('}0, {maximum}], got {value}"
        )
    return number


def validate_number(name: str, value: Rational | Symbolic, maximum: float = math.inf) -> Symbolic:
    """Extend `validate_rational` to sympy expressions that can be in [0, `maximum`]."""
    if not is_symbolic(value):
        return validate_rational(name, value, maximum)
    import sympy

    expression: Symbolic = value
    if expression.has(sympy.Float):
        raise ValueError(f"{name} must be exact, got {value}, which contains a float")
    expression = sympy.simplify(expression) if expression.is_number else sympy.expand(expression)
    if expression.is_Rational:
        return validate_rational(name, Fraction(expression.p, expression.q), maximum)
    is_too_large = maximum < math.inf and (expression - maximum).is_positive
    if expression is sympy.nan or expression.is_nonnegative is False or is_too_large:
        raise ValueError(f"{name} must be in [0, {maximum}], got {value}")
    return expression


def validate_integer(name: str, value: int, minimum: int = 0) -> int:
    """Return the argument `name` as an int >= `minimum`, or raise ValueError."""
    number = to_rational(name, value)
    if number.denominator != 1 or number < minimum:
        raise ValueError(f"{name} must be an integer >= {minimum}, got {value!r}")
    return int(number)


def normalize_result(value: Symbolic) -> Symbolic:
    """Return `value` in a form that a notebook renders, as a Fraction if it is rational."""
    if is_symbolic(value) and value.is_Rational:
        return DisplayFraction(value.p, value.q)
    return DisplayFraction(value) if isinstance(value, Fraction) else value


def is_at_most(left: Symbolic, right: Symbolic) -> bool:
    """Return `left` <= `right`. Raise ValueError if the symbols' assumptions do not decide it."""
    if not (is_symbolic(left) or is_symbolic(right)):
        return bool(left <= right)
    if math.inf in (left, right):
        return bool(right == math.inf)
    import sympy

    difference = sympy.sympify(right - left)
    for simplify in (sympy.sympify, sympy.factor, sympy.simplify):
        if (is_nonnegative := simplify(difference).is_nonnegative) is not None:
            return bool(is_nonnegative)
    raise ValueError(
        f"the assumptions on the symbols do not decide {left} <= {right}; substitute numbers, "
        "or declare assumptions such as positive=True"
    )


def divide_extended(numerator: Symbolic, denominator: Symbolic) -> Symbolic:
    """Divide with 0/0 = 0 and x/0 = ∞. A symbolic operand counts as nonzero."""
    if denominator:
        return numerator / denominator
    return math.inf if numerator else Fraction(0)


def multiply_extended(left: Symbolic, right: Symbolic) -> Symbolic:
    """Multiply with 0·∞ = 0. A symbolic operand counts as positive beside ∞."""
    if not (left and right):
        return Fraction(0)
    if math.inf in (left, right) and (is_symbolic(left) or is_symbolic(right)):
        return math.inf
    return left * right


def sum_extended(*terms: Symbolic) -> Symbolic:
    """Add `terms`, where ∞ absorbs symbolic terms too."""
    non_finite = [term for term in terms if isinstance(term, float)]
    return sum(non_finite) if non_finite else sum(terms, Fraction(0))


@contextmanager
def set_precision(bit_count: int) -> Iterator[None]:
    """Set the precision of FLINT's ball arithmetic. All threads share it, so this holds a lock."""
    from flint import ctx

    with _precision_lock, ctx.workprec(bit_count):
        yield


def enclosure(number: Symbolic, bits: int = 128) -> tuple[Fraction, Fraction]:
    """Return rigorous rational bounds on a real number, by ball arithmetic.

    Parameters
    ----------
    number : Fraction or sympy expression
        A constant built from sums, products, powers, ln, exp, Abs, Min and Max.
    bits : int, default 128
        The working precision.

    Returns
    -------
    tuple of Fraction
        A lower and an upper bound.

    Raises
    ------
    ValueError
        If `number` is not a finite real constant of that form.

    Examples
    --------
    >>> import sympy
    >>> low, high = enclosure(sympy.log(2))
    >>> 0.693 < low < high < 0.694
    True
    """
    import sympy

    expression = sympy.sympify(number, strict=True)
    for doubling in range(_MAX_PRECISION_DOUBLINGS):
        with set_precision(bits << doubling):
            ball = _evaluate_ball(expression)
            if ball.is_finite():
                low, high = (map(int, end.man_exp()) for end in (ball.lower(), ball.upper()))
                return _scale_mantissa(*low), _scale_mantissa(*high)
    raise ValueError(f"number must be finite and real, got {number}")


def _scale_mantissa(mantissa: int, exponent: int) -> Fraction:
    return mantissa * Fraction(2) ** exponent


def _evaluate_ball(expression: Symbolic) -> Any:
    import sympy
    from flint import arb

    if expression.is_Rational:
        return arb(expression.p) / expression.q
    if expression in (sympy.E, sympy.pi):
        return arb.const_e() if expression is sympy.E else arb.pi()
    operations: dict[Any, Any] = {
        sympy.Add: lambda *terms: sum(terms),
        sympy.Mul: lambda *factors: math.prod(factors),
        sympy.Pow: _raise_ball,
        sympy.log: arb.log,
        sympy.exp: arb.exp,
        sympy.Abs: abs,
        sympy.Min: lambda *balls: reduce(arb.min, balls),
        sympy.Max: lambda *balls: reduce(arb.max, balls),
    }
    if expression.func not in operations:
        raise ValueError(f"number must be a finite real constant, got the term {expression}")
    return operations[expression.func](*map(_evaluate_ball, expression.args))


def _raise_ball(base: Any, exponent: Any) -> Any:
    """Return `base` ** `exponent`, also for a base that contains 0, where FLINT returns NaN."""
    if base.contains(0) and exponent > 0:
        magnitude = base.abs_upper() ** exponent
        return magnitude.union(-magnitude)
    return base**exponent


@cache
def ceil_log(value: Fraction) -> int:
    """Return ⌈ln `value`⌉. The loop ends, since the logarithm of a rational is 0 or irrational."""
    import sympy

    bit_count = 64
    while len(ceilings := set(map(math.ceil, enclosure(sympy.log(value), bit_count)))) > 1:
        bit_count *= 2
    return ceilings.pop()


def ceil_sqrt(value: Fraction) -> int:
    """Return ⌈√`value`⌉."""
    return math.isqrt(math.ceil(value) - 1) + 1 if value else 0
