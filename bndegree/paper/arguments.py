"""Validation of the arguments that the paper's functions share."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any

from numpy.typing import ArrayLike

from bndegree.api.alignment import to_network
from bndegree.model.names import GraphLike, encode_graph
from bndegree.model.network import Network
from bndegree.validation import validate_integer
from bndegree_fast.arrays import Floats
from bndegree_fast.constants import PaperConstants
from bndegree_fast.errors import InputError, TooLargeError
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.paper.oracles import MAX_ROW_COUNT
from bndegree_fast.paper.rationals import to_fraction

type Number = Fraction | float | str | Decimal
"""Text such as "1/48" stands for that fraction."""
type AnyGraph = GraphLike | Network | Graph
"""Each child's parents by name; or a network, for its graph; or each variable's parent indices."""

DEFAULT_DELTA = Fraction(1, 3)


def validate_number(
    name: str, value: Number, maximum: float = math.inf, *, allow_zero: bool = True
) -> Fraction:
    """Return the argument `name` as a Fraction in [0, `maximum`], or raise `InputError`."""
    try:
        is_float = isinstance(value, Real) and not hasattr(value, "denominator")
        number = to_fraction(float(value) if is_float else Fraction(str(value)))
    except ValueError, OverflowError, ZeroDivisionError:
        raise InputError(f"{name} must be a finite number, got {value!r}") from None
    if not 0 <= number <= min(maximum, sys.float_info.max) or not (allow_zero or number):
        bracket = "[" if allow_zero else "("
        raise InputError(f"{name} must be in {bracket}0, {maximum:g}], got {value}")
    return number


def validate_unit_interval(name: str, value: Number) -> Fraction:
    """Return the argument `name` as a Fraction in (0, 1], or raise `InputError`."""
    return validate_number(name, value, 1, allow_zero=False)


def validate_sample_size(name: str, value: Any, minimum: int = 0) -> int:
    """Return the argument `name` as an int. An integral float, such as 1e10, is valid."""
    is_integral_float = isinstance(value, float) and value.is_integer()
    size = validate_integer(name, int(value) if is_integral_float else value, minimum)
    if size > MAX_ROW_COUNT:
        raise TooLargeError(f"{name} must be <= 1e15, got {size:,}")
    return size


def validate_stage_sizes(rows: Sequence[int] | None) -> list[int]:
    """Return the sample sizes in the argument `rows`, or none for None."""
    if rows is None:
        return []
    if not hasattr(rows, "__len__") or not 1 <= len(rows) <= 3:
        raise InputError(
            "rows must list up to three sizes, of the support, learning and test samples, "
            f"got {rows!r}"
        )
    return [validate_sample_size("rows", size, 1) for size in rows]


def validate_arities(arities: Sequence[int]) -> tuple[int, ...]:
    """Return `arities` as a non-empty tuple of positive integers, or raise `InputError`."""
    if not isinstance(arities, Iterable) or len(arities) == 0:
        raise InputError(f"arities must list each variable's number of states, got {arities!r}")
    return tuple(validate_integer("each arity", arity, 1) for arity in arities)


def validate_network(name: str, value: object) -> Network:
    """Return the argument `name` if it is a `Network`, or raise `InputError`."""
    if not isinstance(value, Network):
        type_name = f"{type(value).__module__}.{type(value).__name__}"
        raise InputError(f"{name} must be a bndegree.Network, got a {type_name}")
    return value


def validate_probability_vector(p: ArrayLike) -> Floats:
    """Return the argument `p` as an array of probabilities, or raise `InputError`."""
    if isinstance(p, Network):
        raise InputError("p must be a list of probabilities, got a Network")
    vector: Floats = to_network("p", p).coded.cpts[0][0]
    return vector


def encode_any_graph(graph: AnyGraph, variables: Sequence[str]) -> Graph:
    """Return the parent indices of each of `variables` in `graph`."""
    if isinstance(graph, Network):
        graph = graph.graph
    if not isinstance(graph, Mapping) and _is_coded_graph(graph, len(variables)):
        families: Any = zip(variables, graph, strict=True)
        graph = {child: [variables[v] for v in parents] for child, parents in families}
    return encode_graph(graph, variables)  # type: ignore[arg-type]


def _is_coded_graph(graph: object, n: int) -> bool:
    if not isinstance(graph, tuple) or len(graph) != n:
        return False
    return all(isinstance(row, tuple) and all(v in range(n) for v in row) for row in graph)


def validate_constants(constants: Any) -> PaperConstants:
    """Return `constants` with Fraction fields. The reference's record and floats are valid."""
    try:
        values = {field.name: getattr(constants, field.name) for field in fields(PaperConstants)}
    except AttributeError:
        raise InputError(f"constants must be a Constants record, got {constants!r}") from None
    zero_allowed = {"cell_floor", "light_weight", "test_cut", "tv_mass_cut"}
    for name, value in values.items():
        maximum = 1 if name.endswith("failure") else math.inf
        values[name] = validate_number(name, value, maximum, allow_zero=name in zero_allowed)
    return PaperConstants(**values)
