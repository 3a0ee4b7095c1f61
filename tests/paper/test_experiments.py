"""Confidence intervals of the experiments, against exact values."""

import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import bndegree as bn
import bndegree_reference as exact
from bndegree_fast.paper import experiments, testers
from tests.paper.networks import build_chain
from tests.rates import FALSE_ALARM_RATE

paper = bn.paper
TRUTH = [0.05, 0, 0.25, 0.7]


@pytest.mark.compares(
    fast=[experiments.estimate_probability, testers.simulate_markov_test],
    reference=[exact.acceptance_probability],
)
def test_acceptance_interval_covers_the_sum_over_all_samples():
    constants = exact.Constants(mass_factor=Fraction(1, 3), test_cut=Fraction(1, 4))
    arguments = {"X0": []}, 1, (3, 2, 2)
    expected = exact.acceptance_probability(build_chain(exact, 1), *arguments, constants=constants)
    result = paper.acceptance_probability(
        build_chain(bn, 1), *arguments, constants=constants, trials=1500, alpha=FALSE_ALARM_RATE
    )
    assert result.low < float(expected) < result.high < result.low + 0.15


def test_result_does_not_depend_on_the_executor():
    p = build_chain(bn, 2)
    calls = [
        lambda **options: paper.acceptance_probability(
            p, {}, 0.5, (9, 9, 9), trials=120, **options
        ),
        lambda **options: paper.estimate_acceptance_probability(
            lambda seed: seed % 3 == 0, **options
        ),
        lambda **options: paper.estimate_chi2_quantile(TRUTH, 1000, 1, 0.1, **options),
    ]
    with ThreadPoolExecutor(2) as executor:
        for call in calls:
            assert call() == call(executor=executor) != call(seed=1)


def accept_without_a_success(probability, size, seed):
    return np.random.default_rng(seed).random() < (1 - probability) ** size


@pytest.mark.checks_property(fast=[experiments.search_sample_size])
def test_sample_size_interval_covers_the_closed_form():
    result = paper.find_sample_size(
        accept_without_a_success, 0, 0.01, trials=1000, alpha=FALSE_ALARM_RATE
    )
    expected = math.ceil(math.log(3) / -math.log1p(-0.01))
    assert expected / 2 < result.low <= expected <= result.high < 2 * expected
    assert result.low <= result.value <= result.high


def test_sample_size_is_a_lower_bound_if_the_largest_size_fails():
    result = paper.find_sample_size(lambda p, size, seed: False, 0, 1, max_size=50, trials=100)
    assert (result.low, result.high, result.is_lower_bound) == (51, math.inf, True)


@pytest.mark.checks_property(fast=[experiments.sample_chi2_errors])
@pytest.mark.parametrize("estimator", [2, lambda counts: (counts + 2) / (counts.sum() + 8)])
def test_tail_and_quantile_intervals_cover_the_exact_values(estimator):
    errors, options = paper.add_k_errors(TRUTH, 40, 2), {"trials": 5000, "alpha": FALSE_ALARM_RATE}
    tail = paper.estimate_chi2_tail(TRUTH, 40, estimator, 0.1, **options)
    expected = sum(mass for value, mass in errors.items() if value > 0.1)
    assert tail.low < expected < tail.high < tail.low + 0.08
    quantile = paper.estimate_chi2_quantile(TRUTH, 40, estimator, 0.1, **options)
    assert quantile.low <= paper.add_k_quantile(TRUTH, 40, 2, 0.1) <= quantile.high
    assert quantile.high < 1.4 * quantile.low


@pytest.mark.checks_property(fast=[experiments.estimate_quantile])
@pytest.mark.parametrize(("size", "delta"), [(1, 0.5), (10, 0.01), (30, 0.9), (200, 0.1)])
def test_quantile_limits_are_the_tightest_valid_order_statistics(size, delta):
    """For a continuous variable, the number of values below the quantile is binomial."""
    result = experiments.estimate_quantile(np.arange(1.0, size + 1), delta, 0.1)
    below, high = stats.binom(size, 1 - delta), min(result.high, size + 1)
    assert below.cdf(result.low - 1) <= 0.05 < below.cdf(result.low)
    assert below.sf(high - 1) <= 0.05 < below.sf(high - 2)
    assert result.is_lower_bound == math.isinf(result.high)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: paper.estimate_acceptance_probability(lambda seed: 0.3), "must return a bool"),
        (lambda: paper.estimate_acceptance_probability(None), "tester must be callable"),
        (lambda: paper.estimate_acceptance_probability(bool, executor=2), "executor must be"),
        (lambda: paper.estimate_acceptance_probability(bool, trials=10**9), "trials must be"),
        (lambda: paper.estimate_chi2_tail(TRUTH, 9, lambda counts: counts, 1), "sum to 1"),
        (lambda: paper.estimate_chi2_tail(TRUTH, 10**11, 1, 1), "samples must be <="),
        (lambda: paper.estimate_chi2_quantile(TRUTH, 9, 1, 0), "delta must be"),
    ],
)
def test_invalid_argument_names_its_cause(call, message):
    with pytest.raises(bn.InputError, match=message):
        call()
