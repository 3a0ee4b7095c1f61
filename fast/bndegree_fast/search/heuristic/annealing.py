"""Simulated annealing over variable orders.

Given an order, each variable takes its best family among its predecessors. A move reinserts one
variable at a position drawn from the Boltzmann distribution over all positions.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from bndegree_fast.arrays import Floats, Ints
from bndegree_fast.runtime.compilation import inplace_kernel, subkernel
from bndegree_fast.runtime.progress import report_progress
from bndegree_fast.runtime.threads import map_chunks, split_range
from bndegree_fast.search.candidates import Candidates, Indices

type FamilyArrays = tuple[Indices, Indices, Floats, Ints]
"""The children, unsigned parents, scores and offsets of `Candidates`."""
type ParentIndex = tuple[Indices, Indices, Indices]
"""Families sorted by parent; the child, first family and start of each of their runs with the same
parent and child; the offsets of the runs by parent."""
type ChainState = tuple[Ints, Ints, Ints, Ints, Floats]
"""The order, its inverse, the current and the best selection, and the score gains of those two."""
type Breakpoints = tuple[Ints, Ints, Floats]
"""Positions of the moved variable at which a selection changes; the family; the score change."""

# A move that loses this multiple of the temperature is never made.
_MAX_LOSS_IN_TEMPERATURES = 25.0
# Signals are handled between segments, so this bounds the latency of Ctrl-C.
_SEGMENT_OPERATIONS = 5e7
unsigned = np.uint64


def estimate_sweep_cost(candidates: Candidates) -> float:
    """Estimate the operations needed to move every variable once."""
    variable_count = candidates.variable_count
    return variable_count * (600.0 + variable_count) + 2.0 * candidates.parents.size


def anneal_orders(
    candidates: Candidates, order: Ints, temperatures: Floats, seeds: Sequence[int]
) -> list[Ints]:
    """Run one chain per seed from `order`, and return the best selection of each.

    There is one sweep over the variables per temperature. Every variable must have a family that is
    consistent with `order`.
    """
    variable_count = candidates.variable_count
    families = (
        candidates.children.astype(np.uint32),
        candidates.unsigned_parents,
        candidates.scores,
        candidates.offsets,
    )
    parent_index = _build_parent_index(candidates)
    # The last entry serves the padding of parent sets.
    positions, unset = np.append(np.argsort(order), -1), np.full(variable_count, -1)
    states = [
        (order.copy(), positions.copy(), unset.copy(), unset.copy(), np.zeros(2)) for _ in seeds
    ]
    generators = [np.random.default_rng(seed) for seed in seeds]

    def advance_chain(segment: Floats, chain: int) -> None:
        uniforms = generators[chain].random((len(segment), variable_count))
        size = 2 * variable_count + 1
        breakpoints = (np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size))
        _run_sweeps(
            families, parent_index, states[chain], segment, uniforms, breakpoints, np.empty(size)
        )

    segment_length = 1 + int(_SEGMENT_OPERATIONS / estimate_sweep_cost(candidates))
    for segment in split_range(len(temperatures), segment_length):
        map_chunks(partial(advance_chain, temperatures[segment]), range(len(seeds)))
        report_progress(segment.stop / len(temperatures))
    return [state[3] for state in states]


def _build_parent_index(candidates: Candidates) -> ParentIndex:
    variable_count, width = candidates.variable_count, candidates.parents.shape[1]
    # Padding sorts last. A stable sort of 16-bit keys is a radix sort.
    keys = candidates.parents.ravel().astype(np.min_scalar_type(max(variable_count, 256)))
    entries = np.argsort(keys, kind="stable")
    offsets = np.searchsorted(keys[entries], np.arange(variable_count + 1, dtype=keys.dtype))
    families = entries[: offsets[-1]] // width
    children = candidates.children[families]
    is_run_start = np.diff(children, prepend=-1, append=-1) != 0
    is_run_start[offsets] = True
    starts = np.flatnonzero(is_run_start)
    # The last run only marks the end of the one before it.
    runs = np.zeros((len(starts), 3), dtype=np.uint32)
    runs[:-1, 0], runs[:-1, 1], runs[:, 2] = children[starts[:-1]], families[starts[:-1]], starts
    return families.astype(np.uint32), runs, np.searchsorted(starts, offsets).astype(np.uint32)


@subkernel
def _find_last_parent_position(parents: Indices, family: int, positions: Ints) -> int:
    last_position = -1
    for index in range(parents.shape[1]):
        position = positions[parents[unsigned(family), index]]
        last_position = position if position > last_position else last_position
    return last_position


@subkernel
def _find_consistent_family(
    parents: Indices, family: int, stop: int, positions: Ints, position: int
) -> int:
    """Return the first family from `family` on whose parents precede `position`, or `stop`."""
    while family < stop and _find_last_parent_position(parents, family, positions) >= position:
        family += 1
    return family


@subkernel
def _insert_breakpoint(
    breakpoints: Breakpoints, count: int, position: int, family: int, change: float
) -> int:
    """Insert into the first `count` breakpoints, sorted by position, and return the new count."""
    positions, families, changes = breakpoints
    index = count
    while index and positions[index - 1] > position:
        positions[index], families[index] = positions[index - 1], families[index - 1]
        changes[index] = changes[index - 1]
        index -= 1
    positions[index], families[index], changes[index] = position, family, change
    return count + 1


@subkernel
def _list_child_breakpoints(
    families: FamilyArrays,
    parent_index: ParentIndex,
    state: ChainState,
    variable: int,
    breakpoints: Breakpoints,
) -> tuple[int, float]:
    """List where others gain or lose `variable` as a parent; return the count and total gain."""
    _, parents, scores, offsets = families
    indexed_families, runs, run_offsets = parent_index
    _, positions, selection, _, _ = state
    origin, count, total_gain = positions[variable], 0, 0.0
    for run in range(unsigned(run_offsets[variable]), unsigned(run_offsets[variable + 1])):
        child = runs[run, 0]
        current = selection[child]
        if runs[run, 1] > current:
            continue
        position = positions[child]
        if position < origin:
            positions[variable] = -1
            for entry in range(unsigned(runs[run, 2]), unsigned(runs[run + unsigned(1), 2])):
                family: Any = np.int64(indexed_families[entry])  # One type, one compilation.
                if family >= current:
                    break
                if _find_last_parent_position(parents, family, positions) < position:
                    gain = scores[family] - scores[current]
                    count = _insert_breakpoint(breakpoints, count, position + 1, family, -gain)
                    total_gain += gain
                    break
        else:
            positions[variable] = len(selection)
            stop = offsets[child + 1]
            fallback = _find_consistent_family(parents, current, stop, positions, position)
            if fallback == stop:  # The arc is required.
                count = _insert_breakpoint(breakpoints, count, position, current, -np.inf)
            elif fallback != current:
                change = scores[fallback] - scores[current]
                count = _insert_breakpoint(breakpoints, count, position, fallback, change)
    positions[variable] = origin
    return count, total_gain


@inplace_kernel
def _run_sweeps(
    families: FamilyArrays,
    parent_index: ParentIndex,
    state: ChainState,
    temperatures: Floats,
    uniforms: Floats,
    breakpoints: Breakpoints,
    cumulative_weights: Floats,
) -> None:
    children, parents, scores, offsets = families
    order, positions, selection, best_selection, gains = state
    starts, changed_families, changes = breakpoints
    variable_count = len(order)
    for child in range(variable_count if selection[0] < 0 else 0):
        selection[child] = best_selection[child] = _find_consistent_family(
            parents, offsets[child], offsets[child + 1], positions, positions[child]
        )
    for sweep in range(len(temperatures)):
        temperature = temperatures[sweep]
        for variable in range(variable_count):
            origin, current_score = positions[variable], scores[selection[variable]]
            count, max_gain = _list_child_breakpoints(
                families, parent_index, state, variable, breakpoints
            )

            # Each family of `variable` itself is consistent from some position on.
            min_score = current_score - max_gain - _MAX_LOSS_IN_TEMPERATURES * temperature
            first_position, first_family = variable_count, -1
            for family in range(offsets[variable], offsets[variable + 1]):
                if first_position == 0 or scores[family] < min_score:
                    break
                last = _find_last_parent_position(parents, family, positions)
                earliest = last + 1 if last < origin else last
                if earliest < first_position:
                    if first_family >= 0:
                        change = scores[first_family] - scores[family]
                        count = _insert_breakpoint(
                            breakpoints, count, first_position, first_family, change
                        )
                    first_position, first_family = earliest, family
            count = _insert_breakpoint(breakpoints, count, first_position, first_family, 0.0)
            starts[count] = variable_count

            # Draw an interval between breakpoints by its weight, and a position within it.
            total, max_total = max_gain + scores[first_family] - current_score, 0.0
            for index in range(count):
                total += changes[index]
                changes[index] = total
                if first_position <= starts[index] < starts[index + 1] and total > max_total:
                    max_total = total
            weight = 0.0
            for index in range(count):
                exponent = (changes[index] - max_total) / temperature
                is_feasible = first_position <= starts[index] < starts[index + 1]
                if is_feasible and exponent > -_MAX_LOSS_IN_TEMPERATURES:
                    weight += (starts[index + 1] - starts[index]) * math.exp(exponent)
                cumulative_weights[index] = weight
            if weight == 0:
                continue
            quantile, interval, lower = uniforms[sweep, variable] * weight, 0, 0.0
            while (
                cumulative_weights[interval] <= quantile and cumulative_weights[interval] < weight
            ):
                lower, interval = cumulative_weights[interval], interval + 1
            length = starts[interval + 1] - starts[interval]
            offset = np.int64((quantile - lower) / (cumulative_weights[interval] - lower) * length)
            target = starts[interval] + (offset if offset < length else length - 1)

            gains[0] += changes[interval]
            for index in range(count):
                child, is_passed = children[changed_families[index]], starts[index] <= target
                if is_passed if child == variable else is_passed != (starts[index] <= origin):
                    selection[child] = changed_families[index]
            direction = 1 if target > origin else -1
            for position in range(origin, target, direction):
                order[position] = order[position + direction]
                positions[order[position]] = position
            order[target], positions[variable] = variable, target
        if gains[0] > gains[1]:
            gains[1] = gains[0]
            for child in range(variable_count):
                best_selection[child] = selection[child]
