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
from sharedtask.logs import describe

MIGRATION_LOCK = 0x5348_4152_4544  # Any number that nothing else in the database locks.


@contextmanager
def alone() -> Iterator[None]:
    """Commands that start together take turns: by a file on this machine, and by the database across machines."""
    with open(settings.HOME / "migration.lock", "a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if connection.vendor != "postgresql":
            yield
            return
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])


def migrate() -> None:
    try:
        with alone():
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, interactive=False)
    except OperationalError as error:
        cure = "Check DATABASE_URL, that the database is running, and that its disk has room."
        raise CommandError(f"The database cannot be used: {str(error).strip()}\n{cure}") from None


class SiteCommand(BaseCommand):
    """Creates or migrates the home first, and turns a refusal into its causes and exit status 1."""

    requires_system_checks: list[str] = []
    migrates = True

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.migrates:
                migrate()
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None
        except Exception as error:
            if outage := outage_behind(error):
                raise CommandError(f"{outage.cause} ({describe(error)})") from None
            raise
