"""Poisson, binomial and multinomial draws for samples of up to 10¹⁵ rows, and batching of rows.

numpy's rejection samplers subtract logarithms of the size of their parameter, and lose accuracy
with it: `poisson(1e15)` has 3.6% too much variance. These functions pass it smaller parameters.
"""

import numpy as np

from bndegree_fast.arrays import Floats, Ints
from bndegree_fast.errors import TooLargeError
from bndegree_fast.runtime.threads import split_range

MAX_STREAMED_BITS = 10**11
_BATCH_BITS = 1 << 28
_MAX_NUMPY_PARAMETER = 10**10


def sample_poisson(mean: int, generator: np.random.Generator) -> int:
    """Draw from Poisson(`mean`), as a sum of independent draws with smaller means."""
    term_count, remainder = divmod(mean, _MAX_NUMPY_PARAMETER)
    terms = generator.poisson(_MAX_NUMPY_PARAMETER, term_count)
    return int(terms.sum()) + int(generator.poisson(remainder))


def sample_binomial(trials: Ints, probabilities: Floats, generator: np.random.Generator) -> Ints:
    """Draw from Binomial(`trials`, `probabilities`), elementwise over 1-D arrays.

    A binomial count is the number of uniform values below p. Conditioning on one order statistic,
    which has a beta distribution, leaves a binomial count with fewer trials.
    """
    is_large = trials > _MAX_NUMPY_PARAMETER
    counts: Ints = generator.binomial(np.where(is_large, 0, trials), probabilities)
    if is_large.any():
        n, is_reflected = trials[is_large], probabilities[is_large] > 0.5
        p = np.minimum(probabilities, 1 - probabilities)[is_large]
        # This rank usually exceeds the count, so that about n·p trials remain.
        rank = (n * p + 4 * np.sqrt(n * p)).astype(np.int64) + 4
        pivot = generator.beta(rank, n + 1 - rank)
        is_below = pivot < p
        remaining_trials = np.where(is_below, n - rank, rank - 1)
        conditional = np.where(is_below, (p - pivot) / (1 - pivot), p / pivot)
        successes = rank * is_below + sample_binomial(remaining_trials, conditional, generator)
        counts[is_large] = np.where(is_reflected, n - successes, successes)
    return counts


def sample_multinomial(trials: Ints, probabilities: Floats, generator: np.random.Generator) -> Ints:
    """Draw one multinomial vector per context.

    `probabilities` and the result have shape (state_count, context_count). numpy's version finds
    the remaining mass by subtraction, and so assigns some of 10¹⁵ rows to impossible states.
    """
    tails = np.cumsum(probabilities[::-1], axis=0)[::-1]
    hazards = np.divide(probabilities, tails, out=np.zeros(tails.shape), where=tails > 0)
    sample = sample_binomial if trials.max(initial=0) > _MAX_NUMPY_PARAMETER else None
    counts = np.empty(probabilities.shape, dtype=np.int64)
    for state, hazard in enumerate(hazards):
        counts[state] = (
            sample(trials, hazard, generator) if sample else generator.binomial(trials, hazard)
        )
        trials = trials - counts[state]
    return counts


def split_sample_size(row_count: int, row_bit_count: int) -> list[int]:
    """Return batch sizes that sum to `row_count` and each fit in memory."""
    batches = split_range(row_count, _BATCH_BITS // row_bit_count + 1)
    return [batch.stop - batch.start for batch in batches]


def validate_streamed_size(row_count: int, row_bit_count: int, remedy: str) -> None:
    """Raise `TooLargeError`, ending with `remedy`, if the rows exceed `MAX_STREAMED_BITS`."""
    if row_count * row_bit_count > MAX_STREAMED_BITS:
        raise TooLargeError(
            f"a sample drawn row by row must have <= {MAX_STREAMED_BITS // row_bit_count:,} "
            f"rows of these variables, got {row_count:,}; {remedy}"
        )
