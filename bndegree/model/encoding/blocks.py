"""The interface of every data source: blocks of rows with dictionary-encoded columns."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import NoneType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bndegree.model.labels import format_value
from bndegree_fast.arrays import Bools, Codes, Ints
from bndegree_fast.errors import InputError

BLOCK_CELL_COUNT = 1 << 24
MIN_BLOCK_ROW_COUNT = 1 << 12
# Sorting a block cannot be interrupted.
_MAX_BLOCK_ROW_COUNT = 1 << 20
# Up to this many values, one comparison per value is faster than `bincount`.
_MAX_COMPARED_VALUE_COUNT = 8
_MAX_DENSE_RANGE = 256
_CONTAINER_TYPES = (list, dict, set, np.ndarray)


@dataclass(frozen=True, eq=False)
class DictionaryColumn:
    """A column whose cell i is `values[codes[i]]`.

    Attributes
    ----------
    values : sequence or 1-D array
        The original values, with None or NaN for a null. Unused and repeated values are allowed.
    codes : array of int
    is_ordered : bool
        Whether `values` are in an order that the user chose.
    """

    values: Sequence[Any] | NDArray[Any]
    codes: Codes
    is_ordered: bool = False

    @cached_property
    def value_counts(self) -> Ints:
        """The number of cells with each code."""
        if len(self.values) > _MAX_COMPARED_VALUE_COUNT:
            return np.bincount(self.codes, minlength=len(self.values))
        return np.array([np.count_nonzero(self.codes == code) for code in range(len(self.values))])

    @cached_property
    def used_codes(self) -> list[int]:
        """The codes that occur."""
        codes: list[int] = np.flatnonzero(self.value_counts).tolist()
        return codes

    def format_cell(self, row_index: int) -> str:
        """Format one cell for an error message."""
        text = format_value(self.values[self.codes[row_index]]).strip()
        return repr(text[:40]) if text else "an empty cell"

    def mask_nulls(self, is_null: Bools) -> DictionaryColumn:
        """Return the column with a null in the cells where `is_null` is true."""
        if not is_null.any():
            return self
        codes = np.where(is_null, np.int64(len(self.values)), self.codes)
        if isinstance(self.values, np.ndarray) and self.values.dtype.kind == "f":
            values = np.append(self.values, self.values.dtype.type("nan"))
            return replace(self, values=values, codes=codes)
        return replace(self, values=[*self.values, None], codes=codes)


@dataclass(frozen=True, eq=False)
class Block:
    """Consecutive rows of a source.

    Attributes
    ----------
    columns : sequence of DictionaryColumn
    row_numbers : array of int
        The 1-based row or line number of each row, increasing throughout the source.
    is_blank : array of bool, optional
        The rows of a file that are empty in every column, which may be spacing or observations.
    reserved_counts : array of int, optional
        How many observations of each row estimated cut points and must be excluded.
    note : str, optional
        An assumption. Only the first one of a source is reported.
    """

    columns: Sequence[DictionaryColumn]
    row_numbers: Ints
    is_blank: Bools | None = None
    reserved_counts: Ints | None = None
    note: str | None = None

    def filter_rows(self, mask: Bools) -> Block:
        """Return the rows where `mask` is true."""
        if mask.all():
            return self
        return Block(
            [replace(column, codes=column.codes[mask]) for column in self.columns],
            self.row_numbers[mask],
            None if self.is_blank is None else self.is_blank[mask],
            None if self.reserved_counts is None else self.reserved_counts[mask],
            self.note,
        )


@dataclass(frozen=True, eq=False)
class Source:
    """A table that can be read in blocks, more than once.

    Attributes
    ----------
    names : sequence of str
        The column names.
    iter_blocks : callable
        Takes column indices and yields the blocks of those columns.
    notes : tuple of str
        Assumptions about the layout.
    is_file : bool
        Whether messages name command-line options, and large data may spill to disk.
    is_text : bool
        Whether the cells have no type, and `Block.row_numbers` are line numbers.
    is_integer_array : bool
        Whether the cells are state codes, so that many distinct values are no sign of a mistake.
    """

    names: Sequence[str]
    iter_blocks: Callable[[Sequence[int]], Iterable[Block]]
    notes: tuple[str, ...] = ()
    is_file: bool = False
    is_text: bool = False
    is_integer_array: bool = False

    def describe_row(self, row_number: int) -> str:
        """Format the location of a row for a message."""
        return f"{'line' if self.is_text else 'row'} {row_number}"


def cache_blocks(source: Source, max_byte_count: int) -> Source:
    """Return a source that replays its first complete pass, if that fits in `max_byte_count`."""
    cached_passes: dict[tuple[int, ...], list[Block]] = {}

    def iter_blocks(column_indices: Sequence[int]) -> Iterator[Block]:
        if (key := tuple(column_indices)) in cached_passes:
            yield from cached_passes[key]
            return
        blocks, byte_count = [], 0
        for block in source.iter_blocks(column_indices):
            byte_count += block.row_numbers.nbytes + sum(map(_estimate_size, block.columns))
            blocks.append(block)
            if byte_count > max_byte_count:
                blocks.clear()
            yield block
        if byte_count <= max_byte_count:
            cached_passes[key] = blocks

    return replace(source, iter_blocks=iter_blocks)


def _estimate_size(column: DictionaryColumn) -> int:
    value_size = getattr(column.values, "nbytes", None) or sum(map(sys.getsizeof, column.values))
    return int(column.codes.nbytes + value_size)


def create_default_names(column_count: int) -> list[str]:
    """Return X0, X1, … for columns without names."""
    return [f"X{index}" for index in range(column_count)]


def compute_block_row_count(column_count: int) -> int:
    """Return the number of rows per block for a table with `column_count` columns."""
    return min(max(BLOCK_CELL_COUNT // column_count, MIN_BLOCK_ROW_COUNT), _MAX_BLOCK_ROW_COUNT)


def encode_objects(cells: Sequence[Any]) -> DictionaryColumn:
    """Dictionary-encode Python objects by their text, since True == 1 and NaN != NaN."""
    if set(map(type, cells)) <= {str, int, NoneType}:
        # Equal cells of these types have equal texts, so only the distinct ones are formatted.
        codes_by_cell = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(codes_by_cell.__getitem__, cells), np.int32, len(cells))
        column = _encode_by_text(list(codes_by_cell))
        return replace(column, codes=column.codes[codes])
    return _encode_by_text(cells)


def _encode_by_text(cells: Sequence[Any]) -> DictionaryColumn:
    texts = [cell if type(cell) is str else format_value(cell) for cell in cells]
    values_by_text = dict(zip(texts, cells, strict=True))
    values = list(values_by_text.values())
    for value in values:
        if isinstance(value, _CONTAINER_TYPES):
            raise InputError(f"cells must be scalar values, got {str(value)[:40]}")
    codes_by_text = {text: code for code, text in enumerate(values_by_text)}
    codes = np.fromiter(map(codes_by_text.__getitem__, texts), np.int32, len(texts))
    return DictionaryColumn(values, codes)


def encode_array(cells: NDArray[Any]) -> DictionaryColumn:
    """Dictionary-encode a non-empty 1-D array, which may be masked."""
    if isinstance(cells, np.ma.MaskedArray):
        return encode_array(np.asarray(cells.data)).mask_nulls(np.ma.getmaskarray(cells))
    if cells.dtype.kind == "b":
        return DictionaryColumn([False, True], cells.astype(np.uint8))
    if cells.dtype.kind == "U":
        points = np.ascontiguousarray(cells).view(f"{cells.dtype.byteorder}u4")
        if ((points > sys.maxunicode) | ((points >= 0xD800) & (points <= 0xDFFF))).any():
            raise InputError("the text array is corrupt: it contains invalid Unicode code points")
    if cells.dtype.kind in "OSUT":
        return encode_objects(cells.tolist())
    if cells.dtype.kind in "iuf" and (column := _encode_dense_range(cells)):
        return column
    return DictionaryColumn(*np.unique(cells, return_inverse=True))


def _encode_dense_range(cells: NDArray[Any]) -> DictionaryColumn | None:
    """Encode integral values in a short range by their offset, which avoids a sort."""
    minimum, maximum = cells.min().item(), cells.max().item()
    if not maximum - minimum < _MAX_DENSE_RANGE:
        return None
    if cells.dtype.kind == "f" and not np.array_equal(cells, np.rint(cells)):
        return None
    codes = (cells - minimum if minimum else cells).astype(np.uint8, copy=False)
    values = np.array(range(int(minimum), int(maximum) + 1), dtype=cells.dtype)
    return DictionaryColumn(values, codes)
