"""Small inputs on which other libraries give wrong results, and published optima."""

import math
import os
import subprocess
import sys

import numpy as np
import pytest

import bndegree as bn

SCORE_METHODS = ["search", "climb", "tabu", "tree", "exact"]
METHODS = [*SCORE_METHODS, "pc"]


def build_table(names, *rows, repeat_count=1, states=None):
    columns = {name: [int(row[i]) for row in rows] * repeat_count for i, name in enumerate(names)}
    return bn.as_table(columns, states=states)


@pytest.mark.parametrize(
    ("states", "expected"),
    [
        ([0, 1, 2], {"k2": -3.583519, "bdeu": -2.699853, "bic": -2.772589}),
        ([0, 1], {"k2": -2.197225, "bdeu": -1.750937, "bic": -1.386294}),
    ],
)
def test_a_declared_state_counts_in_the_score_though_it_never_occurs(states, expected):
    table = build_table("AB", "00", "00", "11", "11", states={"B": states})
    for score, value in expected.items():
        family = bn.score(table, {"B": ["A"]}, score) - bn.score(
            build_table("A", *"0011"), {}, score
        )
        assert family == pytest.approx(value, abs=1e-6)


def test_a_declared_state_counts_in_a_fit():
    table = build_table("A", *"001", states={"A": [0, 1, 2]})
    np.testing.assert_allclose(bn.fit(table, {}, 0).tables["A"], [[2 / 3, 1 / 3, 0]])
    np.testing.assert_allclose(bn.fit(table, {}).tables["A"], [[1 / 2, 1 / 3, 1 / 6]])
    assert bn.fit(table, {}).free_parameters == 2


@pytest.mark.parametrize("method", SCORE_METHODS)
@pytest.mark.parametrize(("score", "value"), [("bdeu", -5.504355), ("bic", -4.852030)])
def test_equivalent_graphs_score_alike_in_the_search_and_in_the_scorer(method, score, value):
    table = build_table("AB", "00", "00", "11", "11")
    for parent, child in ("AB", "BA"):
        result = bn.learn(table, 1, method, score, forbidden=[(child, parent)])
        assert result.graph == {child: [parent], parent: []}
        assert result.score == pytest.approx(value, abs=1e-6)
        assert bn.score(table, {child: [parent]}, score) == pytest.approx(value, abs=1e-6)


def test_tie_breaking_is_independent_of_the_hash_seed():
    script = (
        "import bndegree as bn\n"
        "data = {name: ['x', 'y'] * 30 for name in ('left', 'right', 'third')}\n"
        f"for method in {METHODS}: print(bn.learn(data, 2, method).to_dict())\n"
        "print(bn.arc_probabilities(data, 2, 'sample').to_dict())"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": s}
        )
        for s in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("method", METHODS)
def test_no_method_reverses_an_arc_into_a_forbidden_one(method):
    table = build_table("AB", "00", "11", repeat_count=20)
    for parent, child in ("AB", "BA"):
        for constraints in (
            {"forbidden": [(child, parent)]},
            {"required": {child: parent}},
            {"limits": {parent: 0}},
        ):
            assert bn.learn(table, 2, method, **constraints).graph == {child: [parent], parent: []}


@pytest.mark.parametrize("method", METHODS)
def test_limit_applies_to_parents_and_not_to_neighbors(method):
    generator = np.random.default_rng(0)
    hub = generator.integers(2, size=5000)
    copies = {f"C{i}": hub ^ (generator.random(5000) < 0.1) for i in range(5)}
    graph = bn.learn(copies | {"hub": hub}, 1, method).graph
    edges = {frozenset((child, *parents)) for child, parents in graph.items() if parents}
    assert edges == {frozenset(("hub", name)) for name in copies}


@pytest.mark.parametrize("method", METHODS)
def test_isolated_node_is_written_to_the_file(method, tmp_path):
    result = bn.learn(build_table("ABC", "000", "001", "110", "111", repeat_count=10), 2, method)
    result.network.write(tmp_path / "net.bif")
    assert bn.read_network(tmp_path / "net.bif").graph == result.graph
    assert sorted(map(len, result.graph.values())) == [0, 0, 1]


@pytest.mark.parametrize("statistic", ["g", "pearson", "mi"])
def test_no_degrees_of_freedom_give_p_one(statistic):
    result = bn.independence_test(
        build_table("XYZ", "000", "111", repeat_count=5), "X", "Y", ["Z"], statistic
    )
    assert (result.statistic, result.df, result.p_value, result.valid_p_value) == (0, 0, 1, 1)


def test_stratum_with_a_constant_variable_adds_no_degrees_of_freedom():
    counts = {"000": 8, "010": 2, "100": 2, "110": 8, "001": 5, "011": 5}
    table = build_table("XYZ", *(row for row, count in counts.items() for _ in range(count)))
    result = bn.independence_test(table, "X", "Y", "Z")
    assert (result.statistic, result.p_value) == pytest.approx((7.709790, 0.005492), abs=1e-6)
    assert result.df == 1
    assert bn.independence_test(table, "X", "Y", "Z", "pearson").statistic == pytest.approx(7.2)


def test_oversized_problem_raises_with_its_size_and_an_alternative():
    table = bn.as_table(np.random.default_rng(0).integers(2, size=(50, 60)))
    dense_graph = {name: [] for name in table.variables} | {"X0": table.variables[1:41]}
    with pytest.raises(bn.TooLargeError, match=r"2\.2e\+12 cells.*fewer parents"):
        bn.fit(table, dense_graph)
    with pytest.raises(bn.TooLargeError, match=r"2\^59.*'sample'"):
        bn.arc_probabilities(table, 3, "exact")
    with pytest.raises(bn.TooLargeError, match=r"e\+\d+ parent sets.*lower d"):
        bn.learn(table, 40, "exact", "bdeu")
    # Scoring needs no dense table. The 40 parents identify each of the 50 rows.
    gain = bn.score(table, dense_graph, "loglik") - bn.score(table, {}, "loglik")
    assert gain == pytest.approx(-bn.score(table.to_numpy()[:, :1], {}, "loglik"))


@pytest.mark.parametrize("method", ["search", "exact"])
def test_parity_without_pairwise_dependence_is_learned(method):
    rows = [f"{a}{b}{c}{a ^ b ^ c}" for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    table = build_table("ABCD", *rows, repeat_count=200)
    assert sorted(map(len, bn.learn(table, 3, method).graph.values())) == [0, 0, 0, 3]
    assert not any(bn.learn(table, 2, method).graph.values())
    assert bn.independence_test(table, "A", "D", "B").p_value == 1
    result = bn.independence_test(table, "A", "D", ["B", "C"])
    assert result.statistic == pytest.approx(3200 * math.log(2))
    assert result.valid_p_value < 1e-200


@pytest.mark.parametrize(
    ("name", "score", "d", "optimum"),
    [
        ("discrete_5000", "bdeu", 1, -24933.7770),
        ("discrete_5000", "bdeu", 3, -24028.0948),
        ("alarm_10000", "bdeu", 3, -105226.5119),
        ("insurance_20000", "bic", 3, -264708.8598),
        ("coronary", "bic", 1, -6753.9306),
        ("coronary", "bic", 2, -6724.5460),
        ("coronary", "bic", 3, -6720.4154),
    ],
)
def test_exact_search_proves_the_known_optimum(public_data, name, score, d, optimum):
    result = bn.learn(bn.read_table(public_data / "tables" / f"{name}.csv"), d, "exact", score)
    assert (result.optimal, result.gap) == (True, 0)
    assert result.score == pytest.approx(optimum, abs=1e-4)
