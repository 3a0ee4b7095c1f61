"""Validation of arguments that several public functions share."""

import math
from collections.abc import Collection
from numbers import Integral, Real

from bndegree_fast.errors import InputError

MIN_PROBABILITY = 1e-300
"""Smallest accepted `alpha` or `epsilon`: a fraction of a smaller value can underflow to 0."""


def validate_integer(name: str, value: object, minimum: int = 0, maximum: float = math.inf) -> int:
    """Return the argument `name` as an int in [`minimum`, `maximum`], or raise `InputError`."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        integer = int(value)
        if minimum <= integer <= maximum:
            return integer
    constraint = f">= {minimum}" if maximum == math.inf else f"in [{minimum}, {maximum:,}]"
    raise InputError(f"{name} must be an integer {constraint}, got {value!r}")


def validate_probability(name: str, value: object) -> float:
    """Return the argument `name` as a float in [`MIN_PROBABILITY`, 1), or raise `InputError`."""
    number = _convert_to_float(value)
    if not 0 < number < 1:
        raise InputError(f"{name} must be strictly between 0 and 1, got {value!r}")
    if number < MIN_PROBABILITY:
        raise InputError(f"{name} must be >= {MIN_PROBABILITY:g}, got {value!r}")
    return number


def validate_positive_number(name: str, value: object, *, allow_zero: bool = False) -> float:
    """Return the argument `name` as a finite float > 0 (or >= 0), or raise `InputError`."""
    number = _convert_to_float(value)
    if 0 < number < math.inf or (allow_zero and number == 0):
        return number
    constraint = ">= 0" if allow_zero else "> 0"
    raise InputError(f"{name} must be a finite number {constraint}, got {value!r}")


def validate_choice[Choice: str](name: str, value: object, choices: Collection[Choice]) -> Choice:
    """Return the member of `choices` that equals the argument `name`, or raise `InputError`."""
    for choice in choices:
        if choice == value:
            return choice
    raise InputError(f"{name} must be one of {', '.join(choices)}, got {value!r}")


def _convert_to_float(value: object) -> float:
    """Return NaN, which fails every range check, unless `value` is representable as a float."""
    try:
        return float(value) if isinstance(value, Real) else math.nan
    except OverflowError:
        return math.nan
