"""Creating accounts."""

import secrets

from allauth.account.models import EmailAddress
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, validate_email
from django.db import transaction

from challenge.models import User
from challenge.refusals import Conflict, Invalid


def clean_email(email: str) -> str:
    """Return an email address trimmed and in lower case. Raise `Invalid` if it is not one."""
    email = email.strip().lower()
    try:
        validate_email(email)
        MaxLengthValidator(254)(email)
    except ValidationError:
        raise Invalid(f"“{email}” is not an email address. Write one like name@example.org.") from None
    return email


def new_password() -> str:
    """Return a random password that is easy to type: three groups of six hexadecimal digits."""
    return "-".join(secrets.token_hex(3) for _ in range(3))


@transaction.atomic
def create_verified_user(email: str, password: str | None, *, name: str = "", admin: bool = False) -> User:
    """Create an account whose email address counts as confirmed. `admin` makes it a site administrator."""
    email = clean_email(email)
    if User.objects.filter(email__iexact=email).exists():
        raise Conflict("email_taken", f"There is already an account for {email}. Reset its password to get in.")
    user = User.objects.create_user(email, password, name=name, is_superuser=admin)
    EmailAddress.objects.create(user=user, email=email, primary=True, verified=True)
    return user
