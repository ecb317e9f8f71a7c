"""Local copies of a bucket's files, which their readers share."""

import io
import os
import tempfile
import threading
import weakref
from typing import Any


class LocalCopy:
    """A bucket's file, downloaded to a temporary file that vanishes with its last reader or with the process.

    `size` is None until the download is complete.
    """

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        self.lock = threading.Lock()
        self.size: int | None = None


class CopyReader(io.RawIOBase):
    """Reads a local copy from a position of its own, so that several threads can share the copy."""

    def __init__(self, copy: LocalCopy) -> None:
        self.copy = copy
        self.position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = os.pread(self.copy.file.fileno(), len(buffer), self.position)
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self.position, os.SEEK_END: self.copy.size or 0}
        position = origins[whence] + offset
        if position < 0:
            raise OSError("Cannot seek before the start of the file.")
        self.position = position
        return position

    def close(self) -> None:
        self.__dict__.pop("copy", None)  # Lets go of the copy, so that its last reader frees the disk space.
        super().close()
