"""The parameters and the subsample of the distance bound, against exact values."""

import math
from fractions import Fraction
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bndegree_fast.constants import MGF_CORRECTION_INTERCEPT, MGF_CORRECTION_SLOPE
from bndegree_fast.degree.distance import affinity, bound, weights
from bndegree_fast.degree.split import SampleSplit, choose_train_fraction
from bndegree_reference.degree import distance as exact
from tests.degree.splits import build_split


@pytest.mark.parametrize(("row_count", "expected"), [(4, 1), (16, 4), (100, 65), (10_000, 9650)])
def test_poisson_rate_is_below_the_row_count(row_count, expected):
    assert bound.choose_poisson_rate(row_count) == expected


@pytest.mark.parametrize(
    ("row_count", "variable_count", "expected"),
    [
        (10**6, 2, 1 / 3),
        (10**6, 10, 1 / 3),
        (10**6, 16, 1 / (1 + math.sqrt(1024 / 80))),
        (10**6, 17, 1 / (1 + math.sqrt(1024 * math.sqrt(2) / 85))),
        (10**5, 40, 1 / (1 + math.sqrt(20))),
        (10**7, 5000, 1 / 5),
        (10**7, 40, 1 / 8),
    ],
)
def test_train_fraction_balances_the_two_errors(row_count, variable_count, expected):
    assert choose_train_fraction(row_count, variable_count) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("cell_count", [20, 100, 400])
def test_tilt_minimizes_the_expected_bound_of_the_reference(cell_count):
    rate, delta, expected_count = 400, 0.05, 400 / cell_count

    def predict_bound(tilt):
        [weight] = exact.compute_cell_weights([expected_count], tilt)
        k = MGF_CORRECTION_INTERCEPT + MGF_CORRECTION_SLOPE * tilt
        cost = weight**2 * (1 + k * tilt * weight**3 / expected_count)
        mean = rate * (3 * weight - weight**3) - tilt * cell_count * cost + math.log(delta) / tilt
        return float(1 - mean / (2 * rate))

    expected = min(np.geomspace(1 / rate, 1 / 2, 24).tolist(), key=predict_bound)
    spectrum = weights.Spectrum(np.log([1 / cell_count]), np.ones(1))
    actual = weights.optimize_tilt(spectrum, rate, delta)
    assert actual == pytest.approx((expected, predict_bound(expected)), rel=1e-9)


@pytest.mark.parametrize(("probabilities", "row_count"), [([0.0, 0.0], 10), ([0.5, 0.5], 0)])
def test_affinity_is_zero_without_mass_or_rows(probabilities, row_count):
    counts = np.full(2, row_count // 2)
    actual = affinity.bound_affinity_on_frequent_cells(
        counts, np.array(probabilities), row_count, 0.05
    )
    assert actual == 0


@pytest.mark.compares(
    fast=[affinity.bound_affinity_under_promise], reference=[exact.bound_affinity_under_promise]
)
@given(st.integers(-200, 20), st.integers(1, 50), st.integers(0, 16))
def test_promise_bound_is_just_below_the_reference(log_ratio, row_count, outside_count):
    outside_mass, delta = Fraction(outside_count, 64), Fraction(1, 32)
    expected = float(exact.bound_affinity_under_promise(log_ratio, row_count, outside_mass, delta))
    actual = affinity.bound_affinity_under_promise(
        log_ratio, row_count, float(outside_mass), float(delta)
    )
    assert expected - 1e-8 <= actual <= expected + 1e-16


@pytest.mark.parametrize("poisson_size", [70, 100, 101])
def test_poisson_subsample_is_drawn_from_the_rows_inside_and_outside(monkeypatch, poisson_size):
    split = build_split({(0,): 20, (1,): 20}, {(0,): 40, (1,): 40, (2,): 20}, [3])
    generator = mock.Mock(wraps=np.random.default_rng(0))
    generator.poisson = lambda _: poisson_size
    create_generator = SampleSplit.create_generator
    monkeypatch.setattr(
        SampleSplit,
        "create_generator",
        lambda self, name: generator if name == "poisson" else create_generator(self, name),
    )
    monkeypatch.setattr(
        bound, "bound_weighted_affinity", poisson_bound := mock.Mock(return_value=0)
    )
    bound.bound_hellinger_distance(split, split.fit_model(((),)), 0.05)
    if poisson_size > 100:
        poisson_bound.assert_not_called()
        return
    assert generator.hypergeometric.call_args_list[0].args == (80, 20, poisson_size)
    _, poisson_counts, test_counts, row_count, _ = poisson_bound.call_args.args
    assert poisson_size - 20 <= poisson_counts.sum() <= min(poisson_size, 80)
    assert (test_counts.tolist(), row_count) == ([40, 40], 100)


def test_weighted_affinity_equals_reference(monkeypatch):
    monkeypatch.setattr(bound, "bound_mean", lambda mean, *_: mean + 1 / 16)
    cells = [(30, 28, Fraction(7, 8)), (1, 2, Fraction(1, 2)), (0, 3, Fraction(3, 4)), (5, 1, 0)]
    counts, expected_counts, cell_weights = np.array(cells, dtype=float).T
    parameters = {"rate": 36, "tilt": 0.25, "effective_cells": 3}
    weighting = SimpleNamespace(expected_counts=expected_counts, weights=cell_weights, **parameters)
    mean_weight = (32 * 7 / 8 + 2 / 2 + 3 / 4) / 42 - 1 / 16
    expected = exact.bound_poisson_affinity(
        cells, mean_weight=mean_weight, delta=Fraction(13, 400), **parameters
    )
    actual = bound.bound_weighted_affinity(weighting, counts, np.array([32, 2, 1, 5]), 42, 0.05)
    assert float(expected) - 1e-8 <= actual <= float(expected)
