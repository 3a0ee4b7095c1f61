"""The values that each stage of the test passes to the next, against exact values."""

import math
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest

from bndegree_fast.data.packed import pack_codes
from bndegree_fast.degree import decision, misfit
from bndegree_fast.degree.components import likelihood, witness
from bndegree_fast.degree.evidence import LikelihoodEvidence, NoEvidence, NotRun, Thresholds
from bndegree_fast.degree.hypotheses import DegreeLimit
from bndegree_fast.degree.scan import scan_degrees
from bndegree_fast.degree.witness import streaming
from bndegree_fast.degree.witness.sets import Witness
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.search.bounds import UpperBound
from bndegree_reference.degree.tails import compute_tail_quantile
from tests.degree.splits import build_split

THRESHOLDS = Thresholds(math.log(0.05), 0.0)


def build_copy_split(variable_count=2):
    sample = {(0,) * variable_count: 500, (1,) * variable_count: 500}
    return build_split(sample, sample, [2] * variable_count)


def test_likelihood_bound_is_tightened_to_a_twentieth_of_the_gap():
    split, hypothesis = build_copy_split(), mock.Mock()
    hypothesis.learn_graph.return_value = ((), ())
    hypothesis.bound_likelihood.return_value = UpperBound(0.0, "")
    likelihood.run_likelihood_test(split, hypothesis, THRESHOLDS, Budget())
    expected = 0.95 * -1000 * math.log(4) + 0.05 * likelihood.compute_log_predictive(split)
    assert hypothesis.bound_likelihood.call_args.args[-1] == pytest.approx(expected)


@pytest.mark.parametrize("degree", [0, 1, 3])
def test_witness_is_selected_only_if_the_budget_covers_the_smallest_one(monkeypatch, degree):
    split = build_copy_split(14)
    cost = Witness(tuple(range(degree + 2))).estimate_cost(np.full(14, 2), degree, 256)
    monkeypatch.setattr(witness, "select_witness", lambda *_: None)
    monkeypatch.setattr(witness, "estimate_min_streaming_cost", lambda *_: math.inf)
    for factor, expected in [(4.99, NotRun), (5.01, NoEvidence)]:
        budget = Budget(factor * cost)
        outcome = witness.run_witness_test(split, DegreeLimit(degree), THRESHOLDS, budget)
        assert isinstance(outcome, expected)


@pytest.mark.parametrize(
    ("rejected_degrees", "tested_degree", "expected"),
    [({1}, 2, True), ({1}, 0, False), ({0}, 0, False), ({0, 1}, 0, True)],
)
def test_promise_is_tested_unless_a_subclass_was_not_rejected(
    monkeypatch, rejected_degrees, tested_degree, expected
):
    def run_component_tests(split, hypothesis, alpha):
        log_p = -9 if hypothesis.degree in rejected_degrees else 0
        return {"likelihood": LikelihoodEvidence(log_p, 1, "")}

    monkeypatch.setattr(decision, "run_component_tests", run_component_tests)
    criteria = decision.Criteria(0.1, 0.05, "hellinger", assume_degree=1)
    actual = decision.is_promise_rejected(build_copy_split(4), criteria, DegreeLimit(tested_degree))
    assert actual == expected


@pytest.mark.parametrize(
    ("promised_bound", "estimate", "expected"),
    [(0.9, 10**6, 10**6), (0.9, 2000, 5000), (0.3, 10**6, 5000), (0.3, 3000, 3000)],
)
def test_required_row_count_is_extrapolated_if_refuted_or_lower_under_the_promise(
    monkeypatch, promised_bound, estimate, expected
):
    monkeypatch.setattr(decision, "bound_hellinger_distance", lambda *_: 0.5)
    monkeypatch.setattr(decision, "bound_hellinger_under_promise", lambda *_: promised_bound)
    monkeypatch.setattr(decision, "estimate_sample_size", lambda *_: estimate)
    monkeypatch.setattr(decision, "extrapolate_sample_size", lambda *_: 5000)
    split, criteria = build_copy_split(), decision.Criteria(0.1, 0.05, "hellinger", 1)
    actual = decision.build_decision(split, split.fit_model(((), ())), {}, criteria, 0.05, False)
    assert (actual.verdict, actual.required_row_count) == ("inconclusive", expected)
    assert actual.distance_bound == min(promised_bound, 0.5)


def test_scan_decides_every_degree_up_to_its_limit():
    scan = scan_degrees(build_copy_split(6), 5, decision.Criteria(0.1, 0.05, "hellinger"))
    assert (scan.min_degree, len(scan.decisions)) == (1, 6)


def test_explained_fraction_of_one_of_two_copies_is_a_half():
    actual = misfit.estimate_explained_fraction(build_copy_split(3), ((), (0,), ()))
    assert actual == pytest.approx(0.5, abs=0.01)


def test_critical_values_divide_the_target_among_the_stages():
    table = pack_codes(np.zeros((1000, 3), dtype=np.int64), [2] * 3)
    screen = streaming.SummaryScreen(table, 1, log_target=math.log(1 / 100))
    assert screen.stage_words.tolist() == [4, 8, 16]
    expected = float(compute_tail_quantile(4, Fraction(1, 100 * 2 * 3)))
    assert expected <= screen.critical_values[-1] <= expected + 1e-6


def test_streaming_cost_counts_every_query():
    assert streaming.estimate_min_streaming_cost(101, 4, 2) == 4 * 4950 * 100


@pytest.mark.parametrize(("first_row_count", "expected"), [(0, [4, 8, 16]), (300, [8, 16])])
def test_stages_below_the_first_row_count_are_skipped(first_row_count, expected):
    screen = streaming.SummaryScreen(pack_codes(np.zeros((1000, 3), int), [2] * 3), 1, -5)
    target = "bndegree_fast.degree.witness.streaming_kernels.screen_parent_sets"
    with mock.patch(target, return_value=0) as screen_sets:
        list(screen.iter_remaining_sets(np.zeros(1000, int), (), np.arange(3), first_row_count))
    assert screen_sets.call_args.args[4].tolist() == expected


@pytest.mark.parametrize("uses_parity", [False, True])
def test_every_parent_set_of_every_member_is_screened_once(monkeypatch, uses_parity):
    calls = []

    def iter_all_sets(self, summary, fixed, pool, first_row_count):
        calls.append(first_row_count)
        yield np.array(pool)[:, None], 0

    monkeypatch.setattr(streaming.SummaryScreen, "iter_remaining_sets", iter_all_sets)
    codes = np.array([(x, y, x ^ y, 0, 1) for x, y in np.ndindex(2, 2)] * 50)
    table = pack_codes(codes, [2] * 5)
    screen = streaming.SummaryScreen(table, 1, -5)
    batches = streaming._iter_remaining_queries(screen, table, Witness((0, 1, 2), uses_parity))
    actual = [(child, *row) for child, parent_sets, _ in batches for row in parent_sets.tolist()]
    assert sorted(actual) == [(child, v) for child, v in np.ndindex(3, 5) if v != child]
    # The summary's correlation is 1, so the predicted log-likelihood ratio is 1/2 per row.
    assert calls == pytest.approx([screen.critical_values[-1]] * 3)


@pytest.mark.parametrize("noise", [0.2, 0.4])
def test_first_stage_follows_the_squared_correlation(monkeypatch, noise):
    iter_sets = mock.Mock(return_value=[])
    monkeypatch.setattr(streaming.SummaryScreen, "iter_remaining_sets", iter_sets)
    counts = np.array([0.75 * (1 - noise), 0.75 * noise, 0.25 * noise, 0.25 * (1 - noise)]) * 400
    codes = np.repeat([(x, y, 0) for x, y in np.ndindex(2, 2)], counts.round().astype(int), axis=0)
    table = pack_codes(codes, [2] * 3)
    screen = streaming.SummaryScreen(table, 1, -5)
    list(streaming._iter_remaining_queries(screen, table, Witness((0, 1))))
    expected = screen.critical_values[-1] / np.corrcoef(codes[:, :2].T)[0, 1] ** 2
    assert iter_sets.call_args.args[-1] == pytest.approx(expected)
