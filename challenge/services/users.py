"""Creating accounts, and changing the email address of one."""

import secrets
from datetime import datetime

from allauth.account.models import EmailAddress
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, validate_email
from django.db import IntegrityError, transaction

from challenge.models import User
from challenge.refusals import Conflict, Invalid
from challenge.services.audit import record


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


def belongs_to_another(email: str, user: User) -> bool:
    """Whether another account has this email address, confirmed or not."""
    return User.objects.filter(email__iexact=email).exclude(pk=user.pk).exists()


@transaction.atomic
def replace_unconfirmed_email(user: User, email: str, now: datetime) -> EmailAddress:
    """Give an account that never confirmed its email address another one, at once. That is unconfirmed too."""
    former_email = user.email
    try:
        User.objects.filter(pk=user.pk).update(email=email)
    except IntegrityError:
        raise Conflict("email_taken", f"Another account has just taken {email}. Choose another address.") from None
    user.email = email
    EmailAddress.objects.filter(user=user).delete()
    record(None, user, "address changed", f"{former_email} to {email}", now, about=user)
    return EmailAddress.objects.create(user=user, email=email, primary=True)


@transaction.atomic
def update_profile(user: User, now: datetime, *, name: str, affiliation: str) -> None:
    """Set the user's own name and affiliation. Records of what they did keep the name that they had then."""
    if (name, affiliation) == (user.name, user.affiliation):
        return
    user.name = name
    user.affiliation = affiliation
    user.save(update_fields=["name", "affiliation"])
    record(None, user, "name or affiliation changed", user, now)
