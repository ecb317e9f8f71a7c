"""`sharedtask load` creates or updates a challenge from a definition file."""

import json
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import timezone

from challenge.definition.load import load_file
from challenge.models import Dataset
from challenge.outages import outage_behind
from challenge.services.datasets import describe_version
from challenge.services.declarations import declared_parts
from challenge.services.packages import build_packages
from sharedtask.management.base import SiteCommand


def _proposal(dataset: Dataset) -> str:
    """Say how an undeclared dataset's parts were recognized, in keys that can be pasted into the definition."""
    keys = describe_version(dataset.version).proposal.to_json()
    keys.pop("formats", None)
    lines = [f"datasets.{dataset.name} declares no parts, and is read as:"]
    for key, value in keys.items():
        lines.append(f"  {key} = {json.dumps(value, ensure_ascii=False)}")
    return "\n".join(lines)


class Command(SiteCommand):
    help = "Create or update a challenge from its definition file, all or nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        challenge, edit = load_file(Path(options["file"]), timezone.now())
        for warning in edit.warnings:
            self.stderr.write(f"Warning: {warning}")
        for dataset in challenge.datasets.select_related("current__file"):
            if declared_parts(dataset.version).is_empty:
                self.stdout.write(_proposal(dataset))
        for move in edit.moves:
            self.stdout.write(f"Moved {move.milestone.name} to {challenge.local(move.after)}.")
        for release, error in build_packages(challenge).items():
            outage = outage_behind(error)
            cause = outage.cause if outage else "One of its files cannot be read."
            raise CommandError(
                f"The set-up is saved, but the zip of release “{release.name}” cannot be built. {cause} "
                "Mend that, and load again."
            )
        self.stdout.write(f"Loaded “{challenge}” ({challenge.status}) at {challenge.get_absolute_url()}")
