"""Which queries are refined, in which order, and what that costs. A result depends on all three."""

import math
from collections import Counter
from itertools import combinations, product
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bndegree_fast.data.counting import estimate_cost_for_rows, pad_sets
from bndegree_fast.degree.decision import Criteria
from bndegree_fast.degree.evidence import NotRun, Thresholds, Violation
from bndegree_fast.degree.scan import scan_degrees
from bndegree_fast.degree.state_space import StateSpace
from bndegree_fast.degree.witness import moments, nodes, permutation, refinement, sets
from bndegree_fast.degree.witness.contingency import build_contingency_table
from bndegree_fast.degree.witness.queries import CIQueries, CIQuery, QueryStatistics
from bndegree_fast.runtime.budget import Budget
from tests.degree.splits import build_split
from tests.differential.strategies import Case

THRESHOLDS = Thresholds(math.log(0.05), math.log(0.25))
QUERY = CIQuery(0, (1,), ())


def build_uniform_table(arities, count):
    sample = Counter(dict.fromkeys(np.ndindex(*arities), count))
    return Case(arities, sample, weighted=True).table


def build_repeated_queries(query_count):
    children = np.zeros(query_count, dtype=np.int64)
    return CIQueries(children, pad_sets([(1,)] * query_count), pad_sets([()] * query_count))


@pytest.mark.parametrize(("count", "expected"), [(1, 15 * 12), (100, 3 * 4 * 150)])
def test_permutation_cost_is_that_of_the_cheaper_sampler(count, expected):
    table = build_contingency_table(build_uniform_table([5, 3], count), QUERY)
    assert permutation.estimate_permutation_cost(table) == expected


@pytest.mark.parametrize(("count", "term_count"), [(1, 24), (2**17, math.inf)])
def test_moment_cost_counts_each_bit_of_each_row(count, term_count):
    table = build_contingency_table(build_uniform_table([4, 3], count), QUERY)
    assert moments.estimate_moment_cost(table) == 1_000_000 + 800 * term_count


@pytest.mark.parametrize(("uses_parity", "cell_count"), [(False, 3**6), (True, 4 * 3**2)])
def test_witness_cost_counts_two_tables_per_query(uses_parity, cell_count):
    actual = sets.Witness((0, 1, 2, 3), uses_parity).estimate_cost(np.full(7, 3), 2, 5000)
    expected = 4 * math.comb(6, 2) * (2 * estimate_cost_for_rows(5000, cell_count) + 400)
    assert actual == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(("variable_count", "is_finite"), [(50_001, True), (50_002, False)])
def test_witness_has_at_most_five_million_queries(variable_count, is_finite):
    cost = sets.Witness(tuple(range(100))).estimate_cost(np.full(variable_count, 2), 1, 10)
    assert math.isfinite(cost) == is_finite


def test_independent_query_costs_one_batch_of_permutations():
    table, budget = build_uniform_table([2, 2], 50), Budget()
    refiner = refinement.Refiner(np.random.default_rng(0), budget, Budget(0))
    with mock.patch.object(refinement, "estimate_moment_cost", return_value=math.inf):
        actual = refiner.bound_max_p_value(
            table, build_repeated_queries(3), np.zeros(3), np.zeros(3), THRESHOLDS
        )
    assert actual == (0, 0)
    assert budget.spent == (300_000 + 10 * 4) + (20 * 300 + 300_000)


@pytest.mark.parametrize(
    ("exceedance_count", "target_p", "expected"),
    [(0, 1e-9, False), (1, 0.9e-4, True), (1, 1.1e-4, False), (2, 3e-3, True), (2, 4e-3, False)],
)
def test_exceedances_are_futile_if_the_target_has_them_in_one_run_of_500(
    exceedance_count, target_p, expected
):
    assert permutation.PermutationProgress(20, exceedance_count).is_futile(target_p) == expected


def build_dependent_table(excess_count):
    counts = {(x, y): 10_000 + excess_count * (1 if x == y else -1) for x, y in np.ndindex(2, 2)}
    return Case([2, 2], Counter(counts), weighted=True).table


def test_permutations_predict_the_e_values():
    table = build_contingency_table(build_dependent_table(300), QUERY)
    progress = permutation.run_permutations(
        table, permutation.PermutationProgress(), 20_000, np.random.default_rng(0)
    )
    expected = moments.compute_log_e_values(table, moments.TILTS)
    assert progress.predict_log_e_values(moments.TILTS) == pytest.approx(expected, abs=0.2)


@pytest.mark.parametrize(("excess_count", "expected_tilts"), [(150, []), (500, [[7 / 8]])])
def test_costly_moment_bound_runs_at_one_tilt_and_only_if_it_may_succeed(
    excess_count, expected_tilts
):
    budget, test = Budget(), refinement._QueryTest(build_dependent_table(excess_count), QUERY, 0.0)
    with mock.patch.object(
        refinement, "compute_moment_log_p", wraps=moments.compute_moment_log_p
    ) as spy:
        test.refine_p_value(-20, np.random.default_rng(0), budget)
    assert [call.args[1].tolist() for call in spy.call_args_list] == expected_tilts
    assert (test.log_p <= -20) == bool(expected_tilts)
    assert not budget.overruns


def test_overrun_states_the_cost_of_the_missing_permutations():
    table = Case([2, 2], Counter({(0, 0): 50, (1, 1): 50}), weighted=True).table
    budget, test = Budget(10**7), refinement._QueryTest(table, QUERY, 0.0, has_moment_bound=True)
    test.refine_p_value(math.log(0.999_999e-4 / 1.6), np.random.default_rng(0), budget)
    missing_count = 100_001 - test.progress.permutation_count
    [overrun] = budget.overruns
    assert overrun.budget_needed == budget.spent + missing_count * 300 + 4 * 300_000


@pytest.mark.parametrize("is_limited", [False, True])
def test_limited_refiner_skips_a_costly_permutation_test(is_limited):
    table = Case([2, 2], Counter({(0, 0): 50, (1, 1): 50}), weighted=True).table
    refiner = refinement.Refiner(np.random.default_rng(0), Budget(10**8), Budget(0))
    refiner = refiner.limit_step_cost() if is_limited else refiner
    thresholds = Thresholds(math.log(1e-4), math.log(1e-4))
    with mock.patch.object(refinement, "estimate_moment_cost", return_value=math.inf):
        log_p, _ = refiner.bound_max_p_value(
            table, build_repeated_queries(1), np.zeros(1), np.zeros(1), thresholds
        )
    assert (log_p > thresholds.log_alpha) == is_limited
    assert any(overrun.budget_needed > 10**8 for overrun in refiner.budget.overruns) == is_limited


def test_queries_are_ranked_by_their_standardized_g_statistic():
    sample = Counter({(state, state % 2): 10 for state in range(4)})
    table, refiner = Case([4, 2], sample, weighted=True).table, mock.Mock()
    refiner.bound_max_p_value.return_value = (0.0, 0)
    sets.bound_queries(
        table, build_repeated_queries(1), StateSpace.from_table(table, ()), THRESHOLDS, refiner
    )
    [z_score] = refiner.bound_max_p_value.call_args.args[3]
    assert z_score == pytest.approx((80 * math.log(2) - 3) / math.sqrt(6))


@pytest.mark.parametrize(("log_ratio", "expected_count"), [(0.6, 0), (0.7, 20)])
def test_refinement_skips_weak_queries_and_stops_after_twenty_failures(log_ratio, expected_count):
    """With one degree of freedom, the asymptotic p-value is 1/4 at G/2 = 0.66."""
    statistics = QueryStatistics(np.full(30, log_ratio), np.full(30, 2), np.full(30, 1))
    table, refiner = build_uniform_table([2, 2], 5), mock.Mock()
    refiner.bound_max_p_value.return_value = (0.0, 0)
    nodes._refine_queries(
        table, build_repeated_queries(30), np.zeros(30), statistics, THRESHOLDS, refiner
    )
    assert refiner.bound_max_p_value.call_count == expected_count


@given(st.lists(st.tuples(st.permutations(range(6)), st.integers(1, 2)), max_size=4), st.data())
def test_only_supersets_of_a_violation_are_removed(orders, data):
    violations = [Violation(0, x[0], (), tuple(sorted(x[1 : size + 1])), 0) for x, size in orders]
    variables = range(data.draw(st.integers(4, 6)))
    pairs = [(v, x) for v, x in product(variables, combinations(variables, 3)) if v not in x]
    children, others = zip(*pairs, strict=True)
    queries = CIQueries(np.array(children), pad_sets(others), pad_sets([()] * len(pairs)))
    actual = nodes._remove_supersets(queries, violations, 3)
    assert [actual.get_query(index)[:2] for index in range(len(actual))] == [
        (child, members)
        for child, members in pairs
        if not any(x.child == child and set(x.others) <= set(members) for x in violations)
    ]


@pytest.mark.parametrize("set_size", [1, 2, 3, 4])
def test_parity_is_reported_at_its_own_set_size(set_size):
    sample = {(*row, sum(row[:set_size]) % 2): 50 for row in np.ndindex((2,) * 4)}
    split = build_split(sample, sample, [2] * 5)
    evidence = nodes.run_node_tests(split, ((),) * 5, THRESHOLDS, Budget())
    assert evidence.log_p < math.log(0.05)
    assert len(evidence.strongest.others) == set_size


def test_scan_runs_no_test_above_the_first_degree_that_is_not_rejected():
    sample = dict.fromkeys(np.ndindex(2, 2, 2), 20)
    scan = scan_degrees(build_split(sample, sample, [2] * 3), 1, Criteria(0.2, 0.05, "hellinger"))
    assert scan.min_degree == 0
    assert not isinstance(scan.decisions[0].outcomes["likelihood"], NotRun)
    assert all(isinstance(outcome, NotRun) for outcome in scan.decisions[1].outcomes.values())
