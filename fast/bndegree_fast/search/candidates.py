"""Scored candidate families, from which every search selects one per variable."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bndegree_fast.arrays import ABSENT, Bools, Floats, Ints, Sets
from bndegree_fast.networks.graphs import Graph

_MAX_FAMILIES_PER_SORT = 1 << 15

type Indices = NDArray[np.uint32]
"""Unsigned, so that a kernel does not check each lookup for a negative index."""
type Families = tuple[Ints, Sets, Floats]
"""The children, parent sets and scores of families in any order."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Families sorted by child and then by descending score.

    A *selection* is an array that holds the index of one family for each variable.
    """

    children: Ints
    parents: Sets
    """Each row is sorted in descending order, so that padding comes last."""
    scores: Floats

    def __len__(self) -> int:
        return len(self.children)

    def __getitem__(self, index: Bools | Ints) -> Candidates:
        return Candidates(self.children[index], self.parents[index], self.scores[index])

    @cached_property
    def offsets(self) -> Ints:
        """Child v has the families ``offsets[v] : offsets[v + 1]``."""
        return np.searchsorted(self.children, np.arange(self.children[-1] + 2))

    @property
    def variable_count(self) -> int:
        """The number of children."""
        return len(self.offsets) - 1

    @property
    def score_ranges(self) -> Floats:
        """For each child, its maximum score minus its minimum score."""
        return self.scores[self.offsets[:-1]] - self.scores[self.offsets[1:] - 1]

    @property
    def unsigned_parents(self) -> Indices:
        """`parents`, padded with `variable_count`."""
        return np.minimum(self.parents.view(np.uint32), self.variable_count)

    @cached_property
    def minimal_families(self) -> Ints:
        """The selection that gives each child only its required parents."""
        in_degrees = np.sum([column != ABSENT for column in self.parents.T], axis=0)
        minima = np.minimum.reduceat(in_degrees, self.offsets[:-1])
        return np.flatnonzero(in_degrees == minima[self.children])

    def sum_scores(self, selection: Ints) -> float:
        """Return the total score of `selection`."""
        return float(self.scores[selection].sum())

    def build_graph(self, selection: Ints) -> Graph:
        """Return the parent sets of `selection`, each in ascending order."""
        rows = self.parents[selection, ::-1].tolist()
        return tuple(tuple(row[row.count(ABSENT) :]) for row in rows)


def merge_families(batches: Sequence[Families]) -> Candidates:
    """Concatenate and stably sort `batches`."""
    return sort_families(batches)[0]


def sort_families(batches: Sequence[Families]) -> tuple[Candidates, Ints]:
    """Return `merge_families` of `batches`, and the index of each family in their concatenation."""
    children = np.concatenate([batch[0] for batch in batches])
    scores = np.concatenate([batch[2] for batch in batches])
    width = max(1, *(batch[1].shape[1] for batch in batches))
    parents, start = np.full((len(children), width), ABSENT, dtype=np.int32), 0
    for _, batch_parents, _ in batches:
        parents[start : start + len(batch_parents), : batch_parents.shape[1]] = batch_parents
        start += len(batch_parents)
    # A stable sort of 16-bit keys is a radix sort.
    keys = children.astype(np.min_scalar_type(children.max()))
    if len(keys) <= _MAX_FAMILIES_PER_SORT:
        order = np.argsort(-scores, kind="stable")
        order = order[np.argsort(keys[order], kind="stable")]
    else:  # Separate sorts stay in the cache, and signals are handled between them.
        order = np.argsort(keys, kind="stable")
        for start, stop in pairwise([0, *np.bincount(keys).cumsum().tolist()]):
            indices = order[start:stop]
            order[start:stop] = indices[np.argsort(-scores[indices], kind="stable")]
    parents = parents.take(order, axis=0)
    if (parents[:, 1:] > parents[:, :-1]).any():
        parents = -np.sort(-parents)
    return Candidates(children[order], parents, scores[order]), order


def select_top_per_group(indices: Ints, groups: Ints, values: Floats, max_count: int) -> Ints:
    """Return those of `indices` that have the `max_count` highest `values` in their group."""
    indices = indices[np.lexsort((-values[indices], groups[indices]))]
    sorted_groups = groups[indices]
    ranks = np.arange(len(indices)) - np.searchsorted(sorted_groups, sorted_groups)
    return indices[ranks < max_count]
