"""Answers for when the site itself is in trouble. None of them needs the database."""

import sys

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from challenge.outages import Outage, outage_behind

TRY_AGAIN = (
    "Try again in a moment. If you were uploading a run, send the same file again: it never takes two slots. "
    "If this goes on, tell the organizers."
)


def error_response(request: HttpRequest, status: int, code: str, title: str, cure: str) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return JsonResponse({"code": code, "detail": f"{title} {cure}"}, status=status)
    context = {"title": title.rstrip("."), "cure": cure, "site_name": settings.SITE_NAME, "back": request.path}
    return HttpResponse(render_to_string("trouble.html", context), status=status)


def outage_response(request: HttpRequest, outage: Outage) -> HttpResponse:
    response = error_response(request, 503, outage.code, outage.cause, TRY_AGAIN)
    response["Retry-After"] = "5"
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles an exception, whether from a view or from middleware."""
    if outage := outage_behind(sys.exception()):
        return outage_response(request, outage)
    if request.path_info.startswith("/api/"):
        return error_response(request, 500, "server_error", "Something went wrong on our side.", TRY_AGAIN)
    return defaults.server_error(request)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        cure = "If you run this site, check that ALLOWED_HOSTS names the address that you used."
        return error_response(request, 400, "bad_request", "This request could not be read.", cure)
    return defaults.bad_request(request, exception)
