import json
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bndegree as bn
from bndegree_fast.networks.examples import generate_parity_rows
from bndegree_fast.search import structure
from bndegree_fast.search.heuristic import growth, screening, search
from tests.learning.networks import sample_random_network
from tests.rates import is_rate_at_most


@pytest.mark.checks_property(fast=[structure.learn_graph])
def test_default_search_attains_the_true_score_where_hill_climbing_does_not():
    failure_counts = {"search": 0, "climb": 0}
    for seed in range(16):
        network, table = sample_random_network(40, 5000, seed)
        for method in failure_counts:
            failure_counts[method] += (
                bn.learn(table, 3, method).score < bn.score(table, network) - 1e-6
            )
    assert is_rate_at_most(failure_counts["search"], 16, 0.03)
    assert not is_rate_at_most(failure_counts["climb"], 16, 0.03)


@pytest.mark.checks_property(fast=[screening.find_interacting_triples])
def test_default_search_finds_two_interacting_parents_in_a_wide_table():
    graph = bn.learn(
        generate_parity_rows(180, 3, 3000, np.random.default_rng(0), noise=0.2), 3
    ).graph
    assert any({"X0", "X1", "X2"} <= {child, *parents} for child, parents in graph.items())


@pytest.mark.checks_property(fast=[screening.find_arc_interactions])
def test_default_search_finds_two_interacting_parents_with_a_marginal_one():
    generator = np.random.default_rng(0)
    bits = generator.integers(2, size=(3000, 100))
    flipped = (bits[:, 2] ^ bits[:, 3]) & (generator.random(3000) < 0.6)
    bits[:, 0] = bits[:, 1] ^ flipped
    graph = bn.learn(bits, 3).graph
    assert any({"X0", "X1", "X2", "X3"} == {child, *parents} for child, parents in graph.items())


@pytest.mark.checks_property(fast=[search.search_candidates])
def test_branch_and_cut_certifies_the_optimum_or_reports_the_gap():
    _, table = sample_random_network(30, 2000)
    optimal = bn.learn(table, 3, "exact")
    assert optimal.optimal
    assert "branch and cut" in optimal.method_text
    assert optimal.score >= bn.learn(table, 3).score - 1e-6
    truncated = bn.learn(table, 3, "exact", budget=4e7)
    assert not truncated.optimal
    assert optimal.score <= truncated.score + truncated.gap < math.inf
    assert "The optimum is at most" in truncated.summary
    assert "did not cover" in truncated.notes[0]


@pytest.mark.parametrize("method", ["search", "climb", "tabu", "tree", "pc"])
def test_a_heuristic_claims_no_optimum(method):
    result = bn.learn(sample_random_network(30, 500)[1], 3, method)
    assert (result.optimal, result.gap) == (False, math.inf)


def test_the_tree_is_the_maximum_spanning_tree_of_scipy():
    from scipy.sparse.csgraph import minimum_spanning_tree

    _, table = sample_random_network(40, 1000, state_count=3)
    pairs = np.triu_indices(40, 1)
    tests = [(f"X{a}", f"X{b}") for a, b in zip(*pairs, strict=True)]
    losses = np.zeros((40, 40))
    losses[pairs] = -bn.independence_tests(table, tests).statistic / 2
    result = bn.learn(table, 1, "tree", "loglik")
    assert result.optimal
    assert result.score == pytest.approx(
        bn.score(table, {}, "loglik") - minimum_spanning_tree(losses).sum(), abs=1e-6
    )


@pytest.mark.checks_property(fast=[search.search_with_restarts])
def test_restarts_give_one_result_on_any_executor(dask_executor):
    _, table = sample_random_network(30, 300, state_count=3)
    options = {"score": "k2", "restarts": 4, "seed": 3, "required": [("X1", "X0")]}
    expected = bn.learn(table, 4, **options)
    with ThreadPoolExecutor(3) as threads:
        for executor in (threads, dask_executor):
            assert bn.learn(table, 4, executor=executor, **options).to_dict() == expected.to_dict()
    assert expected.score >= bn.learn(table, 4, **options | {"restarts": 1}).score - 1e-6


@pytest.mark.parametrize("method", ["search", "climb", "tabu", "tree", "exact", "pc"])
def test_weighted_rows_give_the_score_of_repeated_rows(method):
    _, table = sample_random_network(6, 3000)
    distinct, counts = np.unique(table.to_numpy(), axis=0, return_counts=True)
    frequency_table = bn.as_table(np.column_stack([distinct, counts]), counts="X6")
    assert bn.learn(frequency_table, 2, method).score == pytest.approx(
        bn.learn(table, 2, method).score
    )


@pytest.mark.parametrize("method", ["search", "climb", "tabu", "tree", "exact", "pc"])
@pytest.mark.parametrize("cells", [[[0]], [[0], [1]], [[0] * 30] * 2, [[0, 1, 0]]])
def test_tables_without_information_give_no_arcs(method, cells):
    result = bn.learn(np.array(cells), 10**9, method)
    assert not any(result.graph.values())
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_pc_recovers_a_collider_and_the_arc_that_it_forces():
    graph = {"A": [], "B": [], "C": ["A", "B"], "D": ["C"], "E": ["A"]}
    copy, additive = [[0.9, 0.1], [0.2, 0.8]], [[0.9, 0.1], [0.5, 0.5], [0.5, 0.5], [0.1, 0.9]]
    tables = {"A": [[0.5, 0.5]], "B": [[0.5, 0.5]], "C": additive, "D": copy, "E": copy}
    table = bn.Network(graph, tables).sample(50_000)
    for method in ("pc", "exact"):
        result = bn.learn(table, 2, method, alpha=1e-8)
        assert result.directed == [("A", "C"), ("B", "C"), ("C", "D")]
        assert (result.undirected, result.conflicts) == ([("A", "E")], [])


def test_pc_keeps_strong_edges_that_only_sparse_tests_would_remove():
    generator = np.random.default_rng(0)
    steps = generator.integers(8, size=(3000, 5))
    steps[:, 0] = generator.integers(20, size=3000)
    result = bn.learn(steps.cumsum(axis=1) % 20, 3, "pc")
    edges = set(map(frozenset, result.directed + result.undirected))
    assert edges >= {frozenset((f"X{v}", f"X{v + 1}")) for v in range(4)}


def test_tabu_search_escapes_a_local_optimum():
    tables = [sample_random_network(20, 3000, seed)[1] for seed in range(10)]
    assert any(bn.learn(t, 3, "tabu").score > bn.learn(t, 3, "climb").score + 1 for t in tables)


def test_pc_reports_the_conflict_from_a_latent_confounder():
    generator = np.random.default_rng(0)
    a, latent, d = generator.integers(2, size=(3, 50_000))
    b, c = (generator.random(50_000) < 0.1 + 0.4 * (side + latent) for side in (a, d))
    result = bn.learn({"A": a, "B": b, "C": c, "D": d}, 2, "pc", alpha=1e-8)
    (conflict,) = result.conflicts
    assert conflict.kind == "overruled"
    assert conflict.variables in (
        ("A", "C", "B"),
        ("B", "D", "C"),
    )
    assert str(conflict) in result.notes
    assert json.dumps(result.to_dict()["conflicts"]).count("overruled") == 1


@pytest.mark.parametrize("score", ["bic", "k2", "loglik"])
def test_scores_agree_with_pyagrum(score):
    gum, pandas = pytest.importorskip("pyagrum"), pytest.importorskip("pandas")
    network, table = sample_random_network(6, 2000, state_count=3)
    learner = gum.BNLearner(pandas.DataFrame(table.to_numpy(), columns=table.variables))
    name = {"bic": "BIC", "k2": "K2", "loglik": "Log2Likelihood"}[score]
    getattr(learner, f"useScore{name}")()
    learner.useNoPrior()
    bits = sum(learner.score(child, parents) for child, parents in network.graph.items())
    assert bn.score(table, network, score) == pytest.approx(bits * math.log(2), rel=1e-6)


def test_bdeu_agrees_with_pgmpy_without_empty_cells():
    scores, pandas = pytest.importorskip("pgmpy.structure_score"), pytest.importorskip("pandas")
    network, table = sample_random_network(6, 2000, state_count=3)
    frame = pandas.DataFrame(table.to_numpy(), columns=table.variables)
    score_family = scores.BDeu(frame, equivalent_sample_size=7).local_score
    total = sum(score_family(child, tuple(parents)) for child, parents in network.graph.items())
    assert bn.score(table, network, "bdeu", equivalent_sample_size=7) == pytest.approx(total)


def test_equivalent_graphs_fit_one_distribution_under_bdeus_prior():
    _, table = sample_random_network(2, 30, state_count=3)
    networks = [
        bn.fit(table, graph, equivalent_sample_size=5) for graph in ({"X0": "X1"}, {"X1": "X0"})
    ]
    assert networks[0].log_likelihood(table) == pytest.approx(networks[1].log_likelihood(table))


def test_a_fit_to_a_network_keeps_its_states_in_their_order():
    network = bn.Network({"A": []}, {"A": [[0.2, 0.3, 0.5]]}, {"A": ["z", "unseen", "a"]})
    fitted = bn.fit({"other": [1, 2, 1], "A": ["a", "z", "a"]}, network, 0)
    assert fitted.states == network.states
    np.testing.assert_allclose(fitted.tables["A"], [[1 / 3, 0, 2 / 3]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"d": -1}, "d must be"),
        ({"method": "greedy"}, "one of search"),
        ({"score": "aic"}, "one of loglik"),
        ({"equivalent_sample_size": 10}, "requires score='bdeu'"),
        ({"score": "bdeu", "equivalent_sample_size": 1e-300}, r"in \[1e-9"),
        ({"method": "climb", "restarts": 2}, "requires method='search'"),
        ({"required": [("X0", "X1"), ("X1", "X0")]}, "cycle"),
        ({"required": [("X0", "X0")]}, "cycle"),
        ({"required": [("X0", "X1")], "forbidden": {"X1": ["X0"]}}, "required and forbidden"),
        ({"required": [("X0", "X1")], "limits": {"X1": 0}}, "in-degree is 0"),
        ({"required": {"X2": ["X0", "X1"]}, "method": "tree"}, "one parent per node"),
        ({"required": ("X0", "X1")}, r"pairs \(parent, child\)"),
        ({"forbidden": [("X0", "Y")]}, "'Y' is not a variable"),
        ({"limits": {"X0": 1.5}}, "must be an integer"),
        ({"limits": [1, 1, 1]}, "must map variables"),
        ({"tiers": [["X0"], ["X0", "X1"]]}, "'X0' in several tiers"),
        ({"tiers": [["X0"], ["Y"]]}, "'Y' is not a variable"),
        ({"tiers": "X0"}, "list of lists"),
        ({"tiers": {"X0": 1}}, "list of lists"),
        ({"tiers": [["X0"], ["X1"]], "required": [("X1", "X0")]}, "to the earlier tier 1"),
        ({"executor": 4}, "executor must be"),
        ({"alpha": 0}, "alpha must be"),
    ],
)
def test_invalid_arguments_raise(options, message):
    with pytest.raises(bn.InputError, match=message):
        bn.learn(np.eye(3, dtype=int), **{"d": 2} | options)


@pytest.mark.parametrize("function", [bn.learn, bn.arc_probabilities])
def test_record_contains_only_the_public_score_settings(function):
    result = function({"A": [0, 1] * 10, "B": [0, 1] * 10}, 1, score="k2")
    expected = {"kind": "k2", "equivalent_sample_size": 1.0, "graph_prior": "uniform"}
    assert result.to_dict()["scoring"] == expected


@pytest.mark.checks_property(fast=[screening.compute_associations])
def test_associations_of_binary_variables_equal_pearson_statistics():
    _, table = sample_random_network(7, 300)
    families = np.array([[0, -1, -1], [1, -1, 0], [2, 0, 1]], dtype=np.int32)
    actual = screening.compute_associations(table.packed, families)
    for row, given in zip(actual, ([], ["X0"], ["X0", "X1"]), strict=True):
        tests = [(f"X{len(given)}", f"X{index}", given) for index in range(3, 7)]
        np.testing.assert_allclose(
            row[3:], bn.independence_tests(table, tests, "pearson").statistic
        )


@pytest.mark.parametrize("state_count", [2, 3])
def test_screened_search_attains_the_true_score_and_satisfies_constraints(state_count, monkeypatch):
    monkeypatch.setattr(growth, "_MAX_UNSCREENED_VARIABLES", 0)
    network, table = sample_random_network(90, 3000, state_count=state_count)
    required, forbidden = network.arcs[::20], [arc[::-1] for arc in network.arcs[1::5]]
    result = bn.learn(table, 3, required=required, forbidden=forbidden)
    assert result.score >= bn.score(table, network)
    assert set(required) <= set(result.network.arcs) - set(forbidden) == set(result.network.arcs)
