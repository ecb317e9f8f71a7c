"""What every command that needs a site shares: migrating first, and plain messages for expected errors."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from challenge.outages import outage_behind
from challenge.refusals import Refusal
from challenge.services.files import erasing_rolled_back_files
from challenge.services.stored_datasets import read_stored_versions
from sharedtask.logs import describe_error
from sharedtask.schema import create_tables_if_empty

ADVISORY_LOCK_ID = 0x5348_4152_4544  # Any number that nothing else in the database locks.


@contextmanager
def migration_lock() -> Iterator[None]:
    """Hold the lock on changing the schema, so that commands that start together take turns.

    A file locks out this machine's other commands. On PostgreSQL, an advisory lock does so for other machines.
    """
    with open(settings.HOME / "migration.lock", "a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if connection.vendor != "postgresql":
            yield
            return
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK_ID])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK_ID])


def migrate() -> None:
    """Create the database's tables, or bring them and what they say of stored datasets up to date."""
    try:
        with migration_lock():
            executor = MigrationExecutor(connection)
            create_tables_if_empty(executor)
            unapplied = executor.migration_plan(executor.loader.graph.leaf_nodes())
            if unapplied:
                call_command("migrate", verbosity=0, interactive=False)
            read_stored_versions()
    except OperationalError as error:
        cure = "Check DATABASE_URL, that the database is running, and that its disk has room."
        raise CommandError(f"The database cannot be used: {str(error).strip()}\n{cure}") from None


class SiteCommand(BaseCommand):
    """A command that migrates the database first, and reports a refusal or an outage with exit status 1."""

    requires_system_checks: list[str] = []
    migrates_first = True

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.migrates_first:
                migrate()
            with erasing_rolled_back_files():
                return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None
        except Exception as error:
            outage = outage_behind(error)
            if outage:
                raise CommandError(f"{outage.cause} ({describe_error(error)})") from None
            raise
