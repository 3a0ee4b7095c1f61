"""An e-value for one query from the exact conditional moments. See `conditional-e-value`.

Reveal the child's code one bit at a time. Given the lower bits and the margins, the counts of the
next bit in the contexts of a stratum are multivariate hypergeometric, so exp(s·T) over its
conditional mean has mean 1, where T is the log-likelihood ratio. The product of these factors is an
e-value. Unlike the closed form, it loses little on sparse tables.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, xlogy

from bndegree_fast.arrays import Floats, Ints
from bndegree_fast.data.counting import bound_rounding_error
from bndegree_fast.degree.witness.contingency import ContingencyTable

TILTS = np.array([1 / 8, 1 / 4, 1 / 2, 3 / 4, 7 / 8])

_MAX_NEWTON_STEPS = 12
_PERIOD_IN_STANDARD_DEVIATIONS = 6
_MAX_TERM_COUNT = 1 << 21
_OPERATIONS_PER_TERM = 800
_CALL_OPERATIONS = 1_000_000


class _BinaryTables(NamedTuple):
    """Tables of two rows, as the table index, size and count of ones of each column."""

    table_indices: Ints
    sizes: Ints
    one_counts: Ints


def estimate_moment_cost(table: ContingencyTable) -> float:
    """Return the operations that `compute_moment_log_p` needs; infinite beyond its memory limit."""
    term_count = table.row_count * (table.arity - 1).bit_length()
    if term_count > _MAX_TERM_COUNT:
        return math.inf
    return _CALL_OPERATIONS + _OPERATIONS_PER_TERM * term_count


def compute_moment_log_p(table: ContingencyTable, tilts: Floats = TILTS) -> float:
    """Return −ln of the mean of the e-values over `TILTS`, rounded up and at most 0.

    Only those at `tilts` are computed. The others count as 0, so the data may choose the subset.
    """
    log_e_values = compute_log_e_values(table, tilts)
    return min(math.log(len(TILTS)) - float(np.logaddexp.reduce(log_e_values)), 0.0)


def compute_log_e_values(table: ContingencyTable, tilts: Floats) -> Floats:
    """Return a lower bound on ln of the e-value at each of `tilts`."""
    table_indices, sizes, one_counts = _split_by_bits(table)
    if not len(sizes):
        return np.zeros(len(tilts))
    totals = np.bincount(table_indices, sizes).astype(np.int64)
    one_totals = np.bincount(table_indices, one_counts).astype(np.int64)
    log_sums = _bound_log_tilted_sums(table_indices, sizes, totals, one_totals, tilts)
    log_moments = log_sums - _compute_log_binomials(totals, one_totals).sum()
    rounding_error = 16 * bound_rounding_error(int(totals.sum()), len(sizes))
    log_e_values: Floats = tilts * _compute_terms(sizes, one_counts).sum() - log_moments
    return log_e_values - float(rounding_error)


def _split_by_bits(table: ContingencyTable) -> _BinaryTables:
    """Form one table per bit, stratum and value of the lower bits. Omit those that cannot vary."""
    bits = np.arange(max((table.arity - 1).bit_length(), 1))[:, None]
    # The leading 1 makes the prefixes of different lengths distinct.
    prefixes = table.states & ((1 << bits) - 1) | 1 << bits
    context_count = len(table.strata)
    columns, indices = np.unique(prefixes * context_count + table.contexts, return_inverse=True)
    sizes = np.bincount(indices.ravel(), np.tile(table.counts, len(bits)))
    one_counts = np.bincount(indices.ravel(), (table.counts * (table.states >> bits & 1)).ravel())
    labels = columns - columns % context_count + table.strata[columns % context_count]
    table_indices = np.unique(labels, return_inverse=True)[1]
    totals, one_totals = np.bincount(table_indices, sizes), np.bincount(table_indices, one_counts)
    can_vary = (one_totals > 0) & (one_totals < totals) & (np.bincount(table_indices) > 1)
    is_kept = can_vary[table_indices]
    return _BinaryTables(
        (np.cumsum(can_vary) - 1)[table_indices[is_kept]],
        sizes[is_kept].astype(np.int64),
        one_counts[is_kept].astype(np.int64),
    )


def _bound_log_tilted_sums(
    table_indices: Ints, sizes: Ints, totals: Ints, one_totals: Ints, tilts: Floats
) -> Floats:
    """Bound ln Σ Π C(n, k)·exp(s·term(n, k)), over the counts k with the given `one_totals`.

    With a factor exp(θk), each column becomes an independent random count, and the sum is their
    normalizing constants times the probability of the total. Any θ is valid; Newton's method
    centers the total, so that this probability is far above the rounding error.
    """
    # Columns of equal size in one table form a group with one distribution.
    size_limit = sizes.max() + 1
    groups, multiplicities = np.unique(table_indices * size_limit + sizes, return_counts=True)
    group_tables, group_sizes = np.divmod(groups, size_limit)
    table_starts = np.flatnonzero(np.diff(group_tables, prepend=-1))
    group_starts = np.cumsum(group_sizes + 1) - (group_sizes + 1)
    term_groups = np.repeat(np.arange(len(groups)), group_sizes + 1)
    values, term_sizes = (
        np.arange(len(term_groups)) - group_starts[term_groups],
        group_sizes[term_groups],
    )
    # Both functions have the form f(k) + f(n − k) − f(n), so f is tabulated.
    integers = np.arange(size_limit)
    tabulated = np.outer(tilts, xlogy(integers, integers)) - gammaln(integers + 1)
    log_weights = tabulated.take(values, axis=1) + tabulated.take(term_sizes - values, axis=1)
    log_weights -= tabulated.take(term_sizes, axis=1)

    def sum_by_table(group_values: Floats) -> Floats:
        return np.add.reduceat(group_values * multiplicities, table_starts, axis=1)

    thetas = np.outer(1 - tilts, np.log(one_totals / (totals - one_totals)))
    for step in range(_MAX_NEWTON_STEPS + 1):
        exponents = log_weights + thetas[:, group_tables[term_groups]] * values
        maxima = np.maximum.reduceat(exponents, group_starts, axis=1)
        masses = np.exp(exponents - maxima[:, term_groups])
        normalizers = np.add.reduceat(masses, group_starts, axis=1)
        masses /= normalizers[:, term_groups]
        means = np.add.reduceat(masses * values, group_starts, axis=1)
        squares = masses * (values - means[:, term_groups]) ** 2
        variances = sum_by_table(np.add.reduceat(squares, group_starts, axis=1)) + 1e-9
        residuals = one_totals - sum_by_table(means)
        if step == _MAX_NEWTON_STEPS or (residuals**2 <= variances / 2).all():
            break
        thetas += np.clip(residuals / variances, -1, 1)
    log_sums = sum_by_table(maxima + np.log(normalizers)) - thetas * one_totals

    # The probability of the total modulo a period is an upper bound, and takes one short FFT.
    spans = np.minimum(_PERIOD_IN_STANDARD_DEVIATIONS * np.sqrt(variances.max(axis=0)) + 4, totals)
    spans = np.minimum(spans, max(_MAX_TERM_COUNT / len(groups), 4))
    periods = 2 ** np.ceil(np.log2(spans + 1)).astype(np.int64)
    for period in np.unique(periods).tolist():
        is_table = periods == period
        is_group = is_table[group_tables]
        is_term, group_count = is_group[term_groups], np.count_nonzero(is_group)
        slots = (np.cumsum(is_group) - 1)[term_groups[is_term]] * period + values[is_term] % period
        folded = np.array(
            [np.bincount(slots, row[is_term], group_count * period) for row in masses]
        )
        spectra = np.fft.rfft(folded.reshape(len(tilts), group_count, period))
        starts = np.flatnonzero(np.diff(group_tables[is_group], prepend=-1))
        spectra = np.multiply.reduceat(spectra ** multiplicities[is_group, None], starts, axis=1)
        distributions = np.fft.irfft(spectra, period)
        probabilities = distributions[:, np.arange(len(starts)), one_totals[is_table] % period]
        log_sums[:, is_table] += np.log(np.abs(probabilities) + 1e-13 * totals[is_table])
    total_log_sums: Floats = log_sums.sum(axis=1)
    return total_log_sums


def _compute_terms(sizes: Ints, counts: Ints) -> Floats:
    """Return the part of the log-likelihood ratio of each column that the margins do not fix."""
    terms: Floats = xlogy(counts, counts / sizes) + xlogy(sizes - counts, (sizes - counts) / sizes)
    return terms


def _compute_log_binomials(sizes: Ints, counts: Ints) -> Floats:
    logarithms: Floats = gammaln(sizes + 1) - gammaln(counts + 1) - gammaln(sizes - counts + 1)
    return logarithms
