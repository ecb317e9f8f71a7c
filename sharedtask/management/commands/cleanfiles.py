"""`sharedtask cleanfiles` lists or deletes stored files that no row refers to."""

from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import timezone

from challenge.services.files import private_storage
from challenge.services.strays import stray_files
from scoring.wording import size_in_words
from sharedtask.management.base import SiteCommand


class Command(SiteCommand):
    help = "List stored files that are over a day old and that nothing in the database names."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--delete", action="store_true", help="delete them for good")
        parser.add_argument(
            "--trust-database", action="store_true", help="go on even if the database names none of the stored files"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        strays = stray_files(timezone.now(), trust_database=options["trust_database"])
        if not strays:
            self.stdout.write("There are no stray files.")
            return
        for key in sorted(strays):
            self.stdout.write(key)
        if options["delete"] and (refused := private_storage().erase(strays)):
            raise CommandError(f"The storage refused to delete {len(refused)} of these files. Check its permissions.")
        outcome = "Deleted." if options["delete"] else "Add --delete to delete them."
        size = size_in_words(sum(strays.values()))
        self.stdout.write(f"Stray files: {len(strays)} ({size}). {outcome}")
