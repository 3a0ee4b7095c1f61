"""Output of the commands: text or one JSON object, and a progress bar on a terminal."""

import json
import math
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from bndegree.formatting import escape_control_characters
from bndegree_fast.errors import InputError
from bndegree_fast.runtime.progress import listen_to_progress


def discard_standard_output() -> None:
    """Redirect standard output to the null device, so that no failed write is retried at exit."""
    with suppress(OSError), open(os.devnull, "wb") as null_device:
        os.dup2(null_device.fileno(), sys.stdout.fileno())


@contextmanager
def handle_stdout_errors() -> Iterator[None]:
    """Flush standard output after the block; ignore a closed pipe and report other failures."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        discard_standard_output()
        # A reader such as `head` may close the pipe before the command has written its files.
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"cannot write to standard output: {error.strerror}") from None


def print_output(text: str, record: Mapping[str, object], as_json: bool) -> None:
    """Print `record` as strict JSON if `as_json`, and otherwise `text`."""
    if as_json:
        output = json.dumps(_replace_non_finite(record), allow_nan=False)
    else:
        output = "\n".join(map(escape_control_characters, text.split("\n")))
    with handle_stdout_errors():
        print(output)


def print_result(result: Any, as_json: bool, report: Path | None = None) -> None:
    """Print `result` and then write its `report`, so that a failed write does not lose it."""
    print_output(str(result), result.to_dict(), as_json)
    if report:
        from bndegree.reports.results import write_report

        write_report(result, report)


def _replace_non_finite(value: object) -> object:
    """Replace infinities and NaN, which strict JSON lacks, with None throughout `value`."""
    if isinstance(value, Mapping):
        return {key: _replace_non_finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_replace_non_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


@contextmanager
def show_progress() -> Iterator[None]:
    """Show a progress bar during the block if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress_bar:
        progress_bar.console.show_cursor()  # Ctrl-C ends the process without restoring it.
        # A total above 1 keeps the timer running when one step of a stage ends.
        task = progress_bar.add_task("reading", total=1.001)

        def update_bar(stage: str, fraction: float | None) -> None:
            progress_bar.update(task, description=stage, completed=fraction or 0)

        with listen_to_progress(update_bar):
            yield
