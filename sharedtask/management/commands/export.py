"""`sharedtask export` writes a challenge's public pages as static files."""

from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import timezone

from sharedtask.export.crawl import INDEX
from sharedtask.export.write import MOST_CHOICES, export
from sharedtask.management.arguments import challenge_named
from sharedtask.management.base import SiteCommand


class Command(SiteCommand):
    help = (
        "Write a challenge's public pages and results to FOLDER, as files that need no server. "
        "An earlier export in FOLDER is replaced, and other files stay."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("folder", metavar="FOLDER", type=Path)
        parser.add_argument(
            "--choices",
            metavar="N",
            type=int,
            default=MOST_CHOICES,
            help="How many pages to save for filters, single runs, comparisons and long tables (default %(default)s).",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        challenge = challenge_named(options["slug"])
        folder = Path(options["folder"])
        most_choices = options["choices"]
        if most_choices < 0:
            raise CommandError("--choices must be 0 or more.")
        try:
            crawl = export(challenge, folder, timezone.now(), most_choices, self._show_progress)
        except OSError as error:
            cure = "Check that it is a folder that you may write to, and that its disk has room."
            raise CommandError(f"Cannot export to {folder}: {error.strerror or error}. {cure}") from None
        downloads = len(set(crawl.saved.values())) - len(crawl.pages)
        self.stdout.write(f"Wrote {len(crawl.pages):,} pages and {downloads:,} other files. Open {folder / INDEX}")
        if not crawl.is_complete:
            self.stdout.write(
                f"It has the first {most_choices:,} pages for filters, single runs, comparisons and long tables. "
                "For more, raise --choices."
            )

    def _show_progress(self, pages: int) -> None:
        if self.stderr.isatty():
            self.stderr.write(f"{pages:,} pages", style_func=str, ending="\r")
