"""Builds a test site once per run, and gives each later test a copy of it.

A snapshot holds all that building leaves behind: the rows, the stored files, the files in the test's folder, the mail
that was sent, the clock, and the object that the builder returned.
"""

import hashlib
import io
import os
import pickle
from pathlib import Path

from django.core import mail
from django.core.files.base import ContentFile
from django.core.files.storage import storages
from django.db import connection, transaction
from django.utils import timezone

from challenge.models import StoredFile

FILLED_BY_MIGRATION = {"django_migrations", "django_content_type", "auth_permission"}


def build_once(site, key, build):
    """Return what `build()` returns, and leave the site as `build()` leaves it.

    `key` must name all that the outcome depends on. Only an empty site can take a copy, so any other is built on.
    """
    if site.snapshots is None or not _is_empty():
        return build()
    path = site.snapshots / hashlib.sha256(repr((key, timezone.now())).encode()).hexdigest()
    if path.exists():
        return pickle.loads(path.read_bytes()).restore(site)
    earlier_files = set(site.folder.rglob("*"))
    built = build()
    unfinished = path.with_suffix(f".{os.getpid()}")
    unfinished.write_bytes(pickle.dumps(Snapshot(site, built, earlier_files)))
    unfinished.replace(path)  # In one step, since another worker may be looking for it.
    return built


class Snapshot:
    def __init__(self, site, built, earlier_files):
        self.now = timezone.now()
        self.tables = _read_tables()
        self.outbox = list(getattr(mail, "outbox", []))
        self.built = _pickle(built, site)
        self.files = {}
        for path in site.folder.rglob("*"):
            if path.is_file() and path not in earlier_files:
                self.files[path.relative_to(site.folder)] = path.read_bytes()
        self.stored_files = {}
        for key in StoredFile.objects.filter(purged_at=None).values_list("key", flat=True):
            self.stored_files[key] = _read_stored_file(key)

    def restore(self, site):
        site.clock.move_to(self.now)
        _write_tables(self.tables)
        mail.outbox.extend(self.outbox)
        for name, content in self.files.items():
            path = site.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        for key, content in self.stored_files.items():
            # Stored files outlast a test, unless it has erased or damaged them.
            if _read_stored_file(key) != content:
                storages["private"].delete(key)
                storages["private"].save(key, ContentFile(content))
        return _unpickle(self.built, site)


def _read_stored_file(key):
    """The file's bytes, or None if it is not there."""
    if not storages["private"].exists(key):
        return None
    with storages["private"].open(key) as file:
        return file.read()


def _is_empty():
    """Whether no table has a row."""
    with connection.cursor() as cursor:
        tables = sorted(set(connection.introspection.table_names(cursor)) - FILLED_BY_MIGRATION)
        cursor.execute("SELECT " + " OR ".join(f'EXISTS (SELECT 1 FROM "{table}")' for table in tables))
        return not cursor.fetchone()[0]


def _read_tables():
    """The rows of each table that has any."""
    tables = {}
    with connection.cursor() as cursor:
        for table in set(connection.introspection.table_names(cursor)) - FILLED_BY_MIGRATION:
            cursor.execute(f'SELECT * FROM "{table}"')
            if rows := cursor.fetchall():
                tables[table] = rows
    return tables


def _write_tables(tables):
    """Insert the rows with the ids that they had.

    Foreign keys are checked at the commit, so the order is free. PostgreSQL's sequences never go back, and SQLite's
    follow the largest id, so later rows get new ids.
    """
    with transaction.atomic(), connection.cursor() as cursor:
        for table, rows in tables.items():
            placeholders = ", ".join(["%s"] * len(rows[0]))
            cursor.executemany(f'INSERT INTO "{table}" VALUES ({placeholders})', rows)


def _pickle(built, site):
    """Pickle the object, with the site and the paths in its folder left open for `_unpickle` to fill in."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, value):
            if value is site:
                return "site"
            if isinstance(value, Path) and value.is_relative_to(site.folder):
                return value.relative_to(site.folder).parts
            return None

    content = io.BytesIO()
    Pickler(content).dump(built)
    return content.getvalue()


def _unpickle(content, site):
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, reference):
            if reference == "site":
                return site
            return site.folder.joinpath(*reference)

    return Unpickler(io.BytesIO(content)).load()
