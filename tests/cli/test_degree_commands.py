import pytest

import bndegree as bn
from tests.api.test_degree import COLLIDER, SAMPLE


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SAMPLE.write("rows.csv")
    COLLIDER.write("net.bif")


@pytest.mark.parametrize(("d", "verdict"), [(1, "reject"), (2, "accept")])
def test_test_exits_0_whatever_the_verdict(cli, d, verdict):
    run = cli("test", "rows.csv", "-d", d, "--json")
    record = run.json()
    assert (run.code, run.err) == (0, "")
    assert (record["verdict"], record["rows"], record["variables"]) == (verdict, 5000, 4)
    assert record["p_value"] == bn.degree_test(bn.read_table("rows.csv"), d).p_value
    assert record["log_p_value"] <= 0 < record["distance_bound"] <= 1
    assert {item["route"] for item in record["evidence"]} == {"witness", "likelihood", "collisions"}


def test_sorting_a_file_changes_nothing(cli, tmp_path):
    header, *lines = (tmp_path / "rows.csv").read_text().splitlines()
    (tmp_path / "sorted.csv").write_text("\n".join([header, *sorted(lines, reverse=True)]))
    assert cli("test", "sorted.csv", "-d", 1).out == cli("test", "rows.csv", "-d", 1).out != ""


def test_a_graph_is_tested_and_its_fitted_network_saved(cli):
    assert "Verdict: accept" in cli("test", "rows.csv", "--graph", "net.bif", "-o", "q.bif").out
    assert bn.read_network("q.bif").graph == COLLIDER.graph


def test_scan_reports_both_ends(cli):
    record = cli("scan", "rows.csv", "--json").json()
    assert (record["min_degree"], record["sufficient_degree"]) == (2, 2)
    assert [row["degree"] for row in record["degrees"]] == [0, 1, 2, 3]


def test_plan_takes_a_size_or_a_network(cli):
    assert cli("plan", "-n", 20, "-d", 2, "--json").json()["rows"] == bn.plan(20, 2).rows
    assert cli("plan", "net.bif", "--json").json()["rows"] == bn.plan(COLLIDER).rows
    assert cli("plan", "-n", 5000, "-d", 2, "--json").json()["rows"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("test absent.csv -d 1", "absent.csv"),
        ("test rows.csv -d -1", "d must be"),
        ("test rows.csv -d 1 --epsilon 1.5", "epsilon must be"),
        ("test rows.csv", "either -d"),
        ("test rows.csv -d 1 --graph net.bif", "either -d"),
        ("test rows.csv -d 1 -o absent/q.bif", "absent"),
        ("scan rows.csv --max-degree -1", "-1"),
        ("plan -n 20", "-n and -d"),
        ("plan -n 0 -d 1", "n must be"),
    ],
)
def test_bad_input_gets_one_message_and_exit_code_2(cli, arguments, message):
    run = cli(*arguments.split())
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err


def test_graph_text_is_tested_and_its_violations_reported(cli, tmp_path):
    record = cli(
        "test", "rows.csv", "--graph", "A -> C, B -> C", "--json", "--report", "r.html"
    ).json()
    assert set(record["violations"][0]) >= {
        "variable",
        "others",
        "given",
        "mutual_information",
        "p_value",
    }
    assert "arc violation" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", [["test", "-d", 2], ["scan"]])
def test_assumed_degree_is_in_the_result(cli, command):
    assert cli(*command, "rows.csv", "--assume-degree", 2, "--json").json()["assume_degree"] == 2
