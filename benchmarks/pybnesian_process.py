"""Calls into the environment that `make bench` builds for PyBNesian."""

import pickle
import subprocess
from pathlib import Path
from typing import Any

import bndegree as bn
from benchmarks.inputs import to_record_batch

PEER = "PyBNesian"
_PROJECT = Path(__file__).parents[1]
PEER_PYTHON = _PROJECT / ".venv-pybnesian/bin/python"


def time_peer(task: str, table: bn.Table, *arguments: object) -> tuple[float, Any]:
    """Return the seconds and the result of the function `time_<task>` of `pybnesian_tasks`."""
    request = pickle.dumps((task, (to_record_batch(table), *arguments)))
    command = [PEER_PYTHON, "-m", "benchmarks.pybnesian_tasks"]
    return pickle.loads(subprocess.check_output(command, input=request, cwd=_PROJECT))
