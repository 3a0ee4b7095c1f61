"""Tail bounds and distance bounds. Each must equal the reference, rounded conservatively."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bndegree_fast.constants import MGF_CORRECTION_INTERCEPT, MGF_CORRECTION_SLOPE
from bndegree_fast.degree import misfit, model_selection, repairs
from bndegree_fast.degree.distance import affinity, bound, weights
from bndegree_fast.stats import tails
from bndegree_reference.degree import distance as exact
from bndegree_reference.degree import misfit as exact_misfit
from bndegree_reference.degree import model_selection as exact_model_selection
from bndegree_reference.degree import separation
from bndegree_reference.degree import tails as exact_tails
from tests.differential.strategies import compute_log, distributions, graphs


def dyadic_fractions(low, high, bits=10):
    """Generate fractions that floats hold exactly."""
    return st.integers(int(low * 2**bits), int(high * 2**bits)).map(lambda n: Fraction(n, 2**bits))


DELTAS = st.sampled_from([Fraction(1, 2), Fraction(1, 32), Fraction(1, 2**40)])
TILTS = dyadic_fractions(2**-10, 0.5)


@pytest.mark.compares(
    fast=[tails.compute_log_tail_bound], reference=[exact_tails.compute_log_tail_bound]
)
@given(dyadic_fractions(-1, 30, bits=2) | dyadic_fractions(0, 1e6), st.integers(0, 30))
def test_tail_bound_equals_reference(log_ratio, degrees_of_freedom):
    expected = float(exact_tails.compute_log_tail_bound(log_ratio, degrees_of_freedom))
    assert (
        expected
        <= tails.compute_log_tail_bound(float(log_ratio), degrees_of_freedom)
        <= expected + 1e-11 * (log_ratio + 2)
    )


@pytest.mark.compares(
    fast=[tails.compute_tail_quantile, tails.bisect_predicate],
    reference=[exact_tails.compute_tail_quantile],
)
@given(st.sampled_from([0, 1, 2, 7, 1000, 10**6]), DELTAS)
def test_tail_quantile_equals_reference(degrees_of_freedom, delta):
    expected = exact_tails.compute_tail_quantile(degrees_of_freedom, delta)
    actual = tails.compute_tail_quantile(degrees_of_freedom, float(delta))
    assert expected * (1 - 1e-13) <= actual <= expected * (1 + 1e-8)


@pytest.mark.compares(fast=[tails.bound_mean], reference=[exact_tails.bound_mean])
@given(st.integers(0, 40), st.integers(0, 200), DELTAS)
def test_mean_bound_equals_reference(success_count, failure_count, delta):
    draw_count = max(success_count + failure_count, 1)
    expected = exact_tails.bound_mean(Fraction(success_count, draw_count), draw_count, delta)
    actual = tails.bound_mean(success_count / draw_count, draw_count, float(delta))
    assert expected - 1e-14 <= actual <= expected * (1 + 1e-5)


@pytest.mark.compares(
    fast=[tails.compute_log_cantelli_bound], reference=[exact_tails.compute_log_cantelli_bound]
)
@given(dyadic_fractions(-2, 2) | dyadic_fractions(0, 1e12), dyadic_fractions(0, 4))
def test_cantelli_equals_reference(excess, variance):
    expected = float(exact_tails.compute_log_cantelli_bound(excess, variance))
    assert (
        expected
        <= tails.compute_log_cantelli_bound(float(excess), float(variance))
        <= expected + 1e-9
    )


@pytest.mark.compares(
    fast=[weights.compute_cell_weights, weights.compute_cell_spreads],
    reference=[exact.compute_cell_weights, exact.compute_cell_spreads],
)
@given(TILTS, st.integers(-40, 40))
def test_cell_weights_and_spreads_equal_reference(tilt, power):
    expected = Fraction(2) ** power
    [weight] = exact.compute_cell_weights([expected], tilt)
    [spread] = exact.compute_cell_spreads(
        [expected], tilt, MGF_CORRECTION_INTERCEPT + MGF_CORRECTION_SLOPE * tilt
    )
    actual = weights.compute_cell_weights(np.array([compute_log(expected)]), float(tilt))
    assert actual[0] == pytest.approx(float(weight.evalf(40)), rel=1e-12)
    [found_spread] = weights.compute_cell_spreads(actual, float(tilt))
    assert found_spread == pytest.approx(float(spread.evalf(40)), rel=1e-12, abs=1e-15)


@pytest.mark.compares(
    fast=[affinity.bound_poisson_affinity], reference=[exact.bound_poisson_affinity]
)
@given(
    st.lists(
        st.tuples(st.integers(0, 50), dyadic_fractions(2**-10, 50), dyadic_fractions(0, 1)),
        min_size=1,
    ),
    st.fixed_dictionaries(
        {
            "rate": dyadic_fractions(1, 500),
            "tilt": TILTS,
            "mean_weight": dyadic_fractions(0, 1),
            "effective_cells": dyadic_fractions(0, 100),
            "delta": DELTAS,
        }
    ),
)
def test_poisson_affinity_equals_reference(cells, parameters):
    expected = float(exact.bound_poisson_affinity(cells, **parameters))
    counts, means, cell_weights = np.array(cells, dtype=float).T
    floats = {name: float(value) for name, value in parameters.items()}
    actual = affinity.bound_poisson_affinity(counts.astype(int), means, cell_weights, **floats)
    assert expected - 1e-5 * (1 + abs(expected)) <= actual <= expected


@pytest.mark.compares(
    fast=[affinity.bound_affinity_on_frequent_cells],
    reference=[exact.bound_affinity_on_frequent_cells],
)
@given(distributions(4), st.lists(st.integers(0, 500), min_size=4, max_size=4), DELTAS)
def test_well_filled_affinity_equals_reference(q, counts, delta):
    row_count = sum(counts)
    expected = float(exact.bound_affinity_on_frequent_cells(counts[:3], q[:3], row_count, delta))
    actual = affinity.bound_affinity_on_frequent_cells(
        np.array(counts[:3]), np.array(q[:3], dtype=float), row_count, float(delta)
    )
    # An angle near 0 changes by the square root of the rounding margin.
    assert expected - 1e-4 <= actual <= expected


@pytest.mark.compares(
    fast=[bound.convert_hellinger_bound], reference=[exact.convert_hellinger_bound]
)
@given(dyadic_fractions(0, 1.5), st.sampled_from(["hellinger", "tv"]))
def test_conversion_equals_reference(hellinger, distance):
    expected = float(exact.convert_hellinger_bound(hellinger, distance))
    assert expected <= bound.convert_hellinger_bound(float(hellinger), distance) <= expected + 1e-11


@pytest.mark.compares(
    fast=[model_selection.compute_mean_and_error],
    reference=[exact_model_selection.compute_mean_and_error],
)
@given(st.dictionaries(dyadic_fractions(-50, 0), st.integers(2, 9), min_size=1))
def test_standard_error_equals_reference(counts_by_value):
    expected = exact_model_selection.compute_mean_and_error(
        [v for v, n in counts_by_value.items() for _ in range(n)]
    )
    actual = model_selection.compute_mean_and_error(
        np.array(list(counts_by_value), float), np.array(list(counts_by_value.values()))
    )
    assert actual == pytest.approx(tuple(map(float, expected)), abs=1e-12)


@pytest.mark.compares(
    fast=[misfit.bound_renyi_divergence], reference=[exact_misfit.bound_renyi_divergence]
)
@given(dyadic_fractions(-2000, 0), st.integers(1, 10**6), DELTAS)
def test_renyi_bound_equals_reference(log_p, row_count, delta):
    expected = float(exact_misfit.bound_renyi_divergence(log_p, row_count, delta))
    actual = misfit.bound_renyi_divergence(float(log_p), row_count, float(delta))
    assert expected - 1e-8 <= actual <= expected


@pytest.mark.compares(
    fast=[affinity.bound_affinity_under_promise], reference=[exact.bound_affinity_under_promise]
)
@given(dyadic_fractions(-500, 100), st.integers(1, 10**4), dyadic_fractions(0, 1), DELTAS)
def test_promise_affinity_equals_reference(log_ratio, row_count, outside_mass, delta):
    expected = float(exact.bound_affinity_under_promise(log_ratio, row_count, outside_mass, delta))
    actual = affinity.bound_affinity_under_promise(
        float(log_ratio), row_count, float(outside_mass), float(delta)
    )
    assert expected - 1e-8 <= actual <= expected


@pytest.mark.compares(fast=[repairs.find_d_connected], reference=[separation.is_d_separated])
@given(graphs(6), st.sets(st.integers(1, 5)))
def test_d_connected_variables_equal_reference(graph, given_variables):
    targets = set(range(1, 6)) - given_variables
    expected = {v for v in targets if not separation.is_d_separated(graph, 0, v, given_variables)}
    assert repairs.find_d_connected(graph, 0, given_variables) == expected
