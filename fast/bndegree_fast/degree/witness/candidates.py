"""Candidate witnesses, found without relying on marginal dependence between pairs."""

import math
from itertools import combinations

import numpy as np

from bndegree_fast.arrays import Floats, Sets
from bndegree_fast.data.combinations import enumerate_sets, rank_subsets
from bndegree_fast.data.counting import (
    compute_domain_sizes,
    compute_set_terms,
    estimate_cost_for_rows,
    estimate_counting_cost,
)
from bndegree_fast.data.distinct import DistinctRows
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.runtime.budget import Budget

_BEAM_WIDTH = 16
_MAX_SCREENING_ROW_COUNT = 1 << 14
_MIN_ROW_COUNT = 256
_MAX_ENUMERATED_SET_COUNT = 10_000_000
_RANKING_OPERATIONS = 100
_MIN_EXCESS_PARITY_ROW_COUNT = 8


def compute_max_row_count(
    row_count: int, fixed_cost: float, full_cost: float, budget: Budget, step: str
) -> int:
    """Charge `budget` for as many of `row_count` rows as it covers; return 0 if too few.

    The cost is linear, from `fixed_cost` on no rows to `full_cost` on all.
    """
    if budget.try_spend(full_cost, step):
        return row_count
    if fixed_cost >= budget.remaining:
        return 0
    count = int(row_count * (budget.remaining - fixed_cost) / (full_cost - fixed_cost))
    return count if count >= _MIN_ROW_COUNT and budget.try_spend(budget.remaining, step) else 0


def screen_sets(
    sample: DistinctRows, size: int, generator: np.random.Generator, budget: Budget
) -> Sets:
    """Return the sets of `size` variables whose weakest pair is most dependent given the rest."""
    variable_count, step = len(sample.arities), f"screening every set of {size} variables"
    no_sets = np.empty((0, size), dtype=np.int32)
    if max(math.comb(variable_count, size - k) for k in (1, 2)) > _MAX_ENUMERATED_SET_COUNT:
        budget.record_overrun(step, math.inf)
        return no_sets
    row_count = min(sample.row_count, _MAX_SCREENING_ROW_COUNT)
    cell_count = float(sample.arities.mean()) ** size
    fixed_cost, full_cost = (
        math.comb(variable_count, size)
        * (float(estimate_cost_for_rows(count, cell_count)) + _RANKING_OPERATIONS)
        for count in (0, row_count)
    )
    if not (row_count := compute_max_row_count(row_count, fixed_cost, full_cost, budget, step)):
        return no_sets
    return _screen_all_sets(sample.draw_subsample(row_count, generator).table.with_cache(), size)


def grow_sets(table: PackedTable, size: int, budget: Budget) -> Sets:
    """Search for the same kind of set by beam search, on all rows and any number of variables."""
    variables = np.arange(table.variable_count, dtype=np.int32)
    sets = variables[:, None]
    for width in range(2, size + 1):
        cell_counts = compute_domain_sizes(table.arities, sets) * table.arities.mean()
        cost = estimate_counting_cost(table, cell_counts).sum() * table.variable_count
        if not budget.try_spend(cost * (1 + width**2 / 4), "the beam search for a witness"):
            return np.empty((0, size), dtype=np.int32)
        set_indices, added = np.nonzero((sets[:, :, None] != variables).all(axis=1))
        sets = np.column_stack([sets[set_indices], variables[added]])
        sets = sets[np.sort(np.unique(np.sort(sets), axis=0, return_index=True)[1])]
        subset_terms = [
            _compute_penalized_terms(table, np.delete(sets, i, axis=1)) for i in range(width)
        ]
        pair_terms = [
            _compute_penalized_terms(table, np.delete(sets, [i, j], axis=1))
            - subset_terms[i]
            - subset_terms[j]
            for i, j in combinations(range(width), 2)
        ]
        scores = _compute_penalized_terms(table, sets) + np.min(pair_terms, axis=0)
        sets = sets[np.argsort(-scores, kind="stable")[:_BEAM_WIDTH]]
    return sets


def find_parity_sets(table: PackedTable, budget: Budget) -> list[tuple[int, ...]]:
    """Return a basis of the sets of binary variables with constant parity, by GF(2) elimination."""
    binary_variables, row_count = (
        np.flatnonzero(table.arities == 2).tolist(),
        table.stored_row_count,
    )
    cost = len(binary_variables) ** 2 * (table.planes.shape[1] + 50)
    if row_count < len(binary_variables) + _MIN_EXCESS_PARITY_ROW_COUNT or not budget.try_spend(
        cost, "the search for parities"
    ):
        return []
    # By highest bit: a sum of columns, and the mask of its variables. The first is the constant 1.
    basis: dict[int, tuple[int, int]] = {row_count: ((1 << row_count) - 1, 0)}
    parity_sets = []
    for variable in binary_variables:
        column = int.from_bytes(table.planes[table.first_planes[variable]].tobytes(), "little")
        member_mask = 1 << variable
        while pivot := basis.get(column.bit_length()):
            column, member_mask = column ^ pivot[0], member_mask ^ pivot[1]
        if column:
            basis[column.bit_length()] = (column, member_mask)
        else:
            parity_sets.append(tuple(v for v in binary_variables if member_mask >> v & 1))
    return parity_sets


def _compute_penalized_terms(table: PackedTable, sets: Sets) -> Floats:
    """Return terms whose differences are G/2 minus the degrees of freedom, twice its null mean."""
    terms, occupied_counts = compute_set_terms(table, sets)
    return terms - occupied_counts


def _screen_all_sets(table: PackedTable, size: int) -> Sets:
    tails = enumerate_sets(table.variable_count, size - 1)
    tail_terms = _compute_penalized_terms(table, tails)
    rest_terms = _compute_penalized_terms(table, enumerate_sets(table.variable_count, size - 2))
    best_sets, best_scores = np.empty((0, size), dtype=np.int32), np.empty(0)
    for head in range(size - 1, table.variable_count):
        set_count = math.comb(head, size - 1)
        sets = np.column_stack([np.full(set_count, head, dtype=np.int32), tails[:set_count]])
        terms, scores = _compute_penalized_terms(table, sets), np.full(set_count, np.inf)
        for i, j in combinations(range(size), 2):
            partial = terms - tail_terms[rank_subsets(sets, i)] - tail_terms[rank_subsets(sets, j)]
            scores = np.minimum(scores, partial + rest_terms[rank_subsets(sets, i, j)])
            if len(best_sets) == _BEAM_WIDTH:
                is_kept = scores > best_scores[-1]
                sets, terms, scores = sets[is_kept], terms[is_kept], scores[is_kept]
        sets, scores = np.concatenate([best_sets, sets]), np.concatenate([best_scores, scores])
        best_indices = np.argsort(-scores, kind="stable")[:_BEAM_WIDTH]
        best_sets, best_scores = sets[best_indices], scores[best_indices]
    return best_sets
