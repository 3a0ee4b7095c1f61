"""Plans, run counts and side conditions, against the reference."""

import math
from dataclasses import asdict, replace
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import bndegree_reference as exact
from bndegree.testing.plain_data import to_float
from bndegree.testing.strategies import arity_lists
from bndegree_fast.constants import PAPER_CONSTANTS, PaperConstants
from bndegree_fast.paper import (
    all_dags,
    optimization,
    plans,
    rationals,
    sample_sizes,
    side_conditions,
)
from bndegree_reference.paper import numbers
from bndegree_reference.paper import sample_sizes as exact_sizes
from bndegree_reference.paper.side_conditions import bound_run_error
from bndegree_reference.paper.testers import enumerate_maximal_dags
from tests.differential.paper_cases import CONSTANT_OVERRIDES, DISTANCES, EPSILONS, approx

DELTAS = st.fractions(Fraction(1, 1000), 1, max_denominator=1000)
PROBLEMS = st.builds(
    plans.TestingProblem,
    st.sampled_from([(2,), (3, 2), (2, 1, 4), (2,) * 10, (2,) * 30]),
    st.sampled_from([4, 8]),
    EPSILONS,
    DISTANCES,
    st.sampled_from([1, 3, 10**15]),
)
TUNED_FIELDS = [name for name in asdict(PAPER_CONSTANTS) if name not in ("failure", "chi2_factor")]


def test_fast_and_reference_constants_have_equal_defaults():
    assert asdict(exact.Constants()) == asdict(PAPER_CONSTANTS)


@pytest.mark.compares(
    fast=[
        rationals.bound_log,
        rationals.bound_exp,
        rationals.bound_sqrt,
        rationals.ceil_log,
        rationals.ceil_sqrt,
        rationals.compute_log,
    ],
    reference=[numbers.enclosure, numbers.ceil_log, numbers.ceil_sqrt],
)
@given(st.fractions(Fraction(1, 1000), 1000, max_denominator=10**4), st.sampled_from([1, 10**400]))
def test_rational_bounds_are_valid_and_tight(x, scale):
    for bound, expression, slack in [
        (rationals.bound_log(x * scale), sympy.log(x * scale), Fraction(1, 10**25)),
        (rationals.bound_exp(-x), sympy.exp(-x), Fraction(1, 10**25)),
    ]:
        low, high = numbers.enclosure(expression, 256)
        assert high <= bound <= low + slack
    root = rationals.bound_sqrt(x * scale)
    assert (root - Fraction(1, 10**6)) ** 2 < x * scale <= root**2
    assert rationals.ceil_log(x * scale) == numbers.ceil_log(x * scale)
    assert rationals.ceil_sqrt(x * scale) == numbers.ceil_sqrt(x * scale)
    assert rationals.compute_log(x) == approx(to_float(sympy.log(x)), absolute=1e-14)


@pytest.mark.checks_property(fast=[rationals.to_fraction])
@given(st.fractions(0, 1, max_denominator=10**6))
def test_nearest_float_converts_back_to_a_short_fraction(x):
    assert rationals.to_fraction(float(x)) == x
    assert rationals.to_fraction(1e-30) == Fraction(1, 10**30)


@pytest.mark.compares(
    fast=[
        plans.plan_samples,
        plans.plan_shared_samples,
        plans.compute_identity_sample_size,
        plans.choose_tilt,
        plans.bound_far_outside_mass,
    ],
    reference=[exact.plan_samples, exact_sizes.compute_union_bound_sample_size],
)
@given(arity_lists(max_variables=60, max_states=4), PROBLEMS, CONSTANT_OVERRIDES)
def test_plan_equals_reference(arities, problem, overrides):
    problem, constants = replace(problem, arities=tuple(arities)), exact.Constants(**overrides)
    plan = exact.plan_samples(
        arities, problem.family_size, problem.epsilon, problem.distance, constants
    )
    size = exact_sizes.compute_union_bound_sample_size(
        math.prod(arities), problem.graph_count, plan, constants
    )
    actual = plans.plan_shared_samples(problem, PaperConstants(**overrides))
    assert vars(actual) == vars(replace(plan, test_rows=size))


@pytest.mark.compares(fast=[plans.compute_run_count], reference=[exact.repetitions])
@given(st.sampled_from([Fraction(1, 3), Fraction(1, 25)]), st.integers(0, 20), DELTAS)
def test_run_count_equals_reference_also_on_a_tie(failure, half, delta):
    tie = exact_sizes.compute_majority_failure(2 * half + 1, failure)
    for value in (delta, tie, tie * (1 - Fraction(1, 10**20))):
        expected = exact.repetitions(value, exact.Constants(failure=failure))
        assert plans.compute_run_count(value, failure) == expected


@pytest.mark.compares(
    fast=[all_dags.enumerate_maximal_dags, sample_sizes.bound_dag_count],
    reference=[enumerate_maximal_dags],
)
@given(st.integers(1, 4), st.integers(0, 4))
def test_maximal_dags_equal_reference_and_their_bound_covers_them(n, d):
    graphs = enumerate_maximal_dags(n, d)
    assert all_dags.enumerate_maximal_dags(n, d) == graphs
    assert sample_sizes.bound_dag_count(n, d) >= len(graphs)


@pytest.mark.compares(fast=[sample_sizes.design_degree_test], reference=[exact.repetitions])
@pytest.mark.parametrize(
    # The smaller of n!·Π C(i, min(i, d)) and (Σ over j ≤ d of C(n − 1, j))ⁿ.
    ("n", "d", "graph_count"),
    [(3, 0, 1), (3, 1, 12), (3, 2, 6), (4, 2, 72), (4, 1, 144), (9, 1, 9**9)],
)
def test_printed_sample_size_equals_the_reference_plan_times_its_repetitions(n, d, graph_count):
    plan = exact.plan_samples([2] * n, 2 ** (d + 1), "1/10")
    run_count = exact.repetitions(Fraction(1, 3 * graph_count))
    expected = run_count * (plan.support_rows + plan.learning_rows + plan.test_rows)
    assert sample_sizes.design_degree_test(n, d, 0.1, printed=True).row_count == expected


def compute_reference_error(problem, plan, constants):
    witnesses = side_conditions.find_witnesses(problem, plan, constants)
    sizes = problem.arities, problem.family_size, problem.graph_count
    return bound_run_error(plan, constants, *sizes, *witnesses)


@pytest.mark.compares(
    fast=[
        sample_sizes.design_tester,
        optimization.propose_constants,
        side_conditions.find_witnesses,
    ],
    reference=[bound_run_error, exact_sizes.compute_majority_failure],
)
@settings(max_examples=settings().max_examples // 2)
@given(PROBLEMS, st.sampled_from([Fraction(1, 3), Fraction(1, 20), Fraction(1, 10**9)]))
def test_chosen_constants_satisfy_the_reference_side_conditions(problem, delta):
    sample_sizes.design_tester.cache_clear()
    design = sample_sizes.design_tester(problem, delta)
    failure = design.constants.failure
    assert design.is_verified
    error = compute_reference_error(problem, design.plan, design.constants)
    assert 0.8 * failure < numbers.enclosure(error)[1] <= failure
    assert exact_sizes.compute_majority_failure(design.run_count, failure) <= delta


@pytest.mark.compares(
    fast=[side_conditions.bound_run_error, side_conditions.bound_learner_error],
    reference=[bound_run_error],
)
@pytest.mark.parametrize("distance", ["hellinger", "tv"])
@pytest.mark.parametrize(("n", "graph_count"), [(2, 1), (12, 10**9)])
def test_error_bound_equals_reference_when_one_value_changes(distance, n, graph_count):
    """Each change tightens or violates a different side condition."""
    problem = plans.TestingProblem((2,) * n, 4, Fraction(1, 2), distance, graph_count)
    design = sample_sizes.design_tester(problem, Fraction(1, 10))
    plan, constants, cases = design.plan, design.constants, []
    for factor in (Fraction(4, 5), Fraction(11, 10), 4):
        for name in TUNED_FIELDS:
            changed = replace(constants, **{name: getattr(constants, name) * factor})
            cases.append((plans.plan_shared_samples(problem, changed), changed))
        for name in ("k", "beta", *plans.STAGES):
            cases.append((replace(plan, **{name: getattr(plan, name) * factor}), constants))
    errors = [float(side_conditions.bound_run_error(problem, *case)) for case in cases]
    expected = [to_float(compute_reference_error(problem, *case)) for case in cases]
    assert errors == approx(expected, rel=1e-5)
    assert min(errors) < 0.1 < 1 == max(errors)
