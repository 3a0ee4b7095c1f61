"""Add-K, the hard family and the recurrence, against the reference."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import bndegree_reference as exact
from bndegree.testing import strategies
from bndegree.testing.plain_data import to_float
from bndegree.testing.strategies import distributions, networks
from bndegree_fast.inference.ordering import compute_sweep_cliques
from bndegree_fast.paper import estimator, hard_family, recurrence
from bndegree_reference.paper import sampling
from tests.differential.paper_cases import approx, assert_same_cpts, to_coded, to_mask

SMOOTHINGS = st.sampled_from([0, Fraction(1, 2), 1, 5])
RARE_MASSES = st.sampled_from([0, Fraction(1, 10**9), Fraction(1, 48), Fraction(1, 2), 1])
DELTAS = st.fractions(Fraction(1, 1000), 1, max_denominator=1000)


@pytest.mark.compares(fast=[estimator.estimate_add_k], reference=[exact.add_k])
@given(strategies.counts(max_count=10**12), SMOOTHINGS)
def test_add_k_equals_reference(counts, k):
    assume(k or any(counts))
    expected = [*map(float, exact.add_k(counts, k))]
    assert estimator.estimate_add_k(np.array(counts), k) == approx(expected, absolute=0)


@pytest.mark.compares(
    fast=[estimator.enumerate_outcomes, estimator.count_outcomes],
    reference=[sampling.enumerate_outcomes],
)
@given(distributions(), st.integers(0, 7))
def test_outcomes_equal_reference(p, size):
    expected, truth = dict(sampling.enumerate_outcomes(p, size)), np.array(p, dtype=float)
    counts, logs = estimator.enumerate_outcomes(truth, size)
    assert len(counts) == len(expected) == estimator.count_outcomes(truth, size)
    probabilities = [float(expected[tuple(row)]) for row in counts.tolist()]
    assert np.exp(logs) == approx(probabilities, absolute=0)


@pytest.mark.compares(
    fast=[
        estimator.compute_error_distribution,
        estimator.compute_risk,
        estimator.compute_error_quantile,
        estimator.compute_chi2_terms,
    ],
    reference=[exact.add_k_errors, exact.add_k_risk, exact.add_k_quantile],
)
@given(distributions(), st.integers(0, 6), SMOOTHINGS, st.data())
def test_distribution_risk_and_quantiles_of_add_k_equal_reference(p, size, k, data):
    assume(k or size)
    arguments, expected = (np.array(p, dtype=float), size, float(k)), exact.add_k_errors(p, size, k)
    actual = estimator.compute_error_distribution(*arguments)
    # Floats may merge values that agree to 14 digits, so the distributions are compared by tails.
    for value in map(float, expected):
        for limit in (value * (1 - 1e-7) - 1e-28, value * (1 + 1e-7) + 1e-28):
            tails = [
                sum(m for v, m in errors.items() if v > limit) for errors in (actual, expected)
            ]
            assert tails[0] == approx(float(tails[1]), absolute=0)
    mean = sum(value * probability for value, probability in expected.items())
    assert exact.add_k_risk(p, size, k) == mean
    assert estimator.compute_risk(*arguments) == approx(float(mean))
    # A δ equal to a tail is a tie. Floats cannot separate tails that are almost equal.
    tails = [sum(list(expected.values())[index:]) for index in range(len(expected) + 1)]
    delta = data.draw(st.sampled_from(tails) | DELTAS)
    assume(all(tail == delta or abs(tail - delta) > delta / 10**10 for tail in tails))
    quantile = float(exact.add_k_quantile(p, size, k, delta))
    assert estimator.compute_error_quantile(*arguments, float(delta)) == approx(quantile)


@given(distributions(2, True) | distributions(3, True), st.integers(200, 260), SMOOTHINGS)
def test_risk_with_truncated_binomial_tails_equals_reference(p, size, k):
    assume(max(mass.denominator for mass in p) < 100)
    actual = estimator.compute_risk(np.array(p, dtype=float), size, float(k))
    assert actual == approx(float(exact.add_k_risk(p, size, k)))


@pytest.mark.compares(
    fast=[estimator.compute_add_k_bound, estimator.choose_smoothing, estimator.bound_minimax_chi2],
    reference=[exact.add_k_bound, exact.choose_smoothing, exact.bound_minimax_chi2],
)
@given(st.integers(1, 10**6), st.integers(1, 10**12), DELTAS)
def test_closed_form_bounds_equal_reference(state_count, size, delta):
    k, bound = exact.add_k_bound(state_count, size, delta)
    assert estimator.compute_add_k_bound(state_count, size, delta) == (k, float(bound))
    smoothing = to_float(exact.choose_smoothing(state_count, delta))
    assert estimator.choose_smoothing(state_count, delta) == approx(smoothing)
    lower_bound = to_float(exact.bound_minimax_chi2(state_count, size, delta))
    assert estimator.bound_minimax_chi2(state_count, size, delta) == approx(lower_bound)


@pytest.mark.compares(fast=[estimator.bound_add_k_chi2], reference=[exact.bound_add_k_chi2])
@given(st.integers(1, 8), st.integers(1, 1000), SMOOTHINGS.filter(bool), DELTAS)
def test_upper_bound_for_any_k_equals_reference(state_count, size, k, delta):
    expected = to_float(exact.bound_add_k_chi2(state_count, size, k, delta))
    actual = estimator.bound_add_k_chi2(state_count, size, float(k), delta)
    assert actual == approx(expected)


@pytest.mark.compares(
    fast=[hard_family.build_hidden_point_network, hard_family.compute_hidden_point_risk],
    reference=[exact.hidden_point_network, exact.hidden_point_risk],
)
@given(st.lists(st.integers(0, 1), max_size=70), RARE_MASSES, st.integers(0, 50))
def test_hard_family_equals_reference(hidden, rare, size):
    actual = hard_family.build_hidden_point_network(hidden, float(rare))
    assert_same_cpts(actual, exact.hidden_point_network(hidden, rare))
    risk = hard_family.compute_hidden_point_risk(len(hidden) + 1, float(rare), size)
    assert risk == approx(to_float(exact.hidden_point_risk(len(hidden) + 1, rare, size)))


@pytest.mark.compares(
    fast=[recurrence.compute_recurrence, compute_sweep_cliques], reference=[exact.recurrence]
)
@given(networks(), st.sampled_from([None, None, 0, Fraction(1, 100)]), st.data())
def test_every_term_of_the_recurrence_equals_reference(p, beta, data):
    q, tau = (
        data.draw(strategies.hypotheses(p, same_graph=True)),
        data.draw(strategies.thresholds(p)),
    )
    support = data.draw(st.none() | strategies.supports(p.arities, p.parents))
    expected = exact.recurrence(p, q, tau, beta, kept=support)
    actual = recurrence.compute_recurrence(
        to_coded(p), to_coded(q), float(tau), beta and float(beta), to_mask(support)
    )
    assert actual.beta == approx(float(expected.beta))
    for name in ("chi2", "p_mass", "q_mass", "row_bound", "mass_bound", "bound"):
        assert getattr(actual, name) == approx([*map(float, getattr(expected, name))]), name
    # These are differences, so their error is relative to the size of their terms.
    absolute = 1e-13 * (1 + max((value for value in actual.chi2 if value < math.inf), default=0))
    for name in ("row_term", "mass_term", "split", "split_slack", "row_slack", "mass_slack"):
        values = [*map(float, getattr(expected, name))]
        assert getattr(actual, name) == approx(values, absolute=absolute), name
    assert actual.holds == expected.holds
    assert expected.holds or beta is not None or support is not None


@pytest.mark.compares(
    fast=[recurrence.estimate_recurrence_probability], reference=[exact.recurrence_probability]
)
@given(
    networks([2, 2]) | networks([3]),
    st.integers(0, 3),
    SMOOTHINGS,
    st.sampled_from([None, 0, Fraction(1, 20)]),
    st.data(),
)
def test_probability_of_the_recurrence_equals_reference(p, size, k, beta, data):
    tau = data.draw(strategies.thresholds(p)) / data.draw(st.sampled_from([1, 10]))
    actual = recurrence.estimate_recurrence_probability(
        to_coded(p), float(tau), size, float(k), beta and float(beta), np.random.default_rng(0)
    )
    assert actual.exact
    expected = float(exact.recurrence_probability(p, tau, size, k, beta))
    assert actual.value == approx(expected, absolute=0)
