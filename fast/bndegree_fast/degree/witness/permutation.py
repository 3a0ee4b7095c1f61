"""The sequential permutation test of one query. See `witness-permutation`."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from bndegree_fast.arrays import Floats, Ints
from bndegree_fast.data.counting import bound_rounding_error
from bndegree_fast.degree.witness.contingency import ContingencyTable
from bndegree_fast.runtime.compilation import inplace_kernel
from bndegree_fast.runtime.threads import split_range

EXCEEDANCE_LIMIT = 5

_MAX_POWER_LOSS = 0.002
_DRAW_OPERATIONS = 150
_SETUP_OPERATIONS = 1_500_000
_ROW_OPERATIONS = 12
_BATCH_ROW_COUNT = 1 << 17
unsigned = np.uint64


class PermutationProgress(NamedTuple):
    """The number of permutations drawn, and of those with at least the observed statistic.

    A deficit is the observed statistic minus that of one permutation.
    """

    permutation_count: int = 0
    exceedance_count: int = 0
    deficit_sum: float = 0.0
    deficit_square_sum: float = 0.0

    @property
    def is_final(self) -> bool:
        """Whether the test has stopped at `EXCEEDANCE_LIMIT` exceedances (Besag and Clifford)."""
        return self.exceedance_count == EXCEEDANCE_LIMIT

    @property
    def p_value(self) -> float:
        """The largest final p-value that is still possible, so valid under any stopping rule."""
        remaining_count = EXCEEDANCE_LIMIT - self.exceedance_count
        return EXCEEDANCE_LIMIT / (self.permutation_count + remaining_count)

    def is_futile(self, target_p: float) -> bool:
        """Return whether a p-value of `target_p` would seldom have had so many exceedances."""
        expected_count, count = self.permutation_count * target_p, self.exceedance_count
        return expected_count**count <= _MAX_POWER_LOSS * math.factorial(count)

    def predict_log_e_values(self, tilts: Floats, variance_factor: float = 1.0) -> Floats:
        """Estimate ln of the e-value at each of `tilts`, as if the statistic were a shifted gamma.

        It needs two permutations or more, and only selects what to compute.
        """
        mean = self.deficit_sum / self.permutation_count
        variance = (self.deficit_square_sum - mean * self.deficit_sum) / (
            self.permutation_count - 1
        )
        log_e_values: Floats = tilts * mean + variance_factor * variance * (
            np.log1p(-tilts) + tilts
        )
        return log_e_values


def estimate_permutation_cost(table: ContingencyTable) -> float:
    """Return the operations per permutation of the cheaper sampler."""
    return min(_estimate_table_sampler_cost(table), table.row_count * _ROW_OPERATIONS)


def run_permutations(
    table: ContingencyTable,
    progress: PermutationProgress,
    permutation_count: int,
    generator: np.random.Generator,
) -> PermutationProgress:
    """Continue the test for up to `permutation_count` permutations of the child within strata."""
    table_cost = _estimate_table_sampler_cost(table)
    table_cost += (table.arity - 1) * _SETUP_OPERATIONS / permutation_count
    uses_tables = table_cost <= table.row_count * _ROW_OPERATIONS
    sample_statistics = sample_table_statistics if uses_tables else sample_row_statistics
    term_count = len(table.strata) * table.arity if uses_tables else table.row_count
    # A statistic within the rounding error of the observed one counts as an exceedance.
    observed = xlogy(table.counts, table.counts).sum()
    observed -= 2 * bound_rounding_error(table.row_count, term_count)
    deficits = observed - sample_statistics(table, permutation_count, generator)
    exceedances = np.flatnonzero(deficits <= 0)[: EXCEEDANCE_LIMIT - progress.exceedance_count]
    exceedance_count = progress.exceedance_count + len(exceedances)
    if exceedance_count == EXCEEDANCE_LIMIT:
        deficits = deficits[: exceedances[-1] + 1]
    return PermutationProgress(
        progress.permutation_count + len(deficits),
        exceedance_count,
        progress.deficit_sum + float(deficits.sum()),
        progress.deficit_square_sum + float(np.sum(deficits**2)),
    )


def sample_table_statistics(
    table: ContingencyTable, permutation_count: int, generator: np.random.Generator
) -> Floats:
    """Draw Σ N ln N under permutation, at a cost that is independent of the number of rows.

    The margins fix the rest of the log-likelihood ratio. Each stratum's counts are divided between
    the two halves of its contexts, recursively, with all divisions of one depth drawn at once.
    """
    counts = np.zeros((len(table.strata), table.arity), dtype=np.int64)
    counts[table.contexts, table.states] = table.counts
    row_offsets = np.append(0, np.cumsum(counts.sum(axis=1)))
    starts = np.flatnonzero(np.diff(table.strata, prepend=-1))
    stops = np.append(starts[1:], len(counts))
    populations = np.repeat(np.add.reduceat(counts, starts).T[..., None], permutation_count, axis=2)
    statistics = np.zeros(permutation_count)
    while len(starts):
        is_divisible = stops - starts > 1
        leaves = populations[:, ~is_divisible]
        statistics += xlogy(leaves, leaves).sum(axis=(0, 1))
        starts, stops = starts[is_divisible], stops[is_divisible]
        populations, middles = populations[:, is_divisible], (starts + stops) // 2
        sample_sizes = row_offsets[middles] - row_offsets[starts]
        left_halves = _sample_multivariate_hypergeometric(populations, sample_sizes, generator)
        starts, stops = np.append(starts, middles), np.append(middles, stops)
        populations = np.concatenate([left_halves, populations - left_halves], axis=1)
    return statistics


def sample_row_statistics(
    table: ContingencyTable, permutation_count: int, generator: np.random.Generator
) -> Floats:
    """Draw the same statistic by permuting rows, at a cost that is independent of the arity."""
    context_sizes = np.bincount(table.contexts, table.counts).astype(np.int64)
    context_stops = np.cumsum(context_sizes)
    stratum_stops = context_stops[np.searchsorted(table.strata, table.strata, side="right") - 1]
    integers = np.arange(context_sizes.max() + 1)
    terms, counts = xlogy(integers, integers), np.zeros(table.arity, dtype=np.int64)
    states, statistics = np.repeat(table.states, table.counts), np.empty(permutation_count)
    for batch in split_range(permutation_count, 1 + _BATCH_ROW_COUNT // table.row_count):
        uniforms = generator.random((batch.stop - batch.start, table.row_count))
        _shuffle_states(
            states, context_stops, stratum_stops, uniforms, terms, counts, statistics[batch]
        )
    return statistics


@inplace_kernel
def _shuffle_states(
    states: Ints,
    context_stops: Ints,
    stratum_stops: Ints,
    uniforms: Floats,
    terms: Floats,
    counts: Ints,
    statistics: Floats,
) -> None:
    """Shuffle each stratum by Fisher and Yates, and sum `terms` at the counts of each context."""
    for index in range(len(statistics)):
        statistic, start = 0.0, 0
        for context in range(len(context_stops)):
            stop, stratum_stop = context_stops[context], stratum_stops[context]
            for row in range(start, stop):
                source = unsigned(row + int(uniforms[index, unsigned(row)] * (stratum_stop - row)))
                state = states[source]
                states[source], states[unsigned(row)] = states[unsigned(row)], state
                counts[unsigned(state)] += 1
            # Whichever of the states and the rows are fewer.
            for position in range(min(len(counts), stop - start)):
                state = position if len(counts) <= stop - start else states[start + position]
                statistic += terms[counts[state]]
                counts[state] = 0
            start = stop
        statistics[index] = statistic


def _estimate_table_sampler_cost(table: ContingencyTable) -> float:
    return len(table.strata) * max(table.arity - 1, 1) * _DRAW_OPERATIONS


def _sample_multivariate_hypergeometric(
    population_counts: Ints, sample_sizes: Ints, generator: np.random.Generator
) -> Ints:
    """Draw `sample_sizes` items without replacement from each population.

    `population_counts` and the result have shape (states, populations, permutations).
    """
    samples, remaining_sizes = np.empty_like(population_counts), sample_sizes[:, None]
    later_counts = population_counts.sum(axis=0)
    for state, counts in enumerate(population_counts[:-1]):
        later_counts -= counts
        samples[state] = generator.hypergeometric(counts, later_counts, remaining_sizes)
        remaining_sizes = remaining_sizes - samples[state]
    samples[-1] = remaining_sizes
    return samples
