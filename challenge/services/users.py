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
    email = email.strip().lower()
    try:
        validate_email(email)
        MaxLengthValidator(254)(email)
    except ValidationError:
        raise Invalid(f"“{email}” is not an email address. Write one like name@example.org.") from None
    return email


def new_password() -> str:
    return "-".join(secrets.token_hex(3) for _ in range(3))


@transaction.atomic
def create_verified_user(email: str, password: str | None, *, name: str = "", admin: bool = False) -> User:
    email = clean_email(email)
    if User.objects.filter(email__iexact=email).exists():
        raise Conflict("email_taken", f"There is already an account for {email}. Reset its password to get in.")
    user = User.objects.create_user(email, password, name=name, is_superuser=admin)
    EmailAddress.objects.create(user=user, email=email, primary=True, verified=True)
    return user


@transaction.atomic
def create_token(user: User, name: str, now: datetime) -> str:
    """Returns the token itself, which is not stored and cannot be shown again."""
    token = secrets.token_hex(24)
    ApiToken.objects.create(user=user, name=name, digest=_digest(token), ending=token[-4:], created_at=now)
    record(None, user, "token created", name, now)
    return token


@transaction.atomic
def revoke_token(token: ApiToken, now: datetime) -> None:
    if ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=now):
        record(None, token.user, "token revoked", token, now)


def user_of_token(token: str) -> User | None:
    return User.objects.filter(is_active=True, tokens__digest=_digest(token), tokens__revoked_at=None).first()


def _digest(token: str) -> str:
    # Tokens are long and random, so a fast hash is as safe as a slow one.
    return hashlib.sha256(token.encode()).hexdigest()
