"""Constant columns, extreme arguments, omitted columns and interruption."""

import signal
import time
import warnings

import numpy as np
import pytest

import bndegree as bn

METHODS = ["search", "climb", "tabu", "tree", "exact", "pc"]
VARYING_COLUMNS = {"a": [0, 1] * 20, "b": [0, 1] * 16 + [1, 0] * 4}


@pytest.fixture(params=[None, {"c": [0, 1, 2], "e": [0, 1]}], ids=["observed", "declared"])
def table(request):
    return bn.as_table({"c": [0] * 40, **VARYING_COLUMNS, "e": [1] * 40}, states=request.param)


@pytest.mark.parametrize("method", ["exact", "sample"])
def test_constant_column_has_no_arc_probability(table, method):
    result = bn.arc_probabilities(table, 2, method)
    assert not any(probability for arc, probability in result.arcs.items() if {"c", "e"} & {*arc})
    expected = bn.arc_probabilities(VARYING_COLUMNS, 2).probability("a", "b")
    assert result.probability("a", "b") == pytest.approx(expected, abs=0.05)
    assert "Constant columns get no arcs, unless required: 'c', 'e'." in str(result)


@pytest.mark.parametrize("score", ["bdeu", "loglik"])
@pytest.mark.parametrize("method", METHODS)
def test_constant_column_is_isolated_unless_an_arc_is_required(table, method, score):
    result = bn.learn(table, 2, method, score)
    assert [set(arc) for arc in result.network.arcs] == [{"a", "b"}]
    assert "'c', 'e'" in result.to_dict()["assumptions"][-1]
    assert bn.learn(table, 2, method, score, required=[("a", "c")]).graph["c"] == ["a"]


def test_restarts_are_limited():
    with pytest.raises(bn.InputError, match=r"restarts must be an integer in \[1, 10,000\]"):
        bn.learn(VARYING_COLUMNS, 1, restarts=10_001)


@pytest.mark.parametrize("prior", [{"pseudocount": 1e308}, {"equivalent_sample_size": 1.79e308}])
def test_huge_prior_gives_uniform_probabilities(prior):
    for cpt in bn.fit(VARYING_COLUMNS, {"b": ["a"]}, **prior).tables.values():
        np.testing.assert_allclose(cpt, 0.5)


def test_huge_pseudocount_gives_a_uniform_learned_network():
    for cpt in bn.learn(VARYING_COLUMNS, 1, pseudocount=1e308).network.tables.values():
        np.testing.assert_allclose(cpt, 0.5)


@pytest.mark.parametrize("method", ["search", "pc", "auto", "sample"])
def test_method_paragraph_names_the_numpy_version(method):
    function = bn.learn if method in METHODS else bn.arc_probabilities
    assert (
        f"numpy {np.__version__}, seed 7"
        in function(VARYING_COLUMNS, 1, method, seed=7).method_text
    )


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="requires POSIX interval timers")
def test_exact_search_handles_signals_within_two_seconds():
    cells = np.random.default_rng(0).integers(2, size=(200, 52))
    bn.learn(cells[:, :28], 2, "exact", "loglik", budget=2e7)  # Compiles the kernels.
    cpu_times = [time.process_time()]

    def record_cpu_time(signal_number, frame):
        cpu_times.append(time.process_time())
        if cpu_times[-1] - cpu_times[0] > 2.5:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    previous_handler = signal.signal(signal.SIGALRM, record_cpu_time)
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    try:
        with pytest.raises(KeyboardInterrupt):
            bn.learn(cells, 3, "exact", "loglik")
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler)
    assert np.diff(cpu_times).max() < 2


def test_independence_test_of_a_constant_column_has_a_note(table):
    result = bn.independence_test(table, "a", "c")
    assert "'a' or 'c' is constant, so p = 1 is no evidence of independence" in str(result)
    assert "constant" not in str(bn.independence_test(table, "a", "b"))


def test_independence_test_reports_dropped_rows():
    table = bn.as_table({"a": [0, 1, None] * 9, "b": [0, 1, 1] * 9}, missing="drop")
    assert bn.independence_test(table, "a", "b").to_dict()["notes"] == [*table.assumptions] != []


@pytest.mark.parametrize("function", [bn.fit, bn.score])
def test_columns_that_the_graph_omits_are_named(table, function):
    with pytest.warns(UserWarning, match="omits the columns 'c', 'e', so they are isolated"):
        function(table, {"b": ["a"]})
    with warnings.catch_warnings(action="error"):
        function(table, {})
        function(table, {"b": ["a"], "c": [], "e": []})


def test_rows_to_predict_are_matched_to_the_training_states():
    posterior = bn.arc_probabilities({"a": ["TRUE", "FALSE"] * 20, "b": ["01", "02"] * 20}, 1)
    expected = posterior.predict({"a": ["TRUE"]}, "b").values
    assert expected[0, 0] > 0.9
    for rows in ({"a": [True], "id": [0.123]}, bn.as_table({"a": [True]})):
        np.testing.assert_array_equal(posterior.predict(rows, "b").values, expected)
    assert posterior.log_probabilities({"b": [1], "a": [True]}).values > np.log(0.4)
