"""Inexpensive statistics on bit planes, which propose the families that are worth scoring."""

import numpy as np

from bndegree_fast.arrays import Floats, Ints, Sets, Words
from bndegree_fast.data.counting_kernels import _popcount
from bndegree_fast.data.packed import WORD_BITS, PackedTable
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.runtime.compilation import inplace_kernel
from bndegree_fast.runtime.threads import map_chunks
from bndegree_fast.search.candidates import select_top_per_group

SEARCH_STEP = "the structure search"
_MIN_Z_SCORE = 4.5
_MIN_WORD_COUNT = 16
_MAX_TRIPLES_PER_PLANE = 24
_CHUNK_OPERATIONS = 5e6
_MAX_OPERATIONS = 2e9
_OPERATIONS_PER_TRIPLE = 3
_WORDS_PER_OPERATION = 16
_MAX_CHILD_PLANES, _MAX_FAMILY_PLANES = 3, 6
unsigned = np.uint64


def find_interacting_triples(table: PackedTable, budget: Budget) -> Sets:
    """Return triples of variables with a significant third central moment.

    Each bit plane is screened separately, without weights, on as many rows as `budget` allows.
    """
    triples = _screen_planes(table.planes, 0, len(table.planes), table.stored_row_count, budget)
    return _get_plane_variables(table)[triples]


def find_arc_interactions(table: PackedTable, arcs: Sets, budget: Budget) -> Sets:
    """Return the ends of `arcs` with pairs of variables that interact with the XOR of the ends."""
    plane_count = len(table.planes)
    head_planes, tail_planes = table.planes[table.first_planes[arcs.T]]
    planes = np.concatenate([table.planes, head_planes ^ tail_planes])
    triples = _screen_planes(planes, plane_count, plane_count, table.stored_row_count, budget)
    pairs = _get_plane_variables(table)[triples[:, 1:]]
    return np.hstack([arcs[triples[:, 0] - plane_count], pairs])


def estimate_association_cost(table: PackedTable, families: Sets) -> float:
    """Estimate the operations of `compute_associations`."""
    plane_counts = np.append(np.diff(table.first_planes), 0)[families].sum(axis=1)
    cell_count = float(np.sum(2.0 ** plane_counts.clip(max=_MAX_FAMILY_PLANES)))
    cost_per_cell = _OPERATIONS_PER_TRIPLE + table.planes.shape[1] / _WORDS_PER_OPERATION
    return float(len(table.planes) * (cell_count * cost_per_cell + 20 * len(families)))


def compute_associations(table: PackedTable, families: Sets) -> Floats:
    """Measure the dependence of each child on each variable, given its parents.

    A row of `families` is a child followed by its parents. Entry (family, variable) is the mean of
    Pearson's χ² over the bit planes of the variable. It ignores weights, and all but the first six
    planes of a family.
    """
    offsets, statistics = table.first_planes.tolist(), np.zeros((len(families), len(table.planes)))
    members = np.full((len(families), 1 + _MAX_FAMILY_PLANES), -1)
    for row, (child, *parents) in zip(members, families.tolist(), strict=True):
        planes = list(range(offsets[child], offsets[child + 1]))[:_MAX_CHILD_PLANES]
        row[0] = len(planes)
        planes += [p for v in parents if v >= 0 for p in range(offsets[v], offsets[v + 1])]
        row[1 : 1 + len(planes)] = planes[:_MAX_FAMILY_PLANES]
    masks = np.empty((1 << _MAX_FAMILY_PLANES, table.planes.shape[1]), np.uint64)
    is_row = np.arange(WORD_BITS * masks.shape[1]) < table.stored_row_count
    row_mask = np.packbits(is_row, bitorder="little").view(np.uint64)
    workspace = masks, np.empty((3, len(table.planes)))
    _sum_pearson_statistics(table.planes.ravel(), row_mask, members, workspace, statistics)
    if len(table.planes) == table.variable_count:
        return statistics
    means: Floats = np.add.reduceat(statistics, offsets[:-1], axis=1) / np.diff(offsets)
    return means


def _get_plane_variables(table: PackedTable) -> Sets:
    return np.repeat(np.arange(table.variable_count, dtype=np.int32), np.diff(table.first_planes))


def _screen_planes(
    planes: Words, first_anchor: int, partner_count: int, row_count: int, budget: Budget
) -> Ints:
    """Return the strongest triples a > b > c with a ≥ `first_anchor` and b < `partner_count`."""
    anchors = np.arange(first_anchor, len(planes))
    triple_count = np.sum(np.minimum(anchors, partner_count) ** 2) / 2 + 1
    full_word_count = row_count // WORD_BITS
    operations_per_triple = min(_MAX_OPERATIONS, budget.remaining / 4) / triple_count
    max_word_count = int((operations_per_triple - _OPERATIONS_PER_TRIPLE) * _WORDS_PER_OPERATION)
    word_count = min(full_word_count, max_word_count)
    if word_count < min(_MIN_WORD_COUNT, max(full_word_count, 1)) or not len(anchors):
        return np.empty((0, 3), dtype=np.int64)
    cost = triple_count * (_OPERATIONS_PER_TRIPLE + word_count / _WORDS_PER_OPERATION)
    budget.try_spend(cost, SEARCH_STEP)
    planes = planes.take(np.arange(word_count) * full_word_count // word_count, axis=1)
    bits, pair_means = planes.ravel(), np.zeros((len(planes), len(planes)))
    for index, plane in enumerate(planes):
        _compute_joint_means(plane, bits, index + 1, pair_means[index])
    pair_means = np.maximum(pair_means, pair_means.T)
    means = pair_means.diagonal().copy()
    moments = (pair_means, means, 1 / (means * (1 - means) + 1 / (WORD_BITS * word_count)))
    chunk_count = min(int(cost / _CHUNK_OPERATIONS) + 1, len(anchors))

    def screen_chunk(chunk_index: int) -> tuple[Ints, Floats]:
        chunk = anchors[chunk_index::chunk_count].copy()
        output = np.empty((chunk.sum(), 3), np.int64), np.empty(chunk.sum())
        workspace = np.empty(word_count, np.uint64), np.empty(len(planes))
        threshold = _MIN_Z_SCORE**2 / (WORD_BITS * word_count)
        count = _screen_anchors(bits, moments, chunk, partner_count, threshold, workspace, output)
        return output[0][:count], output[1][:count]

    results = map_chunks(screen_chunk, range(chunk_count))
    triples, strengths = map(np.concatenate, zip(*results, strict=True))
    kept = select_top_per_group(
        np.arange(triples.size), triples.ravel(), strengths.repeat(3), _MAX_TRIPLES_PER_PLANE
    )
    strongest: Ints = triples[np.unique(kept // 3)]
    return strongest


@inplace_kernel
def _compute_joint_means(mask: Words, bits: Words, plane_count: int, means: Floats) -> None:
    """Write the mean of ``mask & plane`` for the first `plane_count` planes in `bits`."""
    for plane in range(plane_count):
        count, start = unsigned(0), unsigned(plane * len(mask))
        for word in range(unsigned(len(mask))):
            count += _popcount(mask[word] & bits[start + word])
        means[plane] = np.int64(count) / (64 * len(mask))


@inplace_kernel
def _screen_anchors(
    bits: Words,
    moments: tuple[Floats, Floats, Floats],
    anchors: Ints,
    partner_count: int,
    threshold: float,
    workspace: tuple[Words, Floats],
    output: tuple[Ints, Floats],
) -> int:
    """Write the strongest triple above `threshold` for each pair (a, b), and return their count.

    The strength of a triple is its squared standardized third central moment.
    """
    (pair_means, means, precisions), (mask, triple_means) = moments, workspace
    (triples, strengths), word_count, count = output, len(mask), 0
    for a in anchors:
        for b in range(a if a < partner_count else partner_count):
            a_start, b_start = unsigned(a * word_count), unsigned(b * word_count)
            for word in range(unsigned(word_count)):
                mask[word] = bits[a_start + word] & bits[b_start + word]
            _compute_joint_means(mask, bits, b, triple_means)
            ab = pair_means[a, b] - means[a] * means[b]
            max_strength, best_c = threshold, -1
            for c in range(b):
                ac = pair_means[a, c] - means[a] * means[c]
                bc = pair_means[b, c] - means[b] * means[c]
                moment = (
                    triple_means[c] - means[a] * bc - means[b] * ac - means[c] * pair_means[a, b]
                )
                strength = moment * moment * precisions[a] * precisions[b] * precisions[c]
                if strength > max_strength:
                    # A triple with two stronger pairs is found by adding one parent at a time.
                    pair_count = np.int64(ab * ab * precisions[a] * precisions[b] > strength)
                    pair_count += ac * ac * precisions[a] * precisions[c] > strength
                    pair_count += bc * bc * precisions[b] * precisions[c] > strength
                    if pair_count < 2:
                        max_strength, best_c = strength, c
            if best_c >= 0:
                triples[count, 0], triples[count, 1], triples[count, 2] = a, b, best_c
                strengths[count] = max_strength
                count += 1
    return count


@inplace_kernel
def _sum_pearson_statistics(
    bits: Words, row_mask: Words, members: Ints, workspace: tuple[Words, Floats], statistics: Floats
) -> None:
    """Add to `statistics` the χ² of each family's child against each plane, over its strata.

    A row of `members` is the number of the child's planes, those planes, and the parents' planes.
    """
    (masks, buffers), word_count, plane_count = workspace, len(row_mask), statistics.shape[1]
    means, sums, squares = buffers[0], buffers[1], buffers[2]
    for family in range(len(members)):
        for word in range(word_count):
            masks[0, word] = row_mask[word]
        cell_count = 1
        for index in range(1, members.shape[1]):
            if members[family, index] >= 0:
                for cell in range(cell_count):
                    for word in range(word_count):
                        plane_bits = bits[members[family, index] * word_count + word]
                        masks[cell_count + cell, word] = masks[cell, word] & plane_bits
                        masks[cell, word] &= ~plane_bits
                cell_count *= 2
        state_count = 1 << members[family, 0]
        for first_cell in range(0, cell_count, state_count):
            for plane in range(plane_count):
                sums[plane] = squares[plane] = 0.0
            stratum_mass = 0.0
            for cell in range(first_cell, first_cell + state_count):
                _compute_joint_means(masks[cell], row_mask, 1, means)
                cell_mass = means[0]
                if cell_mass > 0:
                    stratum_mass += cell_mass
                    _compute_joint_means(masks[cell], bits, plane_count, means)
                    for plane in range(plane_count):
                        sums[plane] += means[plane]
                        squares[plane] += means[plane] * means[plane] * (1 / cell_mass)
            for plane in range(plane_count if stratum_mass > 0 else 0):
                rate = sums[plane] * (1 / stratum_mass)
                deviation = 64 * word_count * (squares[plane] - sums[plane] * rate)
                variance = rate * (1 - rate)
                if variance > 1e-12:
                    statistics[family, plane] += deviation / variance
