"""Cluster constraints, which every DAG satisfies, and their separation.

The first k members of a cluster C in a topological order have fewer than k parents in C. So at most
|C| − k members have k or more parents in C; k is the level of the constraint.
"""

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import combinations

import numpy as np

from bndegree_fast.arrays import ABSENT, Bools, Floats, Ints, Sets
from bndegree_fast.runtime.compilation import inplace_kernel
from bndegree_fast.runtime.threads import map_chunks, split_range
from bndegree_fast.search.candidates import Candidates

_MIN_VIOLATION = 1e-4
_MAX_CLUSTER_SIZE = 48
_MAX_LEVEL = 4
_CHUNK_SEEDS = 256


@dataclass(frozen=True, eq=False)
class Clusters:
    """A list of cluster constraints."""

    members: Bools
    """Indexed by variable and cluster. The last row is False, for the padding of parent sets."""
    levels: Ints

    @classmethod
    def create_empty(cls, variable_count: int) -> Clusters:
        """Return a list without constraints."""
        return cls(np.zeros((variable_count + 1, 0), dtype=np.bool_), np.zeros(0, dtype=np.int64))

    def __len__(self) -> int:
        return len(self.levels)

    def __getitem__(self, index: Bools | Ints) -> Clusters:
        return Clusters(self.members[:, index], self.levels[index])

    def __add__(self, other: Clusters) -> Clusters:
        return Clusters(
            np.hstack([self.members, other.members]), np.append(self.levels, other.levels)
        )

    @property
    def capacities(self) -> Ints:
        """The right-hand side |C| − k of each constraint."""
        capacities: Ints = self.members.sum(axis=0) - self.levels
        return capacities

    def compute_coefficients(self, children: Ints, parents: Sets) -> Bools:
        """Return the 0/1 coefficient of each family (row) in each constraint (column)."""
        members = np.ascontiguousarray(self.members).view(np.uint8)
        parent_counts = members[parents[:, 0]]
        for column in parents.T[1:]:
            parent_counts += members[column]
        reaches_level: Bools = parent_counts >= self.levels.astype(np.uint8)
        return reaches_level & self.members[children]


def estimate_separation_cost(support: Candidates, variable_count: int) -> float:
    """Estimate the operations of `separate_cluster_cuts`."""
    max_size = min(variable_count, _MAX_CLUSTER_SIZE)
    return 2.0 * len(support) * max_size * (support.parents.size + variable_count)


def separate_cluster_cuts(
    support: Candidates, values: Floats, variable_count: int, max_count: int
) -> Clusters:
    """Return constraints that the `values` of the families `support` violate, deepest first.

    An integral solution that contains a cycle always yields a constraint.
    """
    is_on_cycle = np.isin(np.arange(variable_count + 1), find_cycle(support[values > 0.5]))
    cuts = Clusters(is_on_cycle[:, None], np.ones(1, dtype=np.int64))
    for level in range(1, min(support.parents.shape[1], _MAX_LEVEL) + 1):
        cuts += _find_clusters(support, values, variable_count, level)
    coefficients = cuts.compute_coefficients(support.children, support.parents)
    violations = values @ coefficients - cuts.capacities
    violated = np.flatnonzero((violations > _MIN_VIOLATION) & (cuts.capacities > 0))
    depths = violations[violated] / np.sqrt(cuts.capacities[violated])
    return cuts[violated[np.argsort(-depths, kind="stable")[:max_count]]]


def find_cycle(families: Candidates) -> list[int]:
    """Return the variables on a cycle, or an empty list. Each child has at most one family."""
    parents = families.build_graph(np.arange(len(families)))
    try:
        TopologicalSorter(dict(zip(families.children.tolist(), parents, strict=True))).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def _find_clusters(
    support: Candidates, values: Floats, variable_count: int, level: int
) -> Clusters:
    """Grow a cluster from each child of `support` with each subset of `level` of its parents."""
    families = np.column_stack([support.children.astype(np.int32), support.parents])
    positions = [(0, *subset) for subset in combinations(range(1, families.shape[1]), level)]
    seeds = families[:, positions].reshape(-1, level + 1)
    seeds = np.unique(np.sort(seeds[seeds[:, -1] != ABSENT]), axis=0)
    members = np.zeros((len(seeds), variable_count + 1), np.bool_)
    max_size = min(_MAX_CLUSTER_SIZE, variable_count)

    def grow_chunk(chunk: slice) -> None:
        workspace = np.empty(variable_count + 1, np.bool_), np.empty(variable_count + 1)
        solution = support.children, support.parents, values
        _grow_clusters(seeds[chunk], solution, max_size, workspace, members[chunk])

    map_chunks(grow_chunk, split_range(len(seeds), _CHUNK_SEEDS))
    keys = np.packbits(members, axis=1).view(f"V{variable_count // 8 + 1}")
    distinct = np.unique(keys, return_index=True)[1]
    return Clusters(members[distinct].T, np.full(len(distinct), level))


@inplace_kernel
def _grow_clusters(
    seeds: Sets,
    solution: tuple[Ints, Sets, Floats],
    max_size: int,
    workspace: tuple[Bools, Floats],
    output: Bools,
) -> None:
    """Greedily add variables to each of `seeds`, and write its deepest cut to `output`."""
    (children, parents, values), (is_member, gains) = solution, workspace
    level, variable_count = seeds.shape[1] - 1, len(gains) - 1
    for seed in range(len(seeds)):
        for variable in range(len(gains)):
            is_member[variable] = False
        for position in range(level + 1):
            is_member[seeds[seed, position]] = True
        max_depth = 0.0
        for size in range(level + 1, max_size + 1):
            for variable in range(len(gains)):
                gains[variable] = 0.0  # The increase of the left-hand side if it is added.
            violation = 0.0 + level - size
            for family in range(len(children)):
                parent_count = 0
                for position in range(parents.shape[1]):
                    parent_count += is_member[parents[family, position]]
                if not is_member[children[family]]:
                    if parent_count >= level:
                        gains[children[family]] += values[family]
                elif parent_count >= level:
                    violation += values[family]
                elif parent_count == level - 1:
                    # The factor prefers parents to children, so that growth follows cycles.
                    for position in range(parents.shape[1]):
                        gains[parents[family, position]] += 1.01 * values[family]
            if violation / np.sqrt(size - level) > max_depth:
                max_depth = violation / np.sqrt(size - level)
                for variable in range(variable_count):
                    output[seed, variable] = is_member[variable]
            best_variable, best_gain = -1, 0.0
            for variable in range(variable_count):
                if gains[variable] > best_gain and not is_member[variable]:
                    best_variable, best_gain = variable, gains[variable]
            if best_variable < 0 or violation < -2.0 * level:
                break
            is_member[best_variable] = True
