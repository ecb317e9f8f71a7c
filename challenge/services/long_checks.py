"""Lets a caller that cannot wait, such as a form, learn of a long check before it begins."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from challenge.models import DatasetVersion, Task

_refusing = ContextVar("refuses_long_checks", default=False)


class LongCheck(Exception):
    """Raised inside `refusing_long_checks`. `gold` has the large golds that would have to be read.

    With `only_attachments`, they have passed their own checks, and are needed to look for answers in attachments.
    """

    def __init__(self, gold: Mapping[Task, Sequence[DatasetVersion]], *, only_attachments: bool = False) -> None:
        self.gold = gold
        self.only_attachments = only_attachments


@contextmanager
def refusing_long_checks() -> Iterator[None]:
    """Have the checks of an edit raise `LongCheck` in place of reading a large gold."""
    token = _refusing.set(True)
    try:
        yield
    finally:
        _refusing.reset(token)


def refuses_long_checks() -> bool:
    return _refusing.get()
