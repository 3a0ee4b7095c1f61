"""The optimal DAG by dynamic programming over subsets of the variables.

The optimal DAG on a subset has a sink, which takes its best parents among the other members.
Subsets are bit masks. Those that differ only in their low bits form a block, which is vectorized.
"""

import math

import numpy as np

from bndegree_fast.arrays import Codes, Floats, Ints
from bndegree_fast.runtime.compilation import inplace_kernel
from bndegree_fast.runtime.progress import report_progress
from bndegree_fast.search.candidates import Candidates

MAX_VARIABLES = 27
"""The table of optimal scores then takes 1 GiB."""
_BLOCK_BITS = 8
_GROUP_BITS = 12
_CHUNK_BITS = 17
unsigned = np.uint64

type MaskedFamilies = tuple[Ints, Floats, Ints]
"""The parent masks, scores and offsets of `Candidates`."""


def estimate_subset_search_cost(variable_count: int) -> float:
    """Estimate the operations of `run_subset_search`; infinite above `MAX_VARIABLES`."""
    return variable_count * 2.0**variable_count if variable_count <= MAX_VARIABLES else math.inf


def run_subset_search(candidates: Candidates) -> Ints:
    """Return the acyclic selection of maximum total score, or an empty array if there is none."""
    variable_count = candidates.variable_count
    families = (compute_parent_masks(candidates), candidates.scores, candidates.offsets)
    optima = np.empty(1 << variable_count)
    chunk_bits, group_bits, block_bits = (
        min(variable_count, bits) for bits in (_CHUNK_BITS, _GROUP_BITS, _BLOCK_BITS)
    )
    chunk_families, group_families = (
        (families[0].copy(), families[1].copy(), families[2].copy()) for _ in range(2)
    )
    workspace = np.empty((block_bits + 2, 1 << block_bits))
    for chunk in range(0, len(optima), 1 << chunk_bits):
        _filter_families(families, chunk, np.full(1 << chunk_bits, -1, np.int8), chunk_families)
        for group in range(chunk, chunk + (1 << chunk_bits), 1 << group_bits):
            markers = np.full(1 << group_bits, -1, np.int8)
            _filter_families(chunk_families, group, markers, group_families)
            _solve_blocks(group_families, optima, group, group + (1 << group_bits), workspace)
        report_progress(chunk / len(optima))
    if optima[-1] == -np.inf:
        return np.zeros(0, dtype=np.int64)
    return _backtrack_selection(families, optima)


def compute_parent_masks(candidates: Candidates) -> Ints:
    """Return the parents of each family as a bit mask."""
    masks: Ints = ((1 << (candidates.parents + 1).astype(np.int64)) >> 1).sum(axis=1)
    return masks


def _backtrack_selection(families: MaskedFamilies, optima: Floats) -> Ints:
    """Remove an optimal sink from the full set until it is empty."""
    masks, scores, offsets = families
    selection = np.empty(len(offsets) - 1, dtype=np.int64)
    children = np.arange(len(selection)).repeat(np.diff(offsets))
    indices, subset = np.arange(len(masks)), len(optima) - 1
    while subset:
        indices = indices[(masks[indices] | 1 << children[indices]) & ~subset == 0]
        family = indices[np.argmax(optima[subset ^ 1 << children[indices]] + scores[indices])]
        selection[children[family]] = family
        subset ^= 1 << int(children[family])
    return selection


@inplace_kernel
def _filter_families(
    families: MaskedFamilies, start: int, markers: Codes, output: MaskedFamilies
) -> None:
    """Copy the families that can be optimal in the ``len(markers)`` subsets from `start` on.

    The copied masks keep only their low bits. `markers` must be filled with −1.
    """
    masks, scores, offsets = families
    output_masks, output_scores, output_offsets = output
    low_bits, count = len(markers) - 1, 0
    for child in range(len(offsets) - 1):
        for family in range(unsigned(offsets[child]), unsigned(offsets[child + 1])):
            if masks[family] & ~(start | low_bits):
                continue
            mask = unchecked_bits = masks[family] & low_bits
            is_dominated = markers[mask] == child
            while unchecked_bits and not is_dominated:
                is_dominated = markers[mask ^ (unchecked_bits & -unchecked_bits)] == child
                unchecked_bits &= unchecked_bits - 1
            markers[mask] = child
            if not is_dominated:
                output_masks[count], output_scores[count] = mask, scores[family]
                count += 1
            if mask == 0:
                break
        output_offsets[child + 1] = count


@inplace_kernel
def _solve_blocks(
    families: MaskedFamilies, optima: Floats, start: int, stop: int, workspace: Floats
) -> None:
    """Fill ``optima[start:stop]``. `workspace` has one row per low bit, and two more."""
    masks, scores, offsets = families
    bit_count, size = len(workspace) - 2, workspace.shape[1]
    totals = workspace[bit_count + 1]
    for block in range(start, stop, size):
        for low in range(unsigned(size)):
            totals[low] = -np.inf
        if block == 0:
            totals[0] = 0.0
        for child in range(len(offsets) - 1):
            if child >= bit_count and not block >> child & 1:
                continue
            # For each subset of the block, the best score of `child` with parents in that subset.
            maxima = workspace[child if child < bit_count else bit_count]
            first, last, outside = offsets[child], offsets[child], ~(block | (size - 1))
            while last < offsets[child + 1] and masks[last] & ~block:
                last += 1
            base_score = scores[last] if last < offsets[child + 1] else -np.inf
            for low in range(unsigned(size)):
                maxima[low] = base_score
            for family in range(unsigned(first), unsigned(last)):
                mask, score = unsigned(masks[family] & (size - 1)), scores[family]
                if not masks[family] & outside and maxima[mask] < score:
                    # No superset is below `mask`. Rounding the start down keeps whole vectors.
                    for low in range(mask & ~unsigned(15), unsigned(size)):
                        value = score if low & mask == mask else -np.inf
                        maxima[low] = value if value > maxima[low] else maxima[low]
            if child >= bit_count:
                previous_block = unsigned(block ^ 1 << child)
                for low in range(unsigned(size)):
                    total = optima[previous_block + low] + maxima[low]
                    totals[low] = total if total > totals[low] else totals[low]
        # When `first` is reached, the run of subsets before it, without its lowest bit, is final.
        for first in range(1, size):
            child = 0
            while not first >> child & 1:
                child += 1
            run_length = unsigned(1 << child)
            for low in range(unsigned(first), unsigned(first) + run_length):
                total = totals[low - run_length] + workspace[child, low]
                totals[low] = total if total > totals[low] else totals[low]
        for low in range(unsigned(size)):
            optima[unsigned(block) + low] = totals[low]
