import signal

import pytest

from bndegree_fast.runtime.interrupts import exit_on_interrupt, raise_on_interrupt


@pytest.mark.checks_property(fast=[raise_on_interrupt])
@pytest.mark.parametrize(
    ("outer_handler", "expected_handler"),
    [(signal.SIG_DFL, signal.default_int_handler), (signal.SIG_IGN, signal.SIG_IGN), (max, max)],
)
def test_only_the_default_action_is_replaced_and_it_is_restored(outer_handler, expected_handler):
    previous_handler = signal.signal(signal.SIGINT, outer_handler)
    try:
        with raise_on_interrupt():
            with raise_on_interrupt():
                pass
            assert signal.getsignal(signal.SIGINT) == expected_handler
        assert signal.getsignal(signal.SIGINT) == outer_handler
    finally:
        signal.signal(signal.SIGINT, previous_handler)


@pytest.mark.checks_property(fast=[exit_on_interrupt])
def test_cleanup_runs_before_the_default_action(monkeypatch):
    events, raise_signal = [], signal.raise_signal
    monkeypatch.setattr(signal, "raise_signal", lambda code: events.append(signal.getsignal(code)))
    previous_handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        with exit_on_interrupt(lambda: events.append("cleanup")):
            raise_signal(signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, previous_handler)
    assert events == ["cleanup", signal.SIG_DFL]
