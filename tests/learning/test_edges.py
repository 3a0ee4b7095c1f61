"""Tiers, the loss of each arc, and the distinction between directed and undirected edges."""

from itertools import combinations

import numpy as np
import pytest

import bndegree as bn
from tests.learning.networks import sample_random_network

TIERS = [["X4", "X1"], ["X0"], ["X5", "X2"]]
BACKWARD_ARCS = [
    (parent, child)
    for earlier, later in combinations(TIERS, 2)
    for parent in later
    for child in earlier
]
NOISY_COPY = [[0.9, 0.1], [0.15, 0.85]]


@pytest.mark.parametrize("method", ["search", "climb", "tabu", "tree", "exact", "pc"])
def test_tiers_equal_forbidding_all_backward_arcs(method):
    _, table = sample_random_network(6, 3000)
    assert set(bn.learn(table, 2, method).network.arcs) & set(BACKWARD_ARCS)
    actual = bn.learn(table, 2, method, tiers=TIERS)
    expected = bn.learn(table, 2, method, forbidden=BACKWARD_ARCS)
    assert (actual.graph, actual.arcs) == (expected.graph, expected.arcs)
    assert not set(actual.network.arcs) & set(BACKWARD_ARCS)
    assert "3 tiers" in actual.method_text
    assert "in no tier can be parents or children of any: 'X3'." in actual.notes[0]


def test_tiers_constrain_the_posterior():
    _, table = sample_random_network(6, 100)
    actual = bn.arc_probabilities(table, 2, tiers=TIERS)
    assert actual.arcs == bn.arc_probabilities(table, 2, forbidden=BACKWARD_ARCS).arcs
    impossible_arcs = {arc for arc, probability in actual.arcs.items() if probability == 0}
    assert impossible_arcs == set(BACKWARD_ARCS)


@pytest.mark.parametrize("score", ["bic", "bdeu"])
def test_arc_loss_is_the_score_difference(score):
    _, table = sample_random_network(7, 2000, state_count=3)
    result = bn.learn(table, 2, score=score)
    assert {(arc.parent, arc.child) for arc in result.arcs} == set(result.network.arcs) != set()
    for arc in result.arcs:
        graph = result.graph
        graph[arc.child].remove(arc.parent)
        assert arc.score_loss == pytest.approx(result.score - bn.score(table, graph, score))
    assert np.all(np.diff([arc["score_loss"] for arc in result.to_dict()["arcs"]]) <= 0)


@pytest.mark.parametrize("function", [bn.learn, bn.arc_probabilities])
def test_star_is_undirected_although_most_of_its_dags_point_outward(function, tmp_path):
    graph = {f"leaf{index:02}": ["hub"] for index in range(11)}
    network = bn.Network(graph, dict.fromkeys(graph, NOISY_COPY) | {"hub": [[0.5, 0.5]]})
    result = function(network.sample(3000), 1)
    assert (result.directed, len(result.undirected)) == ([], 11)
    assert str(result).count(" — ") == 11
    assert " → leaf" not in str(result)
    bn.write_report(result, tmp_path / "report.html")
    assert " → leaf" not in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("function", [bn.learn, bn.arc_probabilities])
def test_collider_is_directed(function):
    additive = [[0.9, 0.1], [0.5, 0.5], [0.5, 0.5], [0.1, 0.9]]
    cpts = {"A": [[0.5, 0.5]], "B": [[0.5, 0.5]], "C": additive, "D": NOISY_COPY}
    result = function(bn.Network({"C": ["A", "B"], "D": ["A"]}, cpts).sample(20_000), 2)
    assert sorted(result.directed) == [("A", "C"), ("B", "C")]
    assert [set(edge) for edge in result.undirected] == [{"A", "D"}]
    assert "A → C" in str(result)


@pytest.mark.parametrize("function", [bn.learn, bn.arc_probabilities])
@pytest.mark.parametrize("constraint", [{"tiers": [["B"], ["A"]]}, {"limits": {"B": 0}}])
def test_constraint_that_excludes_the_reverse_arc_directs_an_edge(function, constraint):
    result = function({"A": [0, 1] * 20, "B": [0, 1] * 20}, 1, **constraint)
    assert (result.directed, result.undirected) == ([("B", "A")], [])
