"""Writing, reading and discarding files in private storage."""

import hashlib
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import IO, cast

from django.core.files import File
from django.core.files.storage import storages
from django.db import transaction
from django.db.models import QuerySet

from challenge.models import Challenge, StoredFile
from challenge.refusals import Conflict
from challenge.storage import PrivateStorage

# The form of the keys that `write_file` makes.
KEY = re.compile(r"[0-9a-f]{2}/[0-9a-f]{38}")
# A file is written before its row, but never this long before.
STRAY_AFTER = timedelta(days=1)


def private_storage() -> PrivateStorage:
    """Return the site's private storage, on disk or in a bucket, typed with the methods that both add."""
    return cast(PrivateStorage, storages["private"])


def sha256_of(content: IO[bytes]) -> str:
    """Return the SHA-256 of a whole file in hexadecimal, and leave the file at its start."""
    digest = hashlib.sha256()
    content.seek(0)
    while chunk := content.read(1 << 20):
        digest.update(chunk)
    content.seek(0)
    return digest.hexdigest()


def write_file(challenge: Challenge, purpose: str, name: str, content: IO[bytes]) -> StoredFile:
    """Store the content durably under a random key, and return its row unsaved.

    The caller saves the row in its own transaction, so that no transaction has to wait for storage.
    """
    sha256 = sha256_of(content)
    file = File(content)
    size = file.size
    token = secrets.token_hex(20)
    key = storages["private"].save(f"{token[:2]}/{token[2:]}", file)
    content.seek(0)
    printable = "".join(character for character in name if character.isprintable())
    return StoredFile(challenge=challenge, purpose=purpose, key=key, name=printable[-255:], size=size, sha256=sha256)


def delete_files(files: QuerySet[StoredFile]) -> None:
    """Delete the files' rows now, and their contents once the transaction is committed."""
    for stored in files:
        transaction.on_commit(partial(discard_file, stored), robust=True)
    files.delete()


def discard_file(stored: StoredFile) -> None:
    """Delete a file's content from storage. Its row, if it has one, is left to the caller."""
    storages["private"].delete(stored.key)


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


def stray_files(now: datetime) -> dict[str, int]:
    """Return the size, by key, of each stored file that no row needs: left by a crash, or by a refused change."""
    inventory = []
    for key, size, written_at in private_storage().inventory():
        if KEY.fullmatch(key):
            inventory.append((key, size, written_at))
    purged_at_by_key = dict(StoredFile.objects.values_list("key", "purged_at"))
    if inventory and not any(key in purged_at_by_key for key, _, _ in inventory):
        raise Conflict("wrong_database", "The database names none of the stored files. Check DATABASE_URL.")

    needed = {key for key, purged_at in purged_at_by_key.items() if purged_at is None}
    strays = {}
    for key, size, written_at in inventory:
        if key not in needed and written_at < now - STRAY_AFTER:
            strays[key] = size
    return strays
