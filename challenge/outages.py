"""Recognizes passing failures of the machine: a full disk, or storage or a database that does not answer.

They are nobody's fault, so a request gets a clear error and a job does not lose a try.
"""

from dataclasses import dataclass

from django.db import InterfaceError, OperationalError

from challenge.storage import NO_ROOM, StorageDenied, StorageUnavailable


@dataclass(frozen=True)
class Outage:
    """One kind of outage: a `code` for programs, and its `cause` as a sentence for people.

    One that `passes` ends by itself, so work waits for it. Any other uses up a job's tries.
    """

    code: str
    cause: str
    passes: bool = True


DISK_FULL = Outage("disk_full", "The site's disk is full.")
STORAGE = Outage("storage_unavailable", "The site cannot reach its file storage.")
STORAGE_DENIED = Outage(
    "storage_unavailable", "The site's file storage refuses its key. Its host must check the permissions.", passes=False
)
DATABASE = Outage("database_unavailable", "The site's database is not answering.")
DATABASE_FULL = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100")  # The last is PostgreSQL's.


def outage_behind(error: BaseException | None) -> Outage | None:
    """Return the outage that caused an exception, or None if it has another cause.

    The whole chain of exceptions is searched. A full disk wins, because it also makes storage and the database fail.
    """
    found = None
    while error is not None:
        if _is_disk_full(error):
            return DISK_FULL
        if isinstance(error, StorageDenied):
            found = found or STORAGE_DENIED
        elif isinstance(error, StorageUnavailable):
            found = found or STORAGE
        elif isinstance(error, OperationalError | InterfaceError):
            found = found or DATABASE
        error = _previous_in_chain(error)
    return found


def _is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        return True
    postgresql_code = getattr(error, "sqlstate", "")
    database_code = getattr(error, "sqlite_errorname", postgresql_code)
    return database_code in DATABASE_FULL


def _previous_in_chain(error: BaseException) -> BaseException | None:
    """Return the exception that a traceback would show before this one."""
    if error.__cause__:
        return error.__cause__
    if error.__suppress_context__:
        return None
    return error.__context__
