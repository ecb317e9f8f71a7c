"""Sign-in by token. It is apart from the base view, since DRF loads it while its own views are being imported."""

from rest_framework import authentication, exceptions
from rest_framework.request import Request

from challenge.models import User
from challenge.presenters.requests import TOKEN_DIGEST
from challenge.services.tokens import digest_of, user_of_token_digest


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        if TOKEN_DIGEST in request.META:
            return self._authenticate_digest(request.META[TOKEN_DIGEST])
        return super().authenticate(request)

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        return self._authenticate_digest(digest_of(key))

    def _authenticate_digest(self, digest: str) -> tuple[User, None]:
        user = user_of_token_digest(digest)
        if user is None:
            raise exceptions.AuthenticationFailed("This token is unknown or revoked. Make one on your account page.")
        return user, None
