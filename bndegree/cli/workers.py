"""A pool of worker processes that stops at once on Ctrl-C or on an error."""

import signal
import sys
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context

from bndegree_fast.runtime.interrupts import raise_on_interrupt


@contextmanager
def open_executor(worker_count: int) -> Iterator[Executor | None]:
    """Yield a pool of `worker_count` processes, or None if `worker_count` is 1."""
    if worker_count == 1:
        yield None
        return
    with raise_on_interrupt(), ProcessPoolExecutor(worker_count, get_context("spawn")) as executor:
        try:
            with _block_interrupts():
                for _ in range(worker_count):
                    executor.submit(int)  # Starts a worker.
            yield executor
        except BaseException:
            executor.kill_workers()  # Shutdown would wait for the running jobs.
            raise


@contextmanager
def _block_interrupts() -> Iterator[None]:
    """Block SIGINT. A process that starts in the block inherits that, and prints no traceback."""
    if sys.platform == "win32":
        yield
        return
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)
