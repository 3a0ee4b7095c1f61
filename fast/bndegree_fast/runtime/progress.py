"""Progress events, delivered to an optional listener."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

type Listener = Callable[[str, float | None], None]
"""Receives the name of the stage and the completed fraction of its current step, if known."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_stage: ContextVar[str] = ContextVar("stage", default="working")


@contextmanager
def listen_to_progress(listener: Listener) -> Iterator[None]:
    """Send the progress events of the block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def report_stage(name: str) -> Iterator[None]:
    """Label the progress events of the block with `name`."""
    token = _stage.set(name)
    try:
        report_progress(None)
        yield
    finally:
        _stage.reset(token)


def report_progress(fraction: float | None) -> None:
    """Report the completed `fraction` of the current step, or None if it is unknown."""
    if listener := _listener.get():
        listener(_stage.get(), fraction)
