"""Copies of an empty, migrated database. Making one takes a process of its own, and few tests are about that."""

import atexit
import hashlib
import os
import shutil
import tempfile
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib.metadata import version
from urllib.parse import urlsplit

from tests.processes import ROOT, Home, fresh_database

CACHE = ROOT / ".pytest_cache" / "migrated"
LIBRARIES_WITH_MIGRATIONS = ["django", "django-allauth", "django-q2"]


@contextmanager
def migrated_home(folder, **settings):
    """A `Home` whose database is already migrated. It is on SQLite, or on the server of DATABASE_URL."""
    server_url = settings.pop("DATABASE_URL", os.environ.get("DATABASE_URL", ""))
    if server_url.startswith("postgres"):
        template = _migrated_postgres(server_url)
        with fresh_database(server_url, template) as url, Home(folder, DATABASE_URL=url, **settings) as home:
            yield home
        return
    with Home(folder, DATABASE_URL="", **settings) as home:
        del home.env["DATABASE_URL"]
        home.path.mkdir(mode=0o700)
        shutil.copy(migrated_sqlite(), home.path / "sharedtask.sqlite3")
        yield home


@cache
def migrated_sqlite():
    """The path of a database as a new site has it. It is kept between runs, until a migration changes."""
    path = CACHE / f"{_digest_of_migrations()}.sqlite3"
    if path.exists():
        return path
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as folder, Home(folder, DATABASE_URL="") as home:
        home.python("")
        home.sql("PRAGMA wal_checkpoint(TRUNCATE)")
        # In one step, since another process of the same run may be looking for it.
        (home.path / "sharedtask.sqlite3").replace(path)
    return path


def _digest_of_migrations():
    digest = hashlib.sha256()
    for library in LIBRARIES_WITH_MIGRATIONS:
        digest.update(f"{library} {version(library)}".encode())
    for path in sorted(ROOT.glob("*/migrations/*.py")):
        digest.update(str(path.relative_to(ROOT)).encode())
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def _migrated_postgres(server_url):
    """The name of a migrated database on that server, which is dropped when this process ends."""
    cleanup = ExitStack()
    atexit.register(cleanup.close)
    url = cleanup.enter_context(fresh_database(server_url))
    with tempfile.TemporaryDirectory() as folder, Home(folder, DATABASE_URL=url) as home:
        home.python("")
    return urlsplit(url).path.removeprefix("/")
