"""Private storage in an S3-compatible bucket."""

import io
import os
import threading
import weakref
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

from boto3.exceptions import Boto3Error  # type: ignore[import-untyped]
from boto3.s3.transfer import TransferConfig  # type: ignore[import-untyped]
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

from challenge.storage import NO_URL, InventoryItem, StorageDenied, StorageUnavailable
from challenge.storage_copies import CopyReader, LocalCopy

FORBIDDEN = 403
NOT_IMPLEMENTED = 501
# What `probe` writes, if it may not list the bucket.
PROBE_KEY = "healthz"
# An entry in one of S3's listings: a file, a version, a delete marker or an unfinished upload.
Listed = dict[str, Any]


class _NotOffered(StorageDenied):
    """The server does not have this part of S3, such as versions."""


@contextmanager
def _as_outage() -> Iterator[None]:
    """Turn boto's errors in the block into `StorageUnavailable`, or FileNotFoundError for a missing key."""
    try:
        yield
    except (BotoCoreError, Boto3Error, ClientError) as error:
        cause = type(error).__name__
        status = None
        if isinstance(error, ClientError):
            cause = error.response["Error"].get("Code")
            status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
        if cause == "NoSuchKey":
            raise FileNotFoundError("The bucket has no such file.") from None
        if status == FORBIDDEN:
            raise StorageDenied(f"The bucket refuses the site's key: {cause}.") from error
        if status == NOT_IMPLEMENTED:
            raise _NotOffered("The bucket's server does not offer this.") from error
        raise StorageUnavailable(f"The bucket cannot be used: {cause}.") from error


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
        self._copies: weakref.WeakValueDictionary[str, LocalCopy] = weakref.WeakValueDictionary()
        self._copies_lock = threading.Lock()

    def _save(self, name: str, content: Any) -> str:
        with _as_outage():
            return str(super()._save(name, content))

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        with self._copies_lock:
            copy = self._copies.get(name)
            if copy is None:
                copy = LocalCopy()
                self._copies[name] = copy
        with copy.lock, _as_outage():
            if copy.size is None:
                copy.file.seek(0)
                response = self.bucket.Object(self._normalize_name(name)).get()
                copy.file.writelines(response["Body"].iter_chunks(1 << 20))
                copy.file.flush()
                copy.size = copy.file.tell()
        return File(io.BufferedReader(CopyReader(copy)), name)

    def exists(self, name: str) -> bool:
        with _as_outage():
            return bool(super().exists(name))

    def delete(self, name: str) -> None:
        with _as_outage():
            super().delete(name)

    def url(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(NO_URL)

    def probe(self) -> None:
        """Ask only for what a key that is limited to the prefix may do: list it, or else write a file in it."""
        try:
            with _as_outage():
                self._client.list_objects_v2(Bucket=self.bucket_name, Prefix=self._path(""), MaxKeys=1)
        except StorageDenied:
            with _as_outage():
                self._client.put_object(Bucket=self.bucket_name, Key=self._path(PROBE_KEY), Body=b"")

    def inventory(self, folder: str = "") -> Iterator[InventoryItem]:
        """Include the keys that have only older versions or an unfinished upload. A key's versions count together."""
        start = f"{folder}/" if folder else ""
        try:
            stored = self._versions(start)
        except StorageDenied:
            stored = self._list("list_objects_v2", start, "Contents")
        with suppress(StorageDenied):
            stored += self._unfinished_uploads(start)

        for key, entries in self._by_key(stored).items():
            size = sum(entry.get("Size", 0) for entry in entries)
            written_at = min(entry.get("LastModified") or entry["Initiated"] for entry in entries)
            yield InventoryItem(key, size, written_at)

    def erase(self, keys: Collection[str]) -> set[str]:
        """Delete every version and abort every unfinished upload, as far as the site's key may."""
        if not keys:
            return set()
        start = os.path.commonprefix(list(keys))  # noqa: RUF071 - S3 lists by characters, not by folders.
        try:
            versions = self._by_key(self._versions(start))
        except StorageDenied:
            versions = None
        uploads = {}
        with suppress(StorageDenied):
            uploads = self._by_key(self._unfinished_uploads(start))

        refused = set()
        for key in keys:
            try:
                if versions is None:
                    self.delete(key)
                else:
                    self._delete_versions(key, versions.get(key, []))
                for upload in uploads.get(key, []):
                    self._abort(upload)
            except StorageDenied:
                refused.add(key)
        return refused

    def blind_spots(self) -> list[str]:
        spots = []
        if self._may_not_list("list_object_versions") and self._may_have_versions():
            spots.append(
                "If the bucket keeps versions, older versions of the files stay in it: "
                "the site's key lacks s3:ListBucketVersions."
            )
        if self._may_not_list("list_multipart_uploads"):
            spots.append(
                "Parts of interrupted uploads may stay in the bucket: "
                "the site's key lacks s3:ListBucketMultipartUploads."
            )
        return spots

    @property
    def _client(self) -> Any:
        return self.connection.meta.client

    def _path(self, key: str) -> str:
        """Return what the bucket calls a key, or the start of one."""
        return f"{self.location}/{key}" if self.location else key

    def _list(self, operation: str, start: str, *parts: str) -> list[Listed]:
        """Return these parts of every page of a listing, for the keys that begin with `start`."""
        entries = []
        paginator = self._client.get_paginator(operation)
        with _as_outage():
            for page in paginator.paginate(Bucket=self.bucket_name, Prefix=self._path(start)):
                for part in parts:
                    entries += page.get(part, [])
        return entries

    def _versions(self, start: str) -> list[Listed]:
        """Return the versions and then the delete markers. A bucket without versioning has one version of each file."""
        entries = self._list("list_object_versions", start, "Versions", "DeleteMarkers")
        return sorted(entries, key=lambda entry: "Size" not in entry)

    def _unfinished_uploads(self, start: str) -> list[Listed]:
        return self._list("list_multipart_uploads", start, "Uploads")

    def _by_key(self, entries: list[Listed]) -> dict[str, list[Listed]]:
        grouped: dict[str, list[Listed]] = {}
        for entry in entries:
            key = entry["Key"].removeprefix(self._path(""))
            grouped.setdefault(key, []).append(entry)
        return grouped

    def _delete_versions(self, key: str, versions: list[Listed]) -> None:
        """Delete these versions of a file. If that is denied, delete it plainly, and raise if any of it stays."""
        try:
            with _as_outage():
                for version in versions:
                    self._client.delete_object(
                        Bucket=self.bucket_name, Key=version["Key"], VersionId=version["VersionId"]
                    )
        except StorageDenied:
            self.delete(key)
            if self._versions(key):
                raise

    def _abort(self, upload: Listed) -> None:
        with _as_outage(), suppress(self._client.exceptions.NoSuchUpload):
            self._client.abort_multipart_upload(Bucket=self.bucket_name, Key=upload["Key"], UploadId=upload["UploadId"])

    def _may_not_list(self, operation: str) -> bool:
        """Whether the server has this listing, and keeps it from the site."""
        try:
            self._list(operation, PROBE_KEY)
        except _NotOffered:
            return False
        except StorageDenied:
            return True
        return False

    def _may_have_versions(self) -> bool:
        """Whether versioning is on, was ever on, or cannot be asked about."""
        try:
            with _as_outage():
                return "Status" in self._client.get_bucket_versioning(Bucket=self.bucket_name)
        except StorageDenied:
            return True
