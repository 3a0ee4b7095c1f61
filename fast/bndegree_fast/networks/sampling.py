"""Ancestral sampling directly into bit-packed columns."""

import numpy as np

from bndegree_fast.arrays import Codes, Ints, Sets, Words
from bndegree_fast.data.packed import WORD_BITS, PackedTable, allocate_table, compute_plane_offsets
from bndegree_fast.errors import TooLargeError
from bndegree_fast.networks.network import CodedNetwork
from bndegree_fast.runtime.compilation import inplace_kernel
from bndegree_fast.runtime.threads import map_chunks, split_range

MAX_SAMPLE_BYTES = 8 << 30
_CHUNK_WORDS = 1 << 10
_BLOCK_ROWS = 512
_MAX_LINEAR_SEARCH_STATES = 8
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
unsigned = np.uint64


def sample_network(
    network: CodedNetwork, row_count: int, generator: np.random.Generator
) -> PackedTable:
    """Draw `row_count` i.i.d. rows from `network`."""
    byte_count = int(compute_plane_offsets(network.arities)[-1]) * row_count // 8
    if byte_count > MAX_SAMPLE_BYTES:
        raise TooLargeError(
            f"a sample of {row_count:,} rows needs {byte_count >> 30:,} GiB, above the limit of "
            f"{MAX_SAMPLE_BYTES >> 30} GiB; draw several samples with different seeds"
        )
    table = allocate_table(network.arities, row_count)
    cumulative_cpts = [np.cumsum(entries, axis=1) for entries in network.cpts]
    # Dividing by the last sum ensures that a trailing state of probability 0 is never drawn.
    cutoffs = np.concatenate([(sums / sums[:, -1:]).ravel() for sums in cumulative_cpts]) * 2.0**63
    model = (np.array(network.order), network.families, network.arities, network.offsets)
    thresholds = cutoffs.astype(np.uint64)
    chunks = split_range(table.planes.shape[1], _CHUNK_WORDS)
    streams = generator.integers(1 << 64, size=(len(chunks), table.variable_count), dtype=np.uint64)

    def sample_chunk(index: int) -> None:
        words = chunks[index]
        codes = np.empty((table.variable_count + 1, _BLOCK_ROWS), np.uint32)
        _sample_words(
            model, thresholds, streams[index], table.planes, table.first_planes,
            words.start, words.stop, codes, np.empty(_BLOCK_ROWS, np.uint64),
        )  # fmt: skip

    map_chunks(sample_chunk, range(len(chunks)))
    if row_count % WORD_BITS:
        table.planes[:, -1] &= unsigned((1 << row_count % WORD_BITS) - 1)
    return table


@inplace_kernel
def _sample_words(
    model: tuple[Ints, Sets, Ints, Ints],
    thresholds: Words,
    streams: Words,
    planes: Words,
    first_planes: Ints,
    start: int,
    stop: int,
    codes: Codes,
    draws: Words,
) -> None:
    """Fill ``planes[:, start:stop]``. The last row of the buffer `codes` indexes the CPTs."""
    order, families, arities, offsets = model
    entries = codes[-1]
    for first_word in range(start, stop, _BLOCK_ROWS // 64):
        for index in range(len(order)):
            variable = order[index]
            arity, states = arities[variable], codes[variable]
            stream, offset = streams[variable], offsets[variable]
            for row in range(_BLOCK_ROWS):
                # SplitMix64 is counter-based, so it vectorizes.
                bits = stream + unsigned(64 * first_word + row) * _GOLDEN_RATIO
                bits = (bits ^ (bits >> unsigned(30))) * unsigned(0xBF58476D1CE4E5B9)
                bits = (bits ^ (bits >> unsigned(27))) * unsigned(0x94D049BB133111EB)
                draws[row] = (bits ^ (bits >> unsigned(31))) >> unsigned(1)
                entries[row], states[row] = offset, 0
            stride = np.uint32(arity)
            for position in range(families.shape[1] - 2, -1, -1):
                parent = families[variable, position]
                if parent >= 0:
                    parent_states = codes[parent]
                    for row in range(_BLOCK_ROWS):
                        entries[row] += stride * parent_states[row]
                    stride = np.uint32(stride * arities[parent])
            if arity <= _MAX_LINEAR_SEARCH_STATES:
                for state in range(unsigned(arity - 1)):
                    for row in range(_BLOCK_ROWS):
                        states[row] += draws[row] >= thresholds[entries[row] + state]
            else:
                for row in range(_BLOCK_ROWS):
                    low, high = 0, arity
                    while low < high:
                        middle = (low + high) >> 1
                        is_above = thresholds[entries[row] + middle] <= draws[row]
                        low, high = (middle + 1, high) if is_above else (low, middle)
                    states[row] = low
            for position in range(first_planes[variable + 1] - first_planes[variable]):
                for word in range(_BLOCK_ROWS // 64):
                    if first_word + word == stop:
                        break
                    packed_bits = unsigned(0)
                    for bit in range(unsigned(64)):
                        code = unsigned(states[unsigned(64 * word) + bit])
                        packed_bits |= ((code >> unsigned(position)) & unsigned(1)) << bit
                    planes[first_planes[variable] + position, first_word + word] = packed_bits
