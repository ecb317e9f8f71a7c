"""Sign-in by token. It is apart from the base view, since DRF loads it while its own views are being imported."""

from rest_framework import authentication, exceptions

from challenge.models import User
from challenge.services.tokens import user_of_token


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = user_of_token(key)
        if user is None:
            raise exceptions.AuthenticationFailed("This token is unknown or revoked. Make one on your account page.")
        return user, None
