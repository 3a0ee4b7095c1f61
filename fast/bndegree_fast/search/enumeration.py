"""Enumeration and scoring of all feasible families, with pruning of the dominated ones."""

import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from bndegree_fast.arrays import Bools, Floats, Ints, Sets
from bndegree_fast.data.combinations import enumerate_sets
from bndegree_fast.data.counting import (
    compute_domain_sizes,
    compute_set_terms,
    estimate_all_sets_cost,
    estimate_counting_cost,
)
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.errors import TooLargeError
from bndegree_fast.runtime.compilation import inplace_kernel
from bndegree_fast.runtime.threads import map_chunks, split_range
from bndegree_fast.scores.families import Score, score_families
from bndegree_fast.search.candidates import Candidates, merge_families, sort_families
from bndegree_fast.search.constraints import CodedConstraints, coerce_constraints

MAX_ENUMERATED_FAMILIES = 5e7
ENUMERATION_STEP = "scoring every parent set"
_OPERATIONS_PER_FAMILY = 12
_CHUNK_FAMILIES = 1 << 18

type _Selector = Callable[[Floats, int], Ints]
"""Maps advantages, and an index that differs between calls, to the flat indices to keep."""
type _SelectedFamilies = tuple[Ints, Sets, Floats, Floats]
"""Children, parents, scores, and advantages: each score minus the best of a parent subset."""


class _Batch(NamedTuple):
    """The size of one call to the counting engine."""

    set_count: int
    set_size: int
    family_count: int
    has_all_sets: bool = False


def estimate_enumeration_cost(table: PackedTable, limit: CodedConstraints | int) -> float:
    """Estimate the operations of `enumerate_candidates`; infinite above its memory limit."""
    batches = _plan_batches(coerce_constraints(limit, table.variable_count))
    family_count = sum(batch.family_count for batch in batches)
    if family_count > MAX_ENUMERATED_FAMILIES:
        return math.inf
    set_counts, set_sizes, *_ = np.array(batches, dtype=np.float64).T
    cell_counts = np.exp(np.minimum(set_sizes * math.log(table.arities.mean()), 100))
    costs = (set_counts * estimate_counting_cost(table, cell_counts)).tolist()
    counting_cost: float = sum(
        estimate_all_sets_cost(table, batch.set_size, cost) if batch.has_all_sets else cost
        for batch, cost in zip(batches, costs, strict=True)
    )
    return counting_cost + family_count * _OPERATIONS_PER_FAMILY


def check_enumeration_size(constraints: CodedConstraints, purpose: str, alternative: str) -> None:
    """Raise `TooLargeError`, naming `purpose` and `alternative`, if there are too many families."""
    if (family_count := count_feasible_families(constraints)) > MAX_ENUMERATED_FAMILIES:
        raise TooLargeError(
            f"{purpose} would score {Decimal(family_count):.1e} parent sets, above the limit of "
            f"{Decimal(MAX_ENUMERATED_FAMILIES):.0e}; lower d, forbid arcs or {alternative}"
        )


def enumerate_candidates(
    table: PackedTable, limit: CodedConstraints | int, score: Score, margin: float = 0.0
) -> Candidates:
    """Return each feasible family whose score plus `margin` exceeds those of all parent subsets.

    Any other family can be replaced by a subset in any DAG at no loss, so the optimum is unchanged.
    """
    constraints = coerce_constraints(limit, table.variable_count)
    batches = _iter_families(
        table, constraints, score, lambda advantages, _: np.flatnonzero(advantages > -margin)
    )
    return merge_families([batch[:3] for batch in batches])


def sample_candidates(
    table: PackedTable, constraints: CodedConstraints, score: Score, margin: float, seed: int
) -> tuple[Candidates, Bools]:
    """Subsample the families that score more than `margin` below a subset, by Russian roulette.

    Such a family has posterior probability below exp(−`margin`). It is kept with probability
    p = exp(advantage + `margin`) and its weight is divided by p, so that the weight of every DAG is
    unbiased. Also returns whether each candidate is undominated.
    """

    def select_families(advantages: Floats, chunk_index: int) -> Ints:
        draws = np.random.default_rng([seed, chunk_index]).standard_exponential(advantages.shape)
        return np.flatnonzero(advantages + draws > -margin)

    batches = list(_iter_families(table, constraints, score, select_families))
    candidates, order = sort_families(
        [
            (children, parents, scores - np.minimum(advantages + margin, 0))
            for children, parents, scores, advantages in batches
        ]
    )
    return candidates, np.concatenate([batch[3] > 0 for batch in batches])[order]


def count_feasible_families(constraints: CodedConstraints) -> int:
    """Bound the number of families that `enumerate_candidates` scores."""
    return sum(batch.family_count for batch in _plan_batches(constraints))


def prune_by_penalty_bound(
    table: PackedTable, constraints: CodedConstraints, score: Score
) -> CodedConstraints:
    """Exclude the in-degrees at which the parameter penalty exceeds any gain in likelihood."""
    parameter_cost = score.compute_parameter_cost(table.total_weight)
    if parameter_cost == 0 or score.graph_prior != "uniform":
        return constraints
    # A child of r states gains at most m·ln r ≤ m·(r − 1)·ln 2. Constant parents add nothing.
    min_log_domain_sizes = np.cumsum(np.log(np.sort(table.arities[table.arities > 1])))
    threshold = math.log1p(table.total_weight * math.log(2) / parameter_cost) + 1e-9
    return constraints.limit_free_parents(int(np.count_nonzero(min_log_domain_sizes <= threshold)))


def _plan_batches(constraints: CodedConstraints) -> list[_Batch]:
    variable_count = len(constraints.required)
    shared_size, is_separate = _partition_children(constraints)
    batches = [
        _Batch(
            math.comb(variable_count, size + 1),
            size + 1,
            math.comb(variable_count, size) * variable_count,
            has_all_sets=True,
        )
        for size in range(shared_size + 1)
    ]
    for child in np.flatnonzero(is_separate):
        required_count = len(constraints.required[child])
        for size in range(constraints.free_parent_counts[child] + 1):
            family_count = math.comb(int(constraints.optional_counts[child]), size)
            batches.append(_Batch(2 * family_count, required_count + size + 1, family_count))
    return batches


def _partition_children(constraints: CodedConstraints) -> tuple[int, Bools]:
    """Return the in-degree up to which children share counts, and those counted separately."""
    free_counts, variable_count = constraints.free_parent_counts, len(constraints.required)
    shared_size = int(np.sort(free_counts)[variable_count // 2])
    feasible_fractions = (constraints.optional_counts / variable_count) ** shared_size
    if np.sum(feasible_fractions) * (shared_size + 1) < variable_count / 4:
        shared_size = 0  # Most of the shared sets would be infeasible for every child.
    return shared_size, (free_counts > shared_size) | (constraints.required_counts > 0)


def _iter_families(
    table: PackedTable, constraints: CodedConstraints, score: Score, select: _Selector
) -> Iterator[_SelectedFamilies]:
    table = table.with_cache()
    shared_size, is_separate = _partition_children(constraints)
    max_sizes = np.where(is_separate, -1, constraints.free_parent_counts)
    yield from _iter_shared_families(
        table, constraints.is_optional, max_sizes, shared_size, score, select
    )
    for child in np.flatnonzero(is_separate).tolist():
        yield from _iter_child_families(table, constraints, child, score, select)


def _iter_shared_families(
    table: PackedTable,
    is_optional: Bools,
    max_sizes: Ints,
    shared_size: int,
    score: Score,
    select: _Selector,
) -> Iterator[_SelectedFamilies]:
    """Yield the families of each in-degree, counting a set once for all its members as child."""
    variable_count = table.variable_count
    log_priors = score.compute_log_priors(variable_count, shared_size)
    penalties = score.compute_parameter_cost(table.total_weight) * (table.arities - 1)
    # Only under K2 does the parent term depend on the child, through its arity.
    arities, arity_indices = np.ones(1, dtype=np.int64), np.zeros(variable_count, dtype=np.int64)
    if score.kind == "k2":
        arities, arity_indices = np.unique(table.arities, return_inverse=True)
    is_allowed = np.ascontiguousarray(is_optional.T)
    binomials = _tabulate_binomials(variable_count, shared_size + 1)

    def count_sets(size: int) -> tuple[Sets, Floats, Floats]:
        sets = enumerate_sets(variable_count, size)
        cell_counts = compute_domain_sizes(table.arities, sets)
        terms = compute_set_terms(table, sets, score.compute_cell_priors(cell_counts)).terms
        return sets, cell_counts, terms

    def score_chunk(chunk: slice) -> _SelectedFamilies:
        scores = (log_priors[size] - parent_terms[chunk]).take(arity_indices, axis=1)
        scores -= np.outer(cell_counts[chunk], penalties)
        scores[:, max_sizes < size] = -np.inf
        _add_family_terms(sets[chunk], chunk.start, binomials, supersets[2], is_allowed, scores)
        subset_maxima = np.full(scores.shape, -np.inf)
        _maximize_over_subsets(sets[chunk], chunk.start, binomials, maxima, subset_maxima)
        if size < shared_size:
            np.maximum(scores, subset_maxima, out=next_maxima[chunk])
        kept, advantages = _select_families(
            scores, subset_maxima, select, chunk.start * (shared_size + 1) + size
        )
        rows, children = np.divmod(kept, variable_count)
        return children, sets[chunk].take(rows, axis=0), scores.ravel()[kept], advantages

    supersets, next_maxima = count_sets(0), np.empty((0, variable_count))
    for size in range(shared_size + 1):
        (sets, cell_counts, terms), supersets = supersets, count_sets(size + 1)
        parent_terms = terms[:, None]
        if score.kind == "k2":
            parent_terms = np.column_stack(
                [compute_set_terms(table, sets, arity).terms for arity in arities.tolist()]
            )
        # The best score of each child with parents in each set of the previous and this size.
        maxima, next_maxima = (
            next_maxima,
            np.empty((len(sets) * (size < shared_size), variable_count)),
        )
        chunks = split_range(len(sets), 1 + _CHUNK_FAMILIES // variable_count)
        yield from map_chunks(score_chunk, chunks)


def _iter_child_families(
    table: PackedTable, constraints: CodedConstraints, child: int, score: Score, select: _Selector
) -> Iterator[_SelectedFamilies]:
    optional = np.flatnonzero(constraints.is_optional[child]).astype(np.int32)
    required = np.array(constraints.required[child], np.int32)
    max_size, maxima = constraints.free_parent_counts[child], np.empty((0, 1))
    binomials = _tabulate_binomials(len(optional), max_size)
    for size in range(max_size + 1):
        sets = enumerate_sets(len(optional), size)
        parents = np.hstack([np.tile(required, (len(sets), 1)), optional[sets]])
        children = np.full(len(sets), child)
        scores = score_families(table, children, parents, score)[:, None]
        subset_maxima = np.full(scores.shape, -np.inf)
        _maximize_over_subsets(sets, 0, binomials, maxima, subset_maxima)
        chunk_index = (child + 1 << 48) + size
        kept, advantages = _select_families(scores, subset_maxima, select, chunk_index)
        yield children[kept], parents[kept], scores[kept, 0], advantages
        maxima = np.maximum(scores, subset_maxima)


def _select_families(
    scores: Floats, subset_maxima: Floats, select: _Selector, chunk_index: int
) -> tuple[Ints, Floats]:
    """Return the flat indices that `select` keeps, and their advantages."""
    with np.errstate(invalid="ignore"):  # An infeasible family yields NaN or −∞, and is not kept.
        advantages = (scores - subset_maxima).ravel()
    kept = select(advantages, chunk_index)
    return kept, advantages[kept]


def _tabulate_binomials(max_n: int, max_k: int) -> Ints:
    """Return C(n, k) at index (k, n). The rank of a set in `enumerate_sets` is a sum of these."""
    binomials = np.zeros((max_k + 1, max_n + 1), dtype=np.int64)
    binomials[0] = 1
    for k in range(max_k):
        np.cumsum(binomials[k, :-1], out=binomials[k + 1, 1:])
    return binomials


@inplace_kernel
def _add_family_terms(
    sets: Sets, first_rank: int, binomials: Ints, terms: Floats, is_allowed: Bools, scores: Floats
) -> None:
    """Add the term of ``sets[row] ∪ {child}`` to ``scores[row, child]``, or −∞ if infeasible.

    `sets` have consecutive ranks from `first_rank`. `is_allowed` is indexed by parent and child.
    """
    size = sets.shape[1]
    for row in range(len(sets)):
        # The parts of the superset's rank that come from the members above and below `child`.
        high_rank, low_rank, position = 0, first_rank + row, 0
        for child in range(scores.shape[1] - 1, -1, -1):
            if position < size and sets[row, position] == child:
                high_rank += binomials[size + 1 - position, child]
                low_rank -= binomials[size - position, child]
                position += 1
                scores[row, child] = -np.inf
                continue
            is_feasible = True
            for index in range(size):
                is_feasible &= is_allowed[sets[row, index], child]
            term = terms[high_rank + binomials[size + 1 - position, child] + low_rank]
            scores[row, child] += term if is_feasible else -np.inf


@inplace_kernel
def _maximize_over_subsets(
    sets: Sets, first_rank: int, binomials: Ints, values: Floats, maxima: Floats
) -> None:
    """Raise each row of `maxima` to the rows of `values` for its set without one member."""
    size = sets.shape[1]
    for row in range(len(sets)):
        high_rank, low_rank = 0, first_rank + row
        for position in range(size):
            low_rank -= binomials[size - position, sets[row, position]]
            for child in range(maxima.shape[1]):
                value = values[high_rank + low_rank, child]
                maxima[row, child] = value if value > maxima[row, child] else maxima[row, child]
            high_rank += binomials[size - 1 - position, sets[row, position]]
