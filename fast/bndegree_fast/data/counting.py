"""The counting engine, which computes every statistic of a table."""

import math
import sys
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from bndegree_fast.arrays import ABSENT, Floats, Ints, Sets
from bndegree_fast.data import counting_kernels as kernels
from bndegree_fast.data.marginals import MAX_JOINT_CELLS, MarginalPlan
from bndegree_fast.data.packed import SEGMENT_WORDS, WORD_BITS, PackedTable
from bndegree_fast.errors import TooLargeError
from bndegree_fast.runtime.threads import map_chunks, split_range

MAX_DENSE_CELLS = 1 << 27
_CHUNK_OPERATIONS = 4e6
_POPCOUNT_CELLS = 512
_MIN_MARGINALIZED_OPERATIONS = 2e7
_MAX_CACHED_TERMS = 1 << 12
_LOOKUP_ROWS = 1 << 15
_LABEL_BLOCK_WORDS = 16
_MAX_LABEL_BITS = 62
_ALL_ONES = np.uint64(2**64 - 1)
_NO_FLOATS, _NO_INTS = np.empty(0), np.empty(0, dtype=np.int64)


class CellCounts(NamedTuple):
    """The concatenated contingency tables of several sets of variables."""

    counts: Floats
    offsets: Ints
    """Set i has `counts[offsets[i] : offsets[i + 1]]`, with its last variable changing fastest."""


class SetTerms(NamedTuple):
    """The result of `compute_set_terms`."""

    terms: Floats
    occupied_counts: Ints
    """The number of nonempty cells of each set."""


def pad_sets(sets: Iterable[Sequence[int]]) -> Sets:
    """Left-pad lists of variables to equal length, so that the last variable stays last."""
    rows = list(sets)
    width = max(1, max(map(len, rows), default=0))
    padded = [[ABSENT] * (width - len(row)) + list(row) for row in rows]
    return np.array(padded, dtype=np.int32).reshape(len(rows), width)


def compute_domain_sizes(arities: Ints, sets: Sets) -> Floats:
    """Return the number of joint configurations of each set."""
    domain_sizes = np.empty(len(sets))
    kernels.write_domain_sizes(arities, _normalize_sets(sets), domain_sizes)
    return domain_sizes


def estimate_counting_cost(table: PackedTable, domain_sizes: Floats | float) -> Floats:
    """Estimate the operations needed to count sets of `domain_sizes` in `table`."""
    return estimate_cost_for_rows(
        table.stored_row_count, domain_sizes, weighted=table.weights is not None
    )


def estimate_cost_for_rows(
    row_count: int, domain_sizes: Floats | float, weighted: bool = False
) -> Floats:
    """Estimate the operations needed to count sets of `domain_sizes` in `row_count` rows."""
    popcount_cost = 40 + domain_sizes * (12 + row_count / 1024)
    fits_popcount = np.less_equal(domain_sizes, 0 if weighted else _POPCOUNT_CELLS)
    if fits_popcount.all():
        return np.asarray(popcount_cost)
    labeling_cost = 200 + 3 * row_count + 12 * np.minimum(domain_sizes, row_count)
    return np.where(fits_popcount, popcount_cost, labeling_cost)


def estimate_all_sets_cost(table: PackedTable, size: int, direct_cost: float) -> float:
    """Return `direct_cost` of the terms of all sets of `size`, or the lower cost by marginals."""
    if not _can_marginalize(table, direct_cost):
        return direct_cost
    arities = table.arities.astype(np.float64)
    addition_count = min(2.0 ** (size + 1) * arities.prod(), (1 + arities).prod())
    set_cost = 200 + 3 * arities.mean() ** size
    joint_cost = estimate_counting_cost(table, arities.prod())
    cost = joint_cost + addition_count / 3 + math.comb(len(arities), size) * set_cost
    return min(direct_cost, float(cost))


def count_cells(table: PackedTable, sets: Sets) -> CellCounts:
    """Return the total row weight in every cell of every set."""
    sets = _normalize_sets(sets[:, ::-1])
    domain_sizes = compute_domain_sizes(table.arities, sets)
    if (cell_count := domain_sizes.sum()) > MAX_DENSE_CELLS:
        raise TooLargeError(
            f"the contingency tables have {cell_count:.3g} cells, above the limit of "
            f"{MAX_DENSE_CELLS:.3g}; use fewer parents or merge states"
        )
    offsets, counts = _compute_offsets(domain_sizes), np.zeros(int(cell_count))

    def count_chunk(chunk: slice) -> None:
        _count_densely(table, sets[chunk], offsets[chunk.start : chunk.stop + 1], counts)

    if len(sets) == 1:  # Estimating the cost would double the time of a single test.
        count_chunk(slice(0, 1))
    else:
        map_chunks(count_chunk, _split_by_cost(estimate_counting_cost(table, domain_sizes)))
    return CellCounts(counts, offsets)


def compute_set_terms(table: PackedTable, sets: Sets, priors: Floats | float = 0.0) -> SetTerms:
    """Sum N ln N over the cells of each set, or ln Γ(N + a) − ln Γ(a) for a prior a > 0.

    Every score is a difference of two such terms. Sets may have any number of cells. Consecutive
    sets that differ only in their last variable share most of the work.
    """
    terms, occupied_counts = _compute_terms(table, _normalize_sets(sets), priors, 1)
    return SetTerms(terms[0], occupied_counts[0])


def compute_conditional_terms(table: PackedTable, families: Sets, priors: Floats) -> Floats:
    """Return the term of each row of `families` minus the term of the row without its first entry.

    `priors` are per cell of the family; a cell of the parents has the sum of its cells' priors.
    """
    terms, _ = _compute_terms(table, _normalize_sets(families), priors, 2)
    differences: Floats = terms[0] - terms[1]
    return differences


def bound_rounding_error(row_count: float, cell_count: int | Ints) -> Any:
    """Bound the floating-point error of a set term over `cell_count` integer counts."""
    return (cell_count + 8) * (sys.float_info.epsilon * (row_count + 2) * math.log(row_count + 2))


def label_contexts(table: PackedTable, variables: Sequence[int]) -> Ints:
    """Label the configurations of `variables` in the stored rows with consecutive integers."""
    sets = _normalize_sets(np.array([variables], dtype=np.int32)[:, ::-1])
    if (domain_size := compute_domain_sizes(table.arities, sets)[0]) > _get_max_dense_cells(table):
        return _label_compactly(table, sets).ravel()
    labels = np.zeros(table.stored_row_count, dtype=np.int64)
    _process_labels(table, sets, kernels.LABEL, np.zeros(1, np.int64), labels=labels)
    is_present = np.zeros(int(domain_size), dtype=np.bool_)
    is_present[labels] = True
    return np.cumsum(is_present, dtype=np.int64)[labels] - 1


def sum_cell_values(table: PackedTable, sets: Sets, values: Floats, offsets: Ints) -> Floats:
    """Sum, for each stored row, the `values` of its cells, laid out as in `CellCounts`."""
    sums, sets = np.zeros(table.stored_row_count), _normalize_sets(sets[:, ::-1])
    map_chunks(
        lambda rows: _process_labels(
            table, sets, kernels.LOOK_UP, offsets, values, sums, rows=rows
        ),
        split_range(table.stored_row_count, _LOOKUP_ROWS),
    )
    return sums


def _compute_terms(
    table: PackedTable, sets: Sets, priors: Floats | float, output_count: int
) -> tuple[Floats, Ints]:
    """Return a row of `SetTerms` for `sets`, and optionally one without their first variables."""
    cell_priors, shape = np.full(len(sets), priors, dtype=np.float64), (output_count, len(sets))
    terms, occupied_counts = np.empty(shape), np.empty(shape, dtype=np.int64)
    domain_sizes = compute_domain_sizes(table.arities, sets)
    costs = estimate_counting_cost(table, domain_sizes)
    if result := _compute_marginal_terms(table, sets, cell_priors, output_count, costs.sum()):
        return result

    def sum_chunk(chunk: slice) -> None:
        is_dense = domain_sizes[chunk] <= _get_max_dense_cells(table)
        dense: slice | Ints = chunk  # A slice avoids copies in the usual case.
        if not is_dense.all():
            dense, sparse = (chunk.start + np.flatnonzero(mask) for mask in (is_dense, ~is_dense))
        offsets = _compute_offsets(domain_sizes[dense])
        counts = np.zeros(offsets[-1])
        _count_densely(table, sets[dense], offsets, counts)
        for index in range(output_count):
            group_sizes = table.arities[sets[dense, 0]] if index else None
            terms[index, dense], occupied_counts[index, dense] = _sum_cell_terms(
                CellCounts(counts, offsets), cell_priors[dense], group_sizes
            )
            if dense is not chunk:
                scales = table.arities[sets[sparse, 0]] if index else 1
                terms[index, sparse], occupied_counts[index, sparse] = _sum_cell_terms(
                    _count_sparsely(table, sets[sparse, index:]), cell_priors[sparse] * scales
                )

    map_chunks(sum_chunk, _split_by_cost(costs))
    return terms, occupied_counts


def _can_marginalize(table: PackedTable, direct_cost: float) -> bool:
    return direct_cost >= _MIN_MARGINALIZED_OPERATIONS and (
        np.log(table.arities).sum() <= math.log(MAX_JOINT_CELLS)
    )


def _compute_marginal_terms(
    table: PackedTable, sets: Sets, priors: Floats, output_count: int, max_cost: float
) -> tuple[Floats, Ints] | None:
    """Return `_compute_terms` from the joint table, or None if that costs more than `max_cost`."""
    if not _can_marginalize(table, max_cost):
        return None
    if output_count == 2:
        priors = np.append(priors, priors * table.arities[sets[:, 0]])
        sets = np.concatenate([sets, sets])
        sets[len(sets) // 2 :, 0] = ABSENT
    plan = MarginalPlan.from_sets(table.arities, sets)
    if plan.costs.sum() > max_cost:
        return None
    joint_counts = count_cells(table, pad_sets([range(table.variable_count)[::-1]])).counts
    terms, occupied_counts = np.empty(len(sets)), np.empty(len(sets), dtype=np.int64)

    def sum_chunk(chunk: slice) -> None:
        indices, offsets = plan.order[chunk], _compute_offsets(plan.cell_counts[chunk])
        cells = CellCounts(plan.count_cells(joint_counts, chunk, offsets), offsets)
        terms[indices], occupied_counts[indices] = _sum_cell_terms(cells, priors[indices])

    # Each chunk starts from the joint table, so it has to cost several times as much as that.
    chunk_cost = max(_CHUNK_OPERATIONS, 16 * len(joint_counts))
    map_chunks(sum_chunk, _split_by_cost(plan.costs, chunk_cost))
    return terms.reshape(output_count, -1), occupied_counts.reshape(output_count, -1)


def _sum_cell_terms(cells: CellCounts, priors: Floats, group_sizes: Ints | None = None) -> SetTerms:
    result = SetTerms(np.empty(len(priors)), np.empty(len(priors), dtype=np.int64))
    if group_sizes is None:
        group_sizes = np.ones(len(priors), dtype=np.int64)
    cache = np.zeros((min(_MAX_CACHED_TERMS, 1 << (len(cells.counts) // 16).bit_length()), 3))
    kernels.sum_cell_terms(*cells, group_sizes, priors * group_sizes, cache, *result)
    return result


def _count_densely(table: PackedTable, sets: Sets, offsets: Ints, counts: Floats) -> None:
    """Write the counts of `sets` between their `offsets` in `counts`, which must be zero there."""
    starts, stops = offsets[:-1], offsets[1:]
    if table.weights is not None:
        _process_labels(table, sets, kernels.COUNT, starts, counts, table.weights)
        return
    max_cell_count = int((stops - starts).max(initial=0))
    if max_cell_count > _POPCOUNT_CELLS:
        is_large = stops - starts > _POPCOUNT_CELLS
        _process_labels(table, sets[is_large], kernels.COUNT, starts[is_large], counts)
        sets, starts, stops = sets[~is_large], starts[~is_large], stops[~is_large]
        max_cell_count = int((stops - starts).max(initial=0))
    if max_cell_count == 0:
        return
    layout, digit_bits = _get_layout(table), len(table.planes).bit_length()
    masks = np.empty((max_cell_count, min(SEGMENT_WORDS, table.planes.shape[1])), np.uint64)
    masks[0] = _ALL_ONES
    cells = np.empty((kernels.CELL_FIELD_COUNT, max_cell_count), dtype=np.int64)
    for segment, cache in enumerate(table.moment_caches):
        first_word = segment * SEGMENT_WORDS
        kernels.add_moments(
            layout, sets, starts, first_word, cache, digit_bits, masks, cells, counts
        )
    kernels.invert_moments(table.arities, sets, starts, stops, counts)


def _count_sparsely(table: PackedTable, sets: Sets) -> CellCounts:
    """Return the counts of the nonempty cells of each set, padded to one cell per stored row."""
    offsets = np.arange(len(sets) + 1) * table.stored_row_count
    labels = _label_compactly(table, sets)
    labels += offsets[:-1, None]
    weights = None if table.weights is None else np.tile(table.weights, len(sets))
    return CellCounts(np.bincount(labels.ravel(), weights, offsets[-1]).astype(np.float64), offsets)


def _label_compactly(table: PackedTable, sets: Sets) -> Ints:
    """Label the cell of each set and stored row by first occurrence, at any number of cells."""
    row_count = table.stored_row_count
    labels, offsets = np.zeros((len(sets), row_count), np.int64), np.arange(len(sets)) * row_count
    slots = np.empty(4 << max(row_count - 1, 0).bit_length(), dtype=np.int32)
    max_digit_bits = np.log2(np.where(sets == ABSENT, 1, table.arities[sets]).max(axis=0))
    start = 0
    while start < sets.shape[1]:
        label_bits = np.cumsum(max_digit_bits[start:]) + row_count.bit_length()
        stop = start + max(1, int(np.count_nonzero(label_bits <= _MAX_LABEL_BITS)))
        columns = _normalize_sets(sets[:, start:stop])
        _process_labels(table, columns, kernels.LABEL, offsets, labels=labels.reshape(-1))
        kernels.compact_labels(labels, slots, np.empty(row_count, dtype=np.int64))
        start = stop
    return labels


def _process_labels(
    table: PackedTable,
    sets: Sets,
    operation: int,
    offsets: Ints,
    cell_values: Floats = _NO_FLOATS,
    row_values: Floats = _NO_FLOATS,
    labels: Ints = _NO_INTS,
    rows: slice = slice(None),
) -> None:
    start, stop, _ = rows.indices(table.stored_row_count)
    block_words = max(1, min(_LABEL_BLOCK_WORDS, table.planes.shape[1]))
    buffers = np.zeros((2, WORD_BITS * block_words), dtype=np.int64)
    kernels.process_labels(
        _get_layout(table), sets, operation, offsets, cell_values, row_values, labels,
        start, stop, buffers,
    )  # fmt: skip


def _get_max_dense_cells(table: PackedTable) -> int:
    return 4 * table.stored_row_count + _POPCOUNT_CELLS


def _compute_offsets(domain_sizes: Floats) -> Ints:
    offsets = np.zeros(len(domain_sizes) + 1, dtype=np.int64)
    offsets[1:] = domain_sizes.cumsum()
    return offsets


def _normalize_sets(sets: Sets) -> Sets:
    if sets.shape[1] == 0:
        return np.full((len(sets), 1), ABSENT, dtype=np.int32)
    return np.ascontiguousarray(sets, dtype=np.int32)


def _get_layout(table: PackedTable) -> kernels.Layout:
    return table.planes, table.first_planes, table.arities, table.stored_row_count


def _split_by_cost(costs: Floats, chunk_cost: float = _CHUNK_OPERATIONS) -> list[slice]:
    if costs.sum() < chunk_cost:
        return [slice(0, len(costs))]
    boundaries = np.flatnonzero(np.diff(np.floor(np.cumsum(costs) / chunk_cost))) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *boundaries.tolist(), len(costs)])]
