"""Permutations of the columns and states of a table, and of the graphs on its variables."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bndegree_fast.arrays import Ints
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.networks.graphs import Graph


@dataclass(frozen=True, eq=False)
class TablePermutation:
    """A permutation of the columns of a table, and of the states of each column.

    Attributes
    ----------
    columns : Ints
        The input index of each canonical column.
    state_codes : tuple of Ints
        For each input column, the canonical code of each of its states.
    """

    columns: Ints
    state_codes: tuple[Ints, ...]

    @cached_property
    def positions(self) -> Ints:
        """The canonical index of each input column."""
        return np.argsort(self.columns)

    def permute_table(self, table: PackedTable) -> PackedTable:
        """Return `table` in canonical order."""
        return table.recode(self.state_codes, table.arities).select_columns(self.columns.tolist())

    def permute_graph(self, graph: Graph) -> Graph:
        """Return `graph` on canonical indices, with sorted parents."""
        return _relabel_graph(graph, self.columns, self.positions)

    def restore_graph(self, graph: Graph) -> Graph:
        """Return `graph` on input indices, with sorted parents."""
        return _relabel_graph(graph, self.positions, self.columns)

    def restore_variables(self, variables: Iterable[int]) -> tuple[int, ...]:
        """Return the input indices of the canonical `variables`, ascending."""
        return tuple(sorted(int(self.columns[variable]) for variable in variables))


def rank_states(states: Sequence[str], key: Callable[[str], int]) -> Ints:
    """Return the rank of each of `states`, ordered by `key` and then as text."""
    ordered = sorted(states, key=lambda state: (key(state), state))
    ranks = {state: rank for rank, state in enumerate(ordered)}
    return np.array([ranks[state] for state in states])


def _relabel_graph(graph: Graph, old_indices: Ints, new_indices: Ints) -> Graph:
    labels = new_indices.tolist()
    return tuple(
        tuple(sorted(labels[parent] for parent in graph[child])) for child in old_indices.tolist()
    )
