"""`sharedtask adduser` makes an account."""

from typing import Any

from django.core.management import CommandParser
from django.utils import timezone

from challenge.services.tokens import create_token
from challenge.services.users import create_verified_user, new_password
from sharedtask.management.base import SiteCommand


class Command(SiteCommand):
    help = "Make a verified account. Prints a generated password and, alone on the last line, an API token."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email", metavar="EMAIL")
        parser.add_argument("--admin", action="store_true", help="a site administrator, who can create challenges")

    def handle(self, *args: Any, **options: Any) -> None:
        password = new_password()
        user = create_verified_user(options["email"], password, admin=options["admin"])
        token = create_token(user, "Made with the account", timezone.now())
        self.stdout.write(f"Account: {user.email}\nPassword: {password}\nAPI token:\n{token}")
