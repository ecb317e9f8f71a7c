"""Sign-in by token, and the one shape of every refusal."""

from typing import Any

from rest_framework import authentication, exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from challenge.models import User
from challenge.refusals import Refusal
from challenge.services.users import user_of_token


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if (user := user_of_token(key)) is None:
            raise exceptions.AuthenticationFailed("This token is unknown or revoked. Make one on your account page.")
        return user, None


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        return Response({"code": error.code, "detail": error.detail}, error.status)
    response = exception_handler(error, context)
    if response is not None:
        detail = response.data.get("detail", response.data)
        response.data = {"code": getattr(detail, "code", "invalid"), "detail": str(detail)}
    return response
