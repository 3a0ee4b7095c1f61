"""The sparse contingency table of one query."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bndegree_fast.arrays import Ints
from bndegree_fast.data.counting import MAX_DENSE_CELLS, count_cells, label_contexts, pad_sets
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.degree.witness.queries import CIQuery

_MIN_DENSE_CELL_COUNT = 1 << 16


@dataclass(frozen=True, eq=False)
class ContingencyTable:
    """The occupied cells of a table of contexts by the child's states.

    `contexts`, `states` and `counts` describe each cell, sorted by context. `strata` holds the
    stratum of each context, and is sorted too. Contexts and strata are numbered without gaps.
    """

    contexts: Ints
    states: Ints
    counts: Ints
    strata: Ints
    arity: int

    @cached_property
    def row_count(self) -> int:
        """The sum of the counts."""
        return int(self.counts.sum())


def build_contingency_table(table: PackedTable, query: CIQuery) -> ContingencyTable:
    """Count the cells of `query` in `table`."""
    child, others, parents = query
    others = tuple(variable for variable in others if variable not in parents)
    arity, variables = int(table.arities[child]), [*parents, *others, child]
    max_dense_count = min(_MIN_DENSE_CELL_COUNT + 4 * table.stored_row_count, MAX_DENSE_CELLS)
    if math.prod(table.arities[variables].tolist()) <= max_dense_count:
        dense_counts = count_cells(table, pad_sets([variables])).counts
        cells = np.flatnonzero(dense_counts)
        counts, contexts_per_stratum = dense_counts[cells], table.arities[list(others)].prod()
    else:
        other_labels = label_contexts(table, others)
        contexts_per_stratum = other_labels.max() + 1
        labels = label_contexts(table, parents) * contexts_per_stratum + other_labels
        # Renumbering first keeps the product with `arity` within 64 bits.
        context_labels, labels = np.unique(labels, return_inverse=True)
        cells, indices = np.unique(labels * arity + table.unpack_column(child), return_inverse=True)
        row_counts = np.bincount(indices, table.weights).astype(np.int64)
        strata = context_labels // contexts_per_stratum
        return ContingencyTable(cells // arity, cells % arity, row_counts, strata, arity)
    labels, states = np.divmod(cells, arity)
    is_new_context = np.diff(labels, prepend=-1) > 0
    is_new_stratum = np.diff(labels[is_new_context] // contexts_per_stratum, prepend=-1) > 0
    contexts, strata = np.cumsum(is_new_context) - 1, np.cumsum(is_new_stratum) - 1
    return ContingencyTable(contexts, states, counts.astype(np.int64), strata, arity)
