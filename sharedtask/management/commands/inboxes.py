"""`sharedtask inboxes` lists the machines on which uploads may wait, or forgets one that is gone."""

from typing import Any

from django.core.management import CommandError, CommandParser

from sharedtask.management.base import SiteCommand
from submissions.models import Inbox
from submissions.services.inbox_reports import forget_inbox


class Command(SiteCommand):
    help = "List the machines on which uploads may wait. Results are held until each has settled those in time."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--forget", metavar="KEY", help="stop waiting for a machine that is gone for good")

    def handle(self, *args: Any, **options: Any) -> None:
        if key := options["forget"]:
            if not forget_inbox(key):
                raise CommandError(f"No inbox has the key “{key}”. Run this without --forget to list them.")
            self.stdout.write("Forgotten. Results no longer wait for uploads on that machine.")
            return
        inboxes = Inbox.objects.order_by("host")
        for inbox in inboxes:
            times = f"settled until {inbox.settled_until:%F %T} UTC, last report {inbox.reported_at:%F %T} UTC"
            self.stdout.write(f"{inbox.key}  {inbox.host}  {times}")
        if not inboxes:
            self.stdout.write("No web server is running, and none has left uploads behind.")
