"""Writes a backup of a site that may be running."""

import hashlib
import json
import os
import tempfile
import zipfile
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from challenge.models import Challenge, StoredFile, User
from challenge.refusals import Conflict
from sharedtask.backup import FORMAT, MANIFEST, file_member, rows_member
from sharedtask.backup.rows import backed_up_models, dump_rows, snapshot

TRIES = 3
CHUNK_BYTES = 1024 * 1024


class _FileErased(Exception):
    """The site erased a file after the snapshot, as it does with a repeated upload."""


def write_backup(target: Path, now: datetime, *, skip_damaged: bool = False) -> dict[str, Any]:
    """Write a backup to `target`, and return its manifest. The file appears only once it is whole and on disk."""
    if target.exists():
        raise Conflict("exists", f"{target} already exists. Choose another name.")
    if not User.objects.exists() and not Challenge.objects.exists():
        raise Conflict("empty", "This site is empty. Check SHAREDTASK_HOME and DATABASE_URL.")
    for _ in range(TRIES):
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=f"{target.name}.unfinished-") as folder:
            draft = Path(folder) / target.name
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                try:
                    manifest = _write_zip(file, now, skip_damaged)
                except _FileErased:
                    continue
                file.flush()
                os.fsync(file.fileno())
            draft.rename(target)
            return manifest
    raise Conflict("changing", "Files were being erased during the backup. Run it again.")


def _write_zip(file: IO[bytes], now: datetime, skip_damaged: bool) -> dict[str, Any]:
    """Write the tables, the stored files that they name and the manifest. Return the manifest."""
    digests = {}
    damaged = []
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with snapshot():
            migrations = MigrationLoader(connection).graph.leaf_nodes()
            for model in backed_up_models(apps):
                member = rows_member(model._meta.label_lower)
                digests[member] = _add_member(archive, member, dump_rows(model))
            stored_files = list(StoredFile.objects.filter(purged_at=None).order_by("pk"))
        for stored in stored_files:
            if _add_stored_file(archive, stored) == stored.sha256:
                digests[file_member(stored.key)] = stored.sha256
            elif StoredFile.objects.filter(pk=stored.pk, purged_at=None).exists():
                damaged.append(f"{stored.key} ({stored.purpose} “{stored.name}”)")
            else:
                raise _FileErased
        if damaged and not skip_damaged:
            cure = "Put them back from an earlier backup, or add --skip-damaged to back up the rest."
            raise Conflict("damaged", "\n".join(["These files are missing or fail their SHA-256:", *damaged, cure]))
        manifest = {
            "format": FORMAT,
            "made_at": now.isoformat(),
            "migrations": migrations,
            "sha256": digests,
            "damaged": damaged,
        }
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def _add_stored_file(archive: zipfile.ZipFile, stored: StoredFile) -> str | None:
    """Copy a stored file into the zip. Return its SHA-256, or None if the storage does not have it."""
    try:
        source = stored.open()
    except FileNotFoundError:
        return None
    member = zipfile.ZipInfo(file_member(stored.key))  # A bare ZipInfo is not compressed: most files are zips already.
    with source:
        chunks = iter(lambda: source.read(CHUNK_BYTES), b"")
        return _add_member(archive, member, chunks)


def _add_member(archive: zipfile.ZipFile, member: str | zipfile.ZipInfo, chunks: Iterable[bytes]) -> str:
    """Write one member of the zip, and return its SHA-256."""
    digest = hashlib.sha256()
    with archive.open(member, "w", force_zip64=True) as target:
        for chunk in chunks:
            digest.update(chunk)
            target.write(chunk)
    return digest.hexdigest()
