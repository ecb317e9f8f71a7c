import hashlib
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import storages

from challenge.models import Challenge, StoredFile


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
        yield path
