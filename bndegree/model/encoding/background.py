"""Long native calls on background threads."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial

_CANCEL_INTERVAL_SECONDS = 0.05


def call_interruptibly[Result](
    function: Callable[[], Result], cancel: Callable[[], object] | None = None
) -> Result:
    """Run `function` on a daemon thread, so that Ctrl-C does not wait for a long native call.

    After Ctrl-C, `cancel` is called until `function` returns. Without it the thread is abandoned.
    """
    future: Future[Result] = Future()

    def run_function() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=run_function, daemon=True)
    thread.start()
    try:
        return future.result()
    finally:
        while cancel and not future.done():
            cancel()
            thread.join(_CANCEL_INTERVAL_SECONDS)


def prefetch_items[Item](items: Iterator[Item]) -> Iterator[Item]:
    """Yield `items`, computing each on another thread while the previous one is consumed."""
    # No `with`: after an error the garbage collector closes this generator, and joining a thread
    # there can deadlock. The thread ends once the executor is collected.
    executor = ThreadPoolExecutor(1)
    fetch_item = partial(copy_context().run, next, items, None)  # Keeps the progress listener.
    future = executor.submit(fetch_item)
    while (item := future.result()) is not None:
        future = executor.submit(fetch_item)
        yield item
