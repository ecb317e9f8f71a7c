"""Private storage in an S3-compatible bucket."""

import io
import os
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NoReturn

from boto3.exceptions import Boto3Error  # type: ignore[import-untyped]
from boto3.s3.transfer import TransferConfig  # type: ignore[import-untyped]
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

from challenge.storage import NO_URL, StorageUnavailable


@contextmanager
def _as_outage() -> Iterator[None]:
    """Turn boto's errors in the block into `StorageUnavailable`, or FileNotFoundError for a missing key."""
    try:
        yield
    except (BotoCoreError, Boto3Error, ClientError) as error:
        cause = type(error).__name__
        if isinstance(error, ClientError):
            cause = error.response["Error"].get("Code")
        if cause == "NoSuchKey":
            raise FileNotFoundError("The bucket has no such file.") from None
        raise StorageUnavailable(f"The bucket cannot be used: {cause}.") from error


class _LocalCopy:
    """A bucket's file, downloaded to a temporary file that vanishes with its last reader or with the process.

    `size` is None until the download is complete.
    """

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        self.lock = threading.Lock()
        self.size: int | None = None


class _CopyReader(io.RawIOBase):
    """Reads a local copy from a position of its own, so that several threads can share the copy."""

    def __init__(self, copy: _LocalCopy) -> None:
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


class PrivateBucketStorage(S3Storage):
    """Storage in a bucket. Files have no URL.

    Files never change, so all who read one at the same time share one download, and none holds it in memory.
    """

    def __init__(self, **options: Any) -> None:
        # An upload is waiting: fail within seconds, not after boto's minutes of retries.
        config = Config(
            connect_timeout=3,
            read_timeout=15,
            retries={"mode": "standard", "total_max_attempts": 2},
            request_checksum_calculation="when_required",  # Other makers' servers reject Amazon's newer checksums.
            response_checksum_validation="when_required",
        )
        super().__init__(client_config=config, transfer_config=TransferConfig(use_threads=False), **options)
        self._copies: weakref.WeakValueDictionary[str, _LocalCopy] = weakref.WeakValueDictionary()
        self._copies_lock = threading.Lock()

    def _save(self, name: str, content: Any) -> str:
        with _as_outage():
            return str(super()._save(name, content))

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        with self._copies_lock:
            copy = self._copies.get(name)
            if copy is None:
                copy = _LocalCopy()
                self._copies[name] = copy
        with copy.lock, _as_outage():
            if copy.size is None:
                copy.file.seek(0)
                response = self.bucket.Object(self._normalize_name(name)).get()
                copy.file.writelines(response["Body"].iter_chunks(1 << 20))
                copy.file.flush()
                copy.size = copy.file.tell()
        return File(io.BufferedReader(_CopyReader(copy)), name)

    def exists(self, name: str) -> bool:
        with _as_outage():
            return bool(super().exists(name))

    def delete(self, name: str) -> None:
        with _as_outage():
            super().delete(name)

    def url(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(NO_URL)

    def probe(self) -> None:
        with _as_outage():
            self.bucket.meta.client.head_bucket(Bucket=self.bucket_name)

    def inventory(self) -> Iterator[tuple[str, int, datetime]]:
        prefix = f"{self.location}/" if self.location else ""
        with _as_outage():
            for entry in self.bucket.objects.filter(Prefix=prefix):
                yield entry.key.removeprefix(prefix), entry.size, entry.last_modified
