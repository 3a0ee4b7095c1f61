"""A canonical order of columns, states and rows, which makes results independent of input order.

Searches break ties and consume random numbers by variable index, and floating-point sums depend on
the order of their terms. Both are fixed by running on the canonical form of a table.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from bndegree_fast.arrays import Bools, Codes, Floats, Ints
from bndegree_fast.data.counting import count_cells
from bndegree_fast.data.distinct import build_table_from_keys, group_rows
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.networks.permutation import TablePermutation, rank_states
from bndegree_fast.search.constraints import CodedConstraints


@dataclass(frozen=True, eq=False)
class LearningOrder(TablePermutation):
    """The canonical order of a table for structure learning, which needs no seed."""

    is_constant: Bools
    """For each input column, whether only one of its states occurs."""

    def permute_rows(self, rows: Codes) -> Ints:
        """Return `rows`, of shape (row_count, variable_count), in canonical columns and codes."""
        return np.column_stack([self.state_codes[index][rows[:, index]] for index in self.columns])

    def restore_matrix(self, matrix: Floats) -> Floats:
        """Return `matrix`, which has one row and column per variable, on input indices."""
        return matrix[np.ix_(self.positions, self.positions)]


@dataclass(frozen=True, eq=False)
class LearningProblem:
    """A table and its structure constraints, both in canonical order."""

    table: PackedTable
    constraints: CodedConstraints
    order: LearningOrder


def build_problem(
    table: PackedTable, states: Mapping[str, Sequence[str]], constraints: CodedConstraints
) -> LearningProblem:
    """Put `table` and `constraints` in canonical order, and isolate the constant variables.

    The data carry no evidence on an arc at a constant variable, so only the prior would select it.
    """
    order = compute_canonical_order(table, states)
    indices = order.columns
    is_optional = constraints.is_optional.take(indices, axis=0).take(indices, axis=1)
    is_optional[order.is_constant[indices]] = is_optional[:, order.is_constant[indices]] = False
    canonical_constraints = replace(
        constraints,
        max_in_degrees=constraints.max_in_degrees[indices],
        required=order.permute_graph(constraints.required),
        is_optional=is_optional,
    )
    canonical_table = _canonicalize_rows(order.permute_table(table))
    return LearningProblem(canonical_table, canonical_constraints, order)


def compute_canonical_order(
    table: PackedTable, states: Mapping[str, Sequence[str]]
) -> LearningOrder:
    """Order the variables by their marginal counts and then by name, and the states by name.

    Counts take precedence so that columns without names, too, can be permuted.
    """
    counts, offsets = count_cells(table, np.arange(table.variable_count, dtype=np.int32)[:, None])
    values = counts.tolist()
    marginals = [sorted(values[start:stop]) for start, stop in pairwise(offsets.tolist())]
    keys = list(zip(marginals, states, strict=True))
    indices = sorted(range(len(keys)), key=keys.__getitem__)
    state_lists = list(map(tuple, states.values()))
    rankings = {labels: rank_states(labels, key=_count_digits) for labels in set(state_lists)}
    state_codes = tuple(map(rankings.__getitem__, state_lists))
    is_constant = np.array([not any(marginal[:-1]) for marginal in marginals])
    return LearningOrder(np.array(indices), state_codes, is_constant)


def _count_digits(state: str) -> int:
    """Rank integers by value and other states as text, so that a table rarely needs recoding."""
    return len(state) if state.isdecimal() else 0


def _canonicalize_rows(table: PackedTable) -> PackedTable:
    """Return the rows of `table` in a pseudorandom order that depends only on their multiset.

    Sorted rows would bias the interaction screen, which subsamples runs of consecutive rows.
    """
    rows = group_rows(table)
    if rows.table.weights is not None:
        return rows.table
    indices = np.arange(len(rows.counts)).repeat(rows.counts)
    np.random.default_rng(0).shuffle(indices)
    return build_table_from_keys(rows.keys.take(indices, axis=0), rows.arities)
