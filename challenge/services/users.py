"""Creating accounts, and creating, revoking and looking up API tokens."""

import hashlib
import secrets
from datetime import datetime

from allauth.account.models import EmailAddress
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, validate_email
from django.db import transaction

from challenge.models import ApiToken, User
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


@transaction.atomic
def create_token(user: User, name: str, now: datetime) -> str:
    """Create an API token and return it. Only its hash is stored, so it cannot be shown again."""
    token = secrets.token_hex(24)
    ApiToken.objects.create(user=user, name=name, digest=_digest(token), ending=token[-4:], created_at=now)
    record(None, user, "token created", name, now)
    return token


@transaction.atomic
def revoke_token(token: ApiToken, now: datetime) -> None:
    """Stop a token from working. One that is already revoked stays as it is."""
    was_valid = ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=now)
    if was_valid:
        record(None, token.user, "token revoked", token, now)


def user_of_token(token: str) -> User | None:
    """Return the active account that a token belongs to, or None if the token is unknown or revoked."""
    return User.objects.filter(is_active=True, tokens__digest=_digest(token), tokens__revoked_at=None).first()


def _digest(token: str) -> str:
    # Tokens are long and random, so a fast hash is as safe as a slow one.
    return hashlib.sha256(token.encode()).hexdigest()
