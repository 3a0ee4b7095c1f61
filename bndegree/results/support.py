"""A set of cells that factorizes over a graph, with named variables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from bndegree.model.names import NamedGraph, decode_graph
from bndegree_fast.arrays import Bools
from bndegree_fast.data.packed import pack_codes
from bndegree_fast.inference.support_masks import SupportMask


@dataclass(frozen=True, eq=False, repr=False)
class Support:
    """The cells in which every family's configuration is kept. A cell is a tuple of state indices.

    It supports `in`, and on small networks iteration and `len`.

    Attributes
    ----------
    states : mapping
        The variables in order, each with the names of its states.
    coded : SupportMask
        The form that the fast path takes.
    """

    states: Mapping[str, tuple[str, ...]]
    coded: SupportMask

    @property
    def graph(self) -> NamedGraph:
        """The parents of each variable."""
        return decode_graph(self.coded.graph, tuple(self.states))

    @property
    def families(self) -> tuple[Bools, ...]:
        """Whether each configuration (π, x) is kept, in the layout of the CPTs."""
        return self.coded.families

    @property
    def _arities(self) -> list[int]:
        return [len(labels) for labels in self.states.values()]

    def __contains__(self, cell: object) -> bool:
        arities = self._arities
        if not isinstance(cell, tuple) or len(cell) != len(arities):
            return False
        if not all(state in range(arity) for state, arity in zip(cell, arities, strict=True)):
            return False
        return bool(self.coded.contains_rows(pack_codes(np.array([cell], int), arities))[0])

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        columns = np.unravel_index(np.flatnonzero(self.coded.flag_cells()), self._arities)
        return zip(*(column.tolist() for column in columns), strict=True)

    def __len__(self) -> int:
        return int(self.coded.flag_cells().sum())

    def __repr__(self) -> str:
        kept_count = sum(map(np.count_nonzero, self.families))
        return f"Support({kept_count:,} of {sum(map(np.size, self.families)):,} CPT entries kept)"
