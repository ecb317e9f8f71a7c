"""The inbox: a folder in the home where uploads wait, durably, until they are settled. Nothing here uses the database.

An upload is one file, `KEY.SLUG`, where the key is its time in microseconds, a random part and its team's id, such as
`1808395199000000-5f1c9a0b7e22-17.i2b2-2010`. So names sort by arrival. The file is in `arriving/` while it is written,
and in `waiting/` once it is on the disk. It holds an `Envelope` as one line of JSON, and then the request's body.
"""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO

from challenge.local_files import inbox_path
from challenge.storage import sync_folder

ARRIVING = "arriving"
WAITING = "waiting"
RESPONSES = "responses"  # For senders who wait on their connection. Each lies there until it is passed on.
UNREADABLE = "unreadable"
FOLDERS = (ARRIVING, WAITING, RESPONSES, UNREADABLE)
UNKNOWN_TEAM = 0
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True, order=True)
class Arrival:
    """Which upload this is: when it arrived, from which team and for which challenge."""

    at: datetime
    nonce: str
    team_id: int
    slug: str

    @classmethod
    def named(cls, name: str) -> "Arrival":
        """Return the arrival that has this name. Raise `ValueError` if it is not the name of one."""
        key, slug = name.split(".")
        microseconds, nonce, team_id = key.split("-")
        return cls(EPOCH + int(microseconds) * MICROSECOND, nonce, int(team_id), slug)

    @property
    def key(self) -> str:
        return f"{(self.at - EPOCH) // MICROSECOND}-{self.nonce}-{self.team_id}"

    @property
    def name(self) -> str:
        return f"{self.key}.{self.slug}"

    def path(self, folder: str) -> Path:
        return inbox_path(folder) / self.name


@dataclass(frozen=True)
class Envelope:
    """All that is kept of an upload's request, beside its body. Later releases must be able to read it."""

    user_id: int
    task_name: str
    sha256: str
    #: The id of the site's newest download at that moment.
    last_download: int
    #: Whether the sender was answered at once. If not, it waits on its connection.
    acknowledged: bool
    #: The request's WSGI keys, without secrets.
    environ: dict[str, str]
    #: One of these two says how the sender had signed in.
    token_digest: str = ""
    session_digest: str = ""


def create_inbox() -> None:
    """Make the inbox's folders if they are missing."""
    root = inbox_path("")
    root.mkdir(mode=0o700, exist_ok=True)
    for folder in FOLDERS:
        inbox_path(folder).mkdir(mode=0o700, exist_ok=True)
    sync_folder(root)
    sync_folder(root.parent)


def announce(at: datetime, team_id: int, slug: str) -> Arrival:
    """Mark that an upload has arrived, so that nothing later overtakes it while it is written."""
    arrival = Arrival(at, secrets.token_hex(6), team_id, slug)
    with suppress(OSError):  # A full disk is reported when the upload is written.
        arrival.path(ARRIVING).touch(mode=0o600)
    return arrival


def assign_team(arrival: Arrival, team_id: int) -> Arrival:
    """Return the arrival of a sender who was unknown at first, now announced for their team."""
    assigned = replace(arrival, team_id=team_id)
    with suppress(OSError):
        arrival.path(ARRIVING).rename(assigned.path(ARRIVING))
    return assigned


def keep(arrival: Arrival, envelope: Envelope, body: IO[bytes]) -> None:
    """Write the upload to the disk. Once this returns, it survives a crash or a power cut."""
    try:
        with arrival.path(ARRIVING).open("wb") as file:
            file.write(json.dumps(asdict(envelope)).encode() + b"\n")
            shutil.copyfileobj(body, file, 1 << 20)
            file.flush()
            os.fsync(file.fileno())
        arrival.path(ARRIVING).rename(arrival.path(WAITING))
        sync_folder(inbox_path(WAITING))
    finally:
        remove(arrival, ARRIVING)


@contextmanager
def opened(arrival: Arrival) -> Iterator[tuple[Envelope, IO[bytes]]]:
    """Give a waiting upload's envelope, and its file at the start of the body."""
    with arrival.path(WAITING).open("rb") as file:
        yield Envelope(**json.loads(file.readline())), file


def names_in(folder: str) -> list[str]:
    """Return the names of the files in one of the folders, oldest first."""
    try:
        return sorted(os.listdir(inbox_path(folder)))
    except FileNotFoundError:
        return []


def arrivals_in(folder: str) -> list[Arrival]:
    """Return the arrivals that have a file in one of the folders, oldest first."""
    arrivals = []
    for name in names_in(folder):
        with suppress(ValueError):
            arrivals.append(Arrival.named(name))
    return arrivals


def unsettled() -> list[Arrival]:
    """Return every upload that is being written or waits."""
    return arrivals_in(ARRIVING) + arrivals_in(WAITING)  # In this order, one that moves meanwhile is not missed.


def remove(arrival: Arrival, folder: str) -> None:
    arrival.path(folder).unlink(missing_ok=True)


def set_aside(arrival: Arrival) -> None:
    """Move a waiting upload that cannot be settled out of the way, for an administrator to look at."""
    arrival.path(WAITING).rename(arrival.path(UNREADABLE))


def erase_uploads(slug: str) -> None:
    """Delete all that this machine's inbox holds for a challenge."""
    for folder in FOLDERS:
        for path in inbox_path(folder).glob(f"*.{slug}"):
            path.unlink(missing_ok=True)
