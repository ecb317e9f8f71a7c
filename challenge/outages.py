"""Failures that are the machine's and nobody's fault, and that pass. They get a clear error, and cost no job a try."""

from dataclasses import dataclass

from django.db import InterfaceError, OperationalError

from challenge.storage import NO_ROOM, StorageUnavailable


@dataclass(frozen=True)
class Outage:
    code: str
    cause: str


DISK_FULL = Outage("disk_full", "The site's disk is full.")
STORAGE = Outage("storage_unavailable", "The site cannot reach its file storage.")
DATABASE = Outage("database_unavailable", "The site's database is not answering.")
DATABASE_FULL = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100")  # The last is PostgreSQL's.


def outage_behind(error: BaseException | None) -> Outage | None:
    found = None
    while error is not None:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            return DISK_FULL
        if getattr(error, "sqlite_errorname", getattr(error, "sqlstate", "")) in DATABASE_FULL:
            return DISK_FULL
        if isinstance(error, StorageUnavailable):
            found = found or STORAGE
        elif isinstance(error, OperationalError | InterfaceError):
            found = found or DATABASE
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return found
