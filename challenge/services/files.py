import hashlib
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO, cast

from django.core.files import File
from django.core.files.storage import storages

from challenge.models import Challenge, StoredFile
from challenge.refusals import Conflict
from challenge.storage import PrivateStorage

KEY = re.compile(r"[0-9a-f]{2}/[0-9a-f]{38}")
# A file is written before its row, but never this long before.
STRAY_AFTER = timedelta(days=1)


def private_storage() -> PrivateStorage:
    return cast(PrivateStorage, storages["private"])


def sha256_of(content: IO[bytes]) -> str:
    digest = hashlib.sha256()
    content.seek(0)
    while chunk := content.read(1 << 20):
        digest.update(chunk)
    content.seek(0)
    return digest.hexdigest()


def write_file(challenge: Challenge, purpose: str, name: str, content: IO[bytes]) -> StoredFile:
    """Makes the bytes durable and returns their row unsaved, so that no transaction waits for storage."""
    sha256, file = sha256_of(content), File(content)
    size, token = file.size, secrets.token_hex(20)
    key = storages["private"].save(f"{token[:2]}/{token[2:]}", file)
    content.seek(0)
    printable = "".join(character for character in name if character.isprintable())
    return StoredFile(challenge=challenge, purpose=purpose, key=key, name=printable[-255:], size=size, sha256=sha256)


def discard_file(stored: StoredFile) -> None:
    storages["private"].delete(stored.key)


@contextmanager
def local_path(stored: StoredFile) -> Iterator[Path]:
    """The file on this machine's disk, for another process to read."""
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
    """The keys and sizes of files that no row names: left by a crash, or by a change that was then refused."""
    stored = [entry for entry in private_storage().inventory() if KEY.fullmatch(entry[0])]
    rows = dict(StoredFile.objects.values_list("key", "purged_at"))
    if stored and not any(key in rows for key, _, _ in stored):
        raise Conflict("wrong_database", "The database names none of the stored files. Check DATABASE_URL.")
    named = {key for key, purged_at in rows.items() if purged_at is None}
    return {key: size for key, size, at in stored if key not in named and at < now - STRAY_AFTER}
