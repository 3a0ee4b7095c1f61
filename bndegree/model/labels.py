"""State names: how a value is named, how names are ordered, and how a value is matched to one."""

import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from bndegree.formatting import format_names
from bndegree.model.bins import Bins, parse_bins
from bndegree_fast.errors import InputError

type States = Mapping[str, Sequence[str]]
"""The state names of each variable, in the order of their codes."""

MISSING_CODES = frozenset(
    {"", "?", ".", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"}
    | {"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
)
AMBIGUOUS_MISSING_CODES = frozenset(
    {"*", "N.A.", "n.a.", "NAN", "Null", "#NA", "-nan", "-NaN", "#SPILL!", "#CALC!"}
)
"""Codes that are missing under `missing="drop"` and `missing="state"`, and otherwise states."""
MISSING_STATE = "missing"
FORMULA_PATTERN = re.compile(r"\s*[=+\-@]|[\t\r]")
"""The start of a CSV cell that a spreadsheet may evaluate."""

_NUMBER_PATTERN = re.compile(r"[+-]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?", re.ASCII)
# Programs print floats as 2.0 or 2e+00, whereas 02, 008.0 and 2E0 may be category codes.
_PRINTED_FLOAT_PATTERN = re.compile(
    r"-?(?:0|[1-9]\d*)(?:\.\d+(?:[eE][+-]?\d\d?)?|[eE][+-]\d\d?)", re.ASCII
)
_LEADING_ZERO_PATTERN = re.compile(r"[+-]?0\d")
_MAX_NUMBER_LENGTH = 100
_BOOLEANS = {"true": True, "false": False}


class Label(str):
    """The name of a state or a variable whose original value is not text.

    A label compares, hashes and prints as its name. `str(label)` discards the value.

    Attributes
    ----------
    value : object
        The original value, which conversions pass to other libraries.
    """

    value: Any

    def __new__(cls, name: str, value: Any) -> Self:
        """Attach `value` to `name`."""
        label = super().__new__(cls, name)
        label.value = value
        return label

    def __reduce__(self) -> tuple[Any, ...]:
        return Label, (str(self), self.value)


def format_value(value: object) -> str:
    """Format a cell identically for every library and data type. A null becomes ""."""
    if type(value) is str:
        return value
    match value:
        case None:
            return ""
        case bytes():
            return value.decode()
        case float() | np.floating():
            # str() gives the shortest digits at the value's own precision: float32 0.1 is "0.1".
            text = "" if value != value else str(value)
            return normalize_label(text) if text.endswith(".0") or "e" in text else text
        case np.datetime64():
            return _shorten_timestamp(str(value + np.timedelta64(0, "s")).replace("T", " ", 1))
        case datetime.datetime():
            return _shorten_timestamp(str(value))
        case np.timedelta64() if value == value.astype("m8[us]"):
            return str(value.astype("m8[us]").item())
        case datetime.timedelta() if not getattr(value, "nanoseconds", 0):
            return datetime.timedelta.__str__(value)
    return str(value)


def _shorten_timestamp(text: str) -> str:
    """Remove the zeros whose number depends on the time unit, and a time of midnight."""
    if text.startswith("Na"):
        return ""
    return re.sub(r"(\.\d*[1-9])0*|\.0+", r"\1", text).removesuffix(" 00:00:00")


def attach_value(name: str, value: object) -> str:
    """Return `name`, as a `Label` with the original `value` unless that is text."""
    if isinstance(value, Label):
        value = value.value
    if isinstance(value, str | bytes):
        return str(name)
    # A Python scalar would change the digits of a narrow float and the type of a timestamp.
    if isinstance(value, np.integer | np.bool_ | np.float64) and value.dtype.kind != "m":
        value = value.item()
    return Label(name, value)


def create_label(value: object) -> str:
    """Name a variable or a declared state. Text is kept verbatim."""
    return attach_value(format_value(value) or str(value), value)


def get_original_value(label: str) -> Any:
    """Return the value from which `label` was created."""
    return label.value if isinstance(label, Label) else label


def create_states(variable: str, values: Iterable[Any]) -> tuple[str, ...]:
    """Name the declared `values` of `variable`, which must be non-empty and distinct."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"the states of {variable!r} must be a list, got {values!r}")
    labels = map(create_label, values)
    # The iteration order of a set changes between runs.
    states = tuple(sorted(labels) if isinstance(values, set | frozenset) else labels)
    if not states or len(set(states)) < len(states):
        raise InputError(
            f"the states of {variable!r} must be non-empty and distinct, got "
            f"{format_names(states) or 'none'}"
        )
    return states


def infer_original_values(states: Sequence[str]) -> tuple[str, ...]:
    """Type the states of a text file's column as integers, floats or Booleans, if all are."""
    values: list[Any]
    if all(state.lower() in _BOOLEANS for state in states):
        values = [_BOOLEANS[state.lower()] for state in states]
    elif all(_is_plain_number(state) for state in states):
        is_integer = all(state.lstrip("-").isdigit() for state in states)
        values = list(map(int if is_integer else float, states))
    else:
        return tuple(states)
    if len(set(values)) < len(values):
        return tuple(states)
    return tuple(map(Label, states, values, strict=True))


def _is_plain_number(label: str) -> bool:
    is_number = parse_number(label) is not None and "," not in label
    return is_number and not label.startswith("+") and not _LEADING_ZERO_PATTERN.match(label)


def normalize_text(text: str) -> str:
    """Strip outer whitespace and apply Unicode normalization form C."""
    return unicodedata.normalize("NFC", text.strip())


def normalize_label(text: str) -> str:
    """Return the state name for the text of a cell. An integral float loses its ".0"."""
    label = normalize_text(text)
    if _PRINTED_FLOAT_PATTERN.fullmatch(label) and (integer := parse_integer(label)) is not None:
        return str(integer)
    return label


@lru_cache(maxsize=1 << 12)
def parse_number(label: str) -> Decimal | None:
    """Parse `label` with a point or a comma as the decimal mark, or return None."""
    is_number = len(label) <= _MAX_NUMBER_LENGTH and _NUMBER_PATTERN.fullmatch(label)
    return Decimal(label.replace(",", ".")) if is_number else None


def parse_integer(label: str) -> int | None:
    """Parse `label` as an integral number without commas, or return None."""
    number = None if "," in label else parse_number(label)
    return int(number) if number is not None and number == int(number) else None


def sort_labels(labels: Iterable[str]) -> list[str]:
    """Sort numbers by value and then other labels alphabetically."""

    def compute_sort_key(label: str) -> tuple[bool, Decimal, str, str]:
        number = parse_number(label)
        return number is None, number or Decimal(0), label.casefold(), label

    return sorted(labels, key=compute_sort_key)


def is_missing_state(state: str) -> bool:
    """Return whether `state` has a name that `missing="state"` assigns."""
    return state.rstrip("_") == MISSING_STATE


class StateMatcher:
    """Look-up of values among the declared states of one variable.

    A value matches by its exact name, then by its normalized name, then by the value that a CSV
    reader would parse from the state (True for "TRUE", 1 for "01"), and then by its bin.
    """

    def __init__(self, states: Sequence[str]) -> None:
        self.states = states
        self._indices = {state: index for index, state in enumerate(states)}

    @cached_property
    def bins(self) -> Bins | None:
        """The intervals that the states name, if they are the result of binning."""
        return parse_bins(self.states)

    @cached_property
    def _indices_by_key(self) -> dict[object, int]:
        """The index for each look-up key that belongs to exactly one state."""
        keys = [_list_match_keys(state) for state in self.states]
        key_counts = Counter(key for state_keys in keys for key in state_keys)
        return {
            key: index
            for index, state_keys in enumerate(keys)
            for key in state_keys
            if key_counts[key] == 1
        }

    def find_index(self, value: object) -> int | None:
        """Return the index of the state that `value` denotes, or None."""
        text = format_value(value)
        label = normalize_label(text)
        for name in (text, label):
            if name in self._indices:
                return self._indices[name]
        # A leading zero in the data marks a code, which must not merge with the plain number.
        parsed_key = label if _LEADING_ZERO_PATTERN.match(label) else _compute_parsed_key(label)
        for key in (label, parsed_key):
            if key in self._indices_by_key:
                return self._indices_by_key[key]
        if self.bins and _is_plain_number(label):
            bin_index = int(self.bins.assign_bins(np.array([float(label)]))[0])
            return self._indices[self.bins.labels[bin_index]] if bin_index >= 0 else None
        return None

    def get_index(self, value: object, variable: str) -> int:
        """Return the index of the state of `variable` that `value` denotes, or raise."""
        index = self.find_index(value)
        if index is None:
            index = self._indices.get(str(value))
        if index is None:
            raise InputError(
                f"{str(value)!r} is not a state of {variable!r}; expected one of "
                f"{format_names(self.states)}"
            )
        return index


def _list_match_keys(state: str) -> set[object]:
    label = normalize_label(state)
    keys = {label, _compute_parsed_key(label)}
    if FORMULA_PATTERN.match(state):
        keys.add(f"'{state}")  # As another program reads a CSV file that escapes formulas.
    if isinstance(value := get_original_value(state), np.floating):
        keys.add(format_value(float(value)))  # A narrow float after conversion to float64.
    return keys


def _compute_parsed_key(label: str) -> object:
    """Return a key that all spellings of one Boolean, number or date share."""
    if label.lower() in _BOOLEANS:
        return ("Boolean", label.lower())
    if "," not in label and (number := parse_number(label)) is not None:
        return number
    return ("text", label.removesuffix(" 00:00:00"))
