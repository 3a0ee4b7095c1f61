"""Factors, and the conversion of networks and their ancestral subnetworks to factors."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bndegree_fast.arrays import Floats
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.networks.network import CodedNetwork


class Factor(NamedTuple):
    """A vector-valued function of the variables in `scope`.

    `values` has a leading axis of channels, and then one axis for each variable of `scope`.
    """

    scope: tuple[int, ...]
    values: NDArray[Any]

    @classmethod
    def from_cpt(cls, family: Iterable[int], arities: Sequence[int], values: Any) -> Factor:
        """Build a factor from channels in CPT layout. Variables of arity 1 get no axis."""
        scope = tuple(v for v in family if arities[v] > 1)
        return cls(scope, np.reshape(values, (-1, *(arities[v] for v in scope))))

    def align_axes(self, scope: Sequence[int]) -> NDArray[Any]:
        """Return the values in a shape that broadcasts over `scope`, a superset of `self.scope`."""
        axes = {variable: axis for axis, variable in enumerate(self.scope, start=1)}
        shape = [self.values.shape[axes[v]] if v in axes else 1 for v in scope]
        transposed = self.values.transpose(0, *(axes[v] for v in scope if v in axes))
        return transposed.reshape(len(transposed), *shape)

    def marginalize(self, scope: tuple[int, ...]) -> Factor:
        """Sum out the variables that are not in `scope`. The values must not be logarithms."""
        axes = tuple(axis for axis, v in enumerate(self.scope, start=1) if v not in scope)
        marginal = Factor(tuple(v for v in self.scope if v in scope), self.values.sum(axis=axes))
        return Factor(scope, marginal.align_axes(scope))

    def condition(self, states: Mapping[int, int]) -> Factor:
        """Fix each variable in `states` to its state, and drop its axis."""
        index = [states.get(v, slice(None)) for v in self.scope]
        return Factor(tuple(v for v in self.scope if v not in states), self.values[:, *index])


def log_sum_exp(logs: Floats, axis: int = 1) -> Floats:
    """Return ln Σ exp(`logs`) along `axis`. scipy's version is ten times slower on small arrays."""
    maximum = logs.max(axis=axis, keepdims=True)
    maximum[np.isinf(maximum)] = 0
    with np.errstate(divide="ignore", over="ignore"):
        total: Floats = np.log(np.exp(logs - maximum).sum(axis=axis)) + maximum.squeeze(axis)
    return total


def build_cpt_factors(graph: Graph, cpts: Sequence[NDArray[Any]]) -> list[Factor]:
    """Return one single-channel factor for each of `cpts`."""
    arities = [cpt.shape[1] for cpt in cpts]
    return [Factor.from_cpt((*graph[v], v), arities, cpt) for v, cpt in enumerate(cpts)]


def build_log_factors(network: CodedNetwork) -> list[Factor]:
    """Return the logarithm of each CPT of `network` as a factor."""
    with np.errstate(divide="ignore"):
        return build_cpt_factors(network.graph, [np.log(cpt) for cpt in network.cpts])


def evaluate_factors(table: PackedTable, factors: Sequence[Factor]) -> Floats:
    """Return the sum of the single-channel `factors` at each stored row of `table`."""
    from bndegree_fast.data.counting import pad_sets, sum_cell_values  # Imports numba.

    if not factors:
        return np.zeros(table.stored_row_count)
    offsets = np.cumsum([0, *(factor.values.size for factor in factors)], dtype=np.int64)
    values = np.concatenate([factor.values.ravel() for factor in factors])
    return sum_cell_values(table, pad_sets(factor.scope for factor in factors), values, offsets)


def find_ancestral_set(variables: Iterable[int], *graphs: Graph) -> list[int]:
    """Return `variables` and their ancestors in the union of `graphs`, in ascending order."""
    visited, stack = set(), list(variables)
    while stack:
        if (variable := stack.pop()) not in visited:
            visited.add(variable)
            stack.extend(parent for graph in graphs for parent in graph[variable])
    return sorted(visited)


def extract_subnetwork(network: CodedNetwork, variables: Sequence[int]) -> CodedNetwork:
    """Return the marginal network of the ancestral set `variables`, reindexed in their order."""
    graph = reindex_parents([network.graph[v] for v in variables], variables)
    return CodedNetwork(graph, tuple(network.cpts[v] for v in variables))


def reindex_parents(parent_sets: Iterable[Sequence[int]], variables: Sequence[int]) -> Graph:
    """Replace each variable in `parent_sets` by its index in `variables`."""
    indices = {variable: index for index, variable in enumerate(variables)}
    return tuple(tuple(indices[v] for v in parents) for parents in parent_sets)
