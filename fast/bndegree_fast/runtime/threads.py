"""Parallel map over chunks, on a shared thread pool."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from bndegree_fast.runtime.progress import report_progress

_THREAD_NAME = "bndegree"


@cache
def _get_pool(process_id: int) -> ThreadPoolExecutor:
    """Return the pool of `process_id`; threads do not survive a fork."""
    return ThreadPoolExecutor(os.process_cpu_count(), thread_name_prefix=_THREAD_NAME)


def map_chunks[Chunk, Result](
    function: Callable[[Chunk], Result], chunks: Sequence[Chunk]
) -> list[Result]:
    """Apply `function` to `chunks` and return the results in order.

    Ctrl-C cancels the chunks that have not started. Callers derive `chunks` from the input size
    alone, so results do not depend on the number of cores.
    """
    if len(chunks) <= 1 or threading.current_thread().name.startswith(_THREAD_NAME):
        return [function(chunk) for chunk in chunks]
    pool = _get_pool(os.getpid())
    futures = []
    try:
        for chunk in chunks:
            futures.append(pool.submit(function, chunk))
        results = []
        for future in futures:
            results.append(future.result())
            report_progress(len(results) / len(chunks))
        return results
    finally:
        for future in futures:
            future.cancel()


def split_range(length: int, step: int) -> list[slice]:
    """Split range(`length`) into slices of at most `step` items."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]
