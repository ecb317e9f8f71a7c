"""`sharedtask cleanfiles` lists or deletes stored files that no row refers to."""

from typing import Any

from django.core.files.storage import storages
from django.core.management import CommandParser
from django.utils import timezone

from challenge.services.files import stray_files
from scoring.wording import size_in_words
from sharedtask.management.base import SiteCommand


class Command(SiteCommand):
    help = "List stored files that are over a day old and that nothing in the database names."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--delete", action="store_true", help="delete them for good")

    def handle(self, *args: Any, **options: Any) -> None:
        strays = stray_files(timezone.now())
        if not strays:
            self.stdout.write("There are no stray files.")
            return
        for key in sorted(strays):
            if options["delete"]:
                storages["private"].delete(key)
            self.stdout.write(key)
        outcome = "Deleted." if options["delete"] else "Add --delete to delete them."
        size = size_in_words(sum(strays.values()))
        self.stdout.write(f"Stray files: {len(strays)} ({size}). {outcome}")
