"""Private storage on a local disk."""

import os
from pathlib import Path
from typing import Any, NoReturn

from django.core.files.storage import FileSystemStorage


class PrivateDiskStorage(FileSystemStorage):
    """Files are readable by the site's account alone, durable once saved, and have no URL."""

    def __init__(self, location: str | Path) -> None:
        super().__init__(location, file_permissions_mode=0o600, directory_permissions_mode=0o700)

    def _save(self, name: str, content: Any) -> str:
        saved: str = super()._save(name, content)  # type: ignore[misc]
        path = Path(self.path(saved))
        # The folders too: a new name, or a new folder, is only durable once its parent is.
        for target in (path, path.parent, path.parent.parent):
            descriptor = os.open(target, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return saved

    def url(self, name: str | None) -> NoReturn:
        raise NotImplementedError("Private files have no URL; they are served by views that ask policy first.")
