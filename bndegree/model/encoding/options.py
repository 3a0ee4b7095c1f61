"""Validation of the options that select columns and define their states."""

import math
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, TypedDict

from bndegree.formatting import format_names
from bndegree.model.labels import create_label, create_states, normalize_text
from bndegree.model.names import build_index, get_index
from bndegree.validation import validate_choice, validate_integer
from bndegree_fast.errors import InputError, TooLargeError

MAX_COLUMN_COUNT = 100_000
MAX_STATE_COUNT = 1 << 16
MAX_BIN_COUNT = 1000

type DeclaredStates = Mapping[Any, Iterable[Any]]
"""The `states` argument: all values of each listed column, in order."""


class ColumnOptions(TypedDict, total=False):
    """The keyword arguments that `as_table` documents and `read_table` shares."""

    columns: Iterable[Any] | None
    drop: Iterable[Any]
    counts: Any
    missing: str
    missing_values: Iterable[Any] | Mapping[Any, Iterable[Any]]
    discrete: Iterable[Any]
    bins: int | Mapping[Any, int | Iterable[float]] | None


@dataclass(frozen=True)
class EncodingOptions:
    """The options after validation against the column names of a source.

    Attributes
    ----------
    variables : tuple of str
    column_indices : tuple of int
        The source column of each variable, followed by that of `counts`.
    counts : str or None
    states : mapping from str to tuple of str
        The declared states.
    missing : {"refuse", "drop", "state"}
    missing_values : mapping from str to tuple of str
        The user's missing-value codes for each variable.
    discrete : frozenset of str
    bins : mapping from str to int or tuple of float
        The bin count or the cut points of individual variables.
    default_bin_count : int or None
        The bin count for every other numeric variable with many values.
    is_file : bool
    keeps_blank_rows : bool
        Whether rows that are empty in every column are observations.
    rating_variables : frozenset of str
        The variables in which "*" is a state, because "**" is one.
    """

    variables: tuple[str, ...]
    column_indices: tuple[int, ...]
    counts: str | None
    states: Mapping[str, tuple[str, ...]]
    missing: str
    missing_values: Mapping[str, tuple[str, ...]]
    discrete: frozenset[str]
    bins: Mapping[str, int | tuple[float, ...]]
    default_bin_count: int | None
    is_file: bool
    keeps_blank_rows: bool = False
    rating_variables: frozenset[str] = frozenset()

    def format_option(self, option: str, *values: Any) -> str:
        """Format `option` with `values` as the user would type it, for a message."""
        if not self.is_file:
            return f"as_table(data, {option}={values[0] if len(values) == 1 else list(values)!r})"
        fields = (
            '"' + text.replace('"', '""') + '"' if "," in text else text
            for text in map(str, values)
        )
        return f"--{option.replace('_', '-')} {shlex.quote(','.join(fields))}"


def validate_options(
    names: Sequence[str], states: DeclaredStates | None, options: ColumnOptions, is_file: bool
) -> EncodingOptions:
    """Resolve `states` and `options` against the column `names` of a source."""
    if unknown_options := options.keys() - ColumnOptions.__annotations__:
        raise TypeError(f"unexpected keyword argument {format_names(sorted(unknown_options))}")
    if not isinstance(states, Mapping | None):
        raise InputError(
            f"states must map column names to lists of states, got {type(states).__name__}"
        )
    indices = build_index(names)

    def resolve_name(name: Any) -> str:
        label = create_label(name)
        return names[
            get_index(label if label in indices else normalize_text(label), indices, "column")
        ]

    def resolve_names(requested_names: Any) -> list[str]:
        return list(map(resolve_name, _wrap_scalar(requested_names)))

    counts = None if options.get("counts") is None else resolve_name(options["counts"])
    excluded_names = {counts, *resolve_names(options.get("drop", ()))}
    selected_names = names if options.get("columns") is None else resolve_names(options["columns"])
    variables = [name for name in selected_names if name not in excluded_names]
    used_names = variables if counts is None else [*variables, counts]
    _validate_columns(variables, used_names, names)
    declared_values = {resolve_name(name): values for name, values in (states or {}).items()}
    discrete = frozenset(resolve_names(options.get("discrete", ())))
    bins, default_bin_count = _validate_bins(options.get("bins"), resolve_name)
    if conflicts := [name for name in bins if name in declared_values or name in discrete]:
        raise InputError(
            f"bins cannot be combined with states or discrete for {format_names(conflicts)}"
        )
    return EncodingOptions(
        tuple(variables),
        tuple(indices[name] for name in used_names),
        counts,
        {
            name: create_states(name, declared_values[name])
            for name in variables
            if name in declared_values
        },
        validate_choice("missing", options.get("missing", "refuse"), ("refuse", "drop", "state")),
        _validate_missing_values(options.get("missing_values"), variables, resolve_name),
        discrete,
        {name: bins[name] for name in variables if name in bins},
        default_bin_count,
        is_file,
    )


def _wrap_scalar(values: Any) -> Iterable[Any]:
    return values if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _validate_columns(
    variables: Sequence[str], used_names: Sequence[str], names: Sequence[str]
) -> None:
    if not variables:
        raise InputError("the table must have at least one column after columns and drop")
    if len(variables) > MAX_COLUMN_COUNT:
        raise TooLargeError(
            f"the table has {len(variables):,} columns, and the limit is {MAX_COLUMN_COUNT:,}; "
            "select fewer with columns"
        )
    name_counts = Counter(names) | Counter(used_names)
    if duplicates := [name for name in dict.fromkeys(used_names) if name_counts[name] > 1]:
        raise InputError(
            f"more than one column is named {format_names(duplicates)}; rename or drop them"
        )


def _validate_missing_values(
    missing_values: Any, variables: Sequence[str], resolve_name: Callable[[Any], str]
) -> dict[str, tuple[str, ...]]:
    """Return the codes of each variable. In a mapping, the key None applies to all variables."""
    if missing_values is None:
        return {}
    if not isinstance(missing_values, Mapping):
        missing_values = {None: missing_values}
    codes = {
        None if name is None else resolve_name(name): tuple(map(create_label, _wrap_scalar(values)))
        for name, values in missing_values.items()
    }
    return {
        name: tuple(dict.fromkeys(codes.get(None, ()) + codes.get(name, ()))) for name in variables
    }


def _validate_bins(
    bins: Any, resolve_name: Callable[[Any], str]
) -> tuple[dict[str, int | tuple[float, ...]], int | None]:
    """Return the bins of individual columns and the default bin count, whose key is None."""
    if not isinstance(bins, Mapping):
        bins = {None: bins}
    column_bins: dict[str, int | tuple[float, ...]] = {}
    for name, value in bins.items():
        if name is None:
            continue
        parameter = f"bins[{name!r}]"
        column_bins[resolve_name(name)] = (
            validate_integer(parameter, value, 2, MAX_BIN_COUNT)
            if isinstance(value, Integral)
            else _validate_cut_points(parameter, value)
        )
    if bins.get(None) is None:
        return column_bins, None
    return column_bins, validate_integer("bins", bins[None], 2, MAX_BIN_COUNT)


def _validate_cut_points(parameter: str, value: Any) -> tuple[float, ...]:
    cut_points = list(value) if isinstance(value, Iterable) else []
    is_numeric = all(isinstance(point, Real) and math.isfinite(point) for point in cut_points)
    numbers = tuple(map(float, cut_points)) if is_numeric else ()
    is_increasing = all(lower < upper for lower, upper in pairwise((-math.inf, *numbers)))
    if not 0 < len(numbers) < MAX_BIN_COUNT or not is_increasing:
        raise InputError(
            f"{parameter} must be a bin count or 1 to {MAX_BIN_COUNT - 1} finite, increasing cut "
            f"points, got {value!r:.80}"
        )
    return numbers
