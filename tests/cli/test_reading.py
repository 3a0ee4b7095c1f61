"""The options for tables, bad input, and how the process behaves."""

import os
import signal
import subprocess
import sys
import time

import pytest
import typer

import bndegree as bn
from bndegree.cli.app import create_app

PROGRAM = [sys.executable, "-m", "bndegree"]
ROWS = 'id,A,"B, or so",n\n' + "".join(f"{i},{i % 2},{'xy?'[i % 3]},2\n" for i in range(30))
NETWORK = bn.Network(
    {"A": [], "B": ["A"]}, {"A": [[0.5, 0.5]], "B": [[0.9, 0.1], [0.2, 0.8]]}, {"B": ["ö", "u"]}
)


@pytest.fixture(autouse=True)
def _input_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text(ROWS)
    (tmp_path / "empty.csv").touch()
    NETWORK.write("net.bif")


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        (["--columns", "A"], (30, 1)),
        (["--columns", 'A, "B, or so"', "--missing", "drop"], (20, 2)),
        (["--drop", "id", "--drop", "n", "--missing", "state"], (30, 2)),
        (["--drop", "id", "--counts", "n", "--states", "B, or so=x,y,?"], (60, 2)),
        (["--columns", "id,A", "--discrete", "id"], (30, 2)),
        (["--columns", "X1", "--no-header", "--skip", "3", "--separator", ","], (28, 1)),
        (["--columns", "id,A", "--bins", "id=9.5,19.5"], (30, 2)),
        (["--columns", "id,A", "--bins", "id:2"], (20, 2)),
        (["--drop", "id", "--missing", "drop", "--missing-values", "x,z"], (10, 3)),
        (["--drop", "id", "--missing", "drop", "--missing-values", "A=0"], (10, 3)),
    ],
)
def test_options_choose_what_is_read(cli, options, shape):
    record = cli("test", "rows.csv", "-d", 1, "--json", *options).json()
    assert (record["rows"], record["variables"]) == shape


def test_every_command_that_takes_a_table_takes_every_option():
    commands = typer.main.get_command(create_app()).commands.values()
    options = [{parameter.name for parameter in command.params} for command in commands]
    table_commands = [names for names in options if "data" in names]
    assert len(table_commands) >= 2
    assert all(
        names >= {"columns", "counts", "missing", "header", "states"} for names in table_commands
    )


def test_help_warns_that_survey_weights_are_not_counts(cli):
    assert "Survey weights are not counts" in " ".join(cli("test", "--help").out.split())


@pytest.mark.parametrize("name", ["out.csv", "out.tsv.gz", "out.parquet"])
def test_sampled_rows_are_read_with_the_states_of_their_network(cli, name):
    assert cli("sample", "net.bif", "-m", 500, "-o", name, "--json").json()["rows"] == 500
    record = cli("test", name, "--graph", "net.bif", "--states-from", "net.bif", "--json").json()
    assert record | {"assumptions": []} == bn.graph_test(NETWORK.sample(500), NETWORK).to_dict()


def test_sample_prints_what_it_would_save(cli, tmp_path):
    cli("sample", "net.bif", "-m", 9, "-o", "out.csv")
    assert cli("sample", "net.bif", "-m", 9, "-o", "-").out == (tmp_path / "out.csv").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("test absent.csv -d 1", "No such file"),
        ("test empty.csv -d 1", "empty"),
        ("test rows.csv -d 1", "--missing drop"),
        ("test rows.csv -d 1 --missing drop", "--drop id"),
        ("test rows.csv -d -1", "d must be"),
        ("test rows.csv -d 1 --epsilon 1", "epsilon must be"),
        ("test rows.csv -d 1 --states A", "COLUMN=state"),
        ("test rows.csv -d 1 --separator ab", "one character"),
        ("test rows.csv -d 1 --encoding klingon", "encoding must be"),
        ("test net.bif -d 1", "a network"),
        ("sample rows.csv -m 5 -o out.csv", "must be one of"),
        ("sample net.bif -m 0 -o out.csv", "m must be"),
        ("sample net.bif -m 5 -o absent/out.csv", "does not exist"),
        ("sample net.bif -m 5 -o out.xlsx", "not .xlsx"),
        ("test rows.csv -d 1 --bins id=a", "COLUMN=30,50"),
        ("test rows.csv -d 1 --sheet A", "only to a workbook"),
        ("sample net.bif -m 1000000000000 -o out.csv", "GiB"),
    ],
)
def test_bad_input_gets_one_line_and_exit_code_2(cli, line, cause):
    result = cli(*line.split())
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


def test_control_characters_in_names_are_escaped(cli, tmp_path):
    (tmp_path / "rows.csv").write_text("A,\x1b[2Jb\n" + "0,0\n1,1\n" * 99)
    out = cli("test", "rows.csv", "-d", 0).out
    assert "\\x1b[2Jb" in out
    assert "\x1b" not in out


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "bndegree", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint({"numpy", "numba", "pyarrow", "duckdb", "scipy", "sympy", "jinja2"})


def test_a_pipe_in_an_ascii_locale_is_tested_without_pandas_or_duckdb():
    process = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "bndegree", "test", "-", "-d", "0"],
        input="A,ö\n".encode() + b"no,0\nyes,1\n" * 99,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        check=True,
    )
    assert b"Read 198 rows of 2 variables" in process.stdout
    assert b" pandas\n" not in process.stderr
    assert b" duckdb\n" not in process.stderr


def test_closed_stdout_pipe_does_not_prevent_the_report(tmp_path):
    command = [*PROGRAM, "test", "rows.csv", "--columns", "A", "-d", "0", "--report", "page.html"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert (process.returncode, (tmp_path / "page.html").exists()) == (0, True)


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_during_a_write_leaves_the_old_file(tmp_path):
    before = set(tmp_path.iterdir())
    with subprocess.Popen(
        [*PROGRAM, "sample", "net.bif", "-m", "100000000", "-o", "rows.csv"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(p.stat().st_size for p in tmp_path.glob(".*")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == 130
    assert (set(tmp_path.iterdir()), (tmp_path / "rows.csv").read_text()) == (before, ROWS)


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_ends_a_native_call_that_ignores_signals(tmp_path):
    (tmp_path / "slow.py").write_text("print(flush=True)\nsum(range(10**12))\n")
    with _start_interruptible("audit", "slow.py") as process:
        process.stdout.readline()
        assert _interrupt_process_group(process) == b""
    assert process.returncode == -signal.SIGINT


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_ends_the_workers_of_an_audit(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import multiprocessing\n"
        "from bndegree_proofs.registry import get_claim\n"
        "from dataclasses import replace\n"
        "claim = replace(get_claim('eq-4.7'), id='slow')\n"
        "if multiprocessing.parent_process():\n"
        "    print(flush=True)\n"
        "    sum(range(10**12))\n"
    )
    with _start_interruptible("audit", "slow.py", "--workers", "2") as process:
        assert process.stdout.readline() == b"\n"
        # The pipe stays open for as long as any worker lives.
        assert _interrupt_process_group(process) == b""
    assert process.returncode == 130


def _start_interruptible(*arguments):
    return subprocess.Popen(
        [*PROGRAM, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def _interrupt_process_group(process):
    """Send SIGINT as a terminal does, and return standard error."""
    os.killpg(process.pid, signal.SIGINT)
    try:
        return process.communicate(timeout=30)[1]
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        raise
