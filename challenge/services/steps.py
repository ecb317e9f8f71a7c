"""How long work says what it is doing, to whoever shows its progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[str], None]] = ContextVar("listener")


def report_step(step: str) -> None:
    """Say in a few words what is being done now. Nobody needs to be listening."""
    listener = _listener.get(None)
    if listener:
        listener(step)


@contextmanager
def listening_to_steps(listener: Callable[[str], None]) -> Iterator[None]:
    """Call `listener` with each step that the block reports."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
