"""Single-pass Bernoulli subsampling of a table of any size.

The input is a stream of `DistinctRows` whose concatenation equals `group_rows` of the table. The
result does not depend on the batch boundaries, so a table on disk and in memory give the same rows.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from bndegree_fast.arrays import Ints
from bndegree_fast.data.distinct import DistinctRows, concatenate_batches

_CHUNK_KEYS = 1 << 20
# numpy's binomial sampler is measurably biased from 10¹⁵ trials.
_MAX_TRIALS = 10**12


def thin_rows(batches: Iterable[DistinctRows], probability: float, seed: int) -> DistinctRows:
    """Keep each row independently with `probability`, so that the kept rows remain i.i.d."""
    if probability >= 1:
        return concatenate_batches(list(batches))
    kept_chunks = []
    for chunk in _iter_fixed_size_chunks(batches):
        counts = _sample_binomial(chunk.counts, probability, chunk.create_generator(seed))
        kept_chunks.append(chunk.with_counts(counts).filter_rows(counts > 0))
    return concatenate_batches(kept_chunks)


def _sample_binomial(counts: Ints, probability: float, generator: np.random.Generator) -> Ints:
    """Draw Binomial(`counts`, `probability`) as sums of draws of at most `_MAX_TRIALS` trials."""
    block_counts, remainders = np.divmod(counts, _MAX_TRIALS)
    successes: Ints = generator.binomial(remainders, probability)
    indices = np.repeat(np.arange(len(counts)), block_counts)
    np.add.at(successes, indices, generator.binomial(_MAX_TRIALS, probability, len(indices)))
    return successes


def _iter_fixed_size_chunks(batches: Iterable[DistinctRows]) -> Iterator[DistinctRows]:
    pending: list[DistinctRows] = []
    for batch in batches:
        pending.append(batch)
        if sum(len(rows.counts) for rows in pending) > _CHUNK_KEYS:
            remainder = concatenate_batches(pending)
            while len(remainder.counts) > _CHUNK_KEYS:
                yield remainder[:_CHUNK_KEYS]
                remainder = remainder[_CHUNK_KEYS:]
            pending = [remainder]
    yield concatenate_batches(pending)
