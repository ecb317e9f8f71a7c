"""What every response tells browsers and caches."""

from django.conf import settings
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from sharedtask.http import Handler


def protective_headers(get_response: Handler) -> Handler:
    """Middleware that sets Content-Security-Policy, and keeps personal responses out of every cache."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        is_error = response.status_code >= 400
        is_debug_page = settings.DEBUG and is_error
        if not is_debug_page:  # Django's debug pages have inline scripts.
            response.setdefault("Content-Security-Policy", settings.CONTENT_SECURITY_POLICY)
        if request.path_info.startswith(settings.STATIC_URL) and not is_error:
            return response  # A static file has its own Cache-Control.
        if _is_personal(request, response):
            response["Cache-Control"] = "private, no-store"
        else:  # Public pages change the moment that a milestone passes.
            response.setdefault("Cache-Control", "no-cache")
        return response

    return middleware


def protect_without_request(response: HttpResponseBase) -> None:
    """Set the same headers on a personal response that the server gives without the middleware."""
    response["Content-Security-Policy"] = settings.CONTENT_SECURITY_POLICY
    response["Cache-Control"] = "private, no-store"
    response["X-Content-Type-Options"] = "nosniff"
    response["Referrer-Policy"] = str(settings.SECURE_REFERRER_POLICY)


def _is_personal(request: HttpRequest, response: HttpResponseBase) -> bool:
    """Whether the request carries a session or a token, or the response sets a cookie.

    Whose they are is not looked up, so this works while the database is down.
    """
    has_credentials = settings.SESSION_COOKIE_NAME in request.COOKIES or "HTTP_AUTHORIZATION" in request.META
    return has_credentials or bool(response.cookies)
