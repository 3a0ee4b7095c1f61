"""An order of columns and states that does not depend on their order in the input."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from bndegree_fast.arrays import Bools, Ints, Words
from bndegree_fast.data.counting import count_cells
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.degree.state_space import StateSpace
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.networks.network import CodedNetwork
from bndegree_fast.networks.permutation import TablePermutation, rank_states

_MAX_REFINEMENT_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class CanonicalOrder(TablePermutation):
    """The canonical order of a table for the degree test."""

    def restore_network(
        self, network: CodedNetwork, states: StateSpace, graph: Graph | None = None
    ) -> tuple[CodedNetwork, list[Bools]]:
        """Return `network` in the input order, and for each column a mask of the states it has.

        `states` is the state space of `network`. `graph`, if given, fixes the order of the parents.
        """
        graph = graph or self.restore_graph(network.graph)
        masks, indices = [], []
        for position, codes in zip(self.positions, self.state_codes, strict=True):
            masks.append(states.masks[position][codes])
            indices.append((np.cumsum(states.masks[position]) - 1)[codes[masks[-1]]])
        cpts = []
        for child, parents in enumerate(graph):
            position = self.positions[child]
            row_indices = np.zeros(1, dtype=np.int64)
            canonical_parents = network.graph[position]
            for parent in parents:
                later = canonical_parents[canonical_parents.index(self.positions[parent]) + 1 :]
                stride = network.arities[list(later)].prod()
                row_indices = np.add.outer(row_indices, stride * indices[parent]).ravel()
            cpts.append(network.cpts[position][np.ix_(row_indices, indices[child])])
        return CodedNetwork(graph, tuple(cpts)), masks


def compute_canonical_order(
    iter_chunks: Callable[[], Iterable[PackedTable]],
    names: Sequence[str],
    state_names: Sequence[Sequence[str]],
    seed: int,
) -> CanonicalOrder:
    """Order states by name, and columns by their content and then by name.

    The columns are then shuffled by a hash of `seed` and the content. Searches break ties by column
    index, so an order by content alone would leak the test sample into them.
    """
    # Shorter names first, so that non-negative integers keep their codes and need no recoding.
    state_codes = tuple(rank_states(states, key=len) for states in state_names)
    signatures = _hash_marginals(iter_chunks(), state_codes)
    for _ in range(_MAX_REFINEMENT_ROUNDS):
        distinct_count = len(set(signatures))
        if distinct_count == len(names):
            break
        signatures = _refine_signatures(iter_chunks(), state_codes, signatures)
        if len(set(signatures)) == distinct_count:
            break
    columns = sorted(range(len(names)), key=lambda column: (signatures[column], names[column]))
    content_hash = _hash_words(np.array(sorted(signatures), dtype=np.uint64))
    generator = np.random.default_rng([seed, content_hash])
    return CanonicalOrder(generator.permutation(columns), state_codes)


def _hash_marginals(chunks: Iterable[PackedTable], state_codes: Sequence[Ints]) -> list[int]:
    singletons = np.arange(len(state_codes), dtype=np.int32)[:, None]
    offsets = np.cumsum([len(codes) for codes in state_codes])
    counts = np.zeros(offsets[-1], dtype=np.uint64)
    for chunk in chunks:
        counts += count_cells(chunk, singletons).counts.astype(np.uint64)
    return [
        _hash_words(marginal[np.argsort(codes)])
        for marginal, codes in zip(np.split(counts, offsets[:-1]), state_codes, strict=True)
    ]


def _refine_signatures(
    chunks: Iterable[PackedTable], state_codes: Sequence[Ints], signatures: list[int]
) -> list[int]:
    """Separate tied columns by the rows in which each state occurs (colour refinement).

    All sums are modulo 2⁶⁴, so they depend on neither the order of the rows nor the chunks.
    """
    multiplicities = Counter(signatures)
    tied = [column for column, value in enumerate(signatures) if multiplicities[value] > 1]
    state_hashes = [
        _mix_bits(codes.astype(np.uint64) + np.uint64(signature))
        for codes, signature in zip(state_codes, signatures, strict=True)
    ]
    sums = np.zeros(len(signatures), dtype=np.uint64)
    for chunk in chunks:
        row_hashes = np.zeros(chunk.stored_row_count, dtype=np.uint64)
        for column, hashes in enumerate(state_hashes):
            row_hashes += hashes[chunk.unpack_column(column)]
        row_hashes = _mix_bits(row_hashes)
        if chunk.weights is not None:
            row_hashes *= chunk.weights.astype(np.uint64)
        sums[tied] += np.array(
            [row_hashes @ state_hashes[column][chunk.unpack_column(column)] for column in tied]
        )
    return [_hash_words(pair) for pair in np.column_stack([np.array(signatures, np.uint64), sums])]


def _hash_words(words: Words) -> int:
    return int.from_bytes(hashlib.blake2b(words.tobytes(), digest_size=8).digest())


def _mix_bits(words: Words) -> Words:
    for _ in range(2):
        words = (words ^ (words >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return words ^ (words >> np.uint64(32))
