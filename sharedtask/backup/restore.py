import json
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import storages
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from challenge.models import Challenge, User
from challenge.refusals import Conflict, Invalid
from challenge.services.files import KEY, sha256_of
from challenge.storage import StorageUnavailable
from sharedtask.backup import FORMAT, MANIFEST, file_member, rows_member
from sharedtask.backup.rows import insert, tables

FILES = file_member("")
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, NotImplementedError)


def restore_backup(source: Path) -> dict[str, Any]:
    """All or nothing, into the tables as they were when the backup was made. Returns the manifest."""
    _require_empty_site()
    try:
        archive = zipfile.ZipFile(source)
        manifest: dict[str, Any] = json.loads(archive.read(MANIFEST))
        known = manifest["format"] == FORMAT
        targets = [(app, name) for app, name in manifest["migrations"]]
    except UNREADABLE:
        raise Invalid(f"{source} is not a whole sharedtask backup. Copy it again, or use another.") from None
    with archive:
        executor = MigrationExecutor(connection)
        if not known or any(target not in executor.loader.graph.nodes for target in targets):
            raise Invalid("This backup was made by a newer sharedtask. Upgrade, then restore it.")
        for member, sha256 in manifest["sha256"].items():
            _verify(archive, member, sha256)
        executor.migrate(targets)
        written: list[str] = []
        try:
            for member, sha256 in manifest["sha256"].items():
                if member.startswith(FILES):
                    _store(archive, member, sha256, written)
            _fill(archive, manifest, tables(executor.loader.project_state(targets).apps))
        except BaseException:
            with suppress(StorageUnavailable, OSError):
                for key in written:
                    storages["private"].delete(key)
            raise
    return manifest


def _require_empty_site() -> None:
    present = connection.introspection.table_names()
    if any(model._meta.db_table in present and model._default_manager.exists() for model in (User, Challenge)):
        cure = "Set SHAREDTASK_HOME to a new folder, and DATABASE_URL, if you use it, to an empty database."
        raise Conflict("not_empty", f"This site already has data, and restore needs an empty home. {cure}")


def _verify(archive: zipfile.ZipFile, member: str, sha256: str) -> None:
    if not member.startswith(FILES) or KEY.fullmatch(member.removeprefix(FILES)):
        with suppress(*UNREADABLE), archive.open(member) as content:
            if sha256_of(content) == sha256:
                return
    raise Invalid(f"The backup is damaged: {member} is missing or fails its SHA-256. Nothing was restored.")


def _store(archive: zipfile.ZipFile, member: str, sha256: str, written: list[str]) -> None:
    storage, key = storages["private"], member.removeprefix(FILES)
    if not storage.exists(key):  # It does where a site changes its database and keeps its files.
        written.append(key)
        with archive.open(member) as content:
            storage.save(key, File(content))
    with storage.open(key) as stored:
        if sha256_of(stored) != sha256:
            raise Invalid(f"The storage holds other bytes under {key}. Delete that file, or use an empty storage.")


@transaction.atomic
def _fill(archive: zipfile.ZipFile, manifest: dict[str, Any], models: list[Any]) -> None:
    """Both databases check references at the commit, so the order of tables does not matter."""
    with connection.cursor() as cursor:
        for model in models:  # Migrating makes rows of its own, such as content types.
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        for model in models:
            if (member := rows_member(model._meta.label_lower)) in manifest["sha256"]:
                with archive.open(member) as lines:
                    insert(model, lines)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
