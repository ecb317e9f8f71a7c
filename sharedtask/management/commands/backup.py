"""`sharedtask backup` writes the whole site to one file."""

from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import timezone

from scoring.wording import size_in_words
from sharedtask.backup import count_files
from sharedtask.backup.write import write_backup
from sharedtask.management.base import SiteCommand


class Command(SiteCommand):
    help = "Write the whole site to one file, while it runs. The file holds the protected data, unencrypted."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--skip-damaged", action="store_true", help="go on without files that fail their hash")

    def handle(self, *args: Any, **options: Any) -> None:
        target = Path(options["file"])
        try:
            manifest = write_backup(target, timezone.now(), skip_damaged=options["skip_damaged"])
        except OSError as error:
            raise CommandError(f"{target} cannot be written: {error.strerror}.") from None
        for file in manifest["damaged"]:
            self.stderr.write(f"Warning: left out {file}, which is missing or fails its SHA-256.")
        files = count_files(manifest)
        size = size_in_words(target.stat().st_size)
        self.stdout.write(f"Wrote {target} ({size}): the database and {files} files, each verified by its SHA-256.")
