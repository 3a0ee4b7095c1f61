"""The witness test: a few variables whose dependence no network of the class can produce."""

import math
from dataclasses import replace

import numpy as np

from bndegree_fast.data.distinct import DistinctRows, build_table_from_keys
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.degree.alpha import adjust_witness_p_value
from bndegree_fast.degree.evidence import NoEvidence, NotRun, Outcome, Thresholds, WitnessEvidence
from bndegree_fast.degree.hypotheses import GivenGraph, Hypothesis
from bndegree_fast.degree.split import SampleSplit
from bndegree_fast.degree.witness.candidates import compute_max_row_count
from bndegree_fast.degree.witness.nodes import run_node_tests
from bndegree_fast.degree.witness.refinement import Refiner
from bndegree_fast.degree.witness.selection import select_witness
from bndegree_fast.degree.witness.sets import OVER_BUDGET, STEP, Witness, evaluate_witness
from bndegree_fast.degree.witness.streaming import (
    MAX_ROW_COUNT,
    estimate_min_streaming_cost,
    evaluate_wide_witness,
)
from bndegree_fast.networks.graphs import sort_topologically
from bndegree_fast.runtime.budget import Budget

_COSTLY_OPERATIONS = 3e8
_MAX_FULL_SET_SIZE = 12
_MAX_CELLS_PER_ROW = 4
_LOG_DECISIVE_FACTOR = -7.0
_QUERY_BUDGET_FRACTION = 0.2
_FRACTION_AFTER_REJECTION = 0.002
_STREAMING_BUDGET_FRACTION = 0.8
_MIN_STREAMED_SET_COUNT = 50_000


def run_witness_test(
    split: SampleSplit, hypothesis: Hypothesis, thresholds: Thresholds, budget: Budget
) -> Outcome:
    """Test the conditional independences of which every network of the class has one."""
    if isinstance(hypothesis, GivenGraph):
        return run_node_tests(split, hypothesis.graph, thresholds, budget)
    degree, variable_count = hypothesis.degree, split.variable_count
    if variable_count < degree + 2:
        return NotRun(f"a witness needs {degree + 2} variables")
    # On a small table all the variables form a witness that needs no training sample.
    has_full_set = (
        variable_count <= _MAX_FULL_SET_SIZE
        and split.pilot_state_space.log_cell_count
        <= math.log(_MAX_CELLS_PER_ROW * split.sample.row_count)
    )
    outcome: Outcome = NoEvidence()
    min_cost = min(
        Witness(tuple(range(degree + 2))).estimate_cost(split.state_space.arities, degree, 256),
        estimate_min_streaming_cost(variable_count, degree + 2, degree),
    )
    if not budget.allocate(_QUERY_BUDGET_FRACTION).try_spend(min_cost, STEP):
        outcome = NotRun(OVER_BUDGET)
    elif witness := select_witness(split, degree, budget):
        outcome = _test_witness(split, witness, degree, thresholds, budget, has_full_set)
    if not has_full_set:
        return outcome
    if isinstance(outcome, WitnessEvidence):
        if outcome.log_p <= thresholds.log_alpha + _LOG_DECISIVE_FACTOR:
            return outcome
        thresholds = replace(thresholds, log_futility_threshold=outcome.log_p)
    full_set = _test_witness(split, None, degree, thresholds, budget, has_full_set)
    is_better = isinstance(full_set, WitnessEvidence) or isinstance(outcome, NotRun)
    return full_set if is_better else outcome


def _test_witness(
    split: SampleSplit,
    witness: Witness | None,
    degree: int,
    thresholds: Thresholds,
    budget: Budget,
    has_full_set: bool,
) -> Outcome:
    """Test `witness`, or the set of all variables if None, on the rows that `budget` covers."""
    is_full_set, sample, states = witness is None, split.test_sample, split.state_space
    if witness is None:
        witness = _build_full_set(split, degree)
        sample, states = split.non_pilot_sample, split.pilot_state_space
    log_adjustment = adjust_witness_p_value(0, is_full_set=is_full_set, has_full_set=has_full_set)
    fixed_cost, full_cost = (
        witness.estimate_cost(states.arities, degree, count) for count in (0, sample.row_count)
    )
    query_budget = budget.allocate(_QUERY_BUDGET_FRACTION)
    generator = split.create_generator(f"witness {degree} {is_full_set}")
    # The rows tested must not depend on an earlier rejection, so it limits only the refinement.
    is_rejected = thresholds.log_futility_threshold < thresholds.log_alpha
    refinement_budget = Budget(budget.operation_limit * _FRACTION_AFTER_REJECTION)
    refiner = Refiner.from_budget(generator, refinement_budget if is_rejected else budget)
    thresholds, outcome = thresholds.subtract_adjustment(log_adjustment), None
    if (
        full_cost > query_budget.remaining
        and math.comb(split.variable_count - 1, degree) >= _MIN_STREAMED_SET_COUNT
    ):
        train_sample = split.sample.with_counts(split.train_counts)
        tables = _shuffle_rows(train_sample, generator), _shuffle_rows(sample, generator)
        streaming_budget = budget.allocate(_STREAMING_BUDGET_FRACTION)
        outcome = evaluate_wide_witness(
            tables, witness, degree, states, thresholds, refiner, streaming_budget
        )
    elif count := compute_max_row_count(
        sample.row_count, fixed_cost, full_cost, query_budget, STEP
    ):
        table = sample.draw_subsample(count, generator).table
        outcome = (
            evaluate_witness(table, witness, degree, states, thresholds, refiner) or NoEvidence()
        )
    if not isinstance(outcome, WitnessEvidence):
        return outcome or NotRun(OVER_BUDGET)
    log_p = adjust_witness_p_value(
        outcome.log_p, is_full_set=is_full_set, has_full_set=has_full_set
    )
    return replace(outcome, log_p=log_p, is_full_set=is_full_set)


def _build_full_set(split: SampleSplit, degree: int) -> Witness:
    """Return the set of all variables, with the parents of a learned sink as its separators."""
    graph, variables = split.graphs.get_graph(degree), tuple(range(split.variable_count))
    sink = sort_topologically(graph)[-1]
    padding = [variable for variable in variables if variable not in (sink, *graph[sink])]
    return Witness(variables, candidate_separators=(*graph[sink], *padding)[:degree])


def is_witness_test_costly(split: SampleSplit, degree: int) -> bool:
    """Return whether the test of a smallest witness on all test rows takes seconds."""
    witness, arities = Witness(tuple(range(degree + 2))), split.state_space.arities
    return (
        len(arities) >= degree + 2
        and witness.estimate_cost(arities, degree, split.test_sample.row_count) > _COSTLY_OPERATIONS
    )


def _shuffle_rows(sample: DistinctRows, generator: np.random.Generator) -> PackedTable:
    """Return up to `MAX_ROW_COUNT` random rows of `sample`, unweighted and in random order."""
    counts = sample.draw_subsample(MAX_ROW_COUNT, generator).counts
    indices = generator.permutation(np.repeat(np.arange(len(counts)), counts))
    return build_table_from_keys(sample.keys[indices], sample.arities)
