"""Logs without note text or tokens.

An exception's message may quote whatever was being read, so a traceback keeps only its places and types. The links
that are mailed to people are secrets, so their keys are cut from every line.
"""

import logging
import re
import traceback
from typing import Any

from django.conf import settings

SECRETS = re.compile(r"((?:/|%2F)(?:invitations|confirm-email|reset(?:/|%2F)key)(?:/|%2F))[^\s/]+|\b[0-9a-f]{48}\b")
# These speak of the machine and never of data.
PLAIN_SPOKEN = {"StorageUnavailable", "OperationalError", "InterfaceError", "ImproperlyConfigured", "DisallowedHost"}


def without_secrets(text: str) -> str:
    return SECRETS.sub(lambda match: f"{match[1] or ''}[hidden]", text)


def describe(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, OSError) and error.errno:
        return f"{name}: {error.strerror}"
    if name in PLAIN_SPOKEN or isinstance(error, ImportError):
        return f"{name}: {str(error).partition(chr(10))[0]}"
    return name


class Formatter(logging.Formatter):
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
        chain: list[BaseException] = []
        error = exc_info[1]
        while error is not None and error not in chain:
            chain.insert(0, error)
            error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        return "\n".join(
            f"Traceback:\n{''.join(traceback.format_tb(each.__traceback__))}{describe(each)}" for each in chain
        )
