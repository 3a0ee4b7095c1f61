"""Distinct rows with their counts, in an order that is independent of the input order."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from bndegree_fast.arrays import Bools, Ints, Words
from bndegree_fast.data.packed import WORD_BITS, PackedTable, allocate_table
from bndegree_fast.runtime.compilation import inplace_kernel
from bndegree_fast.runtime.threads import map_chunks, split_range

# Up to this mean multiplicity, popcount on repeated rows is faster than a weighted pass.
_MAX_EXPANDED_MULTIPLICITY = 64
_CHUNK_WORDS = 1 << 13
_BATCH_ROWS = 1 << 21
unsigned = np.uint64


@dataclass(frozen=True, eq=False)
class DistinctRows:
    """A multiset of rows, as sorted bit-packed keys and their counts."""

    keys: Words
    """One key per distinct row. Bit i of word j is the row's bit in plane 64·j + i."""
    counts: Ints
    arities: Ints

    @cached_property
    def row_count(self) -> int:
        """The number of rows, with multiplicity."""
        return int(self.counts.sum())

    @cached_property
    def unique_table(self) -> PackedTable:
        """A table with one row per key, regardless of its count."""
        return build_table_from_keys(self.keys, self.arities)

    @cached_property
    def table(self) -> PackedTable:
        """The rows with multiplicity, either repeated or weighted, whichever is faster to count."""
        is_present = self.counts > 0
        if self.row_count <= _MAX_EXPANDED_MULTIPLICITY * np.count_nonzero(is_present):
            return build_table_from_keys(np.repeat(self.keys, self.counts, axis=0), self.arities)
        return build_table_from_keys(self.keys[is_present], self.arities).with_weights(
            self.counts[is_present]
        )

    def with_counts(self, counts: Ints) -> DistinctRows:
        """Return the same keys with `counts`."""
        return replace(self, counts=counts)

    def draw_subsample(self, size: int, generator: np.random.Generator) -> DistinctRows:
        """Draw `size` rows without replacement, on the same keys. Requires `row_count` < 10⁹."""
        if size >= self.row_count:
            return self
        # Same distribution; "count" is linear in the rows, the default in the keys.
        if self.row_count <= 4 * len(self.counts):
            counts = generator.multivariate_hypergeometric(self.counts, size, method="count")
        else:
            counts = generator.multivariate_hypergeometric(self.counts, size)
        return self.with_counts(counts)

    def filter_rows(self, is_kept: Bools) -> DistinctRows:
        """Return the keys at which `is_kept` is true, with their counts."""
        return self if is_kept.all() else self[is_kept]

    def __getitem__(self, part: Bools | slice) -> DistinctRows:
        return DistinctRows(self.keys[part], self.counts[part], self.arities)

    def create_generator(self, seed: int) -> np.random.Generator:
        """Create a generator seeded by `seed` and by a hash of the multiset of rows.

        A permutation fixed by `seed` alone would be correlated with the sorted rows.
        """
        digest = hashlib.sha256(np.ascontiguousarray(self.keys).data)
        digest.update(np.ascontiguousarray(self.counts).data)
        return np.random.default_rng([seed, int.from_bytes(digest.digest())])


def group_rows(table: PackedTable) -> DistinctRows:
    """Group equal rows, in lexicographic order of their keys. Weights must be integers."""
    return concatenate_batches(list(iter_distinct_batches(table)))


def iter_distinct_batches(table: PackedTable) -> Iterator[DistinctRows]:
    """Yield `group_rows` in batches, which needs less memory when most rows are distinct."""
    keys, weights = compute_row_keys(table), None
    if table.weights is None and keys.shape[1] == 1:
        keys.reshape(-1).sort()
    else:
        order = _argsort_lexicographically(keys)
        keys = keys[order]
        weights = None if table.weights is None else table.weights[order].astype(np.int64)
    is_new = np.ones(len(keys), dtype=np.bool_)
    is_new[1:] = (keys[1:] != keys[:-1]).any(axis=1)
    boundaries = [
        part.start + int(is_new[part].argmax()) for part in split_range(len(keys), _BATCH_ROWS)
    ]
    for start, stop in pairwise(
        [0, *(boundary for boundary in boundaries[1:] if is_new[boundary]), len(keys)]
    ):
        starts = np.flatnonzero(is_new[start:stop])
        if weights is None:
            counts = np.diff(starts, append=stop - start)
        else:
            counts = np.add.reduceat(weights[start:stop], starts)
        yield DistinctRows(keys[start:stop][starts], counts, table.arities).filter_rows(counts > 0)


def concatenate_batches(batches: Sequence[DistinctRows]) -> DistinctRows:
    """Concatenate `batches`, whose keys must be disjoint and in order."""
    keys = np.concatenate([batch.keys for batch in batches])
    counts = np.concatenate([batch.counts for batch in batches])
    return DistinctRows(keys, counts, batches[0].arities)


def compute_row_keys(table: PackedTable) -> Words:
    """Transpose the bit planes of `table` into one key per stored row."""
    keys = np.zeros((table.stored_row_count, -(-len(table.planes) // WORD_BITS)), dtype=np.uint64)
    _transpose_bits(table.planes, keys, to_keys=True)
    return keys


def build_table_from_keys(keys: Words, arities: Ints) -> PackedTable:
    """Transpose `keys` into bit planes; the inverse of `compute_row_keys`."""
    table = allocate_table(arities, len(keys))
    _transpose_bits(table.planes, np.ascontiguousarray(keys), to_keys=False)
    return table


def _argsort_lexicographically(keys: Words) -> Ints:
    """Sort by the first word, and compare the other words only among ties."""
    order = np.argsort(keys[:, 0])
    first_words = keys[order, 0]
    is_tied = np.zeros(len(keys), dtype=np.bool_)
    is_tied[1:] = first_words[1:] == first_words[:-1]
    is_tied[:-1] |= is_tied[1:]
    order[is_tied] = order[is_tied][np.lexsort(keys[order[is_tied]].T[::-1])]
    return order


def _transpose_bits(planes: Words, keys: Words, to_keys: bool) -> None:
    def transpose_chunk(words: slice) -> None:
        _transpose_words(planes, keys, words.start, words.stop, to_keys, np.empty(64, np.uint64))

    map_chunks(transpose_chunk, split_range(planes.shape[1], _CHUNK_WORDS))


@inplace_kernel
def _transpose_words(
    planes: Words, keys: Words, start: int, stop: int, to_keys: bool, block: Words
) -> None:
    """Transpose each `block` of 64 × 64 bits by recursively swapping its off-diagonal quadrants."""
    for word in range(start, stop):
        for part in range(keys.shape[1]):
            row_count, plane_count = len(keys) - 64 * word, len(planes) - 64 * part
            for i in range(64):
                if i >= (plane_count if to_keys else row_count):
                    block[i] = 0
                else:
                    block[i] = planes[64 * part + i, word] if to_keys else keys[64 * word + i, part]
            side, low_halves = unsigned(32), unsigned(0xFFFFFFFF)
            while side:
                for pair in range(unsigned(32)):
                    top = pair + (pair & -side)
                    swapped = ((block[top] >> side) ^ block[top + side]) & low_halves
                    block[top] ^= swapped << side
                    block[top + side] ^= swapped
                side >>= unsigned(1)
                low_halves ^= low_halves << side
            for i in range(64):
                if to_keys and i < row_count:
                    keys[64 * word + i, part] = block[i]
                elif not to_keys and i < plane_count:
                    planes[64 * part + i, word] = block[i]
