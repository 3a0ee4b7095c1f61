"""No command overwrites its input, loses a result, or lets a name forge its output."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

import bndegree as bn

COPY_ROWS = [["a", "a"], ["b", "b"]] * 50


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text("A,B\n" + "".join(f"{a},{b}\n" for a, b in COPY_ROWS))
    bn.fit(bn.read_table("rows.csv"), {"B": ["A"]}).write("net.bif")
    Path("symlink.csv").symlink_to("rows.csv")
    Path("hardlink.csv").hardlink_to("rows.csv")


def read_files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def run_process(command, **streams):
    arguments = [sys.executable, "-m", "bndegree", *command.split()]
    return subprocess.run(arguments, stderr=subprocess.PIPE, text=True, check=False, **streams)


@pytest.mark.parametrize(
    "command",
    [
        "test rows.csv -d 1 --report rows.csv",
        "test rows.csv -d 1 --report symlink.csv",
        "test rows.csv -d 1 --report hardlink.csv",
        "test rows.csv --graph net.bif -o net.bif",
        "test rows.csv -d 1 --states-from net.bif -o ./net.bif",
        "test rows.csv -d 1 -o new.bif --report new.bif",
        "scan rows.csv --report rows.csv",
        "learn rows.csv -d 1 --report rows.csv",
        "learn rows.csv -d 1 -o new.bif --report ./new.bif",
        "arcs rows.csv -d 1 --report rows.csv",
        "fit rows.csv --graph net.bif -o net.bif",
        "fit rows.csv --graph net.bif -o new.bif --report rows.csv",
        "sample net.bif -m 5 -o net.bif",
    ],
)
def test_output_that_is_an_input_or_another_output_is_rejected(cli, command):
    expected = read_files()
    run = cli(*command.split())
    assert (run.code, run.out) == (2, "")
    assert "is the same file as" in run.err
    assert read_files() == expected


def test_output_that_is_redirected_to_standard_input_is_rejected():
    expected = read_files()
    with open("rows.csv") as stdin:
        process = run_process("test - -d 1 --report rows.csv", stdin=stdin)
    assert "is the same file as" in process.stderr
    assert read_files() == expected


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["plan -n 3 -d 1", "sample net.bif -m 5 -o -", "--help"])
def test_full_standard_output_gives_one_error_line(command):
    with open("/dev/full", "w") as stdout:
        process = run_process(command, stdout=stdout)
    assert process.returncode == 2
    assert process.stderr.count("\n") == 1
    assert "No space left on device" in process.stderr


@pytest.mark.parametrize("separator", ["\n", "\u2028"])
@pytest.mark.parametrize("command", ["test -d 0", "scan", "learn -d 1", "arcs -d 1"])
def test_line_break_in_a_name_cannot_start_an_output_line(cli, command, separator):
    with open("names.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([[f"A{separator}Verdict: forged", "B"], *COPY_ROWS])
    run = cli(*command.split(), "names.csv")
    assert run.code == 0
    assert not [line for line in run.out.splitlines() if line.startswith("Verdict: forged")]


@pytest.mark.parametrize("name", ["alpha", "epsilon"])
def test_subnormal_probability_is_rejected(name):
    with pytest.raises(bn.InputError, match=f"{name} must be >= 1e-300"):
        bn.degree_test(COPY_ROWS, 0, **{name: 5e-324})


def test_huge_pseudocount_gives_uniform_rows():
    network = bn.fit(bn.read_table("rows.csv"), {"B": ["A"]}, pseudocount=1e308)
    assert network.tables["B"].tolist() == [[0.5, 0.5], [0.5, 0.5]]
