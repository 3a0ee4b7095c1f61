"""The χ² bound, the promise bound and the violations, summed over every sample of tiny cases."""

import math
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pytest

from bndegree_fast.degree import decision, misfit
from bndegree_fast.degree.components.likelihood import run_likelihood_test
from bndegree_fast.degree.distance import promise
from bndegree_fast.degree.evidence import NodeEvidence, Thresholds
from bndegree_fast.degree.hypotheses import DegreeLimit, GivenGraph
from bndegree_fast.degree.witness import moments, nodes, permutation, refinement
from bndegree_fast.degree.witness.contingency import build_contingency_table
from bndegree_fast.degree.witness.queries import CIQuery
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.search.bounds import UpperBound
from bndegree_reference.degree.witness import compute_permutation_p_value
from tests.degree.splits import build_split, compute_probability, enumerate_samples
from tests.differential.strategies import Case

CELLS = list(product(range(2), repeat=2))
COPY_SAMPLE = Counter({(0, 0): 20, (1, 1): 20})
ALPHA = 0.3


@cache
def enumerate_likelihood_outcomes(row_count=12):
    thresholds, outcomes = Thresholds(math.log(ALPHA), math.inf), []
    for sample in enumerate_samples(CELLS, row_count):
        split = build_split(COPY_SAMPLE, sample, [2, 2])
        outcomes.append((sample, run_likelihood_test(split, DegreeLimit(0), thresholds, Budget())))
    return outcomes


def compute_misfit_failure_rate():
    """Maximize the failure rate over noisy copies, for which the uniform Q is nearest."""
    bounds = [
        (sample, misfit.bound_chi2_divergence({"likelihood": outcome}, ALPHA))
        for sample, outcome in enumerate_likelihood_outcomes()
    ]
    rates = []
    for correlation in (0, 0.3, 0.6, 0.8, 0.9, 1):
        p = {(x, y): (1 + correlation * (-1) ** (x + y)) / 4 for x, y in CELLS}
        rates.append(sum(compute_probability(s, p) for s, b in bounds if b > correlation**2))
    return max(rates), max(bound for _, bound in bounds)


@pytest.mark.checks_property(fast=[misfit.bound_chi2_divergence])
def test_chi2_bound_failure_rate_is_at_most_alpha():
    rate, max_bound = compute_misfit_failure_rate()
    assert rate <= ALPHA
    assert max_bound > 0.2


def test_chi2_failure_rate_detects_a_confidence_term_with_the_wrong_sign(monkeypatch):
    def bound_with_wrong_sign(log_p, row_count, delta):
        return max(-2 * math.log(delta) - log_p, 0) / row_count

    monkeypatch.setattr(misfit, "bound_renyi_divergence", bound_with_wrong_sign)
    assert compute_misfit_failure_rate()[0] > ALPHA


def compute_promise_failure_rate(row_count=7):
    """Maximize the failure rate over product distributions with one state outside S."""
    train_sample, bounds = Counter({(0, 0): 9, (0, 1): 3, (1, 0): 3, (1, 1): 1}), []
    for sample in enumerate_samples([*CELLS, (0, 2)], row_count):
        split = build_split(train_sample, sample, [2, 3])
        model = split.fit_model(((), ()))
        bounds.append((sample, promise.bound_hellinger_under_promise(split, model, 0, ALPHA)))
    first, second = (cpt[0] for cpt in model.network.cpts)
    rates = []
    for a, b, outside in product((0, 0.25, 0.5, 0.9), (0, 0.25, 0.5, 0.9), (0, 0.1, 0.5, 0.7, 0.8)):
        p = {(x, y): (1 - outside) * (1 - a, a)[x] * (1 - b, b)[y] for x, y in CELLS}
        affinity = sum(math.sqrt(p[x, y] * first[x] * second[y]) for x, y in CELLS)
        p[0, 2] = outside  # One row represents all rows outside S.
        distance = math.sqrt(max(1 - affinity, 0))
        rates.append(sum(compute_probability(s, p) for s, bound in bounds if bound < distance))
    return max(rates), min(bound for _, bound in bounds)


@pytest.mark.checks_property(fast=[promise.bound_hellinger_under_promise])
def test_promise_bound_failure_rate_is_at_most_alpha():
    rate, min_bound = compute_promise_failure_rate()
    assert rate <= ALPHA
    assert min_bound < 1


@pytest.mark.parametrize(
    ("name", "mutant"),
    [
        ("bound_mean", lambda *_: 0.0),
        ("_bound_test_likelihood", lambda *_: UpperBound(-100.0, "not a bound")),
    ],
)
def test_promise_failure_rate_detects_a_missing_term(monkeypatch, name, mutant):
    monkeypatch.setattr(promise, name, mutant)
    assert compute_promise_failure_rate()[0] > ALPHA


def compute_familywise_error_rate(monkeypatch, variable_count, row_count, alpha):
    """Sum over all samples of independent fair bits. Only the deterministic methods take part."""
    monkeypatch.setattr(decision, "COMPONENT_TESTS", {"witness": decision.run_witness_test})
    monkeypatch.setattr(refinement, "estimate_moment_cost", lambda _: 0)
    final_progress = permutation.PermutationProgress(5, permutation.EXCEEDANCE_LIMIT)
    monkeypatch.setattr(refinement, "run_permutations", lambda *_: final_progress)
    cells, rate = list(product(range(2), repeat=variable_count)), 0
    for sample in enumerate_samples(cells, row_count):
        split = build_split({cells[0]: 1, cells[-1]: 1}, sample, [2] * variable_count)
        outcome = decision.run_component_tests(split, GivenGraph(((),) * variable_count), alpha)[
            "witness"
        ]
        if isinstance(outcome, NodeEvidence) and outcome.violations:
            rate += compute_probability(sample, dict.fromkeys(cells, 1 / len(cells)))
    return rate


def compute_exact_permutation_log_p(table, _tilts):
    cells = zip(table.states.tolist(), table.contexts.tolist(), strict=True)
    sample = dict(zip(cells, table.counts.tolist(), strict=True))
    return math.log(compute_permutation_p_value(sample, (0, [1], [])) / 10)


@pytest.fixture
def exact_query_p_values(monkeypatch):
    """Give an exact p-value the whole weight of its query, which leaves the adjustment to test."""
    monkeypatch.setattr(refinement, "compute_moment_log_p", compute_exact_permutation_log_p)
    monkeypatch.setattr(decision, "adjust_component_p_value", lambda log_p, _: log_p)


def test_violations_have_a_familywise_error_rate_of_at_most_alpha(
    monkeypatch, exact_query_p_values
):
    assert 0 < compute_familywise_error_rate(monkeypatch, 2, 8, ALPHA) <= ALPHA
    assert compute_familywise_error_rate(monkeypatch, 3, 5, 0.11) <= 0.11


def test_familywise_error_rate_detects_unadjusted_queries(monkeypatch, exact_query_p_values):
    monkeypatch.setattr(nodes, "adjust_node_p_value", lambda log_p, *_: log_p)
    assert compute_familywise_error_rate(monkeypatch, 3, 5, 0.11) > 0.11


def test_conditional_e_values_have_mean_one():
    cells, means = list(product(range(3), range(2))), np.zeros(len(moments.TILTS))
    p = {(x, y): (0.5, 0.3, 0.2)[x] * (0.4, 0.6)[y] for x, y in cells}
    for sample in enumerate_samples(cells, 6):
        table = build_contingency_table(Case([3, 2], sample, True).table, CIQuery(0, (1,), ()))
        e_values = np.exp(moments.compute_log_e_values(table, moments.TILTS))
        means += compute_probability(sample, p) * e_values
    assert ((means > 0.999) & (means <= 1)).all()
