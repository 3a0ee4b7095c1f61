"""Comparisons, rounding and enclosures against exact or independently computed values."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, strategies

import bndegree as bn
import bndegree_reference as exact
from bndegree_proofs import Claim, Rational, exp, ln, sqrt
from bndegree_proofs.claims.common import compute_binomial_probability
from bndegree_proofs.comparison import (
    Interval,
    compare_sides,
    enclose_value,
    format_rounded_down,
    format_rounded_up,
)
from bndegree_proofs.series import (
    enclose_binary_quantile,
    enclose_log_binomial_tail,
    enclose_log_moment,
)

PROBABILITIES = strategies.fractions(Fraction(1, 50), Fraction(49, 50), max_denominator=50)


def test_a_comparison_resolves_tiny_differences_and_never_refutes_a_tie():
    difference = Fraction(1, 10**600)
    assert compare_sides(sqrt(2) + difference, sqrt(2)).is_violated
    assert not compare_sides(sqrt(2), sqrt(2) + difference).is_violated
    tie = compare_sides(ln(6), ln(2) + ln(3), is_equation=True)
    assert (tie.is_violated, tie.is_decided) == (False, True)
    assert not compare_sides(Interval(0, 2), 1).is_decided
    assert not compare_sides(math.inf, math.inf).is_violated
    assert compare_sides(math.inf, 1).is_violated


def test_exp_of_a_tiny_argument_gives_no_false_counterexample():
    claim = Claim(
        "taylor", parameters={"x": Rational(0)}, sides=lambda x: (x**2 / 2, exp(x) - 1 - x)
    )
    result = bn.check_claim(claim, {"x": Fraction(1, 2**140)})
    assert result.passed
    assert result.verdict == "holds on this instance"


@given(strategies.fractions(), strategies.integers(-400, 400), strategies.integers(1, 8))
def test_rounding_is_outward_and_tight(fraction, power, digit_count):
    value = fraction * Fraction(10) ** power
    low = Fraction(format_rounded_down(value, digit_count))
    high = Fraction(format_rounded_up(value, digit_count))
    assert low <= value <= high
    assert high - low <= abs(value) * Fraction(10) ** (1 - digit_count)


@given(*(strategies.fractions(Fraction(1, 20), high, max_denominator=20) for high in (9, 9, 0.5)))
def test_the_moment_of_a_cell_equals_the_floating_point_sum(mean, expected, tilt):
    def compute_term(n):
        log_mass = n * math.log(mean) - mean - math.lgamma(n + 1)
        return math.exp(log_mass - tilt * ((n - expected) ** 2 - n) / expected)

    actual = enclose_log_moment(mean, expected, tilt)
    assert 0 <= actual.high - actual.low < 1e-30
    total = sum(map(compute_term, range(150)))
    assert float(actual.low) == pytest.approx(math.log(total), abs=1e-10)


@given(strategies.integers(1, 200), PROBABILITIES, PROBABILITIES)
def test_a_binomial_tail_encloses_the_exact_one(trial_count, p, fraction):
    min_count = math.ceil(fraction * trial_count)
    tail = compute_binomial_probability(trial_count, p, lambda count: count >= min_count)
    actual, expected = enclose_log_binomial_tail(trial_count, p, min_count), enclose_value(ln(tail))
    assert actual.low <= expected.high
    assert expected.low <= actual.high < actual.low + Fraction(1, 10**30)


@given(
    PROBABILITIES,
    strategies.integers(1, 150),
    strategies.integers(1, 9),
    strategies.sampled_from([Fraction(6, 7), Fraction(1, 53), Fraction(1, 53**6)]),
)
def test_a_binary_quantile_encloses_the_exact_one(p, sample_size, k, delta):
    actual = enclose_binary_quantile(p, sample_size, k, delta)
    assert actual.low <= exact.add_k_quantile([p, 1 - p], sample_size, k, delta) <= actual.high
    assert actual.low == actual.high or delta.denominator == 7
