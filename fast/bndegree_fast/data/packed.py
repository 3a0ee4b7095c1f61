"""A table with bit-packed columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bndegree_fast.arrays import Codes, Floats, Ints, Words
from bndegree_fast.runtime.threads import map_chunks, split_range

WORD_BITS = 64
SEGMENT_WORDS = 2048
"""The counting engine intersects planes in segments of this length, which fit the CPU's cache."""
_TRANSPOSED_ROWS = 1 << 14
# A shorter plane is counted faster than a cache entry is fetched.
_MIN_CACHED_WORDS = 64
_MAX_SEGMENT_CACHE_SIZE, _MAX_CACHE_SIZE = 1 << 16, 1 << 21


@dataclass(frozen=True, eq=False)
class PackedTable:
    """A table that stores one bit plane per binary digit of each variable's codes.

    Bit i of word j of a plane belongs to row 64·j + i. Bits past the last row are zero.
    """

    planes: Words
    arities: Ints
    stored_row_count: int
    weights: Floats | None = None
    """The weight of each stored row; all 1 if None."""
    caches_moments: bool = False
    """Whether the counting engine reuses its work between sets; see `with_cache`."""

    @property
    def variable_count(self) -> int:
        """The number of columns."""
        return len(self.arities)

    @cached_property
    def total_weight(self) -> float:
        """The sample size, which is the sum of the weights."""
        return float(self.stored_row_count if self.weights is None else self.weights.sum())

    @cached_property
    def first_planes(self) -> Ints:
        """The index of each variable's first plane, followed by the number of planes."""
        return compute_plane_offsets(self.arities)

    @cached_property
    def moment_caches(self) -> list[Ints]:
        """The counting engine's hash table for each segment of rows; empty if it caches nothing."""
        word_count = self.planes.shape[1]
        segment_count = -(-word_count // SEGMENT_WORDS)
        size = 0
        if self.caches_moments and word_count >= _MIN_CACHED_WORDS:
            size = min(
                len(self.planes) ** 3, _MAX_SEGMENT_CACHE_SIZE, _MAX_CACHE_SIZE // segment_count
            )
        return list(np.zeros((segment_count, 1 << size.bit_length() >> 1), dtype=np.int64))

    def with_cache(self) -> PackedTable:
        """Return the same table with a cache of at most 16 MiB, for counting overlapping sets."""
        return self if self.caches_moments else replace(self, caches_moments=True)

    def with_weights(self, weights: Floats | Ints) -> PackedTable:
        """Return the same stored rows with `weights`."""
        return replace(self, weights=np.ascontiguousarray(weights, dtype=np.float64))

    def unpack_column(self, variable: int) -> Codes:
        """Return the code of `variable` in each stored row."""
        planes = self.planes[self.first_planes[variable] : self.first_planes[variable + 1]]
        bits = np.unpackbits(
            planes.view(np.uint8), axis=1, count=self.stored_row_count, bitorder="little"
        )
        codes: Codes = bits[0].astype(np.min_scalar_type(self.arities[variable] - 1))
        for bit_index in range(1, len(bits)):
            codes |= bits[bit_index].astype(codes.dtype) << bit_index
        return codes

    def unpack_codes(self) -> Codes:
        """Return the codes as an array of shape (stored_row_count, variable_count)."""
        return np.stack([self.unpack_column(variable) for variable in range(self.variable_count)]).T

    def select_columns(self, variables: Sequence[int]) -> PackedTable:
        """Return the columns `variables`, in that order."""
        offsets = self.first_planes.tolist()
        planes = [plane for v in variables for plane in range(offsets[v], offsets[v + 1])]
        return replace(self, planes=self.planes[planes], arities=self.arities[list(variables)])

    def recode(self, new_codes: Sequence[Codes], arities: Ints) -> PackedTable:
        """Return the table with state s of variable v replaced by ``new_codes[v][s]``."""
        if np.array_equal(arities, self.arities) and all(
            codes.tolist() == list(range(len(codes))) for codes in new_codes
        ):
            return self
        columns = (codes[self.unpack_column(variable)] for variable, codes in enumerate(new_codes))
        return replace(pack_columns(columns, arities, self.stored_row_count), weights=self.weights)


def concatenate_columns(left: PackedTable, right: PackedTable) -> PackedTable:
    """Concatenate the columns of two tables that have the same rows."""
    planes = np.concatenate([left.planes, right.planes])
    return replace(left, planes=planes, arities=np.concatenate([left.arities, right.arities]))


def compute_plane_offsets(arities: Ints) -> Ints:
    """Return the index of each variable's first plane, followed by the number of planes."""
    bits = np.frexp(np.maximum(arities, 2) - 1)[1]
    return np.concatenate([[0], np.cumsum(bits)]).astype(np.int64)


def allocate_table(arities: Sequence[int] | Ints, row_count: int) -> PackedTable:
    """Allocate a table of zeros, which the caller fills before sharing it."""
    arity_array = np.array(arities, dtype=np.int64)
    planes = np.zeros(
        (compute_plane_offsets(arity_array)[-1], -(-row_count // WORD_BITS)), dtype=np.uint64
    )
    return PackedTable(planes, arity_array, row_count)


def write_column(table: PackedTable, variable: int, codes: Codes, first_row: int = 0) -> None:
    """Write `codes` into an allocated `table` from `first_row`, a multiple of 8."""
    planes = table.planes[table.first_planes[variable] : table.first_planes[variable + 1]]
    for bit_index, plane in enumerate(planes.view(np.uint8)):
        bits = np.packbits((codes >> bit_index).astype(np.uint8) & 1, bitorder="little")
        plane[first_row // 8 : first_row // 8 + len(bits)] = bits


def pack_columns(
    columns: Iterable[Codes], arities: Sequence[int] | Ints, row_count: int
) -> PackedTable:
    """Pack one array of `row_count` codes per variable."""
    table = allocate_table(arities, row_count)
    for variable, codes in enumerate(columns):
        write_column(table, variable, codes)
    return table


def pack_codes(codes: Codes, arities: Sequence[int] | Ints) -> PackedTable:
    """Pack `codes` of shape (row_count, variable_count), which must be below `arities`."""
    table = allocate_table(arities, len(codes))
    code_dtype = np.min_scalar_type(table.arities.max(initial=1) - 1)

    def pack_rows(rows: slice) -> None:
        for variable, column in enumerate(np.ascontiguousarray(codes[rows].astype(code_dtype).T)):
            write_column(table, variable, column, rows.start)

    map_chunks(pack_rows, split_range(len(codes), _TRANSPOSED_ROWS))
    return table
