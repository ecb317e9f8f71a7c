"""Private storage on a local disk, and how any storage says that it is out of order."""

import errno
import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Protocol

from django.core.files import File
from django.core.files.storage import FileSystemStorage

NO_URL = "Private files have no URL; they are served by views that ask policy first."
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class StorageUnavailable(Exception):
    """The file storage cannot be used just now.

    It is not an OSError, which a reader of archives could take for a fault in the upload.
    """


class StorageDenied(StorageUnavailable):
    """The storage answers, and refuses the site's key. Waiting does not cure that."""


class InventoryItem(NamedTuple):
    key: str
    size: int
    written_at: datetime


class PrivateStorage(Protocol):
    """What the site needs beyond Django's storage interface."""

    def probe(self) -> None:
        """Raise StorageUnavailable unless files can be stored now."""

    def inventory(self, folder: str = "") -> Iterator[InventoryItem]:
        """Yield an item for each key under which anything is stored, in one folder or in all."""

    def erase(self, keys: Collection[str]) -> set[str]:
        """Delete all that is stored under these keys, beyond recovery. Return those for which that was refused."""

    def blind_spots(self) -> list[str]:
        """Return a sentence for each kind of thing that may be stored, and that `inventory` and `erase` cannot see."""


@contextmanager
def _as_outage() -> Iterator[None]:
    """Turn an OSError in the block into `StorageUnavailable`."""
    try:
        yield
    except OSError as error:
        raise StorageUnavailable(f"The folder of files cannot be used: {error.strerror}.") from error


class PrivateDiskStorage(FileSystemStorage):
    """Storage in a folder. Files are readable by the site's account alone, durable once saved, and have no URL."""

    def __init__(self, location: str | Path) -> None:
        super().__init__(location, file_permissions_mode=0o600, directory_permissions_mode=0o700)

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name  # Keys are random. Should one ever be taken, creating the file fails.

    def _save(self, name: str, content: "File[Any]") -> str:
        root = Path(self.location)
        path = Path(self.path(name))
        with _as_outage():
            for folder in (root, path.parent):
                folder.mkdir(mode=0o700, exist_ok=True)
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            try:
                with open(descriptor, "wb") as file:
                    file.writelines(content.chunks(1 << 20))
                    file.flush()
                    os.fsync(descriptor)
                # A new name, or a new folder, is only durable once its parent is.
                for folder in (path.parent, root, root.parent):
                    sync_folder(folder)
            except BaseException:
                with suppress(OSError):
                    path.unlink()  # Half a file would keep a full disk full.
                raise
        return name

    def _open(self, name: str, mode: str = "rb") -> "File[Any]":
        path = self.path(name)
        try:
            return File(open(path, mode))
        except OSError as error:
            if isinstance(error, FileNotFoundError) and os.path.isdir(self.location):
                raise  # The storage is there, and this one file is not.
            with _as_outage():
                raise

    def url(self, name: str | None) -> NoReturn:
        raise NotImplementedError(NO_URL)

    def probe(self) -> None:
        with _as_outage():
            Path(self.location).mkdir(mode=0o700, exist_ok=True)
            with tempfile.TemporaryFile(dir=self.location, buffering=0) as file:
                file.write(bytes(4096))

    def inventory(self, folder: str = "") -> Iterator[InventoryItem]:
        for path in Path(self.location).glob(f"{folder or '*'}/*"):
            with suppress(FileNotFoundError):
                status = path.stat()
                key = f"{path.parent.name}/{path.name}"
                written_at = datetime.fromtimestamp(status.st_mtime, UTC)
                yield InventoryItem(key, status.st_size, written_at)

    def erase(self, keys: Collection[str]) -> set[str]:
        if keys and not os.path.isdir(self.location):  # Files on a disk that is not mounted are not gone.
            raise StorageUnavailable("The folder of files is missing.")
        refused = set()
        for key in keys:
            try:
                self.delete(key)
            except OSError:
                refused.add(key)
        return refused

    def blind_spots(self) -> list[str]:
        return []


def sync_folder(folder: Path) -> None:
    """Flush a folder's list of names to the disk."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
