import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bndegree_fast.networks.graphs import get_max_in_degree
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.scores.families import LOG_LIKELIHOOD, score_graph
from bndegree_fast.search.bounds import bound_graph_likelihood, bound_likelihood
from bndegree_fast.search.heuristic.search import search_graph
from bndegree_reference import graphs as reference_graphs
from bndegree_reference import tables as reference
from tests.differential.strategies import cases, compute_log, graphs


@pytest.mark.compares(fast=[bound_likelihood], reference=[reference.bound_likelihood])
@given(cases(), st.integers(0, 4))
def test_bound_is_tight_and_never_below_the_enumeration_of_dags(case, d):
    expected = compute_log(reference.bound_likelihood(case.sample, case.n, d))
    assert expected <= bound_likelihood(case.table, d, Budget()).value <= expected + 1e-6


@given(cases(), st.integers(0, 2), st.floats(0, 5))
def test_bound_holds_on_any_budget(case, d, log10_budget):
    bound = bound_likelihood(case.table, d, Budget(10**log10_budget))
    assert bound.value >= compute_log(reference.bound_likelihood(case.sample, case.n, d))


@given(cases(), st.integers(0, 2), st.sampled_from([1e-6, 0.3, 1e9]))
def test_bound_scales_with_fractional_weights(case, d, scale):
    case.weighted = True
    scaled = case.table.with_weights(case.table.weights * scale)
    expected = compute_log(reference.bound_likelihood(case.sample, case.n, d))
    assert expected <= bound_likelihood(scaled, d, Budget()).value / scale <= expected + 1e-5


@pytest.mark.compares(
    fast=[bound_graph_likelihood], reference=[reference.maximize_graph_likelihood]
)
@given(cases(), st.data())
def test_graph_bound_equals_reference(case, data):
    graph = data.draw(graphs(case.n))
    expected = compute_log(reference.maximize_graph_likelihood(case.sample, graph))
    assert score_graph(case.table, graph, LOG_LIKELIHOOD) == pytest.approx(expected, abs=1e-9)
    assert expected <= bound_graph_likelihood(case.table, graph).value <= expected + 1e-6


@given(cases(max_variables=20), st.integers(0, 3), st.floats(0, 8))
def test_heuristic_returns_a_dag_within_the_limit_on_any_budget(case, d, log10_budget):
    generator = np.random.default_rng(0)
    graph = search_graph(case.table, d, LOG_LIKELIHOOD, generator, Budget(10**log10_budget))
    assert len(graph) == case.n
    assert get_max_in_degree(graph) <= d
    assert reference_graphs.is_acyclic(graph)


@pytest.mark.parametrize(("n", "d"), [(1, 0), (3, 0), (3, 1), (3, 2), (4, 1), (4, 2), (4, 3)])
def test_count_of_dags_equals_their_enumeration(n, d):
    assert reference_graphs.count_dags(n, d) == len(reference_graphs.enumerate_dags(n, d))
