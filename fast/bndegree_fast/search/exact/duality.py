"""Lagrangian upper bounds on the score of every DAG, valid for arbitrary dual values."""

import sys
from dataclasses import dataclass

import numpy as np

from bndegree_fast.arrays import ABSENT, Bools, Floats, Ints
from bndegree_fast.search.candidates import Candidates
from bndegree_fast.search.exact.clusters import Clusters
from bndegree_fast.search.exact.subsets import estimate_subset_search_cost, run_subset_search

_PRICING_BATCH_SIZE = 1 << 16


@dataclass(frozen=True, eq=False)
class DualBound:
    """The Lagrangian bound at one vector of dual values."""

    value: float
    """An upper bound on the total score of every DAG that consists of allowed families."""
    reduced_costs: Floats
    """For each family, the maximum penalized score of its child minus its own."""

    def check_families(self, cutoff: float) -> Bools:
        """Return whether each family can occur in a DAG that scores above `cutoff`."""
        return self.value - self.reduced_costs > cutoff


def compute_dual_bound(
    candidates: Candidates, is_allowed: Bools, clusters: Clusters, dual_values: Floats
) -> DualBound:
    """Bound every DAG of allowed families by relaxing `clusters` with multipliers `dual_values`.

    The bound holds for all multipliers λ ≥ 0; negative ones are ignored. Claim: `cluster-bound`.
    """
    active = np.flatnonzero(dual_values > 0)
    clusters, dual_values = clusters[active], dual_values[active]
    scores = np.where(is_allowed, candidates.scores, -np.inf)
    for batch in _split_families(candidates, np.flatnonzero(is_allowed), len(clusters)):
        children, parents = candidates.children[batch], candidates.parents.take(batch, axis=0)
        relevant = np.flatnonzero(clusters.members[children[0] : children[-1] + 1].any(axis=0))
        coefficients = clusters[relevant].compute_coefficients(children, parents)
        scores[batch] -= np.einsum("fc,c->f", coefficients, dual_values[relevant])
    maxima = np.maximum.reduceat(scores, candidates.offsets[:-1])
    if maxima.min() == -np.inf:
        return DualBound(-np.inf, np.full(len(scores), np.inf))
    constant_term = float(clusters.capacities @ dual_values)
    magnitude = np.abs(maxima).sum() + 2 * float(clusters.members.sum(axis=0) @ dual_values)
    rounding_error = 4 * (len(clusters) + len(maxima) + 2) * sys.float_info.epsilon * magnitude
    value = float(maxima.sum() + constant_term + rounding_error)
    return DualBound(value, maxima[candidates.children] - scores)


def _split_families(candidates: Candidates, families: Ints, cluster_count: int) -> list[Ints]:
    """Split `families` into batches; a long list by child, which few clusters contain."""
    boundaries = np.arange(0, len(families), _PRICING_BATCH_SIZE)
    if len(families) * cluster_count > _PRICING_BATCH_SIZE * candidates.variable_count:
        boundaries = np.union1d(boundaries, np.searchsorted(families, candidates.offsets[:-1]))
    return [batch for batch in np.split(families, boundaries) if len(batch)]


@dataclass(frozen=True, eq=False)
class Partition:
    """A partition of the variables into groups that are small enough for subset search."""

    labels: Ints

    def __len__(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def search_cost(self) -> float:
        """The operations of one subset search in every group."""
        return sum(map(estimate_subset_search_cost, np.bincount(self.labels).tolist()))

    def check_crossing(self, clusters: Clusters) -> Bools:
        """Return whether each of `clusters` intersects more than one group."""
        intersects = np.eye(len(self), dtype=np.bool_)[self.labels].T @ clusters.members[:-1]
        is_crossing: Bools = intersects.sum(axis=0) > 1
        return is_crossing

    def tighten_bound(self, candidates: Candidates, bound: DualBound) -> tuple[float, Ints]:
        """Subtract from `bound` the minimum reduced cost of a selection that is acyclic per group.

        Returns the new bound and that selection, which is empty if none exists.
        """
        selection, total_cost = np.empty(len(self.labels), dtype=np.int64), 0.0
        costs = bound.reduced_costs
        for group in range(len(self)):
            members = np.flatnonzero(self.labels == group)
            local_indices = np.full(len(self.labels) + 1, ABSENT, dtype=np.int32)
            local_indices[members] = np.arange(len(members))
            families = np.flatnonzero((local_indices[candidates.children] >= 0) & (costs < np.inf))
            families = families[np.lexsort((costs[families], candidates.children[families]))]
            subproblem = Candidates(
                local_indices[candidates.children[families]].astype(np.int64),
                local_indices[candidates.parents[families]],
                -costs[families],
            )
            if not len(families) or not len(optimum := run_subset_search(subproblem)):
                return -np.inf, selection[:0]
            selection[members] = families[optimum]
            total_cost -= subproblem.sum_scores(optimum)
        # Each reduced cost has a relative error of a few ulps, beyond the margin in `bound`.
        return bound.value - total_cost * (1 - 1e-9), selection


def partition_variables(weights: Floats, max_size: int) -> Partition:
    """Cluster the variables agglomeratively by pairwise `weights`, up to groups of `max_size`."""
    weights = weights + weights.T + 1e-9
    labels, sizes = np.arange(len(weights)), np.ones(len(weights))
    while True:
        similarities = np.where(sizes[:, None] + sizes <= max_size, weights, 0)
        similarities /= np.sqrt(np.outer(sizes, sizes))
        np.fill_diagonal(similarities, 0)
        target, source = divmod(int(similarities.argmax()), len(weights))
        if similarities[target, source] == 0:
            return Partition(np.unique(labels, return_inverse=True)[1])
        weights[target] += weights[source]
        weights[:, target] += weights[:, source]
        labels[labels == source] = target
        sizes[target], sizes[source] = sizes[target] + sizes[source], np.inf
