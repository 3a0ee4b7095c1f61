"""Binning of numeric columns, at given cut points or at quantiles of a reserved sample.

Estimated cut points define the variables, so the rows that they come from must not be tested.
Those rows are a uniform random sample, and are removed from the table.
"""

import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bndegree.formatting import format_count, format_names
from bndegree.model.bins import Bins, create_bins, format_cut_point, parse_bins
from bndegree.model.encoding.blocks import Block, DictionaryColumn, Source, cache_blocks
from bndegree.model.encoding.checks import MAX_TYPICAL_STATE_COUNT
from bndegree.model.encoding.column_encoder import ColumnEncoder
from bndegree.model.encoding.counts import parse_counts, validate_row_count
from bndegree.model.encoding.options import EncodingOptions
from bndegree.model.encoding.store import SPILL_THRESHOLD_BYTES, validate_memory_size
from bndegree.model.labels import (
    AMBIGUOUS_MISSING_CODES,
    MISSING_CODES,
    format_value,
    normalize_label,
    parse_number,
)
from bndegree_fast.arrays import Bools, Codes, Floats, Ints, Words
from bndegree_fast.errors import InputError
from bndegree_fast.runtime.threads import map_chunks

_MAX_RESERVED_ROW_COUNT = 1000
_MIN_RESERVED_ROWS_PER_BIN = 10
# A column with at most this many distinct values in the reserved sample is never selected.
_MAX_CODE_COUNT = 5
_MAX_DESCRIBED_COLUMN_COUNT = 20
_THOUSANDS_PATTERN = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}", re.ASCII)


@dataclass(frozen=True, eq=False)
class _NumericColumn:
    """One block of a column. `numbers` is NaN for text and for missing cells."""

    numbers: Floats
    is_text: Bools
    codes: Codes


@dataclass(frozen=True, eq=False)
class _ReservedSample:
    """The rows for the cut points. A row with a count may occur more than once."""

    row_numbers: Ints
    numbers: dict[str, Floats]
    text_variables: set[str]
    identifier_variables: set[str]
    total_row_count: int


def apply_bins(source: Source, options: EncodingOptions) -> tuple[Source, EncodingOptions]:
    """Return a source whose binned columns hold bin labels, and options with the cut points.

    A column is also binned if its declared states are bins, as those of a fitted network are.
    """
    cut_points = {name: value for name, value in options.bins.items() if isinstance(value, tuple)}
    notes = _describe_cut_points(cut_points, "given cut points")
    reserved_row_numbers = None
    if options.default_bin_count or len(cut_points) < len(options.bins):
        source = cache_blocks(source, SPILL_THRESHOLD_BYTES)
        sample = _draw_reserved_sample(source, options)
        estimated_cut_points = _estimate_cut_points(sample, options)
        cut_points |= estimated_cut_points
        notes += _describe_cut_points(estimated_cut_points, "estimated quantiles")
        notes.append(_describe_sample(sample, bool(estimated_cut_points)))
        reserved_row_numbers = sample.row_numbers
    if cut_points:
        notes.append("The result is about the binned variables, not the original measurements.")
    bins = {name: create_bins(points) for name, points in cut_points.items()}
    for name, states in options.states.items():
        if declared_bins := parse_bins(states):
            bins[name] = declared_bins
    if not bins and reserved_row_numbers is None:
        return source, options
    binned_source = _create_binned_source(source, options, bins, reserved_row_numbers)
    return replace(binned_source, notes=(*notes, *source.notes)), replace(options, bins=cut_points)


def _create_binned_source(
    source: Source,
    options: EncodingOptions,
    bins: Mapping[str, Bins],
    reserved_row_numbers: Ints | None,
) -> Source:
    indices = [index for index, name in enumerate(options.variables) if name in bins]

    def iter_blocks(column_indices: Sequence[int]) -> Iterator[Block]:
        for block in source.iter_blocks(column_indices):
            columns = list(block.columns)
            bin_column = partial(_bin_column, block, bins, source, options)
            for index, column in zip(indices, map_chunks(bin_column, indices), strict=True):
                columns[index] = column
            reserved_counts = None
            if reserved_row_numbers is not None:
                reserved_counts = np.searchsorted(reserved_row_numbers, block.row_numbers, "right")
                reserved_counts -= np.searchsorted(reserved_row_numbers, block.row_numbers, "left")
            yield replace(block, columns=columns, reserved_counts=reserved_counts)

    return replace(source, iter_blocks=iter_blocks)


def _bin_column(
    block: Block, all_bins: Mapping[str, Bins], source: Source, options: EncodingOptions, index: int
) -> DictionaryColumn:
    """Replace numbers by bin labels. Other values remain for the encoder to resolve."""
    column, name = block.columns[index], options.variables[index]
    bins, numeric_column = all_bins[name], _parse_column(column, name, source, options)
    is_text_cell = numeric_column.is_text[column.codes]
    if name not in options.states and is_text_cell.any():
        row_index = int(is_text_cell.argmax())
        raise InputError(
            f"column {name!r} must be numeric to be binned, got {column.format_cell(row_index)} "
            f"in {source.describe_row(block.row_numbers[row_index])}; correct it, or list it in "
            f"{'--missing-values' if source.is_file else 'missing_values'}"
        )
    code_map = bins.assign_bins(numeric_column.numbers)
    unbinned_codes = np.flatnonzero(code_map < 0)
    code_map[unbinned_codes] = len(bins.labels) + np.arange(len(unbinned_codes))
    values = [*bins.labels, *(column.values[code] for code in unbinned_codes.tolist())]
    codes = code_map.astype(np.min_scalar_type(len(values)))[column.codes]
    return DictionaryColumn(values, codes, is_ordered=True)


def _parse_column(
    column: DictionaryColumn, name: str, source: Source, options: EncodingOptions
) -> _NumericColumn:
    numbers = _parse_floats(column, name, must_be_numeric=name in options.bins)
    for code in options.missing_values.get(name, ()):
        if (number := parse_number(code)) is not None:
            numbers[numbers == float(number)] = np.nan
    encoder = ColumnEncoder(name, source, options)
    is_text = np.zeros(len(numbers), np.bool_)
    for index in np.flatnonzero(np.isnan(numbers)).tolist():
        state = encoder.get_state(column.values[index])
        is_text[index] = state is not None and state not in AMBIGUOUS_MISSING_CODES
    return _NumericColumn(numbers, is_text, column.codes)


def _parse_floats(column: DictionaryColumn, name: str, *, must_be_numeric: bool) -> Floats:
    """Parse the values of `column`, with NaN for those that are not numbers."""
    values = column.values
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        return _widen_numbers(values)
    if (numbers := getattr(values, "floats", None)) is not None:
        return np.array(numbers)
    if set(map(type, values := list(values))) <= {float, int}:
        with suppress(OverflowError):
            return np.array(values, np.float64)
    texts = [value if type(value) is str else format_value(value) for value in values]
    joined_texts = "".join(texts)
    if "," in joined_texts:
        if not (ambiguous_text := _find_ambiguous_comma(texts)):
            texts = [text.replace(",", ".") for text in texts]
        elif must_be_numeric:
            raise InputError(
                f"the comma in {ambiguous_text!r}, column {name!r}, could be a decimal mark or "
                "a thousands separator; write the numbers with a decimal point and no commas"
            )
    if "_" in joined_texts:  # float() would accept the code "1_2" as 12.
        texts = ["" if "_" in text else text for text in texts]
    with suppress(ValueError):
        return np.fromiter(map(float, texts), np.float64, len(texts))
    return np.fromiter(map(_parse_float, texts), np.float64, len(texts))


def _widen_numbers(values: NDArray[Any]) -> Floats:
    """Convert to float64. Through text, a narrow float compares as its printed digits do."""
    if values.dtype == np.float32:  # Arrow prints the same digits, five times as fast as numpy.
        from bndegree.model.encoding.arrow import convert_from_numpy, convert_to_numpy

        return np.array(convert_to_numpy(convert_from_numpy(values).cast("utf8").cast("float64")))
    is_narrow_float = values.dtype.kind == "f" and values.itemsize < 8
    return (values.astype(str) if is_narrow_float else values).astype(np.float64)


def _find_ambiguous_comma(texts: Sequence[str]) -> str | None:
    """Return the first number with a comma, unless the column shows that it is a decimal mark."""
    comma_texts = (text.strip() for text in texts if "," in text and parse_number(text.strip()))
    if (first_text := next(comma_texts, None)) is None:
        return None
    has_point = any("." in text and text not in MISSING_CODES for text in texts)
    is_grouped = all(map(_THOUSANDS_PATTERN.fullmatch, chain([first_text], comma_texts)))
    return first_text if has_point or is_grouped else None


def _parse_float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _draw_reserved_sample(source: Source, options: EncodingOptions) -> _ReservedSample:
    """Read `source` once and sample observations, whatever the order of rows and columns."""

    def parse_and_hash(item: tuple[str, DictionaryColumn]) -> tuple[str, _NumericColumn, Words]:
        name, column = item
        numeric_column = _parse_column(column, name, source, options)
        return name, numeric_column, _hash_values(column, numeric_column, name)

    parts: dict[str, list[_NumericColumn]] = {name: [] for name in _list_candidates(options)}
    hash_parts, weight_parts, row_number_parts, byte_count = [], [], [], 0
    for block in source.iter_blocks(options.column_indices):
        if block.is_blank is not None:
            block = block.filter_rows(~block.is_blank)
        hashes = np.zeros(len(block.row_numbers), np.uint64)
        named_columns = list(zip(options.variables, block.columns, strict=False))
        for name, numeric_column, value_hashes in map_chunks(parse_and_hash, named_columns):
            hashes += value_hashes[numeric_column.codes]
            if name in parts:
                parts[name].append(numeric_column)
                byte_count += numeric_column.numbers.nbytes + numeric_column.codes.nbytes
        weights = np.ones(len(hashes)) if options.counts is None else parse_counts(block, source)
        hash_parts.append(hashes)
        weight_parts.append(weights)
        row_number_parts.append(block.row_numbers)
        validate_memory_size(byte_count := byte_count + 3 * hashes.nbytes)
    total_row_count = sum(float(weights.sum()) for weights in weight_parts)
    validate_row_count(total_row_count)
    sample_size = _compute_sample_size(int(total_row_count), options)
    row_indices = _sample_row_indices(
        np.concatenate(hash_parts), np.concatenate(weight_parts).astype(np.int64), sample_size
    )
    numbers, text_variables, identifier_variables = {}, set(), set()
    for name, columns in parts.items():
        cells = np.concatenate([column.numbers[column.codes] for column in columns])
        numbers[name] = cells[row_indices]
        if np.concatenate([column.is_text[column.codes] for column in columns])[row_indices].any():
            text_variables.add(name)
        if cells.max() - cells.min() == len(cells) - 1 and (np.diff(np.sort(cells)) == 1).all():
            identifier_variables.add(name)
    row_numbers = np.concatenate(row_number_parts)[row_indices]
    return _ReservedSample(
        row_numbers, numbers, text_variables, identifier_variables, int(total_row_count)
    )


def _list_candidates(options: EncodingOptions) -> list[str]:
    """Return the variables whose cut points may have to be estimated."""
    return [
        name
        for name in options.variables
        if isinstance(options.bins.get(name, options.default_bin_count), int)
        and name not in options.states
        and name not in options.discrete
    ]


def _hash_values(column: DictionaryColumn, numeric_column: _NumericColumn, name: str) -> Words:
    """Hash each value together with the column `name`, independently of its data type."""
    keys = np.where(np.isnan(numeric_column.numbers), np.nan, numeric_column.numbers + 0.0)
    hashes: Words = keys.view(np.uint64)
    for index in np.flatnonzero(numeric_column.is_text).tolist():
        label = normalize_label(format_value(column.values[index]))
        hashes[index] = zlib.crc32(label.encode(errors="replace"))
    hashes += np.uint64(zlib.crc32(name.encode(errors="replace")) << 16)
    # The SplitMix64 finalizer, so that a sum over the columns rarely collides.
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        hashes = (hashes ^ (hashes >> np.uint64(shift))) * np.uint64(multiplier)
    return hashes


def _compute_sample_size(row_count: int, options: EncodingOptions) -> int:
    bin_counts = [value for value in options.bins.values() if isinstance(value, int)]
    bin_count = max([*bin_counts, options.default_bin_count or 0])
    if row_count < 3 * bin_count:
        raise InputError(
            f"estimating {bin_count} bins needs at least {3 * bin_count} rows, got {row_count}; "
            "give the cut points instead"
        )
    sample_size = min(row_count // 10, _MAX_RESERVED_ROW_COUNT)
    return min(max(sample_size, _MIN_RESERVED_ROWS_PER_BIN * bin_count), row_count // 3)


def _sample_row_indices(hashes: Words, weights: Ints, sample_size: int) -> Ints:
    """Sample observations without replacement, and return their sorted row indices.

    The seed depends on the multiset of rows: a fixed one would always select the same ranks.
    """
    order = np.argsort(hashes)
    cumulative_weights = np.cumsum(weights[order])
    generator = np.random.default_rng(int((hashes * weights.astype(np.uint64)).sum()))
    ranks = generator.choice(cumulative_weights[-1], sample_size, replace=False)
    return np.sort(order[np.searchsorted(cumulative_weights, ranks, "right")])


def _estimate_cut_points(
    sample: _ReservedSample, options: EncodingOptions
) -> dict[str, tuple[float, ...]]:
    """Select the columns to bin and compute their quantiles, both from `sample` alone."""
    max_code_count = np.clip(len(sample.row_numbers) // 8, _MAX_CODE_COUNT, MAX_TYPICAL_STATE_COUNT)
    cut_points = {}
    for name, cells in sample.numbers.items():
        bin_count = options.bins.get(name, options.default_bin_count)
        assert isinstance(bin_count, int)
        numbers = cells[np.isfinite(cells)]
        distinct_numbers = np.unique(numbers)
        if name not in options.bins:
            # Row identifiers stay unbinned, so that the table is rejected and names them.
            is_excluded = name in sample.text_variables or name in sample.identifier_variables
            if is_excluded or len(distinct_numbers) <= max(bin_count, max_code_count):
                continue
        if not len(numbers):
            raise InputError(
                f"column {name!r} must be numeric to be binned, but the {len(cells):,} rows "
                "sampled for its cut points contain no number"
            )
        quantiles = np.quantile(numbers, np.arange(1, bin_count) / bin_count, method="inverted_cdf")
        # A cut point at the maximum would leave the last bin empty.
        upper_limit = distinct_numbers[-2:][0]
        cut_points[name] = tuple(np.unique(quantiles.clip(max=upper_limit)).tolist())
    return cut_points


def _describe_cut_points(cut_points: Mapping[str, Sequence[float]], origin: str) -> list[str]:
    if not cut_points:
        return []
    names = sorted(cut_points)
    details = "; ".join(
        f"{name!r} at {', '.join(map(format_cut_point, cut_points[name]))}"
        for name in names[:_MAX_DESCRIBED_COLUMN_COUNT]
    )
    if remaining_names := names[_MAX_DESCRIBED_COLUMN_COUNT:]:
        details += f"; and {format_names(remaining_names)}"
    return [f"Binned {format_count(len(names), 'column')} at {origin}: {details}."]


def _describe_sample(sample: _ReservedSample, has_binned_columns: bool) -> str:
    size = f"{len(sample.row_numbers):,} of the {sample.total_row_count:,} rows"
    if has_binned_columns:
        return f"The quantiles come from a random {size}, which are excluded from the analysis."
    return (
        f"No column needed bins in a random {size}, which are excluded from the analysis. Omit "
        "the bin count to use them."
    )
