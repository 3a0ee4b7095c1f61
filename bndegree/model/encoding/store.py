"""Storage of a table's packed rows, in memory or in a temporary file."""

import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

import numpy as np

from bndegree.model.encoding.table_encoder import TableEncoder
from bndegree_fast.arrays import Ints
from bndegree_fast.data.packed import WORD_BITS, PackedTable, allocate_table, compute_plane_offsets
from bndegree_fast.errors import TooLargeError

SPILL_THRESHOLD_BYTES = 256 << 20
"""The rows of a file spill to disk once their sort keys would exceed this size."""
MAX_LOADED_BYTES = 8 << 30


class SpilledRows:
    """Packed parts in an unnamed temporary file, which the system deletes on exit."""

    def __init__(self, parts: Iterable[PackedTable], encoder: TableEncoder) -> None:
        self._lock, self._offsets, self._encoder = threading.Lock(), [], encoder
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for part in parts:
            self._offsets.append(self._file.tell())
            try:
                pickle.dump(part, self._file, pickle.HIGHEST_PROTOCOL)
                self._file.flush()
            except OSError as error:
                raise create_disk_full_error(error.strerror) from None
        self.total_weight, self.stored_row_count = encoder.row_count, encoder.stored_row_count
        self.arities = encoder.arities

    def iter_parts(self) -> Iterator[PackedTable]:
        """Load the parts one at a time, in final codes."""
        for offset in self._offsets:
            with self._lock:
                self._file.seek(offset)
                part = pickle.load(self._file)
            yield self._encoder.recode_part(part)

    @cached_property
    def packed(self) -> PackedTable:
        """All rows in memory."""
        weight_bits = 0 if self._encoder.options.counts is None else 64
        row_bits = int(compute_plane_offsets(self.arities)[-1]) + weight_bits
        validate_memory_size(row_bits * self.stored_row_count // 8)
        return concatenate_parts(self.iter_parts(), self.arities, self.stored_row_count)


def create_disk_full_error(cause: object) -> TooLargeError:
    """Create the error for a failed write to the temporary directory."""
    return TooLargeError(
        f"the table does not fit in {tempfile.gettempdir()} ({cause}); set TMPDIR to a directory "
        "with more free space"
    )


def validate_memory_size(byte_count: int) -> None:
    """Raise `TooLargeError` if `byte_count` exceeds `MAX_LOADED_BYTES`."""
    if byte_count > MAX_LOADED_BYTES:
        raise TooLargeError(
            f"the rows need {byte_count >> 30:,} GiB in memory, and the limit is "
            f"{MAX_LOADED_BYTES >> 30} GiB; use fewer rows or columns, or the degree test or the "
            "scan, which stream the rows"
        )


def store_rows(encoder: TableEncoder) -> PackedTable | SpilledRows | None:
    """Run `encoder` and store its rows. Return None if it found no rows or a fatal error."""
    parts, loaded_parts, byte_count = encoder.iter_parts(), [], 0
    for part in parts:
        loaded_parts.append(part)
        byte_count += 8 * part.stored_row_count * -(-len(part.planes) // WORD_BITS)
        if byte_count > SPILL_THRESHOLD_BYTES and encoder.source.is_file:
            spilled_rows = SpilledRows(chain(loaded_parts, parts), encoder)
            return spilled_rows if encoder.is_complete else None
    if not encoder.is_complete:
        return None
    final_parts = map(encoder.recode_part, loaded_parts)
    return concatenate_parts(final_parts, encoder.arities, encoder.stored_row_count)


def concatenate_parts(parts: Iterable[PackedTable], arities: Ints, row_count: int) -> PackedTable:
    """Concatenate the rows of `parts`, which share `arities` and store `row_count` rows in all."""
    table, row_offset, weights = allocate_table(arities, row_count), 0, []
    for part in parts:
        word_index, shift = divmod(row_offset, WORD_BITS)
        word_count = part.planes.shape[1]
        table.planes[:, word_index : word_index + word_count] |= part.planes << np.uint64(shift)
        if shift:
            carry_words = table.planes[:, word_index + 1 : word_index + 1 + word_count]
            carry_words |= part.planes[:, : carry_words.shape[1]] >> np.uint64(WORD_BITS - shift)
        if part.weights is not None:
            weights.append(part.weights)
        row_offset += part.stored_row_count
    return table.with_weights(np.concatenate(weights)) if weights else table
