import json
import os
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from bndegree.cli.app import main
from tests.differential.registry import MARKER_NAMES, get_marked_functions, require_calls

PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

# EFFORT=20 scales every property test, and draws new examples on each run.
EXAMPLE_MULTIPLIER = int(os.environ.get("EFFORT", "1"))
settings.register_profile(
    "bndegree",
    max_examples=50 * EXAMPLE_MULTIPLIER,
    derandomize=EXAMPLE_MULTIPLIER == 1,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("bndegree")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Fail a registered test that does not call the functions in its markers."""
    markers = [marker for marker in item.iter_markers() if marker.name in MARKER_NAMES]
    functions = [function for marker in markers for function in get_marked_functions(marker)]
    with require_calls(functions) if functions else nullcontext():
        return (yield)


@pytest.fixture(scope="session")
def public_data():
    if not PUBLIC_DATA.is_dir():
        pytest.skip("the public tables and networks are not beside the checkout")
    return PUBLIC_DATA


@pytest.fixture
def cli(capsys):
    """Run a command in this process. The result has `code`, `out`, `err` and `json()`."""

    def reject_constant(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    def run_command(*arguments):
        with pytest.raises(SystemExit) as exit_info:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(
            code=exit_info.value.code or 0,
            out=out,
            err=err,
            json=lambda: json.loads(out, parse_constant=reject_constant),
        )

    return run_command


@pytest.fixture(scope="session")
def dask_executor():
    """Two worker processes on loopback."""
    from distributed import Client, LocalCluster

    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client.get_executor()
