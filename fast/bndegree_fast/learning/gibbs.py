"""Sampling of DAGs by blocked Gibbs steps that resample the parents of a few variables.

A step can reverse several arcs at once and is never rejected (Goudie and Mukherjee).
"""

import math
from collections.abc import Iterator
from functools import cache, partial
from itertools import combinations, permutations
from typing import Any

import numpy as np

from bndegree_fast.arrays import Bools, Codes, Floats, Ints
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.runtime.compilation import inplace_kernel, subkernel
from bndegree_fast.runtime.progress import report_progress
from bndegree_fast.runtime.threads import map_chunks, split_range
from bndegree_fast.search.candidates import Candidates, Indices
from bndegree_fast.search.heuristic.search import search_candidates

CHAIN_COUNT = 8
_BLOCK_SIZE = 4
_MAX_LOG_WEIGHT_RATIO = 18.0
# The probability that a block is extended by a uniform variable instead of a neighbor.
_UNIFORM_PROBABILITY = 0.2
_SEGMENT_OPERATIONS = 4e8
_MIN_SWEEP_COUNT, _INITIAL_SWEEP_COUNT = 8, 500
# Weights are stored relative to the next multiple of this above the score, against underflow.
_LOG_WEIGHT_STEP = 512.0
_WEIGHT_STEP = math.exp(-_LOG_WEIGHT_STEP)
unsigned = np.uint64

type FamilyArrays = tuple[Indices, Floats, Floats, Ints]
"""The unsigned parents, scores, relative weights and offsets of `Candidates`."""
type Proposal = tuple[Ints, Ints]
"""The concatenated neighbor lists of the variables, and their offsets."""
type Workspace = tuple[Ints, Ints, Indices, Indices, Floats, Floats, Ints, Floats]
"""The buffers of `_run_sweeps`."""


def iter_samples(
    candidates: Candidates, is_undominated: Bools, seed: int, budget: Budget
) -> Iterator[tuple[Codes, float]]:
    """Yield all selections drawn so far, by chain and sweep, and the cost of doubling them.

    The caller charges `budget` for each doubling. Each chain starts from its own search among the
    undominated candidates, so the chains agree only if they mix.
    """
    variable_count, scores = candidates.variable_count, candidates.scores
    generators = np.random.default_rng(seed).spawn(CHAIN_COUNT)
    undominated, indices = candidates[is_undominated], np.flatnonzero(is_undominated)
    states = [indices[search_candidates(undominated, g, budget, round_count=1)] for g in generators]
    weights = np.exp(scores - np.ceil(scores / _LOG_WEIGHT_STEP) * _LOG_WEIGHT_STEP)
    families = (candidates.unsigned_parents, scores, weights, candidates.offsets)
    proposal = _build_proposal(candidates[np.concatenate(states)], variable_count)
    is_acyclic, block_size = _tabulate_block_dags(), min(_BLOCK_SIZE, variable_count)
    step_count = variable_count // 2 + 1
    scan_cost = _BLOCK_SIZE * candidates.parents.size / variable_count
    sweep_cost = CHAIN_COUNT * step_count * (4000 + 20 * variable_count + scan_cost)

    def advance_chain(segment: slice, chain: int) -> None:
        output, state = samples[chain, segment], states[chain]
        uniforms = generators[chain].random((len(output), step_count, block_size + 1, 4))
        workspace = _allocate_workspace(families[0][state], block_size)
        _run_sweeps(families, proposal, is_acyclic, state, uniforms, workspace, output)

    count = int(np.clip(budget.remaining / sweep_cost, _MIN_SWEEP_COUNT, _INITIAL_SWEEP_COUNT))
    budget.spent += count * sweep_cost
    samples, start = np.empty((CHAIN_COUNT, count, variable_count), dtype=np.int32), 0
    while True:
        for part in split_range(count, 1 + int(_SEGMENT_OPERATIONS / sweep_cost)):
            segment = slice(start + part.start, start + part.stop)
            map_chunks(partial(advance_chain, segment), range(CHAIN_COUNT))
            report_progress(part.stop / count)
        start = count = samples.shape[1]
        yield samples, count * sweep_cost
        samples = np.concatenate([samples, np.empty_like(samples)], axis=1)


def _build_proposal(families: Candidates, variable_count: int) -> Proposal:
    """Build the distribution of blocks from the skeleton of `families`."""
    is_arc = np.zeros((variable_count + 1, variable_count + 1), dtype=np.bool_)
    is_arc[families.children[:, None], families.parents] = True
    variables, neighbors = np.nonzero((is_arc | is_arc.T)[:-1, :-1])
    offsets = np.searchsorted(variables, np.arange(variable_count + 1))
    return neighbors.copy(), offsets


def _allocate_workspace(graph: Indices, size: int) -> Workspace:
    variable_count, capacity = len(graph), 1 + size * np.count_nonzero(_tabulate_block_dags())
    return (
        np.empty(size, np.int64),
        np.empty(variable_count + 1, np.int64),
        np.tile(np.arange(variable_count, dtype=np.uint32), (3, 1)),
        graph,
        np.empty((size, 2, 1 << size)),
        np.empty((size, 1 << size)),
        np.empty(capacity, np.int64),
        np.empty(capacity),
    )


@cache
def _tabulate_block_dags() -> Bools:
    """Return whether each code is acyclic. A code has one parent mask per `_BLOCK_SIZE` bits."""
    is_acyclic = np.zeros(1 << _BLOCK_SIZE**2, dtype=np.bool_)
    codes = np.arange(len(is_acyclic))
    for order in permutations(range(_BLOCK_SIZE)):
        arcs = sum(1 << _BLOCK_SIZE * child + parent for parent, child in combinations(order, 2))
        is_acyclic |= codes & ~arcs == 0
    return is_acyclic


@subkernel
def _contains_variable(block: Ints, size: int, variable: int) -> bool:
    is_member = False
    for index in range(size):
        is_member |= block[index] == variable
    return is_member


@subkernel
def _draw_block(proposal: Proposal, uniforms: Floats, block: Ints) -> None:
    """Draw distinct variables independently of the state, which preserves the posterior."""
    neighbors, offsets = proposal
    variable_count = len(offsets) - 1
    for size in range(len(block)):
        variable: Any = np.int64(uniforms[size, 0] * variable_count)
        if size and uniforms[size, 1] > _UNIFORM_PROBABILITY:
            member = block[np.int64(uniforms[size, 2] * size)]
            degree = offsets[member + 1] - offsets[member]
            first = np.int64(uniforms[size, 0] * degree)
            for attempt in range(degree):
                variable = neighbors[offsets[member] + (first + attempt) % degree]
                if not _contains_variable(block, size, variable):
                    break
        while _contains_variable(block, size, variable):
            variable = (variable + 1) % variable_count
        block[size] = variable


@subkernel
def _compute_reach_masks(graph: Indices, block: Ints, masks: Ints, order: Indices) -> None:
    """Compute, for each variable, the members of `block` that reach it without their own arcs.

    `order[0]` is a permutation. It is replaced by the order in which variables finish, which is
    nearly topological for the next call, so that the search rarely descends. The other
    two rows are buffers.
    """
    stack = order[2]
    for variable in range(len(graph)):
        masks[variable] = -1
    count, masks[len(graph)] = 0, 0
    for index in range(len(block)):
        masks[block[index]] = 1 << index
    for position in range(len(graph)):
        start = order[0, position]
        if masks[start] >= 0:
            if _contains_variable(block, len(block), start):
                order[1, count], count = start, count + 1
            continue
        depth, stack[0] = 0, start
        while depth >= 0:
            variable, mask = stack[depth], 0
            for index in range(graph.shape[1]):
                mask |= masks[graph[variable, index]]
                if mask < 0:
                    depth += 1
                    stack[depth] = graph[variable, index]
                    break
            if mask >= 0:
                masks[variable], depth = mask, depth - 1
                order[1, count], count = variable, count + 1
    for position in range(len(graph)):
        order[0, position] = order[1, position]


@subkernel
def _scan_families(
    families: FamilyArrays, child: int, masks: Ints, sums: Floats, target_mask: int, limit: float
) -> int:
    """Sum the weights of the families of `child` by the reach mask of their parents.

    Row 0 of `sums` receives the sums, and row 1 the log weights to which they are relative. Returns
    the family at which the sum for `target_mask` reaches `limit`, or −1.
    """
    parents, scores, weights, offsets = families
    for index in range(sums.shape[1]):
        sums[0, index] = 0.0
    min_score, last = -np.inf, unsigned(parents.shape[1] - 1)
    for family in range(unsigned(offsets[child]), unsigned(offsets[child + 1])):
        score = scores[family]
        if score < min_score:
            break
        # The usual widths of 1 and 2 need no loop.
        mask: Any = unsigned(masks[parents[family, 0]] | masks[parents[family, last]])
        for position in range(unsigned(1), last):
            mask |= unsigned(masks[parents[family, position]])
        total = sums[0, mask]
        if total == 0:
            sums[1, mask] = np.ceil(score / _LOG_WEIGHT_STEP) * _LOG_WEIGHT_STEP
            if not mask:  # Such a family is feasible wherever another one is.
                min_score = score - _MAX_LOG_WEIGHT_RATIO
        if score > sums[1, mask] - _LOG_WEIGHT_STEP:
            total += weights[family]
        elif score > sums[1, mask] - _LOG_WEIGHT_STEP - _MAX_LOG_WEIGHT_RATIO:
            total += weights[family] * _WEIGHT_STEP
        sums[0, mask] = total
        if total >= limit and np.int64(mask) == target_mask:
            return np.int64(family)  # type: ignore[return-value]
    return -1


@subkernel
def _draw_block_dag(
    is_acyclic: Bools, log_weights: Floats, uniform: float, codes: Ints, weights: Floats
) -> int:
    """Return the code of a DAG on the block, drawn by the `log_weights` of its parent masks."""
    # Each member extends the partial DAGs ``codes[start:stop]``. Most masks have no family.
    codes[0], weights[0], start, stop, maximum = 0, 0.0, 0, 1, 0.0
    for member in range(len(log_weights)):
        count, maximum = stop, -np.inf
        for mask in range(log_weights.shape[1]):
            for index in range(start, stop if log_weights[member, mask] > -np.inf else start):
                code = codes[index] | mask << _BLOCK_SIZE * member
                if is_acyclic[code]:
                    codes[count], weights[count] = code, weights[index] + log_weights[member, mask]
                    maximum = weights[count] if weights[count] > maximum else maximum
                    count += 1
        start, stop = stop, count
    total = 0.0
    for index in range(start, stop):
        if weights[index] > maximum - _MAX_LOG_WEIGHT_RATIO:
            total += math.exp(weights[index] - maximum)
        weights[index] = total
    while weights[start] < (1 - uniform) * total:
        start += 1
    return codes[start]  # type: ignore[no-any-return]


@inplace_kernel
def _run_sweeps(
    families: FamilyArrays,
    proposal: Proposal,
    is_acyclic: Bools,
    state: Ints,
    uniforms: Floats,
    workspace: Workspace,
    samples: Codes,
) -> None:
    """Advance `state` by one step per ``uniforms[sweep]``, and write it to ``samples[sweep]``."""
    block, masks, order, graph, sums, log_weights, dag_codes, dag_weights = workspace
    parents, size = families[0], len(block)
    for sweep in range(len(samples)):
        for step in range(uniforms.shape[1]):
            draws = uniforms[sweep, step]
            _draw_block(proposal, draws, block)
            _compute_reach_masks(graph, block, masks, order)
            for index in range(size):
                _scan_families(families, block[index], masks, sums[index], -1, np.inf)
                for mask in range(1 << size):
                    total, offset = sums[index, 0, mask], sums[index, 1, mask]
                    log_weights[index, mask] = math.log(total) + offset if total else -np.inf
            dag = _draw_block_dag(is_acyclic, log_weights, draws[size, 0], dag_codes, dag_weights)
            for index in range(size):
                child, mask = block[index], dag >> _BLOCK_SIZE * index & (1 << _BLOCK_SIZE) - 1
                limit = (1 - draws[index, 3]) * sums[index, 0, mask]
                state[child] = _scan_families(families, child, masks, sums[index], mask, limit)
                for position in range(graph.shape[1]):
                    graph[child, position] = parents[state[child], position]
        for variable in range(len(state)):
            samples[sweep, variable] = state[variable]
