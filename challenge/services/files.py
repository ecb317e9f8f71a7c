"""Writing, reading and discarding files in private storage."""

import hashlib
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, cast

from django.core.files import File
from django.core.files.storage import storages
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import QuerySet

from challenge.models import Challenge, StoredFile
from challenge.policy.releases import PURGED
from challenge.storage import PrivateStorage, StorageUnavailable

# A key is its challenge's folder and a random name. The folders of release 0.1 have two digits, and are nobody's.
KEY = re.compile(r"([0-9a-f]{16}|[0-9a-f]{2})/[0-9a-f]{38}")
# Inside `erasing_rolled_back_files`: the keys of the files that were written during a transaction.
_written_keys: ContextVar[list[str]] = ContextVar("written_keys")


def private_storage() -> PrivateStorage:
    """Return the site's private storage, on disk or in a bucket, typed with the methods that both add."""
    return cast(PrivateStorage, storages["private"])


def folder_of(key: str) -> str:
    return key.partition("/")[0]


def sha256_of(content: IO[bytes]) -> str:
    """Return the SHA-256 of a whole file in hexadecimal, and leave the file at its start."""
    digest = hashlib.sha256()
    content.seek(0)
    while chunk := content.read(1 << 20):
        digest.update(chunk)
    content.seek(0)
    return digest.hexdigest()


def is_pdf(content: IO[bytes]) -> bool:
    """Whether the file has a PDF's header, which readers look for in the first kilobyte."""
    content.seek(0)
    return b"%PDF-" in content.read(1024)


def write_file(challenge: Challenge, purpose: str, name: str, content: IO[bytes]) -> StoredFile:
    """Store the content durably in the challenge's folder, and return its row unsaved.

    The caller saves the row in its own transaction, so that no transaction has to wait for storage. If the row is
    never saved, erasing still finds the file by its folder. A challenge whose files are erased takes no more.
    """
    sha256 = sha256_of(content)
    file = File(content)
    size = file.size
    key = storages["private"].save(f"{challenge.storage_folder}/{secrets.token_hex(19)}", file)
    if connection.in_atomic_block:
        _written_keys.get([]).append(key)
    # Asked after writing, since erasing may have searched the folder meanwhile.
    if Challenge.objects.filter(pk=challenge.pk, purged_at__isnull=False).exists():
        private_storage().erase([key])
        PURGED.require()
    content.seek(0)
    printable = "".join(character for character in name if character.isprintable())
    return StoredFile(challenge=challenge, purpose=purpose, key=key, name=printable[-255:], size=size, sha256=sha256)


@contextmanager
def erasing_rolled_back_files() -> Iterator[None]:
    """When the block ends, erase the files that it wrote in transactions that were rolled back.

    A challenge whose creation is refused never exists, so no later erasing would find its files.
    """
    keys: list[str] = []
    token = _written_keys.set(keys)
    try:
        yield
    finally:
        _written_keys.reset(token)
        if keys:
            with suppress(DatabaseError, StorageUnavailable):  # Then they are strays, for `cleanfiles`.
                saved = StoredFile.objects.filter(key__in=keys).values_list("key", flat=True)
                private_storage().erase(set(keys) - set(saved))


def delete_files(files: QuerySet[StoredFile]) -> None:
    """Delete the files' rows now, and their contents once the transaction is committed."""
    keys = list(files.values_list("key", flat=True))
    if not keys:
        return
    transaction.on_commit(lambda: private_storage().erase(keys), robust=True)
    files.delete()


def discard_file(stored: StoredFile) -> None:
    """Delete a file's content from storage. Its row, if it has one, is left to the caller.

    A bucket with versioning keeps a copy, until the challenge's files are erased.
    """
    storages["private"].delete(stored.key)


def erase_folder(folder: str) -> None:
    """Erase all that is left in the folder of a challenge that has been deleted."""
    storage = private_storage()
    storage.erase([item.key for item in storage.inventory(folder)])


@contextmanager
def local_path(stored: StoredFile) -> Iterator[Path]:
    """Give a path to the file on this machine's disk, for another process to read during the block.

    A file in a bucket is copied to a temporary file.
    """
    try:
        path = Path(storages["private"].path(stored.key))
    except NotImplementedError:
        with tempfile.NamedTemporaryFile() as copy, stored.open() as content:
            shutil.copyfileobj(content, copy)
            copy.flush()
            yield Path(copy.name)
    else:
        stored.open().close()  # Trouble with storage shows here, and not as a fault of the other process.
        yield path
