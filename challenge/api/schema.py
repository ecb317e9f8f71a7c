"""How a route describes itself in the OpenAPI schema."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiResponse

from challenge.api.refusals import RefusalSerializer

REFUSED = "A refusal: 400 bad input, 401 no valid token, 403 not allowed, 404 not found, 409 conflict, 429 throttled."


class TokenScheme(OpenApiAuthenticationExtension):
    """Describes sign-in by token. drf-spectacular finds this class once the module is imported."""

    target_class = "challenge.api.tokens.TokenAuthentication"
    name = "token"
    priority = 1

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        description = "The word `Token`, a space, and a token from your account page."
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": description}


class RouteSchema(AutoSchema):
    def get_auth(self) -> list[Any]:
        """The ways to sign in. In OpenAPI, an empty one says that the route also works without."""
        ways = list(super().get_auth())
        if not getattr(self.view, "needs_sign_in", False):
            ways.append({})
        return ways

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        """The route's own responses, and the refusal that every route can give."""
        refusal = self._get_response_for_code(OpenApiResponse(RefusalSerializer, REFUSED), "4XX", ["application/json"])
        return super()._get_response_bodies(direction) | {"4XX": refusal}
