"""Whatever went wrong, the answer is `{"code", "detail"}` with a detail in plain words."""

from collections.abc import Iterator
from typing import Any

from django.core import exceptions as django_exceptions
from django.http import Http404, UnreadablePostError
from rest_framework import exceptions, serializers
from rest_framework.response import Response

from challenge.refusals import Invalid, Refusal
from scoring.problems import clip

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
    if (explained := _explain(error, context)) is None:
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
    match error:
        case Refusal():
            return 401 if error.code == "sign_in" else error.status, error.code, error.detail
        case Http404():
            # Django's own message names a model, not a cause.
            return 404, "not_found", NOT_FOUND if not error.args or "given query" in str(error) else str(error)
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
            yield from _faults(inner, field or ("" if key == "non_field_errors" else str(key)))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _faults(inner, field)
    else:
        text = str(detail) if field else "The body must be an object with this route's fields."
        yield (f"{field}: {text}" if field else text).encode(errors="replace").decode()
