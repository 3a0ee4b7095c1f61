"""Compiled loops of the counting engine.

In this file the first variable of a set changes fastest among its cells, so consecutive sets share
the work on their common prefix. Small domains are counted by popcount; large domains and weighted
rows by labeling rows. Offsets are unsigned because numba's handling of negative indices prevents
vectorization.
"""

import math
from typing import Any

import numpy as np
from numba.extending import intrinsic

from bndegree_fast.arrays import Codes, Floats, Ints, Sets, Words
from bndegree_fast.runtime.compilation import inplace_kernel, subkernel

type Layout = tuple[Words, Ints, Ints, int]
"""The planes, first planes, arities and stored row count of a table."""

CELL_FIELD_COUNT = 5
# The rows of `cells`. A cell's rows are those of its source cell that are set in its plane.
_SOURCE, _PLANE, _KEY, _MOMENT, _HAS_MASK = range(CELL_FIELD_COUNT)
_MOMENT_BITS = 18
_KEY_BITS = 63 - _MOMENT_BITS
COUNT, LOOK_UP, LABEL = range(3)
"""The operations of `process_labels`."""
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
unsigned = np.uint64


@intrinsic  # type: ignore[untyped-decorator]
def _popcount(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@inplace_kernel
def write_domain_sizes(arities: Ints, sets: Sets, domain_sizes: Floats) -> None:
    """Write the number of joint configurations of each set."""
    for row in range(len(sets)):
        domain_size = 1.0
        for position in range(sets.shape[1]):
            if sets[row, position] >= 0:
                domain_size *= arities[sets[row, position]]
        domain_sizes[row] = domain_size


@subkernel
def _insert_digit(key: int, digit: int, digit_bits: int) -> int:
    """Insert a nonzero `digit` into the sorted digits of `key`; −1 if they exceed `_KEY_BITS`."""
    if key >> (_KEY_BITS - digit_bits):
        return -1
    shift = 0
    while (key >> shift) & ((1 << digit_bits) - 1) > digit:
        shift += digit_bits
    return (key >> shift << digit_bits | digit) << shift | key & ((1 << shift) - 1)


@subkernel
def _compute_moment(
    planes: Words, first_word: int, length: int, masks: Words, cells: Ints, cell: int
) -> int:
    """Count the rows of `cell` in `length` words, from the mask of its source's source.

    Intersecting two planes per pass is nearly as fast as one, and needs half as many masks.
    """
    source, plane = cells[_SOURCE, cell], cells[_PLANE, cell]
    if cells[_MOMENT, source] == 0:
        return 0
    other_plane, start = cells[_PLANE, source if source else cell], unsigned(first_word)
    source = cells[_SOURCE, source]
    while not cells[_HAS_MASK, source]:
        target = source
        while not cells[_HAS_MASK, cells[_SOURCE, target]]:
            target = cells[_SOURCE, target]
        left, right = cells[_SOURCE, target], cells[_PLANE, target]
        for word in range(unsigned(length)):
            masks[target, word] = masks[left, word] & planes[right, start + word]
        cells[_HAS_MASK, target] = 1
    moment = unsigned(0)
    for word in range(unsigned(length)):
        bits = planes[plane, start + word] & planes[other_plane, start + word]
        moment += _popcount(masks[source, word] & bits)
    return np.int64(moment)  # type: ignore[return-value]


@inplace_kernel
def add_moments(
    layout: Layout,
    sets: Sets,
    offsets: Ints,
    first_word: int,
    cache: Ints,
    digit_bits: int,
    masks: Words,
    cells: Ints,
    moments: Floats,
) -> None:
    """Add the moments of each set i in one segment of rows to ``moments[offsets[i]:]``.

    The *moment* of a cell is the number of rows that are set in every plane in which the cell's
    codes have a 1. It depends on those planes alone, so most moments of a set belong to its subsets
    and are found in `cache`, a direct-mapped hash table that may be empty. An entry is one word
    with the sorted planes, as digits of `digit_bits` bits, and the moment; so a hit is exact and
    threads need no lock. `masks` and `cells` are buffers, and ``masks[0]`` must be all ones.
    The segment starts at `first_word` and has the length of a mask, which is below 2¹² words.
    """
    planes, first_planes, arities, row_count = layout
    row_count -= 64 * first_word
    row_count = row_count if row_count < 64 * masks.shape[1] else 64 * masks.shape[1]
    length = (row_count + 63) >> 6
    cells[_KEY, 0], cells[_MOMENT, 0] = 0 if len(cache) else -1, row_count
    cells[_SOURCE, 0], cells[_HAS_MASK, 0] = 0, 1
    for row in range(len(sets)):
        stride, is_shared = 1, row > 0
        for position in range(sets.shape[1]):
            variable = sets[row, position]
            is_shared &= variable == sets[row - 1, position]
            if variable < 0:
                continue
            plane, step = first_planes[variable], stride
            for cell in range(stride, 0 if is_shared else stride * arities[variable]):
                if cell == 2 * step:
                    plane, step = plane + 1, cell
                key = _insert_digit(cells[_KEY, cell - step], plane + 1, digit_bits)
                cells[_SOURCE, cell], cells[_PLANE, cell] = cell - step, plane
                cells[_KEY, cell], cells[_HAS_MASK, cell] = key, 0
                slot = np.int64(unsigned(key) * _GOLDEN_RATIO >> unsigned(40)) & (len(cache) - 1)
                entry = cache[slot] if key > 0 else 0
                if entry >> _MOMENT_BITS != key:
                    entry = _compute_moment(planes, first_word, length, masks, cells, cell)
                    if key > 0:
                        cache[slot] = key << _MOMENT_BITS | entry
                cells[_MOMENT, cell] = entry & ((1 << _MOMENT_BITS) - 1)
            stride *= arities[variable]
        for cell in range(stride):
            moments[unsigned(offsets[row] + cell)] += cells[_MOMENT, cell]


@inplace_kernel
def invert_moments(arities: Ints, sets: Sets, starts: Ints, stops: Ints, values: Floats) -> None:
    """Turn the moments ``values[starts[i] : stops[i]]`` into counts, one plane at a time."""
    for row in range(len(sets)):
        period = 1
        for position in range(sets.shape[1]):
            step = period
            period *= arities[sets[row, position]] if sets[row, position] >= 0 else 1
            while step < period:
                # The cells with this plane's bit form runs of `step`, which restart every `period`.
                cell, run_end = starts[row] + step, starts[row] + 2 * step
                period_end = starts[row] + period
                while cell < stops[row]:
                    values[unsigned(cell - step)] -= values[unsigned(cell)]
                    cell += 1
                    if cell == run_end:
                        cell, run_end = cell + step, run_end + 2 * step
                    if cell >= period_end:
                        cell, run_end = period_end + step, period_end + 2 * step
                        period_end += period
                step *= 2


@inplace_kernel
def process_labels(
    layout: Layout,
    sets: Sets,
    operation: int,
    offsets: Ints,
    cell_values: Floats,
    row_values: Floats,
    labels: Ints,
    start: int,
    stop: int,
    buffers: Ints,
) -> None:
    """Find the cell of each set i for the rows from `start`, a multiple of 64, to `stop`.

    `COUNT` adds `row_values` (1 if empty) to ``cell_values[offsets[i] + cell]``, `LOOK_UP` adds in
    the other direction, and `LABEL` appends the cell to ``labels[offsets[i] + row]`` as a digit.
    `buffers` is zero, and has one block of rows for the last variable and one for the others.
    """
    planes, first_planes, arities, _ = layout
    last, block_length = sets.shape[1] - 1, buffers.shape[1]
    for first_row in range(start, stop, block_length):
        length = stop - first_row if stop - first_row < block_length else block_length
        for index in range(len(sets)):
            stride, is_shared = 1, index > 0
            for position in range(last):
                is_shared &= sets[index, position] == sets[index - 1, position]
            for position in range(last + 1):
                variable, target = sets[index, position], np.int64(position == last)
                is_stale = position == last or not is_shared
                is_first = position == last or (position == 0 and is_stale)
                for row in range(unsigned(length if is_first else 0)):
                    buffers[target, row] = 0
                if variable < 0:
                    continue
                value = stride
                for plane in range(first_planes[variable], first_planes[variable + 1] * is_stale):
                    for word in range((length + 63) >> 6):
                        bits = planes[plane, (first_row >> 6) + word]
                        for bit in range(unsigned(64)):
                            mask = -np.int64(bits >> bit & unsigned(1))
                            buffers[target, unsigned(64 * word) + bit] += mask & value
                    value *= 2
                stride *= arities[variable]
            offset, base = offsets[index], unsigned(first_row)
            for row in range(unsigned(length if operation == COUNT else 0)):
                cell = unsigned(offset + buffers[0, row] + buffers[1, row])
                cell_values[cell] += row_values[base + row] if len(row_values) else 1.0
            for row in range(unsigned(length if operation == LOOK_UP else 0)):
                cell = unsigned(offset + buffers[0, row] + buffers[1, row])
                row_values[base + row] += cell_values[cell]
            for row in range(unsigned(length if operation == LABEL else 0)):
                entry = unsigned(offset) + base + row
                labels[entry] = labels[entry] * stride + buffers[0, row] + buffers[1, row]


@inplace_kernel
def compact_labels(labels: Ints, slots: Codes, originals: Ints) -> None:
    """Renumber each row of `labels` by first occurrence. `slots` has a larger power of 2."""
    for index in range(len(labels)):
        for entry in range(len(slots)):
            slots[entry] = -1
        distinct_count = 0
        for row in range(labels.shape[1]):
            label = labels[index, row]
            hashed = (unsigned(label) * _GOLDEN_RATIO >> unsigned(32)) * unsigned(len(slots))
            slot: Any = np.int64(hashed >> unsigned(32))
            while slots[slot] >= 0 and originals[slots[slot]] != label:
                slot = (slot + 1) & (len(slots) - 1)
            if slots[slot] < 0:
                slots[slot], originals[distinct_count] = distinct_count, label
                distinct_count += 1
            labels[index, row] = slots[slot]


@inplace_kernel
def sum_cell_terms(
    counts: Floats,
    offsets: Ints,
    group_sizes: Ints,
    priors: Floats,
    cache: Floats,
    terms: Floats,
    occupied_counts: Ints,
) -> None:
    """Write the term of each set i, after merging its cells in runs of ``group_sizes[i]``.

    `cache` is a zeroed, direct-mapped table of counts, priors and terms, of 2ᵏ rows.
    """
    previous_prior = prior_term = 0.0
    for row in range(len(terms)):
        term, occupied_count, prior, cell = 0.0, 0, priors[row], unsigned(offsets[row])
        group_size, stop = unsigned(group_sizes[row]), unsigned(offsets[row + 1])
        if prior and prior != previous_prior:
            previous_prior, prior_term = prior, math.lgamma(prior)
        while cell < stop:
            count = counts[cell]
            for member in range(cell + unsigned(1), cell + group_size):
                count += counts[member]
            cell += group_size
            slot = unsigned(np.int64(count) & (len(cache) - 1))
            if (cache[slot, 0] != count) | (cache[slot, 1] != prior):
                cache[slot, 0], cache[slot, 1], cache[slot, 2] = count, prior, 0.0
                if count > 0 and prior:
                    cache[slot, 2] = math.lgamma(count + prior) - prior_term
                elif count > 0:
                    cache[slot, 2] = count * math.log(count)
            term, occupied_count = term + cache[slot, 2], occupied_count + (count > 0)
        terms[row], occupied_counts[row] = term, occupied_count
