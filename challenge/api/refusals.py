"""Turns every error into the API's one refusal: `{"code", "detail"}`, with the detail in plain words."""

from collections.abc import Iterator
from typing import Any

from django.core import exceptions as django_exceptions
from django.http import Http404, UnreadablePostError
from rest_framework import exceptions, serializers
from rest_framework.response import Response

from challenge.refusals import Invalid, Refusal
from scoring.wording import clip

SIGN_IN = "Send the header “Authorization: Token …”. You can make a token on your account page."
NOT_FOUND = "Nothing that you may see is at this address. Check the names and numbers in it."
NO_CSRF_TOKEN = "A signed-in browser must send its csrftoken cookie in the header X-CSRFToken. Or use an API token."


class ProblemSerializer(serializers.Serializer[Any]):
    severity = serializers.ChoiceField(["error", "warning"], help_text="An error fails the check; a warning does not.")
    file = serializers.CharField(allow_null=True)
    line = serializers.IntegerField(allow_null=True)
    message = serializers.CharField(help_text="The cause and the cure.")
    kind = serializers.CharField()


class RefusalSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="A fixed word for programs, such as `run_limit`.")
    detail = serializers.CharField(help_text="The cause and the cure, for people.")
    problems = ProblemSerializer(many=True, required=False, help_text="After a failed check.")


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """DRF's exception handler. It returns None for an unexpected error, which then becomes a 500."""
    explained = _explain(error, context)
    if explained is None:
        return None
    status, code, detail = explained
    response = Response({"code": code, "detail": detail}, status)
    if isinstance(error, Invalid) and error.problems:
        response.data["problems"] = [problem.as_dict() for problem in error.problems]
    if status == 401:
        response["WWW-Authenticate"] = "Token"
    if status == 429:
        response["Retry-After"] = _seconds_to_wait(error)
    return response


def _explain(error: Exception, context: dict[str, Any]) -> tuple[int, str, str] | None:
    """The status, code and detail for an error, or None if it is not one that we expect."""
    match error:
        case Refusal() if error.code == "sign_in":
            return 401, error.code, error.detail
        case Refusal():
            return error.status, error.code, error.detail
        case Http404() if not error.args or "given query" in str(error):
            # Django's own message names a model, not a cause.
            return 404, "not_found", NOT_FOUND
        case Http404():
            return 404, "not_found", str(error)
        case exceptions.NotAuthenticated():
            return 401, "sign_in", SIGN_IN
        case exceptions.AuthenticationFailed():
            return 401, "bad_token", str(error.detail)
        case exceptions.PermissionDenied() if str(error.detail).startswith("CSRF"):
            return 403, "csrf", NO_CSRF_TOKEN
        case exceptions.ValidationError():
            return 400, "invalid", "\n".join(_faults(error.detail))
        case exceptions.MethodNotAllowed():
            allowed = ", ".join(context["view"].allowed_methods)
            return 405, "method_not_allowed", f"This route does not take that method. It takes {allowed}."
        case exceptions.UnsupportedMediaType():
            sent = clip(context["request"].content_type) or "no Content-Type"
            return 415, "unsupported_media_type", f"The body came with {sent}. Send JSON, a form or a multipart form."
        case exceptions.Throttled():
            return 429, "throttled", f"Too many requests. Try again in {_seconds_to_wait(error)} s."
        case django_exceptions.RequestDataTooBig():
            return 413, "too_large", "The body is too large. Send a file as a file in a multipart form."
        case django_exceptions.TooManyFieldsSent() | django_exceptions.TooManyFilesSent():
            return 400, "unreadable_body", "The request has too many fields or files. Send one zip."
        case exceptions.ParseError() | django_exceptions.BadRequest() | UnreadablePostError():
            return 400, "unreadable_body", f"The body cannot be read: {clip(str(error), 200)}"
        case exceptions.APIException():
            return error.status_code, error.default_code, str(error.detail)
    return None


def _seconds_to_wait(error: Exception) -> int:
    return max(1, getattr(error, "wait", None) or 1)


def _faults(detail: Any, field: str = "") -> Iterator[str]:
    """One line for each fault, led by its field's name."""
    if isinstance(detail, dict):
        for key, inner in detail.items():
            if field or key == "non_field_errors":
                yield from _faults(inner, field)  # A nested fault goes under the outermost field's name.
            else:
                yield from _faults(inner, str(key))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _faults(inner, field)
    elif field:
        # The message may quote a lone surrogate from the request, which UTF-8 cannot hold.
        yield f"{field}: {detail}".encode(errors="replace").decode()
    else:
        yield "The body must be an object with this route's fields."
