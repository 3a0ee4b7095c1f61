"""The oracle is the other library's own look-up of an entry by the names of its states."""

import itertools
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pyagrum
import pytest
from hypothesis import given, settings
from pgmpy import readwrite
from pgmpy.factors.discrete import TabularCPD
from pgmpy.models import DiscreteBayesianNetwork

import bndegree as bn
from tests.conftest import EXAMPLE_MULTIPLIER
from tests.files.strategies import PLAIN_NAMES, describe_network, draw_network

READERS = {
    ".bif": readwrite.BIFReader,
    ".bifxml": readwrite.XMLBIFReader,
    ".net": readwrite.NETReader,
}
PLAIN_NETWORKS = draw_network(PLAIN_NAMES, min_state_count=2)


def assert_same_entries(network, get_entry, tolerance=1e-15):
    for child, parents in network.graph.items():
        for *context, state in itertools.product(*map(network.states.get, [*parents, child])):
            given = dict(zip(parents, context, strict=True))
            actual = get_entry(child, {child: state, **given})
            assert actual == pytest.approx(network.probability(child, state, given), abs=tolerance)


def create_pgmpy_lookup(model):
    def get_entry(child, states):
        factor = model.get_cpds(child)
        return factor.values[tuple(factor.name_to_no[v][states[v]] for v in factor.variables)]

    return get_entry


def create_pyagrum_lookup(model):
    return lambda child, states: model.cpt(child)[states]


@pytest.mark.parametrize("suffix", READERS)
def test_pgmpy_reads_written_files(tmp_path, suffix):
    """One network whose arities all differ, since pgmpy takes seconds to build its parser."""
    draw = np.random.default_rng(0).dirichlet
    tables = {"A": draw([1] * 2, 1), "B": draw([1] * 3, 2), "C": draw([1] * 4, 6), "D": [[0, 1]]}
    network = bn.Network({"C": ["B", "A"], "B": ["A"]}, tables)
    network.write(tmp_path / f"net{suffix}")
    model = READERS[suffix](str(tmp_path / f"net{suffix}")).get_model()
    assert_same_entries(network, create_pgmpy_lookup(model))


@pytest.mark.parametrize("suffix", READERS)
@settings(max_examples=8 * EXAMPLE_MULTIPLIER)
@given(network=PLAIN_NETWORKS)
def test_pyagrum_reads_written_files(tmp_path_factory, suffix, network):
    path = str(tmp_path_factory.mktemp("written") / f"net{suffix}")
    network.write(path)
    # aGrUM parses numbers in single precision.
    assert_same_entries(network, create_pyagrum_lookup(pyagrum.loadBN(path)), tolerance=1e-7)


@pytest.mark.parametrize("suffix", READERS)
@settings(max_examples=8 * EXAMPLE_MULTIPLIER)
@given(network=PLAIN_NETWORKS)
def test_files_written_by_pyagrum_are_read(tmp_path_factory, suffix, network):
    path, model = str(tmp_path_factory.mktemp("written") / f"net{suffix}"), network.to_pyagrum()
    pyagrum.saveBN(model, path)
    assert_same_entries(bn.read_network(path), create_pyagrum_lookup(model), tolerance=1e-5)


@given(PLAIN_NETWORKS)
def test_conversions_keep_every_entry_and_round_trip(network):
    assert_same_entries(network, create_pgmpy_lookup(network.to_pgmpy()))
    assert_same_entries(network, create_pyagrum_lookup(network.to_pyagrum()))
    assert describe_network(bn.from_pgmpy(network.to_pgmpy())) == describe_network(network)
    assert describe_network(bn.from_pyagrum(network.to_pyagrum())) == describe_network(network)
    assert describe_network(bn.from_networkx(network.to_networkx())) == describe_network(network)


def test_a_pgmpy_table_may_list_its_parents_states_in_another_order():
    model = DiscreteBayesianNetwork([("A", "B")])
    reordered_states = {"B": ["b0", "b1"], "A": ["a1", "a0"]}
    model.add_cpds(
        TabularCPD("A", 2, [[0.5], [0.5]], state_names={"A": ["a0", "a1"]}),
        TabularCPD("B", 2, [[0.2, 0.9], [0.8, 0.1]], ["A"], [2], reordered_states),
    )
    assert bn.from_pgmpy(model).probability("B", "b0", {"A": "a0"}) == 0.9


def test_a_digraph_without_tables_serves_as_a_graph_but_is_no_network():
    graph = nx.DiGraph([("X1", "X0")])
    assert bn.graph_test([[0, 1], [1, 0]] * 9, graph).network.graph == {"X0": ["X1"], "X1": []}
    with pytest.raises(bn.InputError, match="no table for 'X1', 'X0'"):
        bn.from_networkx(graph)


@pytest.mark.parametrize("file_name", [None, "rows.csv", "rows.parquet"])
@pytest.mark.parametrize("values", [[1, 2, 3], [True, False], [0.5, 1.0, 2.0]], ids=repr)
def test_pgmpy_predicts_on_the_original_values(tmp_path, values, file_name):
    data = frame = pd.DataFrame({"A": values * 20, "B": values[::-1] * 20})
    if file_name:
        bn.as_table(frame).write(tmp_path / file_name)
        data = bn.read_table(tmp_path / file_name)
    model = pickle.loads(pickle.dumps(bn.fit(data, {"B": ["A"]}))).to_pgmpy()
    assert [type(state) for state in model.states["A"]] == [type(value) for value in values]
    predictions = model.predict(frame[["A"]][: len(values)], n_jobs=1)
    assert predictions["B"].tolist() == values[::-1]


def test_integer_variables_and_states_survive_a_round_trip():
    network = bn.fit(pd.DataFrame([[1, 5], [2, 7]] * 5), [(0, 1)])
    graph = bn.from_pgmpy(network.to_pgmpy()).to_networkx()
    assert (list(graph.edges), graph.nodes[1]["states"]) == ([(0, 1)], [5, 7])
    assert bn.from_networkx(graph).to_pgmpy().states == {0: [1, 2], 1: [5, 7]}


def test_computed_pyagrum_tables_are_evaluated():
    model = pyagrum.BayesNet()
    for name in "AB":
        model.cpt(model.add(pyagrum.LabelizedVariable(name, name, 2))).fillWith([0.5, 0.5])
    model.addNoisyOR(pyagrum.LabelizedVariable("noisy", "noisy", 2), 0.0)
    model.addAND(pyagrum.LabelizedVariable("both", "both", 2))
    for name, weight in (("A", 0.1), ("B", 0.3)):
        model.addWeightedArc(name, "noisy", weight)
        model.addArc(name, "both")
    tables = bn.from_pyagrum(model).tables
    assert tables["noisy"][:, 1] == pytest.approx([0, 0.1, 0.3, 0.37])
    assert tables["both"][:, 1].tolist() == [0, 0, 0, 1]
