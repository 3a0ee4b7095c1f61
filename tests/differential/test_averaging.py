from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from bndegree_fast.learning.averaging import compute_exact_posterior, sample_posterior
from bndegree_fast.learning.dag_sums import (
    build_circuit,
    compute_arc_probabilities,
    compute_dag_sum,
    compute_expectations,
)
from bndegree_fast.learning.gibbs import iter_samples
from bndegree_fast.learning.prediction import compute_exact_predictive, estimate_predictive
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.scores.families import Score
from bndegree_fast.search.enumeration import enumerate_candidates, sample_candidates
from bndegree_reference.learning import enumeration as reference
from bndegree_reference.learning.scores import Score as ReferenceScore
from tests.differential.learning_cases import (
    ConstraintCase,
    constraint_cases,
    dense_cases,
    score_pairs,
)
from tests.differential.strategies import Case, cases, compute_log

bayesian_scores = score_pairs(("bdeu", "k2"))


def check_sums(case, score, constraints):
    problem = (case.sample, case.arities, constraints.dags, score[1])
    total = compute_dag_sum(
        enumerate_candidates(case.table, constraints.coded, score[0], margin=np.inf)
    )
    assert total.log_total == pytest.approx(
        compute_log(reference.compute_dag_sum(*problem)), abs=1e-9
    )
    expected = np.array(reference.compute_arc_probabilities(*problem), dtype=float)
    np.testing.assert_allclose(compute_arc_probabilities(total), expected, atol=1e-10)
    pruned = compute_exact_posterior(case.table, constraints.coded, score[0], Budget())
    np.testing.assert_allclose(pruned.arc_probabilities, expected, atol=1e-10)


@pytest.mark.compares(
    fast=[compute_dag_sum, compute_arc_probabilities, compute_exact_posterior],
    reference=[reference.compute_dag_sum, reference.compute_arc_probabilities],
)
@given(cases(max_count=12) | dense_cases(), bayesian_scores, st.data())
def test_arc_probabilities_equal_the_sum_over_all_dags(case, score, data):
    check_sums(case, score, data.draw(constraint_cases(case.n)))


@settings(max_examples=settings.default.max_examples // 16)
@given(
    cases(5, 5, max_states=2, max_count=2), bayesian_scores, constraint_cases(5, max_in_degree=2)
)
def test_arc_probabilities_equal_that_sum_for_five_variables(case, score, constraints):
    check_sums(case, score, constraints)


@settings(max_examples=settings.default.max_examples // 5)
@given(cases(3, 3, max_states=2, max_count=900), bayesian_scores, constraint_cases(3))
def test_sums_are_accurate_beyond_the_range_of_floats(case, score, constraints):
    check_sums(case, score, constraints)


@pytest.mark.compares(
    fast=[compute_exact_predictive, estimate_predictive, sample_posterior, iter_samples],
    reference=[reference.compute_predictive],
)
@settings(max_examples=settings.default.max_examples // 2)
@given(cases(max_count=6), bayesian_scores, st.data())
def test_exact_and_sampled_predictions_match_reference(case, score, data):
    constraints = data.draw(constraint_cases(case.n))
    row = data.draw(st.tuples(*(st.integers(0, arity - 1) for arity in case.arities)))
    expected = compute_log(
        reference.compute_predictive(case.sample, case.arities, constraints.dags, score[1], row)
    )
    problem, rows = (case.table, constraints.coded, score[0]), np.array([row])
    exact = compute_exact_posterior(*problem, Budget())
    assert compute_exact_predictive(case.table, exact, score[0], rows, Budget()) == pytest.approx(
        [expected], abs=1e-9
    )
    sampled = sample_posterior(*problem, 0, Budget())
    # A step resamples all four variables, so the samples are independent and Hoeffding applies.
    np.testing.assert_allclose(sampled.arc_probabilities, exact.arc_probabilities, atol=0.06)
    probability = np.exp(estimate_predictive(case.table, sampled, score[0], rows))
    assert probability == pytest.approx([np.exp(expected)], abs=0.08)
    assert all(
        map(constraints.is_feasible, map(sampled.candidates.build_graph, sampled.samples[::20]))
    )


@pytest.mark.compares(
    fast=[build_circuit, compute_expectations], reference=[reference.compute_predictive]
)
@settings(max_examples=settings.default.max_examples // 3)
@given(cases(max_count=60) | dense_cases(), bayesian_scores, st.data())
def test_batched_predictions_equal_reference(case, score, data):
    constraints = data.draw(constraint_cases(case.n, max_in_degree=2))
    row_strategy = st.tuples(*(st.integers(0, arity - 1) for arity in case.arities))
    rows = data.draw(st.lists(row_strategy, min_size=2, max_size=2))
    problem = (case.sample, case.arities, constraints.dags, score[1])
    expected = [compute_log(reference.compute_predictive(*problem, row)) for row in rows]
    posterior = compute_exact_posterior(case.table, constraints.coded, score[0], Budget())
    actual = compute_exact_predictive(case.table, posterior, score[0], np.array(rows * 3), Budget())
    assert actual == pytest.approx(expected * 3, abs=1e-8)


def test_prediction_of_an_outlier_includes_graphs_outside_the_circuit():
    # The row (0, 1) is almost impossible given the arc, so the empty graph dominates its value.
    case, size = Case([2, 2], Counter({(0, 0): 33, (1, 1): 33}), False), Fraction(1, 10**18)
    constraints, rows = ConstraintCase.from_in_degree(2, 1), list(product(range(2), repeat=2))
    problem = (case.sample, case.arities, constraints.dags, ReferenceScore("bdeu", size))
    expected = [compute_log(reference.compute_predictive(*problem, row)) for row in rows]
    score = Score("bdeu", float(size))
    posterior = compute_exact_posterior(case.table, constraints.coded, score, Budget())
    actual = compute_exact_predictive(case.table, posterior, score, np.array(rows), Budget())
    assert actual == pytest.approx(expected, abs=1e-8)


@pytest.mark.checks_property(fast=[sample_candidates])
@pytest.mark.parametrize("required", [(), (1,)])
def test_subsampled_family_weights_are_unbiased(required):
    counts = np.random.default_rng(0).multinomial(120, np.full(16, 1 / 16)).tolist()
    case = Case(
        [2] * 4, Counter(dict(zip(product(range(2), repeat=4), counts, strict=True))), False
    )
    constraints = ConstraintCase([2] * 4, (required, (), (), ()), ((),) * 4).coded

    def get_scores(candidates):
        parents = candidates.build_graph(np.arange(len(candidates)))
        return dict(
            zip(zip(candidates.children, parents, strict=True), candidates.scores, strict=True)
        )

    expected = get_scores(enumerate_candidates(case.table, constraints, Score("bdeu"), np.inf))
    kept_counts, run_count = Counter(), 400
    for seed in range(run_count):
        actual = get_scores(sample_candidates(case.table, constraints, Score("bdeu"), 2, seed)[0])
        kept_counts.update(actual.items())
    assert len(kept_counts) == len({family for family, _ in kept_counts})
    assert kept_counts.total() < 0.8 * run_count * len(expected)
    for (family, score), count in kept_counts.items():
        # A weight that is multiplied by 1/p must be kept with probability p.
        assert binomtest(count, run_count, np.exp(expected[family] - score)).pvalue > 1e-6
