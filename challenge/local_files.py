"""Small files in the home's inbox, through which one machine's processes talk without the database."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings


def inbox_path(name: str) -> Path:
    """Return the path of a file or folder in the inbox. The inbox exists only where `serve` or `web` has run."""
    return Path(settings.HOME, "inbox", name)


def replace_file(path: Path, content: bytes) -> None:
    """Write a file so that readers see all of the old content or all of the new. Writers must take turns."""
    draft = path.with_name(f"{path.name}.draft")
    draft.write_bytes(content)
    os.replace(draft, path)


@contextmanager
def file_lock(name: str, *, shared: bool = False, wait: bool = True) -> Iterator[None]:
    """Hold one of the inbox's locks during the block. Without `wait`, raise `BlockingIOError` if it is taken."""
    operation = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    if not wait:
        operation |= fcntl.LOCK_NB
    with inbox_path(f"{name}.lock").open("a") as file:
        fcntl.flock(file, operation)
        yield
