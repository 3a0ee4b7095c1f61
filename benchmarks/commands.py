"""Each command as a whole process, on a small, a wide and a long input, and its Ctrl-C latency."""

import json
import os
import signal
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks.harness import Timing, run_command, start_command
from benchmarks.inputs import generate_network

_SHAPES = ((2000, 8, 2), (10_000, 300, 2), (10**6, 30, 4))
"""Row count, variable count and state count."""
_INTERRUPT_FRACTIONS = (0.2, 0.8)
_MAX_INTERRUPT_DELAY_SECONDS = 3.0
_MAX_REPEATED_SECONDS = 2.0
_MIN_INTERRUPT_DELAY_SECONDS = 0.1  # The interpreter starts before the program can handle SIGINT.


def _list_file_sizes(directory: Path) -> dict[Path, int]:
    return {path: path.stat().st_size for path in directory.rglob("*")}


def _measure_interrupt(arguments: Sequence[object], delay: float, directory: Path) -> float | None:
    """Return the seconds from SIGINT to the exit of all processes, or None if the run ended first.

    The command has run before, so a complete new output has the size of the old one.
    """
    expected_sizes = _list_file_sizes(directory)
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "process_group": 0}
    with start_command(arguments, {"TMPDIR": str(directory)}, **options) as process:
        time.sleep(delay)
        if process.poll() is not None:
            return None
        start = time.perf_counter()
        os.killpg(process.pid, signal.SIGINT)  # As a terminal does.
        error_output = process.communicate()[1]
    seconds = time.perf_counter() - start
    assert not error_output, error_output
    assert _list_file_sizes(directory) == expected_sizes, arguments
    return seconds


class _CommandTimer:
    """Times commands in one directory, and collects the Ctrl-C latencies of each."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.latencies: dict[object, list[float]] = defaultdict(list)

    def time_command(self, task: str, *arguments: object, interrupts: bool = True) -> Timing:
        """Report the faster of two runs, or one run if it is long."""
        run = run_command(*arguments, "--json")
        if run.seconds < _MAX_REPEATED_SECONDS or not interrupts:
            run = min(run, run_command(*arguments, "--json"))
        note = f"{run.peak_gib:.2f} GiB"
        if verdict := (result := json.loads(run.output)).get("verdict"):
            note += f"; {verdict}, from {result['rows_used']:,} rows"
        for fraction in _INTERRUPT_FRACTIONS if interrupts else ():
            self.interrupt_command(
                arguments, fraction * min(run.seconds, _MAX_INTERRUPT_DELAY_SECONDS)
            )
        return Timing(task, run.seconds, note=note)

    def interrupt_command(self, arguments: Sequence[object], delay: float) -> None:
        delay = max(delay, _MIN_INTERRUPT_DELAY_SECONDS)
        if (seconds := _measure_interrupt(arguments, delay, self.directory)) is not None:
            self.latencies[arguments[0]].append(seconds)


def _time_each_command(timer: _CommandTimer, shape: tuple[int, int, int]) -> Iterator[Timing]:
    row_count, variable_count, state_count = shape
    network_path, fitted_path, data_path, report_path = (
        timer.directory / name for name in ("net.bif", "fitted.bif", "rows.csv", "report.html")
    )
    generate_network(variable_count, 7, 2, state_count).write(network_path)
    fit_arguments = ("fit", data_path, "--graph", network_path, "-o", fitted_path)
    for name, arguments in {
        "sample": ("sample", network_path, "-m", row_count, "-o", data_path),
        "test": ("test", data_path, "-d", 2),
        "test --graph --report": ("test", *fit_arguments[1:4], "--report", report_path),
        "scan": ("scan", data_path),
        "learn": ("learn", data_path, "-d", 2),
        "fit": fit_arguments,
        "fit --report": (*fit_arguments, "--report", report_path),
        "arcs": ("arcs", data_path, "-d", 2),
        "query": ("query", network_path, "X0", "--given", "X1=0", "--given", "X2=1"),
        "distance": ("distance", network_path, fitted_path),
        "plan": ("plan", network_path),
    }.items():
        # The small input compiles the kernels in its first run.
        yield timer.time_command(
            f"`{name}`, {row_count:,} × {variable_count}, {state_count} states",
            *arguments,
            interrupts=shape != _SHAPES[0],
        )


def _time_out_of_core_table(timer: _CommandTimer) -> Iterator[Timing]:
    network_path, data_path = timer.directory / "large.bif", timer.directory / "large.parquet"
    generate_network(48, 7).write(network_path)
    for task, arguments in {
        "`sample`, 10⁸ × 48 to Parquet": ("sample", network_path, "-m", 10**8, "-o", data_path),
        "`test -d 2` on that file, true in-degree 3": ("test", data_path, "-d", 2),
    }.items():
        yield (timing := timer.time_command(task, *arguments))
        # The rows are being written, or grouped on disk.
        timer.interrupt_command(arguments, 0.3 * timing.own_seconds)


def _time_audits(timer: _CommandTimer) -> Iterator[Timing]:
    report_path, export_directory = timer.directory / "audit.html", timer.directory / "export"
    yield timer.time_command(
        "`audit ID --optimize --quick`",
        "audit",
        "compound-growth",
        "--optimize",
        "factor",
        "--quick",
    )
    yield timer.time_command(
        "`audit --quick --report --export`",
        *("audit", "--quick", "--report", report_path, "--export", export_directory),
    )


def _time_usual_inputs(timer: _CommandTimer) -> Iterator[Timing]:
    for shape in _SHAPES:
        yield from _time_each_command(timer, shape)
    yield from _time_audits(timer)


def _time_long_commands(timer: _CommandTimer) -> Iterator[Timing]:
    yield timer.time_command("`audit`", "audit")
    yield from _time_out_of_core_table(timer)


def run_long_benchmarks() -> Iterator[Timing]:
    return _run_with_timer(_time_long_commands)


def run_benchmarks() -> Iterator[Timing]:
    return _run_with_timer(_time_usual_inputs)


def _run_with_timer(time_tasks: Callable[[_CommandTimer], Iterator[Timing]]) -> Iterator[Timing]:
    # A background job ignores SIGINT, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as directory:
        timer = _CommandTimer(Path(directory))
        yield from time_tasks(timer)
    for command, latencies in timer.latencies.items():
        note = f"the worst of {len(latencies)} moments"
        yield Timing(f"Ctrl-C to exit, `{command}`", max(latencies), note=note)
