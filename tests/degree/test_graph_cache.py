"""The graphs that one table yields at each maximum in-degree."""

from unittest import mock

import numpy as np
import pytest

from bndegree_fast.degree import graph_cache
from bndegree_fast.networks.examples import generate_random_network
from bndegree_fast.networks.graphs import get_max_in_degree
from bndegree_fast.networks.sampling import sample_network
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.scores.families import Score, score_families, score_graph
from bndegree_fast.search.heuristic.search import search_graph

BIC = Score("bic")


def build_cache(variable_count):
    generator = np.random.default_rng(0)
    table = sample_network(generate_random_network(variable_count, 3, generator), 5000, generator)
    return graph_cache.GraphCache(table, BIC, lambda _: np.random.default_rng(0), Budget())


def test_one_enumeration_gives_the_optimum_at_every_limit():
    cache = build_cache(9)
    with mock.patch.object(
        graph_cache, "enumerate_candidates", wraps=graph_cache.enumerate_candidates
    ) as spy:
        graphs = [cache.get_graph(degree) for degree in range(4)]
    assert spy.call_count == 1
    for degree, graph in enumerate(graphs):
        optimum = search_graph(cache.table, degree, BIC, np.random.default_rng(0), Budget())
        assert get_max_in_degree(graph) == degree
        expected = score_graph(cache.table, optimum, BIC)
        assert score_graph(cache.table, graph, BIC) == pytest.approx(expected, rel=1e-12)


def test_wide_table_is_searched_once_and_loses_its_weakest_parents(monkeypatch):
    monkeypatch.setattr(graph_cache, "_MAX_SEARCHED_VARIABLE_COUNT", 29)
    cache = build_cache(30)
    with mock.patch.object(graph_cache, "search_graph", wraps=search_graph) as spy:
        graphs = [cache.get_graph(degree) for degree in range(4)]
    assert spy.call_count == 1
    assert [get_max_in_degree(graph) for graph in graphs] == [0, 1, 2, 3]
    for child, parents in enumerate(graphs[2]):
        if len(parents) == 2:
            singletons = np.array(parents, dtype=np.int32)[:, None]
            scores = score_families(cache.table, np.array([child, child]), singletons, BIC)
            assert graphs[1][child] == (parents[scores.argmax()],)
