"""`sharedtask dump` writes a challenge as a definition file."""

from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from challenge.definition.dump import dump
from sharedtask.management.arguments import challenge_named
from sharedtask.management.base import SiteCommand


class Command(SiteCommand):
    help = "Write DIR/challenge.toml and its data, gold included, for `load` here or elsewhere."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("folder", metavar="DIR", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        challenge = challenge_named(options["slug"])
        folder = Path(options["folder"])
        if (folder / "challenge.toml").exists():
            raise CommandError(f"{folder / 'challenge.toml'} exists and is not overwritten. Choose another folder.")
        try:
            self.stdout.write(f"Wrote {dump(challenge, folder)}")
        except OSError as error:
            raise CommandError(f"Cannot write to {folder}: {error.strerror}. Choose another folder.") from None
