"""Creating, revoking and looking up API tokens."""

import hashlib
import secrets
from datetime import datetime

from django.db import transaction

from challenge.models import ApiToken, User
from challenge.services.audit import record


@transaction.atomic
def create_token(user: User, name: str, now: datetime) -> str:
    """Create an API token and return it. Only its hash is stored, so it cannot be shown again."""
    token = secrets.token_hex(24)
    ApiToken.objects.create(user=user, name=name, digest=digest_of(token), ending=token[-4:], created_at=now)
    record(None, user, "token created", name, now)
    return token


@transaction.atomic
def revoke_token(token: ApiToken, now: datetime) -> None:
    """Stop a token from working. One that is already revoked stays as it is."""
    was_valid = ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=now)
    if was_valid:
        record(None, token.user, "token revoked", token, now)


def user_of_token_digest(digest: str) -> User | None:
    """Return the active account that a token belongs to, or None if the token is unknown or revoked."""
    return User.objects.filter(is_active=True, tokens__digest=digest, tokens__revoked_at=None).first()


def digest_of(secret: str) -> str:
    """Return the hash that stands for a token or a session's key. They are long and random, so a fast one is safe."""
    return hashlib.sha256(secret.encode()).hexdigest()
