"""Stopping solvers in worker threads, which Ctrl-C does not reach."""

from collections.abc import Iterable
from contextvars import ContextVar
from threading import Event

_stop: ContextVar[Event | None] = ContextVar("stop", default=None)


def drain_until[Item](stop: Event, work: Iterable[Item]) -> list[Item]:
    """All that lazy `work` yields. Once `stop` is set, any solver in it is interrupted."""
    token = _stop.set(stop)
    try:
        return list(work)
    finally:
        _stop.reset(token)


def check_for_stop() -> None:
    if (stop := _stop.get()) and stop.is_set():
        raise KeyboardInterrupt
