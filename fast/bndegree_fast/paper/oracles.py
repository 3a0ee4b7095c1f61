"""Sample oracles for P: a network, a table or a callable. Each call returns new rows."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bndegree_fast.arrays import Ints
from bndegree_fast.data.distinct import group_rows
from bndegree_fast.data.packed import PackedTable, compute_plane_offsets, pack_columns
from bndegree_fast.errors import InputError, TooLargeError
from bndegree_fast.inference.count_sampling import (
    sample_multinomial,
    split_sample_size,
    validate_streamed_size,
)
from bndegree_fast.inference.elimination import MAX_ENUMERATED_CELLS
from bndegree_fast.inference.marginals import CliqueTree
from bndegree_fast.inference.ordering import TooWideError
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.networks.network import CodedNetwork, count_families
from bndegree_fast.networks.sampling import sample_network

MAX_ROW_COUNT = 10**15
"""Floats represent every count up to this limit exactly."""
MAX_STORED_BYTES = 2 << 30
_MAX_TABLE_ROW_COUNT = 10**9 - 1
_REMEDY = "increase epsilon, or set smaller sample sizes with `rows`, which voids the guarantee"

type FamilyCounter = Callable[[int], list[NDArray[Any]]]
"""Maps a sample size to the counts of each family in that many new rows."""


class SampleOracle:
    """An oracle for a callable that maps a sample size to that many rows.

    An oracle consumes its source, so it is local to one run of an algorithm.
    """

    def __init__(self, arities: Ints, draw_rows: Callable[[int], PackedTable]) -> None:
        self.arities, self._draw_rows = arities, draw_rows
        self._row_bit_count = int(compute_plane_offsets(arities)[-1])

    def validate_sizes(self, counted_size: int, stored_size: int = 0, run_count: int = 1) -> None:
        """Raise unless each run can count `counted_size` rows and store `stored_size` more."""
        if (row_count := max(counted_size, stored_size)) > MAX_ROW_COUNT:
            raise TooLargeError(
                f"a sample needs about 1e{math.log10(row_count):.0f} rows, and the limit is 1e15; "
                + _REMEDY
            )
        if not self._can_draw_counts(stored_size):
            byte_count = 8 * stored_size * -(-self._row_bit_count // 64)
            if byte_count > MAX_STORED_BYTES:
                raise TooLargeError(
                    f"the test sample of {stored_size:,} rows needs {byte_count / 2**30:,.1f} GiB, "
                    f"and the limit is {MAX_STORED_BYTES >> 30} GiB; {_REMEDY}"
                )
            self._validate_streamed_size(run_count * stored_size)

    def draw_sample(self, row_count: int) -> PackedTable:
        """Return `row_count` new rows."""
        return self._draw_rows(row_count)

    def create_counter(self, graph: Graph, total_row_count: int) -> FamilyCounter:
        """Return a counter for the families of `graph`, for `total_row_count` rows in all."""
        self._validate_streamed_size(total_row_count)

        def count_new_rows(row_count: int) -> list[NDArray[Any]]:
            batch_counts = (count_families(batch, graph) for batch in self.iter_batches(row_count))
            totals = next(batch_counts)
            for counts in batch_counts:
                totals = [*map(np.add, totals, counts, strict=True)]
            return totals

        return count_new_rows

    def iter_batches(self, row_count: int) -> Iterator[PackedTable]:
        """Yield one sample of `row_count` rows in batches that fit in memory."""
        if self._can_draw_counts(row_count) or row_count == 0:
            return iter([self.draw_sample(row_count)])
        self._validate_streamed_size(row_count)
        return map(self.draw_sample, split_sample_size(row_count, self._row_bit_count))

    def _can_draw_counts(self, row_count: int) -> bool:
        """Return whether a sample of `row_count` rows is drawn as counts, at a bounded cost."""
        return False

    def _validate_streamed_size(self, row_count: int) -> None:
        if not self._can_draw_counts(row_count):
            validate_streamed_size(row_count, self._row_bit_count, _REMEDY)


class NetworkOracle(SampleOracle):
    """An oracle that draws counts: of cells if there are few, of families if the width is low."""

    def __init__(self, network: CodedNetwork, generator: np.random.Generator) -> None:
        super().__init__(network.arities, lambda size: sample_network(network, size, generator))
        self._network, self._generator = network, generator
        self._cell_count = math.prod(network.arities.tolist())

    def draw_sample(self, row_count: int) -> PackedTable:
        """Return `row_count` new rows, as weighted cells if that is cheaper."""
        if self._can_draw_counts(row_count):
            return self._draw_cell_counts(row_count)
        return super().draw_sample(row_count)

    def create_counter(self, graph: Graph, total_row_count: int) -> FamilyCounter:
        """Return a counter whose cost is independent of the sample size, if the width allows."""
        try:
            tree = CliqueTree.from_graph(self._network, graph)
        except TooWideError:
            return super().create_counter(graph, total_row_count)
        return lambda row_count: tree.sample_counts(row_count, self._generator)

    def _can_draw_counts(self, row_count: int) -> bool:
        return self._cell_count <= min(max(row_count, 1 << 10), MAX_ENUMERATED_CELLS)

    def _draw_cell_counts(self, row_count: int) -> PackedTable:
        """Split `row_count` multinomially by each variable in topological order."""
        network, counts = self._network, np.array([row_count])
        columns: dict[int, NDArray[Any]] = {}
        for child in network.order:
            contexts = np.zeros(len(counts), dtype=np.int64)
            for parent in network.graph[child]:
                contexts = contexts * self.arities[parent] + columns[parent]
            split = sample_multinomial(counts, network.cpts[child][contexts].T, self._generator)
            states, origins = np.nonzero(split)
            counts = split[states, origins]
            columns = {variable: column[origins] for variable, column in columns.items()}
            columns[child] = states.astype(np.min_scalar_type(len(split)))
        ordered = (columns[variable] for variable in range(len(columns)))
        return pack_columns(ordered, self.arities, len(counts)).with_weights(counts)


class TableOracle(SampleOracle):
    """An oracle that samples a table without replacement, independently of its row order."""

    def __init__(self, table: PackedTable, seed: int) -> None:
        if table.total_weight > _MAX_TABLE_ROW_COUNT:
            raise TooLargeError(
                f"the table must have fewer than 10⁹ rows, got {table.total_weight:,.0f}"
            )
        super().__init__(table.arities, self._take_rows)
        self._remaining, self._row_count = group_rows(table), int(table.total_weight)
        self._generator = self._remaining.create_generator(seed)

    def validate_sizes(self, counted_size: int, stored_size: int = 0, run_count: int = 1) -> None:
        """Raise unless the remaining rows suffice for all runs."""
        shortage = run_count * (counted_size + stored_size) - self._remaining.row_count
        if shortage > 0:
            raise InputError(
                f"the table has {self._row_count:,} rows, and {self._row_count + shortage:,} are "
                f"needed; {_REMEDY}"
            )

    def _can_draw_counts(self, row_count: int) -> bool:
        return True

    def _take_rows(self, row_count: int) -> PackedTable:
        self.validate_sizes(row_count)
        subsample = self._remaining.draw_subsample(row_count, self._generator)
        self._remaining = self._remaining.with_counts(self._remaining.counts - subsample.counts)
        return subsample.table


def bound_poisson_draw(mean: int) -> int:
    """Return a value that Poisson(`mean`) exceeds with probability < 10⁻⁹, by Bernstein."""
    return mean + math.isqrt(42 * mean) + 15
