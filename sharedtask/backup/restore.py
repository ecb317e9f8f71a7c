"""Fills an empty site from a backup."""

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
from sharedtask.backup import FILES_PREFIX, FORMAT, MANIFEST, rows_member
from sharedtask.backup.rows import backed_up_models, insert_rows
from sharedtask.schema import create_tables_if_empty

UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, NotImplementedError)


def restore_backup(source: Path) -> dict[str, Any]:
    """Restore a backup, all or nothing, and return its manifest.

    The tables are built as they were when the backup was made. The caller then migrates them to this release.
    """
    _require_empty_site()
    try:
        archive = zipfile.ZipFile(source)
        manifest: dict[str, Any] = json.loads(archive.read(MANIFEST))
        is_known_format = manifest["format"] == FORMAT
        migrations = [(app, name) for app, name in manifest["migrations"]]
    except UNREADABLE:
        raise Invalid(f"{source} is not a whole sharedtask backup. Copy it again, or use another.") from None
    with archive:
        executor = MigrationExecutor(connection)
        known_migrations = executor.loader.graph.nodes
        if not is_known_format or any(migration not in known_migrations for migration in migrations):
            raise Invalid("This backup was made by a newer sharedtask. Upgrade, then restore it.")
        for member, sha256 in manifest["sha256"].items():
            _verify_member(archive, member, sha256)
        if set(migrations) == set(executor.loader.graph.leaf_nodes()):
            create_tables_if_empty(executor)
        executor.migrate(migrations)
        written_keys: list[str] = []
        try:
            for member, sha256 in manifest["sha256"].items():
                if member.startswith(FILES_PREFIX):
                    _restore_file(archive, member, sha256, written_keys)
            historical_apps = executor.loader.project_state(migrations).apps
            _fill_tables(archive, manifest, backed_up_models(historical_apps))
        except BaseException:
            with suppress(StorageUnavailable, OSError):
                for key in written_keys:
                    storages["private"].delete(key)
            raise
    return manifest


def _require_empty_site() -> None:
    table_names = connection.introspection.table_names()
    if any(model._meta.db_table in table_names and model._default_manager.exists() for model in (User, Challenge)):
        cure = "Set SHAREDTASK_HOME to a new folder, and DATABASE_URL, if you use it, to an empty database."
        raise Conflict("not_empty", f"This site already has data, and restore needs an empty home. {cure}")


def _verify_member(archive: zipfile.ZipFile, member: str, sha256: str) -> None:
    """Refuse the backup unless this member is there, is named as a backup names it, and has this SHA-256."""
    has_bad_key = member.startswith(FILES_PREFIX) and not KEY.fullmatch(member.removeprefix(FILES_PREFIX))
    if not has_bad_key:
        with suppress(*UNREADABLE), archive.open(member) as content:
            if sha256_of(content) == sha256:
                return
    raise Invalid(f"The backup is damaged: {member} is missing or fails its SHA-256. Nothing was restored.")


def _restore_file(archive: zipfile.ZipFile, member: str, sha256: str, written_keys: list[str]) -> None:
    """Put one file into the storage and verify it there. If it is new, add its key to `written_keys`."""
    storage = storages["private"]
    key = member.removeprefix(FILES_PREFIX)
    if not storage.exists(key):  # It does where a site changes its database and keeps its files.
        written_keys.append(key)
        with archive.open(member) as content:
            storage.save(key, File(content))
    with storage.open(key) as stored:
        if sha256_of(stored) != sha256:
            raise Invalid(f"The storage holds other bytes under {key}. Delete that file, or use an empty storage.")


@transaction.atomic
def _fill_tables(archive: zipfile.ZipFile, manifest: dict[str, Any], models: list[Any]) -> None:
    """Replace every table's rows with the backup's, and move the id sequences past them.

    Both databases check references at the commit, so the order of tables does not matter.
    """
    with connection.cursor() as cursor:
        for model in models:  # Migrating makes rows of its own, such as content types.
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        for model in models:
            member = rows_member(model._meta.label_lower)
            if member in manifest["sha256"]:
                with archive.open(member) as lines:
                    insert_rows(model, lines)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
