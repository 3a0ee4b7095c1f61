"""The bound under a promise is tightened further only where that can change the verdict."""

import math
from unittest import mock

import numpy as np

from bndegree_fast.data.distinct import group_rows
from bndegree_fast.degree.distance import promise
from bndegree_fast.degree.split import split_sample
from bndegree_fast.networks.examples import generate_random_network
from bndegree_fast.networks.sampling import sample_network
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.search import bounds
from bndegree_fast.search.exact import branch_and_cut


def test_thorough_bound_runs_only_for_a_target_within_reach(monkeypatch):
    generator = np.random.default_rng(0)
    table = sample_network(generate_random_network(18, 2, generator), 3000, generator)

    def bound_distance(target):
        split = split_sample([group_rows(table)], (3000, 18), (), 0, Budget())
        model = split.fit_model(split.graphs.get_graph(2))
        with mock.patch.object(promise, "bound_likelihood", wraps=bounds.bound_likelihood) as spy:
            distance = promise.bound_hellinger_under_promise(split, model, 2, 0.05, target)
        return distance, spy.call_count

    exact_distance, call_count = bound_distance(0.01)
    assert call_count == 1
    monkeypatch.setattr(bounds, "estimate_solver_cost", lambda *_: math.inf)
    monkeypatch.setattr(branch_and_cut, "_MAX_GROUP_SIZE", 12)
    relaxed_distance, _ = bound_distance(1.0)
    assert bound_distance(exact_distance) == (relaxed_distance, 1)
    distance, call_count = bound_distance(0.6 * relaxed_distance + 0.4 * exact_distance)
    assert call_count == 2
    assert exact_distance <= distance < relaxed_distance
