"""The loop that tests one 2 × 2 summary of a query against every parent set."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from bndegree_fast.arrays import Bools, Floats, Ints, Sets, Words
from bndegree_fast.runtime.compilation import kernel

unsigned = np.uint64


@intrinsic  # type: ignore[untyped-decorator]
def _count_bits(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@kernel
def _count_common_rows(left: Words, right: Words) -> int:
    count = unsigned(0)
    for word in range(unsigned(len(left))):
        count += _count_bits(left[word] & right[word])
    return np.int64(count)  # type: ignore[return-value]


@kernel
def screen_parent_sets(
    cell_masks: Words,
    state_masks: Words,
    state_offsets: Ints,
    prefixes: Sets,
    stage_words: Ints,
    entropy_terms: Floats,
    critical_values: Floats,
    is_pending: Bools,
) -> int:
    """Clear `is_pending[i, v]` if the summary is significant given `prefixes[i]` and variable v.

    `cell_masks` marks the rows of the cells (f, g) = 00, 01, 10, 11, for each stratum of any fixed
    parents. Variable v has `state_masks[state_offsets[v] : state_offsets[v + 1]]`. Stage k reads
    the first `stage_words[k]` words. `entropy_terms[n]` is n ln n, and `critical_values[j]` is the
    significant log-likelihood ratio for j contexts. Returns the number of operations.
    """
    max_mask_count = 2 * len(critical_values)
    masks = np.empty(max_mask_count * stage_words[-1], np.uint64)
    totals = np.empty(max_mask_count, np.int64)
    remainders = np.empty(max_mask_count, np.int64)
    counts = np.empty((len(state_masks), max_mask_count), np.int64)
    operation_count = 0
    for index in range(len(prefixes)):
        start = 0
        for stop in stage_words:
            if not is_pending[index].any():
                break
            size, mask_count = stop - start, len(cell_masks)
            for cell in range(mask_count):
                for word in range(size):
                    masks[cell * size + word] = cell_masks[cell, start + word]
            for variable in prefixes[index]:
                arity = state_offsets[variable + 1] - state_offsets[variable]
                for state in range(arity - 1, -1, -1):
                    rows = state_masks[state_offsets[variable] + state, start:stop]
                    for cell in range(mask_count):
                        source = unsigned(cell * size)
                        target = unsigned((state * mask_count + cell) * size)
                        for word in range(unsigned(size)):
                            masks[target + word] = masks[source + word] & rows[word]
                mask_count *= arity
            for cell in range(mask_count):
                mask = masks[cell * size : (cell + 1) * size]
                totals[cell] = _count_common_rows(mask, mask) + (totals[cell] if start else 0)
            operation_count += 3 * mask_count * size
            for variable in range(is_pending.shape[1]):
                if not is_pending[index, variable]:
                    continue
                first, end = state_offsets[variable], state_offsets[variable + 1]
                for cell in range(mask_count):
                    remainders[cell] = totals[cell]
                # The first state has the rows that the other states leave.
                for state in range(first + 1, end):
                    rows = state_masks[state, start:stop]
                    for cell in range(mask_count):
                        count = _count_common_rows(masks[cell * size : (cell + 1) * size], rows)
                        counts[state, cell] = count + (counts[state, cell] if start else 0)
                        remainders[cell] -= counts[state, cell]
                log_ratio, context_count = 0.0, 0
                for state in range(first, end):
                    cells = remainders if state == first else counts[state]
                    for cell in range(0, mask_count, 4):
                        a, b = unsigned(cells[cell]), unsigned(cells[cell + 1])
                        c, d = unsigned(cells[cell + 2]), unsigned(cells[cell + 3])
                        log_ratio += (
                            (entropy_terms[a] + entropy_terms[b] - entropy_terms[a + b])
                            + (entropy_terms[c] + entropy_terms[d] - entropy_terms[c + d])
                            - (entropy_terms[a + c] + entropy_terms[b + d])
                            + entropy_terms[a + b + c + d]
                        )
                        context_count += int(a + b > 0) + int(c + d > 0)
                is_pending[index, variable] = log_ratio < critical_values[context_count]
                operation_count += (end - first) * mask_count * (2 + size // 8)
            start = stop
    return operation_count
