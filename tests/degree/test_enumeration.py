"""Each guarantee, summed over every sample of a tiny case; and the same sum on broken code."""

import math
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln

from bndegree_fast.degree import split as splits
from bndegree_fast.degree.components import collisions, likelihood
from bndegree_fast.degree.distance import affinity, bound, weights
from bndegree_fast.degree.evidence import Thresholds
from bndegree_fast.degree.hypotheses import DegreeLimit
from bndegree_fast.degree.state_space import StateSpace
from bndegree_fast.degree.witness import queries
from bndegree_fast.networks.network import compute_log_likelihood
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.search.bounds import UpperBound
from tests.degree.splits import (
    build_split,
    compute_probability,
    count_orderings,
    enumerate_samples,
    list_keys,
)
from tests.differential.strategies import Case

NO_EARLY_STOP = Thresholds(math.log(0.05), log_futility_threshold=math.inf)
MARGINS = {
    2: [(1, 0), (1 - 1e-9, 1e-9), (0.5, 0.5), (0.1, 0.9), (0, 1)],
    3: [(1, 0, 0), (0, 0, 1), (0.5, 0.5, 0), (1e-9, 0.3, 0.7 - 1e-9), (0.4, 0.4, 0.2)],
}
CELLS = list(product(range(2), range(3)))
INDEPENDENT = [{(x, y): a[x] * b[y] for x, y in CELLS} for a, b in product(MARGINS[2], MARGINS[3])]
# None of them shows the second variable's state 2.
TRAIN_SAMPLES = [
    Counter({(0, 0): 1}),
    Counter({(0, 0): 30, (1, 1): 1}),
    Counter({(0, 0): 2, (0, 1): 2, (1, 0): 2, (1, 1): 2}),
]


def compute_max_mean_e_value(train_sample, size=4):
    e_values = []
    for test_sample in enumerate_samples(CELLS, size):
        split = build_split(train_sample, test_sample, [2, 3])
        e_values.append(
            (
                test_sample,
                math.exp(
                    -likelihood.run_likelihood_test(
                        split, DegreeLimit(0), NO_EARLY_STOP, Budget()
                    ).log_p
                ),
            )
        )
    return max(
        sum(compute_probability(test_sample, p) * e for test_sample, e in e_values)
        for p in INDEPENDENT
    )


@pytest.mark.checks_property(fast=[likelihood.run_likelihood_test])
@pytest.mark.parametrize("train_sample", TRAIN_SAMPLES)
def test_e_has_mean_at_most_one(train_sample):
    assert 0 < compute_max_mean_e_value(train_sample) <= 1


def test_mean_detects_a_learned_network_used_as_the_bound(monkeypatch):
    learned = build_split(TRAIN_SAMPLES[1], {}, [2, 3]).fit_model(((), ())).network

    def bound_by_one_network(self, table, budget, target_bound):
        return UpperBound(compute_log_likelihood(learned, table), "a learned network")

    monkeypatch.setattr(DegreeLimit, "bound_likelihood", bound_by_one_network)
    assert compute_max_mean_e_value(TRAIN_SAMPLES[1]) > 1


def sum_predictive_probabilities(train_sample, size=3):
    """Rows outside S are one outcome, so one such row represents all of them."""
    inside = list(product(*({row[v] for row in train_sample} for v in range(2))))
    return sum(
        count_orderings(test_sample)
        * math.exp(
            likelihood.compute_log_predictive(build_split(train_sample, test_sample, [2, 3]))
        )
        for test_sample in enumerate_samples([*inside, (0, 2)], size)
    )


@pytest.mark.parametrize("train_sample", TRAIN_SAMPLES)
def test_predictive_distribution_sums_to_one(train_sample):
    assert 0.99 < sum_predictive_probabilities(train_sample) <= 1


def test_total_detects_ignored_outside_rows(monkeypatch):
    monkeypatch.setattr(
        likelihood, "compute_log_outside_predictive", lambda outside_count, row_count: 0.0
    )
    assert sum_predictive_probabilities(TRAIN_SAMPLES[1]) > 1


def test_total_detects_a_network_fitted_to_the_test_sample(monkeypatch):
    def fit_to_all_rows(self, graph):
        network = splits.fit_network(self.sample_in_support.table, graph, 0.5)
        log_probabilities = splits.compute_log_probabilities(
            network, self.sample_in_support.unique_table
        )
        return splits.Model(network, self.state_space, log_probabilities)

    monkeypatch.setattr(splits.SampleSplit, "fit_model", fit_to_all_rows)
    assert sum_predictive_probabilities(TRAIN_SAMPLES[2]) > 1


class StubGenerator:
    """A generator that returns one given subset of the test sample."""

    def __init__(self, size, inside):
        self.size, self.inside = size, inside

    def poisson(self, rate):
        return self.size

    def hypergeometric(self, good, bad, size):
        return sum(self.inside)

    def multivariate_hypergeometric(self, counts, size, method=None):
        return np.array(self.inside)


def compute_max_failure_rate(monkeypatch, train_sample, states, alpha, row_count=20):
    """Sum over all test samples and Poisson subsets; maximize over distributions on `states`."""
    for function_name in ("choose_weighting", "bound_affinity_by_frequencies"):
        monkeypatch.setattr(bound, function_name, cache(getattr(bound, function_name)))
    first, second = states
    rate, outcomes = bound.choose_poisson_rate(row_count), []
    poisson = [math.exp(-rate) * rate**size / math.factorial(size) for size in range(row_count + 1)]
    for first_count in range(row_count + 1):
        test_sample = Counter({first: first_count, second: row_count - first_count})
        split = build_split(train_sample, test_sample, [3])
        model = split.fit_model(((),))
        bound.choose_weighting(split, model, alpha)
        draws = [(StubGenerator(row_count + 1, []), 1 - sum(poisson))]
        for a, b in product(range(first_count + 1), range(row_count - first_count + 1)):
            inside = [
                {first: a, second: b}.get(key, 0) for key in list_keys(split.sample_in_support)
            ]
            subset_probability = (
                math.comb(first_count, a)
                * math.comb(row_count - first_count, b)
                / math.comb(row_count, a + b)
            )
            draws.append((StubGenerator(a + b, inside), poisson[a + b] * subset_probability))
        for draw, weight in draws:
            vars(split)["create_generator"] = lambda purpose, draw=draw: draw
            outcomes.append(
                (test_sample, weight, bound.bound_hellinger_distance(split, model, alpha))
            )
    q = {(state,): mass for state, mass in enumerate(model.network.cpts[0][0])}
    rates = []
    for mass in (0, 1e-9, 0.02, 0.2, 0.5, 0.8, 0.98, 1):
        p = {first: mass, second: 1 - mass}
        distance = math.sqrt(max(1 - sum(math.sqrt(p[x] * q.get(x, 0)) for x in p), 0))
        assert sum(
            compute_probability(test_sample, p) * weight for test_sample, weight, _ in outcomes
        ) == pytest.approx(1)
        rates.append(
            sum(compute_probability(t, p) * w for t, w, actual in outcomes if actual < distance)
        )
    return max(rates), min(actual for _, _, actual in outcomes)


BOTH_STATES, ONE_UNSEEN = ((0,), (1,)), ((0,), (2,))
SKEWED_SAMPLE = Counter({(0,): 40, (1,): 2})


@pytest.mark.checks_property(
    fast=[
        bound.bound_hellinger_distance,
        bound.choose_weighting,
        bound.bound_weighted_affinity,
        bound.bound_affinity_by_frequencies,
        bound.convert_affinity_bound,
    ]
)
@pytest.mark.parametrize("states", [BOTH_STATES, ONE_UNSEEN])
@pytest.mark.parametrize("alpha", [0.05, 0.5])
def test_distance_bound_failure_rate_is_at_most_alpha(monkeypatch, states, alpha):
    rate, min_bound = compute_max_failure_rate(monkeypatch, SKEWED_SAMPLE, states, alpha)
    assert rate <= alpha
    assert min_bound < 1


def bound_without_deviation(*cells, **parameters):
    parameters.update(effective_cells=0, mean_weight=1, delta=1)
    return affinity.bound_poisson_affinity(*cells, **parameters)


@pytest.mark.parametrize(
    ("module", "name", "mutant", "states"),
    [
        (affinity, "compute_tail_quantile", lambda degrees_of_freedom, delta: 0.0, BOTH_STATES),
        (affinity, "compute_tail_quantile", lambda degrees_of_freedom, delta: 0.0, ONE_UNSEEN),
        (bound, "bound_poisson_affinity", bound_without_deviation, BOTH_STATES),
    ],
)
def test_failure_rate_detects_a_missing_deviation_term(monkeypatch, module, name, mutant, states):
    monkeypatch.setattr(module, name, mutant)
    assert compute_max_failure_rate(monkeypatch, SKEWED_SAMPLE, states, 0.05)[0] > 0.05


def compute_max_cell_moment():
    """Maximize ln E exp(2sλ·(the estimate − √(pq))) at δ = 1, which is additive over cells."""
    moments = []
    for tilt, ratio, excess, scale in product(
        (0.01, 0.1, 0.5), (1e-6, 0.3, 1, 3, 16), (1e-9, 0.5, 1, 1.1, 1.4, 3), (0.1, 0.7, 1)
    ):
        expected = ratio * tilt
        full_weights = weights.compute_cell_weights(np.log([expected]), tilt)
        cost = 3 * expected / (2 * tilt) * weights.compute_cell_spreads(full_weights, tilt)[0]
        weight = scale * full_weights[0]
        mean = min(excess * expected / weight**2, 20)  # The bound is tightest near ν/t².
        counts = np.arange(int(3 * mean) + 30)
        parameters = {"tilt": tilt, "mean_weight": mean * weight, "effective_cells": cost}
        cell = np.array([expected]), np.array([weight])
        estimates = [
            affinity.bound_poisson_affinity(count, *cell, rate=1, delta=1, **parameters)
            for count in counts[:, None]
        ]
        exponents = 2 * tilt * (np.array(estimates) - math.sqrt(mean * expected))
        log_probabilities = counts * math.log(mean) - mean - gammaln(counts + 1)
        moments.append(np.logaddexp.reduce(exponents + log_probabilities))
    return max(moments)


def test_log_moment_of_each_poisson_cell_is_at_most_zero():
    assert compute_max_cell_moment() <= 0


def test_moment_detects_a_smaller_cell_constant(monkeypatch):
    monkeypatch.setattr(weights, "MGF_CORRECTION_INTERCEPT", 0.5)
    assert compute_max_cell_moment() > 0


def compute_max_closed_form_excess(size=7):
    """Return the largest Pr[p ≤ level] over the level, for a child with an unknown state."""
    query = queries.CIQueries(np.array([1]), np.array([[0]], np.int32), np.array([[-1]], np.int32))
    states = StateSpace((np.array([True, True]), np.array([True, True, False])))
    actual = [
        (
            queries.compute_closed_form_log_p(Case([2, 3], test_sample, True).table, query, states)[
                0
            ][0],
            test_sample,
        )
        for test_sample in enumerate_samples(CELLS, size)
    ]
    actual.sort(key=lambda pair: pair[0])
    levels = np.exp([log_p for log_p, _ in actual])
    assert levels[0] < 0.5
    probabilities = (
        [compute_probability(test_sample, p) for _, test_sample in actual] for p in INDEPENDENT
    )
    return max((np.cumsum(row) / levels).max() for row in probabilities)


def test_the_closed_form_is_a_p_value():
    assert compute_max_closed_form_excess() <= 1 + 1e-12


def test_excess_detects_a_tail_bound_without_degrees_of_freedom(monkeypatch):
    monkeypatch.setattr(
        queries,
        "compute_log_tail_bound",
        lambda log_ratio, degrees_of_freedom: np.minimum(-log_ratio, 0),
    )
    assert compute_max_closed_form_excess() > 1 + 1e-12


@pytest.mark.parametrize("masses", [(0.5, 0.3, 0.2), (1 / 3,) * 3, (1 - 2e-6, 1e-6, 1e-6)])
@pytest.mark.parametrize("row_count", [2, 6])
def test_collisions_have_mean_one_and_exactly_the_stated_variance(masses, row_count):
    p, moments = dict(enumerate(masses)), np.zeros(2)
    for sample in enumerate_samples(p, row_count):
        repeats = {x: count for x, count in sample.items() if count > 1}
        log_weights = collisions.compute_log_collision_weights(
            np.array(list(repeats.values())), row_count
        )
        statistic = np.sum(np.exp(log_weights) / [p[x] for x in repeats])
        moments += compute_probability(sample, p) * np.array([statistic, (statistic - 1) ** 2])
    assert moments == pytest.approx([1, collisions.bound_collision_variance(len(p) - 1, row_count)])
