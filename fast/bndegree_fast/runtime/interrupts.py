"""Cleanup on Ctrl-C in a process that SIGINT otherwise terminates, such as the command line."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager


def raise_on_interrupt() -> AbstractContextManager[None]:
    """Make SIGINT raise `KeyboardInterrupt` in a block that owns temporary files or processes.

    A handler that is already installed stays. Python runs handlers only between native calls, so
    the block must keep those short.
    """
    return _replace_default_action(signal.default_int_handler)


def exit_on_interrupt(clean_up: Callable[[], object]) -> AbstractContextManager[None]:
    """Make SIGINT call `clean_up` and end the process, in a block that is slow to unwind."""

    def handle_interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        try:
            clean_up()
        finally:
            signal.raise_signal(signal.SIGINT)

    return _replace_default_action(handle_interrupt)


@contextmanager
def _replace_default_action(handler: Callable[..., object]) -> Iterator[None]:
    if not _is_main_thread() or signal.getsignal(signal.SIGINT) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        if _is_main_thread():  # Another thread may finalize a generator that holds the block.
            signal.signal(signal.SIGINT, signal.SIG_DFL)


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
