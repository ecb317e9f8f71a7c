from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from sharedtask.backup import file_member
from sharedtask.backup.restore import restore_backup
from sharedtask.management.base import SiteCommand, alone, migrate


class Command(SiteCommand):
    help = "Fill an empty home from a backup, on SQLite or PostgreSQL, verifying every file's hash."
    migrates = False  # Only after the rows are in: the backup may come from an older version.

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        source = Path(options["file"])
        try:
            with alone():
                manifest = restore_backup(source)
        except OSError as error:
            raise CommandError(f"{source} cannot be restored: {error.strerror}.") from None
        migrate()
        for file in manifest["damaged"]:
            self.stderr.write(f"Warning: {file} was already damaged when the backup was made, and is missing.")
        files = sum(member.startswith(file_member("")) for member in manifest["sha256"])
        self.stdout.write(f"Restored the site of {manifest['made_at']}, with {files} files verified by their SHA-256.")
