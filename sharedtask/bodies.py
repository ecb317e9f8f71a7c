"""How large a request's body may be, and the answer to one that the server did not keep.

The server reads a whole body before Django can ask who sent it. So that not everyone can park a dataset's worth of
bytes on the disk, the admin hands its users a signed cookie, which the server can check without the database.
"""

from collections.abc import Callable

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, parse_cookie
from django.http.response import HttpResponseBase

from challenge.outages import DISK_FULL
from scoring.limits import MB, size_in_words
from sharedtask.errors import error_response, outage_response

ADMIN = "/admin/"
COOKIE = "large_uploads"
FORM_BYTES = MB  # For the other fields of a form.
# A WSGI key, set by our server: the limit that the body exceeded, or 0 where the disk had no room for it.
DROPPED = "sharedtask.dropped_body"

Handler = Callable[[HttpRequest], HttpResponseBase]


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=COOKIE)


def _is_valid(cookie: str, seconds: int) -> bool:
    try:
        return bool(_signer().unsign(cookie, max_age=seconds))
    except signing.BadSignature:
        return False


def file_limit(path: str, cookie_header: str) -> int:
    usual: int = max(settings.LIMITS.upload_bytes, settings.MAX_EVIDENCE_BYTES)
    if path.startswith(ADMIN) and _is_valid(parse_cookie(cookie_header).get(COOKIE, ""), settings.SESSION_COOKIE_AGE):
        return max(usual, settings.LIMITS.dataset_bytes)
    return usual


def body_limits(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if DROPPED in request.META:
            return _explain(request, request.META[DROPPED])
        response = get_response(request)
        # The admin shows no page to a person without a role.
        in_admin = request.path_info.startswith(ADMIN) and response.status_code == 200
        if in_admin and request.user.is_authenticated and not _is_valid(request.COOKIES.get(COOKIE, ""), 3600):
            secure = settings.SESSION_COOKIE_SECURE
            response.set_cookie(COOKIE, _signer().sign("1"), path=ADMIN, secure=secure, httponly=True, samesite="Lax")
        return response

    return middleware


def _explain(request: HttpRequest, limit: int) -> HttpResponseBase:
    if not limit:
        return outage_response(request, DISK_FULL)
    cure = "Nothing was stored. Send a smaller file; for a run, zip only the annotation files."
    if request.path_info.startswith(ADMIN):
        cure = "Nothing was stored. Open the form again and retry, or have MAX_DATASET_BYTES raised."
    return error_response(request, 413, "too_large", f"The upload is larger than {size_in_words(limit)}.", cure)
