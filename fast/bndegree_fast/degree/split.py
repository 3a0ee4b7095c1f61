"""The train/test split of a sample, and the models fitted to its training sample."""

import math
import zlib
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import cast

import numpy as np

from bndegree_fast.arrays import Bools, Floats, Ints
from bndegree_fast.data.distinct import DistinctRows
from bndegree_fast.data.thinning import thin_rows
from bndegree_fast.degree.graph_cache import GraphCache, create_modeling_score
from bndegree_fast.degree.state_space import StateSpace
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.networks.network import CodedNetwork, compute_log_probabilities, fit_network
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.runtime.progress import report_stage

TRAIN_FRACTION = 1 / 3
PSEUDOCOUNT = 0.5

_OPERATIONS_PER_CELL = 200
_MIN_TRAIN_FRACTION = 1 / 8
_TYPICAL_PARAMETERS_PER_VARIABLE = 10
_TYPICAL_SQUARED_BOUND = 0.04
_MIN_REPEATED_ROW_COUNT = 4
_MIN_USED_ROW_COUNT = 10_000
_MAX_ROW_COUNT = 900_000_000  # numpy's hypergeometric samplers need a population below 10⁹.


@dataclass(frozen=True, eq=False)
class Model:
    """A network Q fitted to a training sample, with ln Q(x) for each key of `sample_in_support`."""

    network: CodedNetwork
    state_space: StateSpace
    log_probabilities: Floats


@dataclass(frozen=True, eq=False)
class SampleSplit:
    """A train/test split of a sample, with a pilot subsample of the training sample.

    Tests that fit no model take their state space from the pilot sample and run on its complement.
    `declared` holds the variables whose states were given, and `entropy` seeds all later draws.
    """

    sample: DistinctRows
    train_counts: Ints
    pilot_counts: Ints
    declared: Collection[int]
    entropy: int
    budget: Budget

    @property
    def variable_count(self) -> int:
        """The number of columns."""
        return len(self.sample.arities)

    def create_generator(self, purpose: str) -> np.random.Generator:
        """Return the random stream of `purpose`, which no other step's draws affect."""
        return _create_generator(self.entropy, purpose)

    @cached_property
    def test_sample(self) -> DistinctRows:
        """The complement of the training sample."""
        return self.sample.with_counts(self.sample.counts - self.train_counts)

    @cached_property
    def non_pilot_sample(self) -> DistinctRows:
        """The complement of the pilot sample."""
        return self.sample.with_counts(self.sample.counts - self.pilot_counts)

    @cached_property
    def pilot_state_space(self) -> StateSpace:
        """The states of the pilot sample."""
        pilot_sample = self.sample.with_counts(self.pilot_counts)
        return StateSpace.from_table(pilot_sample.table, self.declared)

    @cached_property
    def state_space(self) -> StateSpace:
        """S, the states of the training sample. The samples below use its codes and its keys."""
        train_sample = self.sample.with_counts(self.train_counts)
        return StateSpace.from_table(train_sample.table, self.declared)

    @cached_property
    def _restriction(self) -> tuple[DistinctRows, Bools]:
        return self.state_space.restrict_sample(self.sample)

    @property
    def sample_in_support(self) -> DistinctRows:
        """All rows inside S."""
        return self._restriction[0]

    @cached_property
    def train_sample(self) -> DistinctRows:
        """The training sample, which lies inside S."""
        return self.sample_in_support.with_counts(self.train_counts[self._restriction[1]])

    @cached_property
    def test_sample_in_support(self) -> DistinctRows:
        """The rows of the test sample inside S."""
        sample = self.sample_in_support
        return sample.with_counts(sample.counts - self.train_sample.counts)

    @cached_property
    def graphs(self) -> GraphCache:
        """The graphs learned from the training sample."""
        table, create_generator = self.train_sample.table, partial(_create_generator, self.entropy)
        return GraphCache(table, create_modeling_score(table), create_generator, self.budget)

    def fit_model(self, graph: Graph) -> Model:
        """Fit the parameters of `graph` to the training sample; memoized."""
        return self.memoize(_fit_model, graph)

    def memoize[Result](self, function: Callable[..., Result], *arguments: Hashable) -> Result:
        """Return `function(self, *arguments)`, which is computed once for this split."""
        if (key := (function, *arguments)) not in self._results:
            self._results[key] = function(self, *arguments)
        return cast(Result, self._results[key])

    @cached_property
    def _results(self) -> dict[Hashable, object]:
        return {}

    def create_distance_split(self) -> SampleSplit:
        """Return the split with a smaller training sample, if that tightens the distance bound."""
        fraction = choose_train_fraction(self.sample.row_count, self.variable_count)
        if fraction == TRAIN_FRACTION:
            return self
        train_sample = self.sample.with_counts(self.train_counts).draw_subsample(
            math.ceil(self.sample.row_count * fraction), self.create_generator("modeling")
        )
        # Without repeated rows the bound is near 1 anyway, and a second search would be wasted.
        # Both splits train on the rows that decide this, so neither bound is biased.
        if np.count_nonzero(train_sample.counts > 1) < _MIN_REPEATED_ROW_COUNT:
            return self
        return replace(self, train_counts=train_sample.counts)


def choose_train_fraction(row_count: float, variable_count: int) -> float:
    """Approximate the f that minimizes test_error/(1 − f) + train_error/f from the shape alone."""
    test_error = min(4 * 2 ** min(variable_count / 2, 1000) / row_count, _TYPICAL_SQUARED_BOUND)
    train_error = _TYPICAL_PARAMETERS_PER_VARIABLE * variable_count / (2 * row_count)
    fraction = max(1 / (1 + math.sqrt(test_error / train_error)), _MIN_TRAIN_FRACTION)
    return fraction if fraction < TRAIN_FRACTION * 3 / 4 else TRAIN_FRACTION


def split_sample(
    batches: Iterable[DistinctRows],
    shape: tuple[int, int],
    declared: Collection[int],
    seed: int,
    budget: Budget,
) -> SampleSplit:
    """Split a table of `shape` (rows, variables), after thinning it to what `budget` covers."""
    row_count, variable_count = shape
    row_cost = _OPERATIONS_PER_CELL * variable_count
    max_row_count = min(max(budget.operation_limit / row_cost, _MIN_USED_ROW_COUNT), _MAX_ROW_COUNT)
    if row_count > max_row_count:
        cost = row_count * row_cost if row_count <= _MAX_ROW_COUNT else math.inf
        budget.record_overrun("using every row", cost)
    with report_stage("splitting the sample"):
        sample = thin_rows(batches, max_row_count / row_count, seed)
        generator = sample.create_generator(seed)
        train = sample.draw_subsample(math.ceil(sample.row_count * TRAIN_FRACTION), generator)
        pilot = train.draw_subsample(8 + sample.row_count // 64, generator)
    entropy = int(generator.integers(1 << 63))
    return SampleSplit(sample, train.counts, pilot.counts, declared, entropy, budget)


def _fit_model(split: SampleSplit, graph: Graph) -> Model:
    network = fit_network(split.train_sample.table, graph, PSEUDOCOUNT)
    log_probabilities = compute_log_probabilities(network, split.sample_in_support.unique_table)
    return Model(network, split.state_space, log_probabilities)


def _create_generator(entropy: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([entropy, zlib.crc32(purpose.encode())])
