"""Enumeration of variable sets in the order that the counting engine processes fastest."""

import math

import numpy as np

from bndegree_fast.arrays import Ints, Sets


def enumerate_sets(variable_count: int, size: int) -> Sets:
    """Return all sets of `size` variables in colexicographic order, each sorted descending.

    Consecutive sets mostly differ in their last element only.
    """
    sets = np.empty((1, 0), dtype=np.int32)
    for width in range(1, size + 1):
        # Each element added later must be larger, which bounds the maximum at this width.
        maxima = np.arange(variable_count - size + width, dtype=np.int32)
        repeats = [math.comb(maximum, width - 1) for maximum in maxima.tolist()]
        tails = np.concatenate([sets[:0], *(sets[:count] for count in repeats)])
        sets = np.column_stack([np.repeat(maxima, repeats), tails])
    return sets


def rank_subsets(sets: Sets, *omitted_positions: int) -> Ints:
    """Return the index in `enumerate_sets` of each descending set without `omitted_positions`."""
    kept_positions = [
        position for position in range(sets.shape[1]) if position not in omitted_positions
    ]
    maximum = int(sets.max(initial=0))
    ranks = np.zeros(len(sets), dtype=np.int64)
    for size, position in enumerate(reversed(kept_positions), start=1):
        ranks += np.array([math.comb(value, size) for value in range(maximum + 1)])[
            sets[:, position]
        ]
    return ranks
