"""Logs without note text or tokens.

An exception's message may quote whatever was being read, so a traceback keeps only its places and types. The links
that are mailed to people are secrets, so their keys are cut from every line.
"""

import logging
import re
import traceback
from typing import Any

from django.conf import settings

SECRETS = re.compile(
    r"""
    (?P<route> (?:/|%2F) (?:invitations|confirm-email|reset(?:/|%2F)key) (?:/|%2F) ) [^\s/]+  # A mailed link's key.
    | \b[0-9a-f]{48}\b  # An API token.
    """,
    re.VERBOSE,
)
# Exceptions whose messages speak of the machine, and never of data.
SAFE_TO_QUOTE = {
    "StorageUnavailable",
    "StorageDenied",
    "OperationalError",
    "InterfaceError",
    "ImproperlyConfigured",
    "DisallowedHost",
}


def without_secrets(text: str) -> str:
    """The text with API tokens and the keys of mailed links replaced by "[hidden]"."""
    return SECRETS.sub(r"\g<route>[hidden]", text)


def describe_error(error: BaseException) -> str:
    """The exception's type, with its message only where that cannot quote data."""
    name = type(error).__name__
    if isinstance(error, OSError) and error.errno:
        return f"{name}: {error.strerror}"
    if name in SAFE_TO_QUOTE or isinstance(error, ImportError):
        first_line = str(error).partition("\n")[0]
        return f"{name}: {first_line}"
    return name


class Formatter(logging.Formatter):
    """Formats log records without secrets, and without exceptions' messages unless DEBUG is on."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s [%(process)d] %(message)s", "%Y-%m-%dT%H:%M:%S%z")

    def format(self, record: logging.LogRecord) -> str:
        record = logging.makeLogRecord(record.__dict__ | {"exc_text": None})  # Another handler may have cached its own.
        if record.name == "django-q" and str(record.msg).startswith("Failed '"):
            record.msg = str(record.msg).partition(" - ")[0]  # The rest is the exception's message.
        return without_secrets(super().format(record))

    def formatException(self, exc_info: Any) -> str:
        if settings.DEBUG:
            return super().formatException(exc_info)
        tracebacks = []
        for error in _exception_chain(exc_info[1]):
            frames = "".join(traceback.format_tb(error.__traceback__))
            tracebacks.append(f"Traceback:\n{frames}{describe_error(error)}")
        return "\n".join(tracebacks)


def _exception_chain(error: BaseException | None) -> list[BaseException]:
    """The exception and those that led to it, earliest first, as Python itself would print them."""
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.insert(0, error)
        if error.__cause__:
            error = error.__cause__
        elif error.__suppress_context__:
            break
        else:
            error = error.__context__
    return chain
