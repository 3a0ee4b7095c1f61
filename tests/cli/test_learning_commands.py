import pytest

import bndegree as bn

NAMES = ["M. Work", "a,b", "<i>c"]


@pytest.fixture
def data_path(tmp_path):
    copy, (first, second, third) = [[0.9, 0.1], [0.2, 0.8]], NAMES
    graph, tables = {second: [first], third: [second]}, {first: [[0.5, 0.5]]}
    network = bn.Network(graph, tables | dict.fromkeys(graph, copy))
    network.write(tmp_path / "true.bif")
    network.sample(2000).write(tmp_path / "data.csv")
    return tmp_path / "data.csv"


@pytest.mark.parametrize("method", ["search", "climb", "tabu", "tree", "exact", "pc"])
def test_learn_prints_saves_and_reports_one_network(cli, data_path, method):
    network_path, report_path = data_path.with_name("net.bif"), data_path.with_name("report.html")
    options = [
        "--method",
        method,
        "--require",
        "M. Work, a,b",
        "-o",
        network_path,
        "--report",
        report_path,
    ]
    record = cli("learn", data_path, "-d", 2, *options, "--json").json()
    assert record["graph"] == {"M. Work": [], "a,b": ["M. Work"], "<i>c": ["a,b"]}
    assert record["graph"] == bn.read_network(network_path).graph
    assert record["score"] == pytest.approx(bn.score(bn.read_table(data_path), record["graph"]))
    assert record["optimal"] == (method in ("search", "exact")) == (record["gap"] == 0)
    assert "&lt;i&gt;c" in report_path.read_text(encoding="utf-8")
    assert "  a,b → <i>c" in cli("learn", data_path, "-d", 2, *options).out


def test_fit_writes_the_maximum_likelihood_network(cli, data_path):
    graph_path, output_path, report_path = (
        data_path.with_name(name) for name in ("true.bif", "out.bif", "report.html")
    )
    options = ["--pseudocount", 0, "--report", report_path, "--json"]
    record = cli("fit", data_path, "--graph", graph_path, "-o", output_path, *options).json()
    table, graph = bn.read_table(data_path), bn.read_network(graph_path).graph
    assert record["log_likelihood"] == pytest.approx(bn.score(table, graph, "loglik"))
    assert bn.read_network(output_path).log_likelihood(table) == pytest.approx(
        record["log_likelihood"]
    )
    assert record["free_parameters"] == 5
    assert report_path.exists()


def test_arcs_states_its_prior_and_satisfies_the_constraints(cli, data_path):
    report_path = data_path.with_name("report.html")
    options = ["--limit", "M. Work=0", "--forbid", "M. Work,<i>c", "--report", report_path]
    record = cli("arcs", data_path, "-d", 2, *options, "--json").json()
    arcs = {(arc["parent"], arc["child"]): arc["probability"] for arc in record["arcs"]}
    assert arcs["M. Work", "a,b"] == pytest.approx(1)
    assert not {("a,b", "M. Work"), ("M. Work", "<i>c")} & set(arcs)
    assert record["exact"]
    assert "uniform prior" in record["method"]
    assert "uniform prior" in report_path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["learn", "-d", 2, "--method", "best"], "method must be"),
        (["learn", "-d", 2, "--require", "M. Work"], "PARENT,CHILD"),
        (["learn", "-d", 2, "--forbid", "M. Work,x"], "'x' is not a variable"),
        (["learn", "-d", 2, "-o", "net.txt"], "net.txt"),
        (["arcs", "-d", 2, "--limit", "M. Work=-1"], "NAME=K"),
        (["learn", "-d", 2, "--tier", ","], "--tier must"),
        (["arcs", "-d", 2, "--tier", "M. Work,x"], "'x' is not a variable"),
        (["arcs", "-d", -2], "d must be"),
        (["fit", "--graph", "absent.bif", "-o", "out.bif"], "absent.bif"),
    ],
)
def test_invalid_input_exits_2_with_one_message(cli, data_path, arguments, message, monkeypatch):
    monkeypatch.chdir(data_path.parent)
    result = cli(arguments[0], data_path, *arguments[1:])
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


@pytest.mark.parametrize("command", ["learn", "arcs"])
def test_tier_option_accepts_names_with_commas(cli, data_path, command):
    for tiers in (["<i>c", "a,b", "M. Work"], ["<i>c", 'M. Work, "a,b"']):
        options = [argument for tier in tiers for argument in ("--tier", tier)]
        record = cli(command, data_path, "-d", 2, *options, "--json").json()
        assert sorted(record["directed"]) == [["<i>c", "a,b"], ["a,b", "M. Work"]]
        assert len(record["constraints"]["tiers"]) == len(tiers)


@pytest.mark.parametrize("is_file", [False, True])
def test_fit_accepts_a_graph_without_probabilities(cli, data_path, is_file):
    graph, output_path = 'digraph { "M. Work" -> "a,b" }', data_path.with_name("fitted.bif")
    if is_file:
        (graph_path := data_path.with_name("graph.dot")).write_text(graph)
        graph = graph_path
        assert cli("fit", data_path, "--graph", graph, "-o", graph).code == 2
    result = cli("fit", data_path, "--graph", graph, "-o", output_path)
    assert "omits the columns '<i>c', so they are isolated" in result.out
    assert bn.read_network(output_path).graph == {"M. Work": [], "a,b": ["M. Work"], "<i>c": []}
