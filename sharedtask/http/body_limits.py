"""How large a request's body may be, and the answer to one that the server did not keep.

The server reads a whole body before Django can ask who sent it. So that not everyone can park a dataset's worth of
bytes on the disk, the admin hands its users a signed cookie, which the server can check without the database.
"""

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse, parse_cookie
from django.http.response import HttpResponseBase

from challenge.outages import DISK_FULL
from scoring.limits import MB
from scoring.wording import size_in_words
from sharedtask.http import Handler
from sharedtask.http.error_pages import error_response, outage_response

ADMIN_PATH = "/admin/"
COOKIE_NAME = "large_uploads"
COOKIE_RENEWAL_SECONDS = 3600
FORM_BYTES = MB  # Room for the other fields of a form, beside its file.
# The WSGI key that our server sets when it has dropped a body. It holds the limit that was exceeded, or a cause.
DROPPED_BODY = "sharedtask.dropped_body"
NO_DISK_SPACE = 0
TOO_MUCH_AT_ONCE = -1


def ordinary_file_limit() -> int:
    """The size in bytes of the largest file that anyone may send: a run, or the evidence for an agreement."""
    return max(settings.LIMITS.upload_bytes, settings.MAX_EVIDENCE_BYTES)


def admin_file_limit() -> int:
    """The size in bytes of the largest file that the admin takes, where datasets are uploaded too."""
    return max(ordinary_file_limit(), settings.LIMITS.dataset_bytes)


def file_limit(path: str, cookie_header: str) -> int:
    """The size in bytes of the largest file that this request may carry, judged from its headers alone."""
    if path.startswith(ADMIN_PATH):
        cookie = parse_cookie(cookie_header).get(COOKIE_NAME, "")
        if _is_valid(cookie, max_age=settings.SESSION_COOKIE_AGE):
            return admin_file_limit()
    return ordinary_file_limit()


def body_limits(get_response: Handler) -> Handler:
    """Middleware that explains a dropped body, and gives the admin's users their cookie for large uploads."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if DROPPED_BODY in request.META:
            return _dropped_body_response(request, request.META[DROPPED_BODY])
        response = get_response(request)
        if _needs_new_cookie(request, response):
            response.set_cookie(
                COOKIE_NAME,
                _signer().sign("1"),
                path=ADMIN_PATH,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
        return response

    return middleware


def _needs_new_cookie(request: HttpRequest, response: HttpResponseBase) -> bool:
    # The admin shows no page to a person without a role, so a page that it did show is proof of one.
    is_admin_page = request.path_info.startswith(ADMIN_PATH) and response.status_code == 200
    if not is_admin_page or not request.user.is_authenticated:
        return False
    return not _is_valid(request.COOKIES.get(COOKIE_NAME, ""), max_age=COOKIE_RENEWAL_SECONDS)


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=COOKIE_NAME)


def _is_valid(cookie: str, max_age: int) -> bool:
    try:
        return bool(_signer().unsign(cookie, max_age=max_age))
    except signing.BadSignature:
        return False


def too_much_at_once(request: HttpRequest) -> HttpResponse:
    """The 429 for a sender who has more arriving or waiting than the site keeps for them."""
    cure = "This one was not kept. Send it again in a moment, once the others are through."
    response = error_response(request, 429, "throttled", "Too many uploads are arriving or waiting at once.", cure)
    response["Retry-After"] = "5"
    return response


def _dropped_body_response(request: HttpRequest, limit: int) -> HttpResponseBase:
    if limit == NO_DISK_SPACE:
        return outage_response(request, DISK_FULL)
    if limit == TOO_MUCH_AT_ONCE:
        return too_much_at_once(request)
    if request.path_info.startswith(ADMIN_PATH):
        cure = "Nothing was stored. Open the form again and retry, or have MAX_DATASET_BYTES raised."
    else:
        cure = "Nothing was stored. Send a smaller file; for a run, zip only the annotation files."
    return error_response(request, 413, "too_large", f"The upload is larger than {size_in_words(limit)}.", cure)
