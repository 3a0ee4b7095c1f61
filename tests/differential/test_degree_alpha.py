"""Every division of α, against the reference, and at the point where each one is applied."""

import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bndegree as bn
from bndegree_fast.degree import alpha, decision, misfit, scan
from bndegree_fast.degree.components import witness as witness_component
from bndegree_fast.degree.distance import bound, promise
from bndegree_fast.degree.evidence import (
    LikelihoodEvidence,
    NoEvidence,
    Thresholds,
    WitnessEvidence,
)
from bndegree_fast.degree.hypotheses import DegreeLimit, GivenGraph
from bndegree_fast.degree.witness import nodes, refinement, streaming
from bndegree_fast.degree.witness.permutation import PermutationProgress
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.stats.tails import compute_tail_quantile
from bndegree_reference.degree import alpha as exact
from bndegree_reference.degree import witness as exact_witness
from tests.degree.splits import build_split, create_closed_form_refiner
from tests.differential.strategies import Case, compute_log

LEVELS = st.sampled_from([Fraction(1), Fraction(1, 20), Fraction(1, 10**300)])
CRITERIA = decision.Criteria(0.2, 0.05, "hellinger")
ADJUSTMENTS = ("component", "witness", "node", "query", "summary", "full_query")
ALLOCATIONS = ("distance", "promise", "misfit", "scan")


@pytest.mark.compares(
    fast=[getattr(alpha, f"adjust_{name}_p_value") for name in ADJUSTMENTS],
    reference=[getattr(exact, f"adjust_{name}_p_value") for name in ADJUSTMENTS],
)
@given(LEVELS, st.integers(1, 10**7))
def test_adjusted_p_values_equal_reference(p_value, query_count):
    calls = [
        ("summary", (query_count,), {}),
        ("full_query", (), {}),
        *(("component", (name,), {}) for name in alpha.TEST_ALPHA_WEIGHTS),
        *(("query", (name,), {}) for name in alpha.QUERY_ALPHA_WEIGHTS),
        *(("node", (size, query_count), {}) for size in alpha.NODE_ALPHA_WEIGHTS),
        *(
            ("witness", (), {"is_full_set": is_full_set, "has_full_set": has_full_set})
            for is_full_set, has_full_set in [(False, False), (False, True), (True, True)]
        ),
    ]
    for name, arguments, keywords in calls:
        function_name = f"adjust_{name}_p_value"
        expected = compute_log(getattr(exact, function_name)(p_value, *arguments, **keywords))
        actual = getattr(alpha, function_name)(compute_log(p_value), *arguments, **keywords)
        assert expected <= actual <= expected + 1e-9


@pytest.mark.compares(
    fast=[getattr(alpha, f"allocate_{name}_alpha") for name in ALLOCATIONS],
    reference=[getattr(exact, f"allocate_{name}_alpha") for name in ALLOCATIONS],
)
@given(LEVELS, st.integers(1, 20))
def test_allocations_equal_reference_and_sum_to_alpha(level, bound_count):
    events = {
        "distance": alpha.DISTANCE_ALPHA_WEIGHTS,
        "promise": alpha.PROMISE_ALPHA_WEIGHTS,
        "misfit": alpha.MISFIT_ALPHA_WEIGHTS,
        "scan": [bound_count] * bound_count,
    }
    for name in ALLOCATIONS:
        parts = [getattr(exact, f"allocate_{name}_alpha")(level, event) for event in events[name]]
        assert sum(parts) == level
        for event, expected in zip(events[name], parts, strict=True):
            actual = getattr(alpha, f"allocate_{name}_alpha")(float(level), event)
            assert expected * (1 - Fraction(1, 10**9)) <= actual <= expected


def build_copy_sample(variable_count, count):
    """Return a sample in which X1 copies X0 and every further bit is exactly independent."""
    rows = np.ndindex((2,) * (variable_count - 1))
    return {(row[0], *row): count for row in rows}


def compute_copy_log_p(sample):
    """Return the exact closed-form ln p of X1 against X0."""
    known_states = [range(2)] * len(next(iter(sample)))
    return float(exact_witness.compute_closed_form_log_p(sample, (1, [0], []), known_states))


def run_witness_test(split, hypothesis):
    return decision.run_component_tests(split, hypothesis, 0.05)["witness"]


@pytest.mark.checks_property(fast=[decision.run_component_tests, decision.combine_p_values])
@pytest.mark.parametrize(
    ("name", "expected"), [("witness", 0.002), ("collisions", 0.0025), ("likelihood", 0.01)]
)
def test_component_p_value_is_divided_by_its_weight(monkeypatch, name, expected):
    for component in decision.COMPONENT_TESTS:
        outcome = LikelihoodEvidence(math.log(0.001), 1, "") if component == name else NoEvidence()
        monkeypatch.setitem(decision.COMPONENT_TESTS, component, lambda *_, result=outcome: result)
    assert bn.degree_test(np.eye(3, dtype=int), 0).p_value == pytest.approx(expected, rel=1e-9)


@pytest.mark.checks_property(fast=[witness_component.run_witness_test])
@pytest.mark.parametrize(
    ("variable_count", "is_selected", "weight"),
    [(2, True, 1 / 4), (2, False, 3 / 4), (13, True, 1)],
)
def test_witness_p_value_is_the_closed_form_over_all_weights(
    monkeypatch, variable_count, is_selected, weight
):
    sample = build_copy_sample(variable_count, 200 if variable_count == 2 else 1)
    selected = witness_component.Witness((0, 1)) if is_selected else None
    monkeypatch.setattr(witness_component, "select_witness", lambda *_: selected)
    evidence = run_witness_test(build_split(sample, sample, [2] * variable_count), DegreeLimit(0))
    expected = compute_copy_log_p(sample) - math.log(1 / 2 * weight * 1 / 10)
    assert expected <= evidence.log_p <= expected + 1e-6


@pytest.mark.checks_property(fast=[nodes.run_node_tests])
def test_node_p_value_is_multiplied_by_the_number_of_queries():
    sample = build_copy_sample(3, 100)
    evidence = run_witness_test(build_split(sample, sample, [2] * 3), GivenGraph(((),) * 3))
    expected = compute_copy_log_p(sample) - math.log(1 / 2 * 1 / 2 * 1 / 6 * 1 / 10)
    assert expected <= evidence.log_p <= expected + 1e-6
    assert [violation.log_p for violation in evidence.violations] == [evidence.log_p]


@pytest.mark.parametrize(
    ("moment_p_value", "permutation_count", "expected"),
    [(1e-30, 5, 1e-30 / (1 / 10)), (1.0, 5000, 5 / 5000 / (4 / 5))],
)
def test_moment_and_permutation_p_values_are_divided_by_their_weights(
    monkeypatch, moment_p_value, permutation_count, expected
):
    monkeypatch.setattr(refinement, "estimate_moment_cost", lambda _: 0)
    monkeypatch.setattr(refinement, "compute_moment_log_p", lambda *_: math.log(moment_p_value))
    progress = PermutationProgress(permutation_count, exceedance_count=5)
    monkeypatch.setattr(refinement, "run_permutations", lambda *_: progress)
    monkeypatch.setattr(witness_component, "select_witness", lambda *_: None)
    sample = dict.fromkeys(np.ndindex(2, 2), 5)
    evidence = run_witness_test(build_split(sample, sample, [2, 2]), DegreeLimit(0))
    assert evidence.log_p == pytest.approx(math.log(expected / (1 / 2 * 3 / 4)), abs=1e-9)


def record_calls(monkeypatch, module, name):
    function, calls = getattr(module, name), []

    def record_call(*arguments, **keywords):
        calls.append((*arguments, *keywords.values()))
        return function(*arguments, **keywords)

    monkeypatch.setattr(module, name, record_call)
    return calls


@pytest.mark.checks_property(fast=[decision.decide_hypothesis, decision.build_decision])
def test_each_failure_event_of_the_distance_bound_gets_its_weight(monkeypatch):
    names = ("bound_poisson_affinity", "bound_mean", "bound_affinity_on_frequent_cells")
    poisson, means, frequent = (record_calls(monkeypatch, bound, name) for name in names)
    sample = build_copy_sample(3, 100)
    decision.decide_hypothesis(build_split(sample, sample, [2] * 3), DegreeLimit(1), CRITERIA)
    deltas = [call[-1] for call in (*poisson, *means, frequent[-1])]
    assert deltas == pytest.approx([0.0325, 0.0025, 0.005, 0.01], rel=1e-9)


@pytest.mark.checks_property(fast=[scan.scan_degrees])
def test_scan_divides_alpha_among_its_distinct_networks(monkeypatch):
    calls = record_calls(monkeypatch, decision, "bound_hellinger_distance")
    chi2_calls = record_calls(monkeypatch, scan, "bound_chi2_divergence")
    sample = build_copy_sample(3, 100)
    result = scan.scan_degrees(build_split(sample, sample, [2] * 3), 2, CRITERIA)
    assert (result.min_degree, result.network_count) == (1, 2)
    assert [call[-1] for call in calls] == pytest.approx([0.025] * 2, rel=1e-9)
    assert [call[-1] for call in chi2_calls] == pytest.approx([0.05 / 3] * 3, rel=1e-9)


@pytest.mark.checks_property(fast=[decision.select_distance_split, decision.is_promise_rejected])
def test_each_failure_event_under_a_promise_gets_its_weight(monkeypatch):
    calls = [
        record_calls(monkeypatch, decision, "bound_hellinger_distance"),
        record_calls(monkeypatch, promise, "bound_mean"),
        record_calls(monkeypatch, promise, "bound_affinity_under_promise"),
    ]
    sample, criteria = build_copy_sample(3, 100), replace(CRITERIA, assume_degree=1)
    decision.decide_hypothesis(build_split(sample, sample, [2] * 3), DegreeLimit(1), criteria)
    assert [call[-1] for [call] in calls] == pytest.approx([0.045, 0.0025, 0.0025], rel=1e-9)


@pytest.mark.parametrize(
    ("outcome", "delta"),
    [
        (LikelihoodEvidence(-100, 50, ""), 0.025),
        (WitnessEvidence(-100, (), False, 0, (), 50), 0.0125),
        (WitnessEvidence(-100, (), False, 0, (), 50, is_full_set=True), 0.0125),
    ],
)
def test_each_source_of_the_chi2_bound_gets_its_weight(outcome, delta):
    expected = math.expm1((100 + 2 * math.log(delta)) / 50)
    assert misfit.bound_chi2_divergence({"": outcome}, 0.05) == pytest.approx(expected, rel=1e-9)


def test_summary_and_full_query_of_a_wide_witness_get_their_weights(monkeypatch):
    sample = build_copy_sample(3, 256)
    split, table = build_split(sample, sample, [2] * 3), Case([2] * 3, Counter(sample), False).table
    screen = streaming.SummaryScreen(table, 1, math.log(0.01))
    assert screen.stage_words.tolist() == [4, 8, 16]
    assert screen.critical_values[4] == pytest.approx(compute_tail_quantile(4, 0.01 / 2 / 3))
    query = nodes.CIQueries(np.array([0]), np.array([[1]]), np.array([[2]])).get_query(0)
    monkeypatch.setattr(streaming, "bound_queries", lambda *_: (math.log(0.001), query))
    arguments = split.state_space, Thresholds(-3, 0), create_closed_form_refiner(), Budget()
    witness = witness_component.Witness((0, 1, 2))
    evidence = streaming.evaluate_wide_witness((table, table), witness, 1, *arguments)
    assert evidence.log_p == pytest.approx(math.log(0.002))
