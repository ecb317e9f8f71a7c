"""`sharedtask load` creates or updates a challenge from a definition file."""

from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils import timezone

from challenge.definition.load import load_file
from sharedtask.management.base import SiteCommand


class Command(SiteCommand):
    help = "Create or update a challenge from its definition file, all or nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        challenge, edit = load_file(Path(options["file"]), timezone.now())
        for warning in edit.warnings:
            self.stderr.write(f"Warning: {warning}")
        for move in edit.moves:
            self.stdout.write(f"Moved {move.milestone.name} to {challenge.local(move.after)}.")
        self.stdout.write(f"Loaded “{challenge}” ({challenge.status}) at {challenge.get_absolute_url()}")
