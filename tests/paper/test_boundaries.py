"""The limits, votes and side conditions of the paper's testers, on both sides of each boundary."""

import math
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

from bndegree_fast.constants import PAPER_CONSTANTS
from bndegree_fast.data.packed import pack_codes
from bndegree_fast.errors import InputError, TooLargeError
from bndegree_fast.networks.network import CodedNetwork
from bndegree_fast.paper import all_dags, learner, plans, sample_sizes, side_conditions, testers
from bndegree_fast.paper.identity import MIN_ACCURACY, CodedIdentityTester, DecisionRule
from bndegree_fast.paper.oracles import MAX_ROW_COUNT, NetworkOracle

EMPTY_GRAPH, CHAIN = ((), ()), ((), (0,))
COPY_NETWORK = CodedNetwork(CHAIN, (np.full((1, 2), 0.5), np.eye(2)))
PROBLEM = plans.TestingProblem((2, 2), 4, Fraction(1, 4))
PLAN = plans.plan_shared_samples(PROBLEM, PAPER_CONSTANTS)


def build_design(run_count, plan=PLAN):
    return sample_sizes.TesterDesign(PAPER_CONSTANTS, plan, run_count, 1, is_verified=False)


def create_oracle():
    return NetworkOracle(COPY_NETWORK, np.random.default_rng(0))


@pytest.mark.parametrize("accepting_count", range(6))
def test_majority_of_five_runs_decides(monkeypatch, accepting_count):
    decisions = [SimpleNamespace(accepted=index < accepting_count) for index in range(5)]
    monkeypatch.setattr(CodedIdentityTester, "test_sample", mock.Mock(side_effect=decisions * 2))
    expected = accepting_count >= 3
    assert testers.simulate_markov_test(COPY_NETWORK, CHAIN, build_design(5), seed=0) is expected
    graph = all_dags.find_accepted_graph(
        create_oracle(), [CHAIN], build_design(5), np.random.default_rng(0)
    )
    assert graph == (CHAIN if expected else None)


def test_first_graph_with_the_most_votes_is_returned(monkeypatch):
    graphs = [EMPTY_GRAPH, CHAIN, ((1,), ())]
    monkeypatch.setattr(all_dags, "_iter_votes", lambda *_: iter(np.eye(3, dtype=bool)))
    assert all_dags.find_accepted_graph(None, graphs, build_design(3), None) == EMPTY_GRAPH


def test_dags_of_twenty_variables_are_counted_and_more_are_rejected(monkeypatch):
    monkeypatch.setattr(all_dags, "bound_dag_count", count_dags := mock.Mock(return_value=math.inf))
    for variable_count in (20, 21):
        with pytest.raises(TooLargeError, match="DAGs"):
            all_dags.enumerate_maximal_dags(variable_count, 1)
    count_dags.assert_called_once_with(20, 1)


@pytest.mark.parametrize(("graph_count", "max_run_count"), [(1000, 2_500_000), (2, 2**24)])
def test_all_dags_test_rejects_work_above_its_limits(monkeypatch, graph_count, max_run_count):
    """The limits are 10¹⁰ evaluated cells and 2²⁷ stored cells; a run has 4 cells per family."""
    monkeypatch.setattr(all_dags, "prepare_decision_rule", mock.Mock(side_effect=LookupError))
    for run_count, error in [(max_run_count, LookupError), (max_run_count + 1, TooLargeError)]:
        with pytest.raises(error):
            all_dags.find_accepted_graph(
                create_oracle(), [CHAIN] * graph_count, build_design(run_count), None
            )


def test_limit_on_rows_applies_to_the_sum_of_the_two_learning_samples():
    plan = PLAN.with_rows([MAX_ROW_COUNT // 2, MAX_ROW_COUNT // 2 + 1])
    with pytest.raises(TooLargeError, match="rows"):
        learner.learn_network(create_oracle(), CHAIN, plan)
    with pytest.raises(TooLargeError, match="rows"):
        testers.prepare_decision_rule(create_oracle(), build_design(1, plan))


def test_smallest_accuracy_is_allowed():
    assert DecisionRule.from_constants(4, MIN_ACCURACY, 10, PAPER_CONSTANTS).sample_size == 10
    with pytest.raises(InputError, match="increase epsilon"):
        DecisionRule.from_constants(4, MIN_ACCURACY / 2, 10, PAPER_CONSTANTS)


@pytest.mark.parametrize(
    ("n", "d", "expected"), [(1, 3, 1), (3, 1, 12), (3, 5, 6), (9, 1, 9**9), (30, 1, 30**30)]
)
def test_dag_count_is_the_smaller_of_its_two_bounds(n, d, expected):
    assert sample_sizes.bound_dag_count(n, d) == expected


def find_tilt(light_weight):
    constants = replace(PAPER_CONSTANTS, light_weight=light_weight)
    return side_conditions.find_witnesses(PROBLEM, replace(PLAN, test_rows=10**9), constants)[0]


@pytest.mark.parametrize("light_weight", [Fraction(101, 100), Fraction(11, 10), Fraction(7, 5)])
def test_tilt_is_the_largest_that_light_cells_allow(light_weight):
    def compute_product(tilt):
        return (1 - tilt) * (1 + light_weight * tilt + (light_weight * tilt) ** 2 / 2)

    tilt = find_tilt(light_weight)
    assert compute_product(tilt * (1 + Fraction(1, 10**5))) < 1 <= compute_product(tilt)


@pytest.mark.parametrize("light_weight", [Fraction(1, 2), Fraction(1)])
def test_light_weight_of_at_most_one_has_no_guarantee(light_weight):
    constants = replace(PAPER_CONSTANTS, light_weight=light_weight)
    assert find_tilt(light_weight) == Fraction(1, 2)
    assert side_conditions.bound_run_error(PROBLEM, PLAN, constants) == 1


@pytest.mark.parametrize("constant", ["cell_floor", "tv_mass_cut"])
def test_zero_constant_has_no_guarantee(constant):
    problem = replace(PROBLEM, distance="tv")
    plan = plans.plan_shared_samples(problem, PAPER_CONSTANTS)
    assert side_conditions.bound_run_error(problem, plan, PAPER_CONSTANTS) <= Fraction(1, 3)
    constants = replace(PAPER_CONSTANTS, **{constant: Fraction(0)})
    assert side_conditions.bound_run_error(problem, plan, constants) == 1


def test_count_outside_the_support_can_determine_false_acceptance():
    """With tv_accuracy = 2/25, a far P may have the mass ε/5 outside S̃. The limit is 9ε/50."""
    problem = replace(PROBLEM, distance="tv", graph_count=7)
    constants = replace(PAPER_CONSTANTS, tv_mass_cut=Fraction(9, 50))
    plan = replace(plans.plan_shared_samples(problem, constants), test_rows=8000)
    actual = side_conditions._bound_false_acceptance(problem, plan, constants, Fraction(2, 5))
    assert float(actual) == pytest.approx(7 * math.exp(-2000 * (1 / 50) ** 2 / (2 / 5)), rel=1e-4)


def test_tilt_is_positive_even_if_no_sample_size_suffices():
    constants = replace(PAPER_CONSTANTS, test_cut=Fraction(2))
    assert side_conditions.find_witnesses(PROBLEM, PLAN, constants)[0] > 0
    assert side_conditions.bound_run_error(PROBLEM, PLAN, constants) == 1


@pytest.mark.parametrize(("distance", "expected"), [("hellinger", 0), ("tv", 7)])
def test_rows_outside_the_support_are_counted_only_in_total_variation(distance, expected):
    plan = plans.plan_shared_samples(replace(PROBLEM, distance=distance), PAPER_CONSTANTS)
    oracle = mock.Mock(wraps=create_oracle(), arities=COPY_NETWORK.arities)
    oracle.draw_sample.return_value = pack_codes(np.array([(0, 1)] * 7 + [(0, 0)] * 3), [2, 2])
    _, [run] = testers.run_markov_test(
        oracle, CHAIN, build_design(1, plan), np.random.default_rng(0)
    )
    assert run.identity.outside_count == expected
