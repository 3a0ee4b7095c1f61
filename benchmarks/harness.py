"""Shared by the timing modules, each of which has `run_benchmarks() -> Iterator[Timing]`."""

import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

_MAX_REPEATED_SECONDS = 6.0
HEADER = "| Task | bndegree, s | Peer | Peer, s | Ratio | Target | Note |\n" + "|---" * 7 + "|"


@dataclass(frozen=True)
class Timing:
    task: str
    own_seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None
    """The minimum ratio of `peer_seconds` to `own_seconds` that is the goal."""
    note: str = ""

    def __str__(self) -> str:
        peer_seconds = ratio = target = ""
        if self.peer_seconds is not None:
            peer_seconds, ratio = (
                _format_number(self.peer_seconds),
                f"{_format_number(self.peer_seconds / self.own_seconds)}×",
            )
            if self.target is not None:
                is_missed = self.peer_seconds / self.own_seconds < self.target
                target = f"{self.target:,g}×" + (", missed" if is_missed else "")
        cells = (
            self.task,
            _format_number(self.own_seconds),
            self.peer,
            peer_seconds,
            ratio,
            target,
            self.note,
        )
        return f"| {' | '.join(cells)} |"


def measure_best_time[Result](
    call: Callable[[], Result], repeat_count: int = 3
) -> tuple[float, Result]:
    """Return the minimum wall-clock seconds and the last result. A slow `call` runs once."""
    min_seconds = math.inf
    for _ in range(repeat_count):
        start = time.perf_counter()
        result = call()
        min_seconds = min(min_seconds, time.perf_counter() - start)
        if min_seconds > _MAX_REPEATED_SECONDS:
            break
    return min_seconds, result


def time_call(
    task: str, function: Callable[..., object], *arguments: Any, **options: Any
) -> Timing:
    """Time a task that has no peer, as the best of two calls."""
    return Timing(task, measure_best_time(partial(function, *arguments, **options), 2)[0])


class CommandRun(NamedTuple):
    seconds: float
    peak_gib: float
    output: bytes


def start_command(
    arguments: Iterable[object], environment: dict[str, str], **options: Any
) -> subprocess.Popen[bytes]:
    """Start `bndegree` with cached bytecode, as after an install."""
    return subprocess.Popen(
        [sys.executable, "-m", "bndegree", *map(str, arguments)],
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment,
        **options,
    )


def run_command(*arguments: object, **environment: str) -> CommandRun:
    """Run `bndegree` in a new process. The peak is its resident memory, in Linux's units."""
    start = time.perf_counter()
    with start_command(arguments, environment, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), process.args)
    return CommandRun(time.perf_counter() - start, usage.ru_maxrss / 2**20, output)


def _format_number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.2g}"
