"""Tests of the independence of X and Y in each stratum (configuration of the conditioning set)."""

import math
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import chdtrc

from bndegree_fast.arrays import ABSENT, Floats, Ints, Sets
from bndegree_fast.data.counting import compute_domain_sizes, count_cells, label_contexts
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.runtime.compilation import inplace_kernel
from bndegree_fast.runtime.threads import map_chunks
from bndegree_fast.stats.tails import compute_log_tail_bound

Statistic = Literal["g", "pearson", "mi"]

_BATCH_CELLS = 1 << 22
_BATCH_CELL_ROWS = 3e8
_ALWAYS_DENSE_CELLS = 1 << 12
_MIN_CACHED_TESTS = 100


class IndependenceStatistics(NamedTuple):
    """Arrays with one entry per test."""

    g: Floats
    pearson: Floats
    df: Ints
    """Σ (r − 1)(c − 1) over the strata, where r and c count the states observed in each."""

    def select_values(self, statistic: Statistic, row_count: float) -> Floats:
        """Return the values of `statistic`. The mutual information is G / 2m, in nats."""
        return {"g": self.g, "pearson": self.pearson, "mi": self.g / (2 * row_count)}[statistic]


def compute_statistics(table: PackedTable, tests: Sets) -> IndependenceStatistics:
    """Compute the statistics of `tests`, whose rows are a left-padded conditioning set, X and Y."""
    test_count = len(tests)
    result = IndependenceStatistics(
        np.empty(test_count), np.empty(test_count), np.empty(test_count, np.int64)
    )
    cell_counts = compute_domain_sizes(table.arities, tests)
    max_dense_cells = max(_ALWAYS_DENSE_CELLS, min(4 * table.stored_row_count, _BATCH_CELLS))
    is_sparse = cell_counts > max_dense_cells
    dense = (~is_sparse).nonzero()[0]
    batches = [dense]
    if test_count > 1:
        # A batch is small enough to hold its counts, and large enough to be worth a thread.
        loads = cell_counts[dense] * (1 / _BATCH_CELLS + table.stored_row_count / _BATCH_CELL_ROWS)
        batches = np.split(dense, np.flatnonzero(np.diff(np.floor(loads.cumsum()))) + 1)
    if test_count >= _MIN_CACHED_TESTS:
        table = table.with_cache()

    def compute_batch(batch: Ints) -> None:
        counts, offsets = count_cells(table, tests.take(batch, axis=0))
        margins = np.empty((2, len(counts)))
        _compute_dense_statistics(counts, offsets, table.arities, tests, batch, margins, *result)

    map_chunks(compute_batch, batches)
    for index in is_sparse.nonzero()[0].tolist():
        statistics = _compute_sparse_statistics(table, tests[index])
        result.g[index], result.pearson[index], result.df[index] = statistics
    return result


def compute_asymptotic_p_values(statistics: IndependenceStatistics, statistic: Statistic) -> Floats:
    """Return χ² tail probabilities, which can be far too small if expected counts are low."""
    values = statistics.pearson if statistic == "pearson" else statistics.g
    return np.where(statistics.df > 0, chdtrc(statistics.df, values), 1.0)


def compute_log_valid_p_values(g: Floats, df: Ints, row_count: float) -> Floats:
    """Return log p-values that are valid at every sample size, given the margins of each stratum.

    Given the margins, E exp(t·G/4) ≤ (1 − t)^(−df), whichever states are unobserved.
    Claim: `permutation-g`.
    """
    rounding_error = 1e-15 * (row_count * math.log(row_count + 2) + (df + 8) * (g + row_count))
    return compute_log_tail_bound((g - rounding_error) / 4, df)


def _compute_sparse_statistics(table: PackedTable, test: Sets) -> tuple[float, float, int]:
    """Compute one test from its nonempty cells, for tables with more cells than rows."""
    *given, x, y = test[test != ABSENT].tolist()
    labels = [label_contexts(table, [*given, *tested]) for tested in ((x, y), (x,), (y,), ())]
    totals = [np.bincount(label, table.weights).astype(np.float64) for label in labels]
    representative_rows = np.empty(len(totals[0]), dtype=np.int64)
    representative_rows[labels[0]] = np.arange(table.stored_row_count)
    cell_labels = [label[representative_rows[totals[0] > 0]] for label in labels]
    counts, x_totals, y_totals, stratum_totals = map(np.take, totals, cell_labels, strict=True)
    ratios = counts * stratum_totals / (x_totals * y_totals)
    strata = np.unique(cell_labels[3], return_inverse=True)[1]
    x_state_counts, y_state_counts = (
        np.bincount(strata[np.unique(label, return_index=True)[1]]) for label in cell_labels[1:3]
    )
    g, pearson = 2 * float(counts @ np.log(ratios)), float(counts @ (ratios - 1))
    return max(g, 0.0), max(pearson, 0.0), int((x_state_counts - 1) @ (y_state_counts - 1))


@inplace_kernel
def _compute_dense_statistics(
    counts: Floats,
    offsets: Ints,
    arities: Ints,
    tests: Sets,
    batch: Ints,
    margins: Floats,
    g: Floats,
    pearson: Floats,
    df: Ints,
) -> None:
    x_totals, y_totals = margins[0], margins[1]
    for index, test in enumerate(batch):
        x_arity, y_arity = arities[tests[test, -2]], arities[tests[test, -1]]
        g[test], pearson[test], df[test] = 0.0, 0.0, 0
        for start in range(offsets[index], offsets[index + 1], x_arity * y_arity):
            total, x_state_count, y_state_count = 0.0, 0, 0
            for y in range(y_arity):
                y_totals[y] = 0.0
            for x in range(x_arity):
                x_totals[x] = 0.0
                for y in range(y_arity):
                    count = counts[start + x * y_arity + y]
                    y_state_count += y_totals[y] == 0 < count
                    x_totals[x] += count
                    y_totals[y] += count
                total, x_state_count = total + x_totals[x], x_state_count + (x_totals[x] > 0)
            if total == 0:
                continue
            df[test] += (x_state_count - 1) * (y_state_count - 1)
            for x in range(x_arity):
                for y in range(y_arity):
                    count = counts[start + x * y_arity + y]
                    expected = x_totals[x] * y_totals[y] / total
                    if expected > 0:
                        pearson[test] += (count - expected) ** 2 / expected
                    if count > 0:
                        g[test] += 2 * count * math.log(count / expected)
        g[test] = max(g[test], 0.0)
