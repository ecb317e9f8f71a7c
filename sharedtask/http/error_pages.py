"""The error pages, and their JSON for the API. None needs the database, which may be what has failed."""

import sys

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from challenge.outages import Outage, outage_behind
from challenge.presenters.requests import last_known_contact

TRY_AGAIN = (
    "Try again in a moment. If you were uploading a run, send the same file again: it never takes two slots. "
    "If this goes on, tell the organizers."
)


def error_response(request: HttpRequest, status: int, code: str, title: str, cure: str) -> HttpResponse:
    """An error with its cause (`title`) and its cure: JSON for the API, and a page for everyone else."""
    if _is_for_api(request):
        return JsonResponse({"code": code, "detail": f"{title} {cure}"}, status=status)
    context = {"title": title.rstrip("."), "cure": cure, "site_name": settings.SITE_NAME, "back": request.path}
    return HttpResponse(render_to_string("trouble.html", context), status=status)


def outage_response(request: HttpRequest, outage: Outage) -> HttpResponse:
    """A 503 that names the part of the site that is down, and asks the client to try again."""
    response = error_response(request, 503, outage.code, outage.cause, _try_again(request))
    response["Retry-After"] = "5"
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    """Answer an uncaught exception: 503 if an outage caused it, and otherwise 500.

    Django calls this while it still handles the exception, whether that came from a view or from middleware.
    """
    outage = outage_behind(sys.exception())
    if outage:
        return outage_response(request, outage)
    if _is_for_api(request):
        return error_response(request, 500, "server_error", "Something went wrong on our side.", _try_again(request))
    return defaults.server_error(request)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Answer a request that Django refused before any view saw it, such as one for an unknown host."""
    if _is_for_api(request):
        cure = "If you run this site, check that ALLOWED_HOSTS names the address that you used."
        return error_response(request, 400, "bad_request", "This request could not be read.", cure)
    return defaults.bad_request(request, exception)


def _try_again(request: HttpRequest) -> str:
    if contact := last_known_contact(request):
        return f"{TRY_AGAIN} Their address is {contact}."
    return TRY_AGAIN


def _is_for_api(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/")
