"""`sharedtask restore` fills an empty home from a backup."""

from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from sharedtask.backup import count_files
from sharedtask.backup.restore import restore_backup
from sharedtask.management.base import SiteCommand, migrate, migration_lock


class Command(SiteCommand):
    help = "Fill an empty home from a backup, on SQLite or PostgreSQL, verifying every file's hash."
    migrates_first = False  # Only after the rows are in: the backup may come from an older version.

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        source = Path(options["file"])
        try:
            with migration_lock():
                manifest = restore_backup(source)
        except OSError as error:
            raise CommandError(f"{source} cannot be restored: {error.strerror}.") from None
        migrate()
        for file in manifest["damaged"]:
            self.stderr.write(f"Warning: {file} was already damaged when the backup was made, and is missing.")
        files = count_files(manifest)
        self.stdout.write(f"Restored the site of {manifest['made_at']}, with {files} files verified by their SHA-256.")
