"""Lazy generation of candidate families in the neighborhood of the graphs that a search visits."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, pairwise

import numpy as np

from bndegree_fast.arrays import ABSENT, Bools, Floats, Ints, Sets, Words
from bndegree_fast.data.counting import compute_domain_sizes, estimate_counting_cost, pad_sets
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.runtime.threads import map_chunks, split_range
from bndegree_fast.scores.families import Score, score_families
from bndegree_fast.search.candidates import (
    Candidates,
    Families,
    merge_families,
    select_top_per_group,
)
from bndegree_fast.search.constraints import CodedConstraints
from bndegree_fast.search.heuristic.screening import (
    SEARCH_STEP,
    compute_associations,
    estimate_association_cost,
)

_MAX_EXTENSIONS_PER_BASE = 6
_MAX_SIZE_FOR_ALL_SUBSETS = 5
_BATCH_FAMILIES = 1 << 18
_OPERATIONS_PER_FAMILY = 150
_CHUNK_FAMILIES, _MAX_CHEAP_OPERATIONS = 1 << 13, 2000
# In a wider table, only the extensions that rank highest in a χ² screen are scored.
_MAX_UNSCREENED_VARIABLES = 400
_SCREENED_EXTENSIONS_PER_BASE = 12
_SCREENED_BATCH_BASES = 1 << 12

type Family = tuple[int, tuple[int, ...]]
"""A child and its parents."""


@dataclass(frozen=True, eq=False)
class CandidatePool:
    """The candidates of a search, with a record of the families that were already considered."""

    table: PackedTable
    constraints: CodedConstraints
    score: Score
    candidates: Candidates
    minimal_scores: Floats
    """The score of each child with only its required parents."""
    hash_words: Words
    """Random words by role (child, parent) and variable, whose sum is the hash of a family."""
    seen_hashes: Words
    """Sorted. A hash collision would only omit one candidate."""
    extended_bases: frozenset[Family] = frozenset()
    reversed_arcs: frozenset[tuple[Family, Family]] = frozenset()


def create_pool(
    table: PackedTable, constraints: CodedConstraints, score: Score, candidates: Candidates
) -> CandidatePool:
    """Start a pool from `candidates`, which must be pruned of dominated families."""
    shape = (2, table.variable_count + 1)
    hash_words = np.random.default_rng(0).integers(1 << 64, size=shape, dtype=np.uint64)
    hash_words[:, ABSENT] = 0
    minimal_scores = candidates.scores[candidates.offsets[1:] - 1]
    hashes = np.sort(_hash_families(hash_words, candidates.children, candidates.parents))
    return CandidatePool(table, constraints, score, candidates, minimal_scores, hash_words, hashes)


def add_variable_sets(pool: CandidatePool, sets: Sets, budget: Budget) -> CandidatePool:
    """Return `pool` with each member of each of `sets` scored as the child of the others."""
    sets = sets[np.all(np.diff(np.sort(sets), axis=1) > 0, axis=1)]
    rotations = [np.roll(sets, shift, axis=1) for shift in range(sets.shape[1])]
    builder = _PoolBuilder(pool, budget)
    builder.add_families(np.concatenate(rotations))
    return builder.build_pool()


def add_neighbor_families(
    pool: CandidatePool, graph: Graph, order: Ints, budget: Budget, extend_reversals: bool
) -> CandidatePool:
    """Return `pool` with the families that are one arc change away from `graph`.

    `order` is a topological order of `graph`. With `extend_reversals`, a reversed arc combined with
    one more parent is scored too.
    """
    arcs = [
        ((tail, graph[tail]), (head, parents))
        for head, parents in enumerate(graph)
        for tail in parents
    ]
    arcs = [arc for arc in arcs if arc not in pool.reversed_arcs]
    builder, constraints = _PoolBuilder(pool, budget), pool.constraints
    if arcs:
        builder.add_families(_list_reversal_families(arcs, int(constraints.max_in_degrees.max())))
    bases = _list_bases(graph, constraints, extend_reversals)
    bases = [base for base in bases if base not in pool.extended_bases]
    is_screened = len(graph) > _MAX_UNSCREENED_VARIABLES and pool.table.weights is None
    batch_size = _SCREENED_BATCH_BASES if is_screened else max(1, _BATCH_FAMILIES // len(graph))
    for batch in split_range(len(bases), batch_size):
        builder.add_extensions(bases[batch], np.argsort(order), is_screened)
    return replace(
        builder.build_pool(),
        extended_bases=pool.extended_bases.union(bases),
        reversed_arcs=pool.reversed_arcs.union(arcs),
    )


def _list_bases(
    graph: Graph, constraints: CodedConstraints, extend_reversals: bool
) -> list[Family]:
    """List the families to extend by a parent: those of `graph`, and each without one parent."""
    bases: list[Family] = []
    for child, parents in enumerate(graph):
        bases.append((child, parents))
        for index, parent in enumerate(parents):
            bases.append((child, parents[:index] + parents[index + 1 :]))
            if extend_reversals and constraints.is_optional[parent, child]:
                bases.append((parent, (child,)))
    limits, required = constraints.max_in_degrees.tolist(), constraints.required
    return [
        (child, parents)
        for child, parents in dict.fromkeys(bases)
        if len(parents) < limits[child] and set(required[child]).issubset(parents)
    ]


def _list_reversal_families(arcs: list[tuple[Family, Family]], max_in_degree: int) -> Sets:
    """List each end of each arc as the child of subsets of the other end and both parent sets."""
    rows_by_size: dict[int, list[tuple[int, ...]]] = {}
    for (tail, tail_parents), (head, head_parents) in arcs:
        others = {*head_parents, *tail_parents} - {tail}
        rows = rows_by_size.setdefault(len(others) + 1, [])
        rows += [(tail, head, *others, ABSENT), (head, tail, *others, ABSENT)]
    width = min(max(rows_by_size), max_in_degree)
    return np.concatenate(
        [
            np.array(rows, np.int32)[:, _list_subset_indices(size, width)].reshape(-1, width + 1)
            for size, rows in rows_by_size.items()
        ]
    )


@cache
def _list_subset_indices(size: int, width: int) -> Ints:
    """List index 0 with subsets of 1 to `size`, padded with −1; only the largest if `size` is."""
    max_size = min(size, width)
    min_size = 1 if size <= _MAX_SIZE_FOR_ALL_SUBSETS else max(1, max_size - 1)
    return np.array(
        [
            (0, *[-1] * (width - subset_size), *subset)
            for subset_size in range(min_size, max_size + 1)
            for subset in combinations(range(1, size + 1), subset_size)
        ]
    )


def _find_addable_parents(constraints: CodedConstraints, families: Sets) -> Bools:
    """Return whether each variable can be added to each row of a child and its parents."""
    is_addable: Bools = constraints.is_optional[families[:, 0]]
    # Padding is mapped to the child, which is never addable.
    np.put_along_axis(is_addable, np.where(families < 0, families[:, :1], families), False, axis=1)
    return is_addable


def _screen_extensions(pool: CandidatePool, families: Sets, positions: Ints) -> tuple[Ints, Ints]:
    """Return the row and the added parent of the most associated extensions of `families`."""

    def screen_chunk(chunk: slice) -> Ints:
        is_addable = _find_addable_parents(pool.constraints, families[chunk])
        associations = compute_associations(pool.table, families[chunk])
        is_selected, count = np.zeros_like(is_addable), _SCREENED_EXTENSIONS_PER_BASE
        for is_eligible in (is_addable, positions < positions[families[chunk, :1]]):
            associations *= is_eligible
            top = np.argpartition(associations, -count, axis=1)[:, -count:]
            np.put_along_axis(is_selected, top, True, axis=1)
        return np.flatnonzero(is_selected & is_addable) + int(chunk.start) * len(positions)

    # Smaller chunks of a long table keep each task short.
    chunk_size = 1 + _BATCH_FAMILIES // (len(positions) * (1 + pool.table.planes.shape[1] // 256))
    indices = np.concatenate(map_chunks(screen_chunk, split_range(len(families), chunk_size)))
    rows, added = np.divmod(indices, len(positions))
    return rows, added


def _hash_families(hash_words: Words, children: Ints, parents: Sets) -> Words:
    hashes: Words = hash_words[0].take(children)
    for column in parents.T:
        hashes += hash_words[1].take(column)
    return hashes


def _prune_dominated(candidates: Candidates, hash_words: Words) -> Candidates:
    """Drop the families that rank below one with a parent less, which no order would select."""
    hashes = _hash_families(hash_words, candidates.children, candidates.parents)
    # A direct-mapped table of indices. A collision only keeps a dominated family.
    slot_mask = np.uint64((4 << len(hashes).bit_length()) - 1)
    slots, indices = np.zeros(slot_mask + 1, dtype=np.int32), np.arange(len(hashes))
    slots[(hashes & slot_mask).view(np.int64)] = indices
    is_dominated = np.zeros(len(hashes), dtype=np.bool_)
    for parents in candidates.parents.T:
        subset_hashes = hashes - hash_words[1].take(parents)
        subsets = slots.take((subset_hashes & slot_mask).view(np.int64))
        is_dominated |= (subsets < indices) & (hashes.take(subsets) == subset_hashes)
    return candidates[np.flatnonzero(~is_dominated)]


class _PoolBuilder:
    """The families that one call adds to a pool."""

    def __init__(self, pool: CandidatePool, budget: Budget) -> None:
        self._pool, self._budget, self._seen_hashes = pool, budget, pool.seen_hashes
        self._batches: list[Families] = []

    def build_pool(self) -> CandidatePool:
        candidates = self._pool.candidates
        if any(len(batch[0]) for batch in self._batches):
            existing = (candidates.children, candidates.parents, candidates.scores)
            candidates = merge_families([existing, *self._batches])
            candidates = _prune_dominated(candidates, self._pool.hash_words)
        return replace(self._pool, candidates=candidates, seen_hashes=self._seen_hashes)

    def add_families(self, families: Sets) -> None:
        """Score the feasible, unseen rows of `families`, each a child followed by its parents."""
        pool, children, parents = self._pool, families[:, 0].astype(np.int64), families[:, 1:]
        feasible = np.flatnonzero(pool.constraints.check_families(children, parents))
        unseen = feasible[self._register_unseen(children[feasible], parents[feasible])]
        children, parents = children[unseen], parents[unseen]
        cell_counts = compute_domain_sizes(pool.table.arities, families[unseen])
        if self._budget.try_spend(self._estimate_cost(cell_counts), SEARCH_STEP):
            scores = score_families(pool.table, children, parents, pool.score)
            self._append_batch(children, parents, scores)

    def add_extensions(self, bases: list[Family], positions: Ints, is_screened: bool) -> None:
        """Add `bases` and their best extensions by one parent, overall and by `positions`."""
        pool = self._pool
        base_children = np.array([child for child, _ in bases])
        base_parents = pad_sets(parents for _, parents in bases)
        families = np.column_stack([base_children.astype(np.int32), base_parents])
        if not is_screened:
            base_indices, added = np.nonzero(_find_addable_parents(pool.constraints, families))
        elif self._budget.try_spend(estimate_association_cost(pool.table, families), SEARCH_STEP):
            base_indices, added = _screen_extensions(pool, families, positions)
        else:
            return
        cell_counts = compute_domain_sizes(pool.table.arities, families)
        cost = self._estimate_cost(cell_counts[base_indices] * pool.table.arities[added])
        if not self._budget.try_spend(cost, SEARCH_STEP):
            return
        base_scores = score_families(pool.table, base_children, base_parents, pool.score)

        def select_extensions(chunk: slice) -> Families:
            indices, extra = base_indices[chunk], added[chunk]
            children = base_children.take(indices)
            parents = np.column_stack([base_parents.take(indices, axis=0), extra.astype(np.int32)])
            scores = score_families(pool.table, children, parents, pool.score)
            improving = np.flatnonzero(scores > base_scores[indices])
            consistent = improving[positions[extra[improving]] < positions[children[improving]]]
            kept = np.union1d(
                select_top_per_group(improving, indices, scores, _MAX_EXTENSIONS_PER_BASE),
                select_top_per_group(consistent, indices, scores, _MAX_EXTENSIONS_PER_BASE),
            )
            return children[kept], parents[kept], scores[kept]

        # Cheap families are split here, so that the work around the counting is parallel too.
        is_cheap = cost < _MAX_CHEAP_OPERATIONS * len(added)
        starts = np.searchsorted(base_indices, base_indices[_CHUNK_FAMILIES::_CHUNK_FAMILIES])
        boundaries = [0, *(starts.tolist() if is_cheap else ()), len(added)]
        batches = map_chunks(select_extensions, [slice(*pair) for pair in pairwise(boundaries)])
        children, parents, scores = map(np.concatenate, zip(*batches, strict=True))
        kept = self._register_unseen(children, parents)
        unseen = self._register_unseen(base_children, base_parents)
        self._append_batch(base_children[unseen], base_parents[unseen], base_scores[unseen])
        self._append_batch(children[kept], parents[kept], scores[kept])

    def _estimate_cost(self, cell_counts: Floats) -> float:
        cost = 1.5 * float(estimate_counting_cost(self._pool.table, cell_counts).sum())
        return cost + _OPERATIONS_PER_FAMILY * len(cell_counts)

    def _register_unseen(self, children: Ints, parents: Sets) -> Ints:
        """Return the indices of the families not seen before, and mark them as seen."""
        hashes = _hash_families(self._pool.hash_words, children, parents)
        hashes, first_indices = np.unique(hashes, return_index=True)
        slots = np.searchsorted(self._seen_hashes, hashes)
        is_unseen = self._seen_hashes.take(slots, mode="clip") != hashes
        self._seen_hashes = np.insert(self._seen_hashes, slots[is_unseen], hashes[is_unseen])
        unseen: Ints = np.sort(first_indices[is_unseen])
        return unseen

    def _append_batch(self, children: Ints, parents: Sets, scores: Floats) -> None:
        """Keep the families that score above their child's minimal family."""
        is_kept = scores > self._pool.minimal_scores[children]
        parents = parents[is_kept]
        parents = parents[:, (parents != ABSENT).any(axis=0)]
        self._batches.append((children[is_kept], parents, scores[is_kept]))
