"""The test statistics. Each must equal the reference, rounded toward a larger p-value."""

import math
from collections import Counter
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from bndegree_fast.data.counting import pad_sets
from bndegree_fast.degree.components import collisions, likelihood
from bndegree_fast.degree.evidence import Thresholds
from bndegree_fast.degree.state_space import StateSpace
from bndegree_fast.degree.witness import (
    candidates,
    contingency,
    moments,
    permutation,
    queries,
    sets,
)
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.search.bounds import bound_likelihood
from bndegree_reference.degree import collisions as exact_collisions
from bndegree_reference.degree import likelihood as exact_likelihood
from bndegree_reference.degree import witness as exact_witness
from tests.degree.splits import build_split, create_closed_form_refiner
from tests.differential.strategies import (
    Case,
    arity_lists,
    cases,
    compute_log,
    distributions,
    samples,
)
from tests.rates import is_rate_equal_to


def assert_just_above(actual, exact, tolerance=1e-7):
    assert float(exact) <= actual <= float(exact) + tolerance


@st.composite
def generate_queries(draw, n):
    child, *rest = draw(st.permutations(range(n)))
    others = draw(st.lists(st.sampled_from(rest), min_size=1, unique=True))
    return child, others, draw(st.lists(st.sampled_from(rest), max_size=2, unique=True))


def generate_known_states(arities):
    return st.tuples(*(st.sets(st.integers(0, arity - 1), min_size=1) for arity in arities))


def pack_query(query):
    child, others, parents = query
    return queries.CIQueries(np.array([child]), pad_sets([others]), pad_sets([parents]))


def build_state_space(known_states, arities):
    pairs = zip(known_states, arities, strict=True)
    return StateSpace(tuple(np.isin(np.arange(arity), list(states)) for states, arity in pairs))


@pytest.mark.compares(
    fast=[queries.compute_log_likelihood_ratios],
    reference=[exact_witness.compute_log_likelihood_ratios],
)
@given(cases(min_variables=2), st.data())
def test_log_likelihood_ratios_equal_reference(case, data):
    query = data.draw(generate_queries(case.n))
    [(expected, context_count)] = exact_witness.compute_log_likelihood_ratios(case.sample, [query])
    actual, actual_context_counts, _ = queries.compute_log_likelihood_ratios(
        case.table, pack_query(query)
    )
    assert_just_above(-actual[0], -expected)
    assert actual_context_counts[0] == context_count


@pytest.mark.compares(
    fast=[queries.compute_closed_form_log_p], reference=[exact_witness.compute_closed_form_log_p]
)
@given(cases(min_variables=2), st.data())
def test_closed_form_equals_reference(case, data):
    query, known_states = (
        data.draw(generate_queries(case.n)),
        data.draw(generate_known_states(case.arities)),
    )
    actual, _ = queries.compute_closed_form_log_p(
        case.table, pack_query(query), build_state_space(known_states, case.arities)
    )
    assert_just_above(
        actual[0], exact_witness.compute_closed_form_log_p(case.sample, query, known_states)
    )


@pytest.mark.compares(
    fast=[sets.evaluate_witness, sets.bound_queries],
    reference=[exact_witness.compute_witness_log_p_values],
)
@given(cases(min_variables=3, max_states=3, max_count=200), st.integers(0, 1), st.data())
def test_witness_has_the_largest_p_value_of_its_queries(case, d, data):
    members = data.draw(st.lists(st.integers(0, case.n - 1), min_size=d + 2, unique=True))
    known_states = [range(arity) for arity in case.arities]
    largest = max(
        map(
            float, exact_witness.compute_witness_log_p_values(case.sample, members, d, known_states)
        )
    )
    actual = sets.evaluate_witness(
        case.table,
        sets.Witness(tuple(members)),
        d,
        build_state_space(known_states, case.arities),
        Thresholds(math.log(0.05), 0.0),
        create_closed_form_refiner(),
    )
    assert_just_above(actual.log_p, min(largest + math.log(10), 0))


@pytest.mark.compares(
    fast=[
        permutation.sample_table_statistics,
        permutation.sample_row_statistics,
        permutation.run_permutations,
    ],
    reference=[exact_witness.compute_permutation_p_value],
)
@given(st.lists(st.tuples(*[st.integers(0, 2)] * 2, st.integers(0, 1)), min_size=2, max_size=7))
def test_permutations_exceed_the_statistic_as_often_as_in_the_reference(rows):
    case, query = Case([3, 3, 2], Counter(rows), weighted=False), queries.CIQuery(0, (1,), (2,))
    tail = float(exact_witness.compute_permutation_p_value(case.sample, query))
    table, generator = (
        contingency.build_contingency_table(case.table, query),
        np.random.default_rng(0),
    )
    observed = np.sum(table.counts * np.log(table.counts)) - 1e-9
    for sampler in (permutation.sample_table_statistics, permutation.sample_row_statistics):
        assert is_rate_equal_to(np.sum(sampler(table, 4000, generator) >= observed), 4000, tail)
    start = permutation.PermutationProgress()
    results = (permutation.run_permutations(table, start, 1, generator) for _ in range(60))
    assert is_rate_equal_to(sum(result.exceedance_count for result in results), 60, tail)


@pytest.mark.compares(
    fast=[
        moments.compute_log_e_values,
        moments.compute_moment_log_p,
        contingency.build_contingency_table,
    ],
    reference=[exact_witness.compute_conditional_e_value],
)
@given(st.data(), st.booleans())
def test_conditional_e_values_are_just_below_the_reference(data, is_sparse):
    case = Case([5, 3, 2], data.draw(samples([5, 3, 2], max_count=3)), data.draw(st.booleans()))
    query = queries.CIQuery(0, (1,), (2,))
    with mock.patch.object(contingency, "MAX_DENSE_CELLS", 0 if is_sparse else 99):
        table = contingency.build_contingency_table(case.table, query)
    expected = [
        float(exact_witness.compute_conditional_e_value(case.sample, query, sympy.Float(tilt, 30)))
        for tilt in moments.TILTS
    ]
    for actual, e_value in zip(
        moments.compute_log_e_values(table, moments.TILTS), expected, strict=True
    ):
        assert_just_above(-actual, -math.log(e_value), tolerance=1e-3)
    assert_just_above(
        moments.compute_moment_log_p(table), min(-math.log(np.mean(expected)), 0), 1e-3
    )
    one_tilt_log_p = moments.compute_moment_log_p(table, moments.TILTS[[2]])
    assert_just_above(one_tilt_log_p, min(-math.log(expected[2] / len(expected)), 0), 1e-3)


@pytest.mark.compares(
    fast=[candidates.find_parity_sets], reference=[exact_witness.enumerate_parity_sets]
)
@given(st.lists(st.tuples(*[st.integers(0, 1)] * 5), min_size=1, max_size=6))
def test_parities_span_those_of_the_reference(rows):
    case = Case([2] * 5, Counter(rows * 13), weighted=False)
    span = {frozenset()}
    for members in candidates.find_parity_sets(case.table, Budget()):
        span |= {other ^ frozenset(members) for other in span}
    expected = exact_witness.enumerate_parity_sets(case.sample, range(5))
    assert {tuple(sorted(members)) for members in span if members} == expected


@pytest.mark.compares(
    fast=[likelihood.compute_log_outside_predictive],
    reference=[exact_likelihood.compute_log_outside_predictive],
)
@given(st.integers(0, 60), st.integers(0, 60))
def test_outside_predictive_equals_reference(outside_count, inside_count):
    expected = exact_likelihood.compute_log_outside_predictive(
        outside_count, outside_count + inside_count
    )
    assert_just_above(
        -likelihood.compute_log_outside_predictive(outside_count, outside_count + inside_count),
        -expected,
    )


@pytest.mark.compares(
    fast=[likelihood.compute_log_polya_predictive],
    reference=[exact_likelihood.compute_log_polya_predictive],
)
@given(distributions(4, positive=True), *[st.lists(st.integers(0, 5), min_size=4, max_size=4)] * 2)
def test_polya_predictives_equal_reference(base, train_counts, test_sample):
    weights = [Fraction(1), Fraction(64), Fraction(4**10)]
    expected = exact_likelihood.compute_log_polya_predictive(
        *(dict(enumerate(column)) for column in (base, train_counts, test_sample)), weights
    )
    actual = likelihood.compute_log_polya_predictive(
        np.array(list(map(compute_log, base))),
        np.array(train_counts),
        np.array(test_sample),
        np.array(weights, float),
    )
    for value, exact in zip(actual, expected, strict=True):
        assert_just_above(-value, -exact, tolerance=1e-6)


@pytest.mark.compares(
    fast=[
        likelihood.compute_log_predictive,
        likelihood.compute_log_network_predictive,
        likelihood.compute_log_mixture_predictive,
    ],
    reference=[exact_likelihood.compute_log_predictive],
)
@given(arity_lists(max_variables=3, max_states=3), st.data())
def test_predictive_equals_reference(arities, data):
    train_sample, test_sample = data.draw(samples(arities, 12)), data.draw(samples(arities, 2))
    split = build_split(train_sample, test_sample, arities)
    expected = exact_likelihood.compute_log_predictive(
        train_sample, test_sample, split.graphs.get_unconstrained_graph()
    )
    # The rounding margin grows with the largest concentration, 4¹⁹.
    assert_just_above(-likelihood.compute_log_predictive(split), -expected, tolerance=0.02)


@pytest.mark.compares(
    fast=[collisions.compute_log_collision_weights, collisions.bound_log_statistic],
    reference=[
        exact_collisions.compute_log_collision_weights,
        exact_collisions.bound_log_statistic,
    ],
)
@given(cases(max_variables=3), st.integers(0, 2), st.data())
def test_collision_bound_equals_reference_and_lies_below_the_statistic(case, d, data):
    row_count = case.sample.total()
    weights = exact_collisions.compute_collision_weights(case.sample, row_count)
    assume(weights)
    log_weights = collisions.compute_log_collision_weights(
        np.array([case.sample[x] for x in weights]), row_count
    )
    exact_logs = exact_collisions.compute_log_collision_weights(case.sample, row_count).values()
    assert log_weights.tolist() == pytest.approx(list(map(float, exact_logs)), abs=1e-12)

    mixture = Counter({x: data.draw(st.integers(1, 9)) for x in weights})
    table = Case(case.arities, mixture, weighted=True).table
    bound = bound_likelihood(table, d, Budget())
    actual = collisions.bound_log_statistic(log_weights, table.weights, bound)
    assert_just_above(-actual, -exact_collisions.bound_log_statistic(weights, mixture, case.n, d))
    uniform = dict.fromkeys(weights, Fraction(1, math.prod(case.arities)))
    assert actual <= compute_log(
        exact_collisions.compute_collision_statistic(case.sample, row_count, uniform)
    )


@pytest.mark.compares(
    fast=[collisions.bound_collision_variance],
    reference=[exact_collisions.bound_collision_variance],
)
@given(st.integers(1, 10**200), st.integers(2, 10**9))
def test_collision_variance_equals_reference(cell_count, row_count):
    expected = exact_collisions.bound_collision_variance(cell_count, row_count)
    assert (
        expected
        <= collisions.bound_collision_variance(cell_count, row_count)
        <= expected * (1 + 1e-11)
    )
