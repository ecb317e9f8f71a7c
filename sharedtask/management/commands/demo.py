"""`sharedtask demo` builds the demo in an empty home, and serves it."""

import json
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser, call_command
from django.utils import timezone

from challenge.models import Challenge, User
from challenge.services.users import new_password
from sharedtask.demo.build import ORGANIZER, PARTICIPANT, RUNNING, build
from sharedtask.management.base import SiteCommand
from submissions.services.samples import samples_folder


class Command(SiteCommand):
    help = "Fill an empty home with three invented challenges, print their sign-ins, and serve them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, **options: Any) -> None:
        sign_ins = settings.HOME / "demo-sign-ins.json"
        if not User.objects.exists() and not Challenge.objects.exists():
            self.stdout.write("Making the demo: invented notes and teams, scored for real…")
            sign_ins.touch(0o600)
            passwords = {ORGANIZER: new_password(), PARTICIPANT: new_password()}
            sign_ins.write_text(json.dumps(passwords))
            build(timezone.now(), samples_folder(), passwords)
        elif not sign_ins.exists():
            raise CommandError(
                f"{settings.HOME} holds a site that is not the demo, and is left as it is. "
                "Run `sharedtask serve` for it, or set SHAREDTASK_HOME to an empty folder."
            )
        passwords = json.loads(sign_ins.read_text())
        samples = samples_folder() / RUNNING / "concepts"
        self.stdout.write(
            f"\nThe demo is in {settings.HOME}. Delete that folder to start afresh.\n\n"
            f"  Organizer:    {ORGANIZER}    password {passwords[ORGANIZER]}\n"
            f"  Participant:  {PARTICIPANT}  password {passwords[PARTICIPANT]}\n\n"
            "Sample runs for the open task, also offered on its page:\n"
            f"  {samples / 'good-run.zip'}\n  {samples / 'faulty-run.zip'}\n\n"
        )
        self.stdout.flush()
        call_command("serve", host="127.0.0.1", port=options["port"])
