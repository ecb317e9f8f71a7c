"""Keeps long reads out of write transactions, where they would hold up every upload.

An edit only finds out what it has to read once it has written, such as the gold of a task that it has changed. So it
asks `read_unlocked`, which undoes the edit's transaction. `reading_unlocked` then does the reading with no lock held,
and makes the edit again with the results at hand.
"""

from collections.abc import Callable, Hashable, Mapping
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)

# Inside `reading_unlocked`: what has been read so far, by key.
_results: ContextVar[dict[Any, Any]] = ContextVar("results")


class _NotReadYet(Exception):
    """Undoes an edit, so that its `readers` can be called outside its transaction."""

    def __init__(self, readers: Mapping[Any, Callable[[], Any]]) -> None:
        self.readers = readers


def read_unlocked(readers: Mapping[Key, Callable[[], T]]) -> dict[Key, T]:
    """Return the result of each reader by its key. Outside `reading_unlocked`, they are simply called.

    A key must name all that its result depends on, and a reader must not query rows that the edit has written.
    """
    results = _results.get(None)
    if results is None:
        return {key: read() for key, read in readers.items()}
    unread = {key: read for key, read in readers.items() if key not in results}
    if unread:
        raise _NotReadYet(unread)
    return {key: results[key] for key in readers}


def reading_unlocked(edit: Callable[P, T]) -> Callable[P, T]:
    """Decorate a function that makes an edit in one transaction, and that may be called again if that is undone."""

    @wraps(edit)
    def edit_with_results(*args: P.args, **kwargs: P.kwargs) -> T:
        results: dict[Any, Any] = {}
        while True:
            token = _results.set(results)
            try:
                return edit(*args, **kwargs)
            except _NotReadYet as not_read:
                readers = not_read.readers
            finally:
                _results.reset(token)
            for key, read in readers.items():
                results[key] = read()

    return edit_with_results
