"""The states that occur in a subsample. The test sample must never enlarge a state space."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from bndegree_fast.arrays import Bools, Ints
from bndegree_fast.data.counting import count_cells, sum_cell_values
from bndegree_fast.data.distinct import DistinctRows, compute_row_keys
from bndegree_fast.data.packed import PackedTable


@dataclass(frozen=True, eq=False)
class StateSpace:
    """The product S of each variable's known states, as one boolean mask per variable."""

    masks: tuple[Bools, ...]

    @classmethod
    def from_table(cls, table: PackedTable, declared: Collection[int]) -> StateSpace:
        """Take the states that occur in `table`, and all states of the `declared` variables."""
        singletons = np.arange(table.variable_count, dtype=np.int32)[:, None]
        counts, offsets = count_cells(table, singletons)
        return cls(
            tuple(
                (counts[start:stop] > 0) | (variable in declared)
                for variable, (start, stop) in enumerate(pairwise(offsets))
            )
        )

    @cached_property
    def arities(self) -> Ints:
        """The number of known states of each variable."""
        return np.array([mask.sum() for mask in self.masks], dtype=np.int64)

    @cached_property
    def log_cell_count(self) -> float:
        """The logarithm of the size of S."""
        return float(np.log(self.arities).sum())

    def merge_unknown_states(self, table: PackedTable) -> PackedTable:
        """Renumber the known states, and map each unknown state to the first known one."""
        new_codes = [np.where(mask, np.cumsum(mask) - 1, 0) for mask in self.masks]
        return table.recode(new_codes, self.arities)

    def restrict_sample(self, sample: DistinctRows) -> tuple[DistinctRows, Bools]:
        """Return the rows inside S with renumbered states, and the mask of their keys."""
        is_unknown = ~np.concatenate(self.masks)
        if not is_unknown.any():
            return sample, np.ones(len(sample.counts), dtype=np.bool_)
        singletons = np.arange(len(self.masks), dtype=np.int32)[:, None]
        offsets = np.cumsum([0, *sample.arities])
        table = sample.unique_table
        is_inside = sum_cell_values(table, singletons, is_unknown.astype(np.float64), offsets) == 0
        keys = compute_row_keys(self.merge_unknown_states(table))
        return DistinctRows(keys[is_inside], sample.counts[is_inside], self.arities), is_inside
