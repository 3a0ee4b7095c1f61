"""Runs of pytest on a scratch copy of the tree, each in a forked process."""

import gc
import importlib
import json
import multiprocessing
import os
import resource
import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import coverage
import hypothesis
import pytest

ROOT = Path(__file__).resolve().parents[2]

_SOURCE_ROOTS = ("", "fast", "reference", "proofs_checks")
_COPIED_DIRECTORIES = ("bndegree", "fast", "proofs_checks", "reference", "tests")
_MAX_MEMORY_BYTES = 8 << 30


def copy_tree(tree: Path) -> None:
    """Replace `tree` with a copy. Modification times are kept, because Numba's cache uses them."""
    shutil.rmtree(tree, ignore_errors=True)
    for name in _COPIED_DIRECTORIES:
        shutil.copytree(ROOT / name, tree / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tree)


@contextmanager
def replace_source(path: Path, source: str) -> Iterator[None]:
    """Replace the text of `path` with `source` for the duration of the block."""

    def write_source(text: str) -> None:
        path.write_text(text, encoding="utf-8")
        # Bytecode is validated by size and whole seconds, which a mutation can leave unchanged.
        for bytecode_path in path.parent.glob(f"__pycache__/{path.stem}.*.pyc"):
            bytecode_path.unlink()

    original_source = path.read_text(encoding="utf-8")
    write_source(source)
    try:
        yield
    finally:
        write_source(original_source)


def preload_libraries(module_names: Iterable[str], cache_directory: Path) -> None:
    """Import the libraries and initialize Numba, so that no worker has to."""
    os.environ["NUMBA_CACHE_DIR"] = str(cache_directory)
    for name in module_names:
        importlib.import_module(name)
    importlib.import_module("numba").njit(lambda: 0)()
    gc.freeze()  # A collection in a worker would copy every page of the parent.


class _TestSelector:
    """A pytest plugin that runs `test_ids` in order, and records the first failure."""

    def __init__(self, test_ids: Sequence[str]) -> None:
        self.test_ids = test_ids
        self.failed_id: str | None = None

    def pytest_sessionstart(self) -> None:
        phases = (hypothesis.Phase.explicit, hypothesis.Phase.generate)
        hypothesis.settings.register_profile("mutation", hypothesis.settings(), phases=phases)
        hypothesis.settings.load_profile("mutation")

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        by_id = {item.nodeid: item for item in items}
        items[:] = [by_id[test_id] for test_id in self.test_ids if test_id in by_id]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self.failed_id = report.nodeid


class _CoverageRecorder:
    """A pytest plugin that records the lines that each test executes, and its CPU time."""

    def __init__(self, tracer: coverage.Coverage) -> None:
        self.tracer = tracer
        self.durations: dict[str, float] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item):
        self.tracer.switch_context(item.nodeid)
        start_time = time.process_time()
        result = yield
        self.durations[item.nodeid] = time.process_time() - start_time
        return result


def run_forked(tree: Path, function: Callable[[], object], cpu_seconds: int) -> tuple[int, object]:
    """Call `function` in a child process that imports from `tree`. Return exit code and result."""
    result_path = tree / "result.json"
    result_path.write_text("null")

    def run_child() -> None:
        os.chdir(tree)
        sys.dont_write_bytecode = False
        sys.path[:0] = [str(tree / root) for root in _SOURCE_ROOTS]
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds + 5))
        resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
        with (tree / "pytest.log").open("w") as log:
            os.dup2(log.fileno(), sys.stdout.fileno())
        result_path.write_text(json.dumps(function()))

    process = multiprocessing.get_context("fork").Process(target=run_child)
    process.start()
    process.join()
    return process.exitcode, json.loads(result_path.read_text())


def measure_coverage(tree: Path, paths: Sequence[Path], arguments: Sequence[str]) -> dict:
    """Run pytest with `arguments`. Return each test's duration, and the tests of each line."""

    def run_baseline() -> dict:
        tracer = coverage.Coverage(None, include=[str(tree / path) for path in paths])
        tracer.set_option("run:core", "ctrace")  # The default core does not support contexts.
        recorder = _CoverageRecorder(tracer)
        with tracer.collect():
            exit_code = pytest.main(["-q", "--tb=short", *arguments], [recorder])
        data = tracer.get_data()
        lines = {str(path): data.contexts_by_lineno(str(tree / path)) for path in paths}
        return {"exit_code": exit_code, "durations": recorder.durations, "lines": lines}

    _, baseline = run_forked(tree, run_baseline, cpu_seconds=3600)
    if baseline is None:
        raise RuntimeError(f"the unmutated test run crashed; see {tree / 'pytest.log'}")
    return baseline


def find_killing_test(tree: Path, test_ids: Sequence[str], cpu_seconds: int) -> str | None:
    """Run `test_ids` until one fails. Return its id, another cause of failure, or None."""

    def run_tests() -> str | None:
        selector = _TestSelector(test_ids)
        paths = dict.fromkeys(test_id.partition("::")[0] for test_id in test_ids)
        exit_code = pytest.main(["-xq", "--tb=no", "-pno:cacheprovider", *paths], [selector])
        return selector.failed_id or (f"pytest exit code {exit_code}" if exit_code else None)

    exit_code, cause = run_forked(tree, run_tests, cpu_seconds)
    if exit_code == -signal.SIGXCPU:
        return "timeout"
    return f"process exit code {exit_code}" if exit_code else cause
