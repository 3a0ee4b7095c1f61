"""The testing phases of the PC algorithm: the skeleton, and the votes on unshielded triples."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import batched, combinations, islice

import numpy as np

from bndegree_fast.arrays import ABSENT, Bools, Floats, Ints, Sets

type Tester = Callable[[Sets], Floats | None]
"""Maps tests laid out as for `compute_statistics` to p-values, or to None if over budget."""
type Triple = tuple[int, int, int]
"""An unshielded triple: two nonadjacent variables, and then a neighbor of both."""

_FIRST_BATCH_SETS = 4
_BATCH_TESTS = 1 << 18


@dataclass(frozen=True)
class ColliderVotes:
    """The separating sets of the ends of a triple, counted by whether they contain its middle."""

    noncollider_count: int
    collider_count: int
    max_collider_p_value: float


def learn_skeleton(
    tester: Tester, is_adjacent: Bools, is_required: Bools, alpha: float, max_set_size: int
) -> tuple[Bools, Floats]:
    """Remove the optional edges that a set of at most `max_set_size` neighbors separates.

    Returns the adjacency matrix and the maximum p-value of each pair. Neighborhoods are frozen for
    each set size (PC-stable), so the result does not depend on the order of the variables.
    """
    max_p_values = np.zeros(is_adjacent.shape)
    for size in range(max_set_size + 1):
        is_removable = is_adjacent & ~is_required
        is_removable = np.triu(is_removable) if size == 0 else is_removable
        iterators = {
            x: _iter_subset_batches(
                np.flatnonzero(row)[np.argsort(max_p_values[x, row], kind="stable")], size
            )
            for x, row in enumerate(is_adjacent)
            if is_removable[x].any() and np.count_nonzero(row) > size
        }
        while iterators:
            batch, test_count = [], 0
            for x in list(iterators):
                if (sets := next(iterators[x], None)) is None or not is_removable[x].any():
                    del iterators[x]
                    continue
                batch.append(_build_tests(sets, x, np.flatnonzero(is_removable[x])))
                if (test_count := test_count + len(batch[-1])) > _BATCH_TESTS:
                    break
            if not test_count:
                continue
            tests = np.concatenate(batch)
            if (p_values := tester(tests)) is None:
                return is_adjacent & (max_p_values <= alpha), max_p_values
            for pair in ((tests[:, -2], tests[:, -1]), (tests[:, -1], tests[:, -2])):
                np.maximum.at(max_p_values, pair, p_values)
                is_removable[pair] &= max_p_values[pair] <= alpha
        is_adjacent = is_adjacent & (max_p_values <= alpha)
    return is_adjacent, max_p_values


def count_collider_votes(
    tester: Tester, is_adjacent: Bools, alpha: float, max_set_size: int
) -> dict[Triple, ColliderVotes]:
    """Test the ends of each unshielded triple given every small set of neighbors of either end."""
    tallies = {
        (x, y, middle): np.zeros(3)
        for middle, row in enumerate(is_adjacent)
        for x, y in combinations(np.flatnonzero(row).tolist(), 2)
        if not is_adjacent[x, y]
    }
    opposite_ends: dict[int, set[int]] = {}
    for x, y, _ in tallies:
        opposite_ends.setdefault(x, set()).add(y)
        opposite_ends.setdefault(y, set()).add(x)
    is_neighbor = np.pad(is_adjacent, ((0, 0), (0, 1)), constant_values=True)
    for x, ends in opposite_ends.items():
        neighbors, targets = np.flatnonzero(is_adjacent[x]), np.array(sorted(ends))
        for sets in _iter_padded_subsets(neighbors, max_set_size, _BATCH_TESTS // len(targets) + 1):
            tests = _build_tests(sets, x, targets)
            # A set of common neighbors is tested once, from the end with the lower index.
            is_common = is_neighbor[tests[:, -1:], tests[:, :-2]].all(axis=1)
            tests = tests[(tests[:, -1] > x) | ~is_common]
            if (p_values := tester(tests)) is None:
                return dict.fromkeys(tallies, ColliderVotes(0, 0, 0.0))
            tests, p_values = tests[p_values > alpha], p_values[p_values > alpha]
            for y in np.unique(tests[:, -1]).tolist():
                is_pair = tests[:, -1] == y
                for middle in np.flatnonzero(is_adjacent[x] & is_adjacent[y]).tolist():
                    has_middle = (tests[is_pair, :-2] == middle).any(axis=1)
                    collider_p_values = p_values[is_pair][~has_middle]
                    tally = tallies[min(x, y), max(x, y), middle]
                    tally[:2] += len(has_middle) - len(collider_p_values), len(collider_p_values)
                    tally[2] = collider_p_values.max(initial=tally[2])
    return {
        triple: ColliderVotes(int(tally[0]), int(tally[1]), float(tally[2]))
        for triple, tally in tallies.items()
    }


def _iter_subset_batches(members: Ints, size: int) -> Iterator[Sets]:
    """Yield the subsets of `size` in growing batches; the first few separate most pairs."""
    subsets, batch_size = combinations(members.tolist(), size), _FIRST_BATCH_SETS
    while batch := list(islice(subsets, batch_size)):
        yield np.array(batch, dtype=np.int32).reshape(len(batch), size)
        batch_size = min(4 * batch_size, _BATCH_TESTS // len(members) + 1)


def _iter_padded_subsets(members: Ints, max_size: int, batch_size: int) -> Iterator[Sets]:
    width = min(max_size, len(members))
    subsets = (
        (ABSENT,) * (width - size) + subset
        for size in range(width + 1)
        for subset in combinations(members.tolist(), size)
    )
    for batch in batched(subsets, batch_size, strict=False):
        yield np.array(batch, dtype=np.int32).reshape(len(batch), width)


def _build_tests(sets: Sets, x: int, targets: Ints) -> Sets:
    """Return the tests of `x` against each of `targets`, given each of `sets` that excludes it."""
    tests = np.empty((len(sets), len(targets), sets.shape[1] + 2), dtype=np.int32)
    tests[..., :-2], tests[..., -2], tests[..., -1] = sets[:, None], x, targets
    valid_tests: Sets = tests[(sets[:, None] != targets[:, None]).all(axis=2)]
    return valid_tests
