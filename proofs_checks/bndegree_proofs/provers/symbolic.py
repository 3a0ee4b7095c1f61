"""Numbers that record a computation as z3 terms, with the semantics of int and Fraction.

Nothing is simplified, so ``x / x`` still obliges ``x != 0``. A comparison returns a plain bool
by forking the path. Every other attempt to observe the value aborts the proof.
"""

import math
import numbers
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any, NoReturn

import sympy

from bndegree_proofs.comparison import enclose_value
from bndegree_proofs.provers.paths import ExecutionPath
from bndegree_proofs.provers.solver import Formula

_MAX_EXPONENT = 64
_ENCLOSURE_SCALE = 10**12

type _BinaryMethod = Callable[[SymbolicNumber, object], Any]


def _define_operator(
    compute: Callable[[SymbolicNumber, SymbolicNumber], Any],
) -> tuple[_BinaryMethod, _BinaryMethod]:
    """Return the forward and the reflected method of a binary operator."""
    return (
        lambda self, other: compute(self, convert_number(self.path, other)),
        lambda self, other: compute(convert_number(self.path, other), self),
    )


def _define_ring_operator(
    combine: Callable[[Formula, Formula], Formula],
) -> tuple[_BinaryMethod, _BinaryMethod]:
    return _define_operator(
        lambda a, b: SymbolicNumber(a.path, combine(a.term, b.term), a.is_int and b.is_int)
    )


def _define_comparison(compare: Callable[[Formula, Formula], Formula]) -> _BinaryMethod:
    def decide_comparison(self: SymbolicNumber, other: object) -> bool:
        if type(other) is float and math.isfinite(other):
            other = Fraction(other)  # Python compares a rational with a float exactly.
        return self.path.decide_branch(compare(self.term, convert_number(self.path, other).term))

    return decide_comparison


def _define_unsupported(description: str) -> Callable[..., NoReturn]:
    def abort_proof(self: SymbolicNumber, *arguments: object) -> NoReturn:
        self.path.abort_proof(f"the claim {description}, which Direct() does not model")

    return abort_proof


def _divide_exactly(dividend: SymbolicNumber, divisor: SymbolicNumber) -> SymbolicNumber:
    if dividend.is_int and divisor.is_int:
        dividend.path.abort_proof("int / int is a float; write Fraction(1) * m / n")
    return SymbolicNumber(dividend.path, dividend.path.apply_division(dividend.term, divisor.term))


def _divide_with_floor(dividend: SymbolicNumber, divisor: SymbolicNumber) -> SymbolicNumber:
    path = dividend.path
    quotient = path.apply_floor(path.apply_division(dividend.term, divisor.term))
    return SymbolicNumber(path, quotient, is_int=True)


def _compute_remainder(dividend: SymbolicNumber, divisor: SymbolicNumber) -> Any:
    return dividend - divisor * _divide_with_floor(dividend, divisor)


class SymbolicNumber:
    """The z3 `term` of a value on an execution `path`; `is_int` if Python would hold an int."""

    __slots__ = ("is_int", "path", "term")

    def __init__(self, path: ExecutionPath, term: Formula, is_int: bool = False) -> None:
        self.path, self.term, self.is_int = path, term, is_int

    __add__, __radd__ = _define_ring_operator(operator.add)
    __sub__, __rsub__ = _define_ring_operator(operator.sub)
    __mul__, __rmul__ = _define_ring_operator(operator.mul)
    __truediv__, __rtruediv__ = _define_operator(_divide_exactly)
    __floordiv__, __rfloordiv__ = _define_operator(_divide_with_floor)
    __mod__, __rmod__ = _define_operator(_compute_remainder)

    __lt__, __le__ = _define_comparison(operator.lt), _define_comparison(operator.le)
    __gt__, __ge__ = _define_comparison(operator.gt), _define_comparison(operator.ge)
    __eq__, __ne__ = _define_comparison(operator.eq), _define_comparison(operator.ne)

    __hash__ = _define_unsupported("hashes a parameter")
    __index__ = __int__ = __round__ = __trunc__ = _define_unsupported("converts a value to an int")
    __float__ = __complex__ = _define_unsupported("converts a value to a float")
    __str__ = __repr__ = __format__ = _define_unsupported("converts a value to text")
    __reduce_ex__ = _define_unsupported("copies a value")

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):  # Libraries probe for their own protocols.
            raise AttributeError(name)
        self.path.abort_proof(f"the claim reads .{name} of a value, which Direct() does not model")

    def _sympy_(self) -> NoReturn:
        """Make sympy's operators return NotImplemented, so that the reflected method runs."""
        raise sympy.SympifyError("a symbolic value of Direct()")

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __pos__(self) -> SymbolicNumber:
        return self

    def __neg__(self) -> SymbolicNumber:
        return SymbolicNumber(self.path, -self.term, self.is_int)

    def __abs__(self) -> SymbolicNumber:
        return self if self >= 0 else -self

    def __floor__(self) -> SymbolicNumber:
        return SymbolicNumber(self.path, self.path.apply_floor(self.term), is_int=True)

    def __ceil__(self) -> SymbolicNumber:
        return -(-self).__floor__()

    def __pow__(self, exponent: object) -> Any:
        if type(exponent) is SymbolicNumber:
            return (exponent * self.apply_log()).apply_exp()
        if isinstance(exponent, sympy.Rational) and exponent.q == 2:
            return self.apply_sqrt() ** exponent.p
        if not isinstance(exponent, numbers.Rational) or exponent.denominator != 1:
            self.path.abort_proof(f"an exponent must be an integer, got {exponent!r}; use sqrt")
        if abs(power := int(exponent.numerator)) > _MAX_EXPONENT:
            self.path.abort_proof(f"an exponent must be at most {_MAX_EXPONENT}, got {power}")
        result = reduce(operator.mul, [self] * abs(power), convert_number(self.path, 1))
        result = SymbolicNumber(self.path, result.term, self.is_int and isinstance(exponent, int))
        return result if power >= 0 else 1 / result

    def __rpow__(self, base: object) -> Any:
        return (self * convert_number(self.path, base).apply_log()).apply_exp()

    def apply_exp(self) -> SymbolicNumber:
        """Return e to the power of this number."""
        return SymbolicNumber(self.path, self.path.apply_exp(self.term))

    def apply_log(self) -> SymbolicNumber:
        """Return the natural logarithm, after proving that this number is > 0."""
        return SymbolicNumber(self.path, self.path.apply_log(self.term))

    def apply_sqrt(self) -> SymbolicNumber:
        """Return the square root, after proving that this number is >= 0."""
        return SymbolicNumber(self.path, self.path.apply_sqrt(self.term))


def convert_number(path: ExecutionPath, value: object) -> SymbolicNumber:
    """Convert an exact `value` to a symbolic number on `path`, or abort the proof."""
    if type(value) is SymbolicNumber:
        if value.path is not path:
            path.abort_proof("the claim keeps state between calls, which Direct() does not model")
        return value
    if isinstance(value, int | Fraction):
        return SymbolicNumber(path, path.create_constant(value), isinstance(value, int))
    if not isinstance(value, sympy.Expr) or not value.is_number or value.has(sympy.Float):
        path.abort_proof(f"each operand must be an exact number, got a {type(value).__name__}")
    number: SymbolicNumber = _convert_sympy_number(path, value)
    return number


def _convert_sympy_number(path: ExecutionPath, value: Any) -> Any:
    if value.is_Rational:
        return convert_number(path, Fraction(value.p, value.q))
    if value.is_Add or value.is_Mul:
        operands = (_convert_sympy_number(path, operand) for operand in value.args)
        return reduce(operator.add if value.is_Add else operator.mul, operands)
    if value.is_Pow and value.exp.is_Rational and value.exp.q <= 2:
        return _convert_sympy_number(path, value.base) ** value.exp
    interval = enclose_value(value)
    if value.func is sympy.log:
        number = _convert_sympy_number(path, value.args[0]).apply_log()
    else:
        base, exponent = value.as_base_exp()
        logarithm = exponent if base is sympy.E else exponent * sympy.log(base)
        number = _convert_sympy_number(path, logarithm).apply_exp()
    scaled = number.term * _ENCLOSURE_SCALE
    path.add_facts(
        scaled >= math.floor(interval.low * _ENCLOSURE_SCALE),
        scaled <= math.ceil(interval.high * _ENCLOSURE_SCALE),
    )
    return number
