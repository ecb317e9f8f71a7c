"""What every response tells browsers and caches."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest
from django.http.response import HttpResponseBase

Handler = Callable[[HttpRequest], HttpResponseBase]


def protective_headers(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if not (settings.DEBUG and response.status_code >= 400):  # Django's debug pages have inline scripts.
            response.setdefault("Content-Security-Policy", settings.CONTENT_SECURITY_POLICY)
        if request.path_info.startswith(settings.STATIC_URL) and response.status_code < 400:
            return response
        # Judged by what was sent, not by who it proves to be, so that it holds while the database is away.
        if settings.SESSION_COOKIE_NAME in request.COOKIES or "HTTP_AUTHORIZATION" in request.META or response.cookies:
            response["Cache-Control"] = "private, no-store"
        else:  # Public pages change the moment that a milestone passes.
            response.setdefault("Cache-Control", "no-cache")
        return response

    return middleware
