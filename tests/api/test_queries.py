import itertools
import json

import numpy as np
import pandas as pd
import polars as pl
import pyagrum
import pytest

import bndegree as bn

NETWORK = bn.Network(
    {"rain": [], "sprinkler": [], "wet": ["rain", "sprinkler"], "never": []},
    {
        "rain": [[0.8, 0.2]],
        "sprinkler": [[0.5, 0.5]],
        "wet": [[1, 0], [0.25, 0.75], [0.1, 0.9], [0, 1]],
        "never": [[1, 0]],
    },
    {"rain": [False, True], "sprinkler": ["off", "on"], "wet": ["<=0.5", ">0.5"]},
)
RAIN_IF_WET = 0.2 * 0.95 / (0.2 * 0.95 + 0.8 * 0.375)


def test_query_follows_bayes_rule():
    assert NETWORK.query("rain") == pytest.approx({"False": 0.8, "True": 0.2})
    assert NETWORK.query("rain", {"wet": ">0.5"})["True"] == pytest.approx(RAIN_IF_WET)
    assert NETWORK.query("rain", {"wet": 3, "sprinkler": "off"}) == {"False": 0, "True": 1}
    assert NETWORK.query("rain", {"rain": "TRUE"}) == {"False": 0, "True": 1}


@pytest.mark.parametrize(
    ("variable", "given", "message"),
    [
        ("snow", {}, "'snow' is not a variable"),
        ("rain", {"sprinkler": "broken"}, "'broken' is not a state of 'sprinkler'"),
        ("rain", ["wet"], "given must map"),
        ("rain", {"never": 1}, "probability 0"),
        ("never", {"never": 1}, "probability 0"),
        ("sprinkler", {"rain": False, "wet": 1, "sprinkler": "off"}, "probability 0"),
    ],
)
def test_invalid_query_raises_with_the_cause(variable, given, message):
    with pytest.raises(bn.InputError, match=message):
        NETWORK.query(variable, given)


@pytest.mark.parametrize(
    "convert", [dict, pd.DataFrame, pl.DataFrame, lambda data: bn.as_table(data, missing="state")]
)
def test_predict_marginalizes_missing_cells_and_absent_columns(convert):
    data = {"wet": [0.9, None, 0.9], "sprinkler": [None, "on", "off"], "rain": ["x", "y", "x"]}
    posteriors = NETWORK.predict(convert(data), "rain")
    assert np.asarray(posteriors)[:, 1] == pytest.approx([RAIN_IF_WET, 0.2, 1])
    assert posteriors.most_probable_states == [False, False, True]
    assert list(posteriors)[1] == NETWORK.query("rain", {"sprinkler": "on"})


def test_predict_marks_only_the_impossible_row():
    network = bn.Network([("A", "B")], {"A": [[0.5, 0.5]], "B": [[1, 0], [1, 0]]})
    posteriors = network.predict({"B": [0, 1]}, "A")
    assert posteriors.most_probable_states == ["0", None]
    with pytest.raises(bn.InputError, match="at least one other variable"):
        network.predict({"A": [0], "b": [0]}, "A")


def test_query_with_thousands_of_observations_does_not_underflow():
    children = [f"X{index}" for index in range(2001)]
    tables = {"class": [[0.5, 0.5]]} | {name: [[0.9, 0.1], [0.1, 0.9]] for name in children}
    network = bn.Network([("class", name) for name in children], tables)
    given = {name: index % 2 for index, name in enumerate(children)}
    assert network.query("class", given)["0"] == pytest.approx(0.9)


def test_large_treewidth_raises_unless_the_evidence_breaks_it():
    roots = [f"R{index}" for index in range(30)]
    graph = {"".join(pair): pair for pair in itertools.combinations(roots, 2)}
    tables = {name: [[0.5, 0.5]] * (4 if name in graph else 1) for name in [*roots, *graph]}
    network, given = bn.Network(graph, tables), dict.fromkeys(graph, 0)
    with pytest.raises(bn.TooLargeError, match="observe more variables"):
        network.query("R0", given)
    # Each row hides a third of the roots, and only their union is too wide.
    data = {name: [0] * 3 for name in graph}
    data |= {
        name: [None if i % 3 == row else 0 for row in range(3)] for i, name in enumerate(roots)
    }
    assert network.predict(data, "R0").values == pytest.approx(np.full((3, 2), 0.5))


@pytest.mark.parametrize(
    "name", ["asia", "cancer", "sachs", "child", "water", "alarm", "win95pts", "andes", "pigs"]
)
def test_queries_agree_with_pyagrum_on_public_networks(public_data, name):
    network = bn.read_network(public_data / "networks" / f"{name}.bif")
    model, generator = network.to_pyagrum(), np.random.default_rng(0)
    frame = network.sample(4).to_arrow().to_pandas().astype(object)
    frame = frame.where(generator.random(frame.shape) < [[0.05], [0.2], [0.5], [0.9]])
    for variable in generator.choice(network.variables, 3, replace=False).tolist():
        posteriors = network.predict(frame, variable)
        for index, row in frame.drop(columns=variable).iterrows():
            inference = pyagrum.LazyPropagation(model)
            inference.setNumberOfThreads(1)
            inference.setEvidence(given := row.dropna().to_dict())
            inference.addTarget(variable)
            expected = pytest.approx(inference.posterior(variable).tolist(), abs=1e-9)
            assert list(network.query(variable, given).values()) == expected
            assert posteriors.values[index].tolist() == expected


def test_labeled_cpt_names_every_entry():
    cpt = NETWORK.get_cpt("wet")
    for row in json.loads(json.dumps(cpt.to_dict()))["rows"]:
        for state, probability in row["probabilities"].items():
            assert NETWORK.probability("wet", state, row["given"]) == probability
    assert str(cpt).splitlines()[2].split() == ["False", "on", "0.25", "0.75"]
    assert "<th>P(wet=&lt;=0.5)</th>" in cpt._repr_html_()


def test_query_command_prints_the_posterior_or_the_table(cli, tmp_path):
    NETWORK.write(path := tmp_path / "net.bif")
    record = cli("query", path, "rain", "--given", "wet=>0.5", "--json").json()
    assert record["probabilities"]["True"] == pytest.approx(RAIN_IF_WET)
    assert "P(rain | wet=<=0.5)" in cli("query", path, "rain", "--given", "wet=<=0.5").out
    assert cli("query", path, "wet", "--cpt").out == f"{NETWORK.get_cpt('wet')}\n"
    assert "to both" in cli("query", path, "rain", "--given", "wet=0", "--given", "wet=1").err
