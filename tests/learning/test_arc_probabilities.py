from itertools import product

import numpy as np
import pytest

import bndegree as bn
from bndegree_fast.learning import averaging
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.scores.families import Score
from bndegree_fast.search.constraints import coerce_constraints
from bndegree_fast.search.enumeration import enumerate_candidates
from tests.learning.networks import sample_random_network


@pytest.mark.parametrize("row_count", [300, 20_000])
def test_the_sampler_agrees_with_the_exact_sum_for_fifteen_variables(row_count):
    _, table = sample_random_network(15, row_count)
    exact, sampled = (bn.arc_probabilities(table, 3, method) for method in ("auto", "sample"))
    assert (exact.exact, sampled.exact, sampled.converged) == (True, False, True)
    assert np.abs(exact.matrix - sampled.matrix).max() < 0.07


def test_without_information_every_dag_counts_once():
    from bndegree_reference import count_dags

    variable_count, table = 12, bn.as_table(np.zeros((1, 12), dtype=int)).packed
    result = averaging.compute_exact_posterior(
        table, coerce_constraints(1, variable_count), Score("bdeu"), Budget()
    )
    # A fraction (n − 1) / (n + 1) of the variables of a random rooted forest have a parent.
    np.testing.assert_allclose(
        result.arc_probabilities, (1 - np.eye(variable_count)) / (variable_count + 1), atol=1e-12
    )
    log_total = averaging.compute_exact_posterior(
        table, coerce_constraints(4, variable_count), Score("bdeu"), Budget()
    ).log_total
    assert log_total == pytest.approx(np.log(float(count_dags(variable_count, 4))), abs=1e-9)


def test_chains_that_disagree_are_not_called_converged():
    candidates = enumerate_candidates(
        sample_random_network(2, 1000)[1].packed, 1, Score("bdeu"), np.inf
    )
    forward, backward = ([0, 3], [1, 2])
    samples = np.array([[forward] * 100] * 7 + [[backward] * 100])
    posterior = averaging._summarize_samples(candidates, samples)
    assert posterior.standard_error == pytest.approx(1 / 8)
    assert posterior.r_hat > 2
    assert not posterior.is_converged


def test_insufficient_budget_is_reported():
    result = bn.arc_probabilities(sample_random_network(25, 500)[1], 2, budget=3e7)
    assert not result.converged
    assert "do not rely" in str(result)


def test_restriction_to_candidate_parents_is_reported():
    network, table = sample_random_network(40, 3000, max_in_degree=1)
    result = bn.arc_probabilities(table, 6, required=[("X0", "X1")], budget=4e8)
    assert "candidate parents" in " ".join(result.notes)
    assert result.probability("X0", "X1") == 1
    strong = [arc for arc in network.arcs if bn.independence_test(table, *arc).statistic > 200]
    assert np.mean([result.arcs[arc] + result.arcs[arc[::-1]] for arc in strong]) > 0.9


@pytest.mark.parametrize("method", ["exact", "sample"])
def test_predictions_are_a_distribution_and_match_states_by_name(method):
    _, table = sample_random_network(4, 60, state_count=3)
    result = bn.arc_probabilities(table, 2, method)
    cells = np.array(list(product("abc", repeat=4)))
    joint = result.log_probabilities(cells)
    assert joint.exact == (method == "exact")
    probabilities = np.exp(joint.values).reshape(3, 3, 3, 3)
    assert probabilities.sum() == pytest.approx(1)
    predicted = result.predict({"X3": ["c"], "X0": ["b"], "X2": ["a"]}, "X1").values
    np.testing.assert_allclose(
        predicted, [probabilities[1, :, 0, 2] / probabilities[1, :, 0, 2].sum()]
    )


def test_predictions_over_budget_are_sampled():
    network, table = sample_random_network(12, 40)
    rows = network.sample(4000, seed=1).to_arrow()
    sampled = bn.arc_probabilities(table, 2, budget=2e8).log_probabilities(rows)
    exact = bn.arc_probabilities(table, 2).log_probabilities(rows[:20])
    assert (sampled.exact, exact.exact) == (False, True)
    np.testing.assert_allclose(sampled.values[:20], exact.values, atol=0.2)


def test_subsampling_of_improbable_families_is_accurate_and_reported(monkeypatch):
    _, table = sample_random_network(15, 2000)
    monkeypatch.setattr(averaging, "_MAX_FAMILIES_WITHOUT_SUBSAMPLING", 0)
    exact, sampled = (bn.arc_probabilities(table, 3, method) for method in ("exact", "sample"))
    assert "subsampled" in sampled.notes[0]
    assert np.abs(exact.matrix - sampled.matrix).max() < 0.07


def test_log_likelihood_is_an_invalid_score():
    with pytest.raises(bn.InputError, match="must be a marginal likelihood"):
        bn.arc_probabilities(np.eye(2, dtype=int), 1, score="loglik")
