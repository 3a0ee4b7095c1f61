"""The language-neutral form of the reference's arguments and results, and their comparison."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any

import bndegree_reference as exact
from bndegree_reference.paper.numbers import is_symbolic

_PRECISION = 512
_DECIMAL_DIGIT_COUNT = 30


def to_plain_data(value: Any) -> Any:
    """Convert networks, supports, samples and results to lists and dicts of exact numbers."""
    if isinstance(value, exact.Network):
        value = {"parents": value.parents, "tables": value.entries}
    elif isinstance(value, exact.Support):
        value = {"parents": value.parents, "families": value.families}
    elif isinstance(value, Counter):
        value = sorted(value.items())
    elif is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {key: to_plain_data(item) for key, item in value.items()}
    return [*map(to_plain_data, value)] if isinstance(value, list | tuple) else value


def map_numbers(convert: Callable[[Any], Any], value: Any) -> Any:
    """Apply `convert` to every number in the plain data `value` that is not an int or a bool."""
    if isinstance(value, dict):
        return {key: map_numbers(convert, item) for key, item in value.items()}
    if isinstance(value, list):
        return [map_numbers(convert, item) for item in value]
    return value if value is None or isinstance(value, int | str) else convert(value)


def to_float(number: Any) -> float:
    """Return the float nearest to an exact number, even if its terms cancel."""
    if not is_symbolic(number) or number.is_infinite:
        return float(number)
    return float(sum(exact.enclosure(number, _PRECISION)) / 2)


def to_exact_json(number: Any) -> str | dict[str, str]:
    """Return "a/b", "inf" or "nan"; or, for an irrational number, its expression and decimal."""
    if not is_symbolic(number) or number.is_Rational:
        return str(number)
    if number.is_infinite:
        return "inf"
    return {"expression": str(number), "decimal": str(number.evalf(_DECIMAL_DIGIT_COUNT))}


def is_close(actual: Any, expected: Any, tolerance: float, absolute_tolerance: float) -> bool:
    """Return whether `actual` matches the plain data `expected`, whose floats are approximate.

    A dict matches a mapping or an object with those attributes, and a list any sized iterable.
    """
    tolerances = tolerance, absolute_tolerance
    try:
        if isinstance(expected, dict):
            items = (
                actual if isinstance(actual, Mapping) else {k: getattr(actual, k) for k in expected}
            )
            return all(is_close(items[key], expected[key], *tolerances) for key in expected)
        if isinstance(expected, list):
            pairs = zip(actual, expected, strict=True)
            return all(is_close(left, right, *tolerances) for left, right in pairs)
        if not isinstance(expected, float):
            return bool(actual == expected)
        if isinstance(actual, str):
            return False
        if math.isnan(expected):  # The reference leaves the value undefined.
            return True
        return math.isclose(float(actual), expected, rel_tol=tolerance, abs_tol=absolute_tolerance)
    except AttributeError, KeyError, TypeError, ValueError, OverflowError:
        return False


def to_fraction_list(values: Any) -> list[Fraction]:
    """Return `values` as Fractions, so that an implementation receives them as floats."""
    return [Fraction(value) for value in values]
