"""Makes every form safe to send twice, as by a double click, a second press on a slow connection, or a reload.

`{% csrf_token %}` gives each form that it draws a random id. The first POST with an id and a content is carried out.
A repeat waits for it and gets the same answer, cookies included, since the browser has dropped the first one. Once
that answer is stale, a repeat gets a page that says that the form was already sent.

A POST without an id, such as a program's, passes untouched.
"""

import base64
import pickle
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.core.cache import cache
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.utils.crypto import salted_hmac

from challenge.services.files import sha256_of
from challenge.templatetags.form_ids import FORM_ID
from sharedtask.http import Handler
from sharedtask.http.error_pages import error_response

# The names of URLs that take runs. A run is known by its SHA-256, and its arrival must not wait for the database.
# A preview changes nothing, and may be asked for again.
UNGUARDED_URLS = {"admin:page-preview", "task"}
ANSWER_SECONDS = 120
WAIT_SECONDS = 10
POLL_SECONDS = 0.1
RUNNING = "running"
DONE = "done"
# A full cache drops the keys that sort first. These must go before allauth's counts of failed sign-ins.
KEY_PREFIX = "0-form"
# Where in `request.META` a request keeps the form that it is carrying out.
CLAIMED_FORM = "sharedtask.claimed_form"


class SentForm:
    """One form with one content from one browser, and what the shared cache holds about it.

    The cache has a mark for each form, RUNNING or DONE, and each browser's latest answer. So a form that was followed
    by another never shows its old message of success. An answer may hold a new token or a session's cookie, and is
    encrypted with a key that only the same request can make again.
    """

    def __init__(self, request: HttpRequest) -> None:
        browser = request.COOKIES.get(settings.CSRF_COOKIE_NAME, "")
        session = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
        content = [browser, request.get_full_path(), sorted(request.POST.lists()), _file_hashes(request)]
        self.mark_key = f"{KEY_PREFIX}:mark:{_digest('mark', content).hex()}"
        self.answer_key = f"{KEY_PREFIX}:answer:{_digest('browser', browser).hex()}"
        self.cipher = Fernet(base64.urlsafe_b64encode(_digest("answer", [content, session])))

    def claim(self) -> bool:
        """Mark the form as running, and return whether this request is the first to do so."""
        return cache.add(self.mark_key, RUNNING, settings.SESSION_COOKIE_AGE)

    def is_done(self) -> bool:
        return bool(cache.get(self.mark_key) == DONE)

    def finish(self, response: HttpResponseBase) -> None:
        """Keep the answer for a repeat. After a refusal, an error or a download, let the form be sent again."""
        is_download = response.streaming or response.has_header("Content-Disposition")
        if response.status_code >= 400 or is_download:
            with suppress(DatabaseError):
                cache.delete(self.mark_key)
            return
        cache.set(self.answer_key, self.cipher.encrypt(pickle.dumps(response)), ANSWER_SECONDS)
        cache.set(self.mark_key, DONE, settings.SESSION_COOKIE_AGE)

    def first_answer(self) -> HttpResponse | None:
        """Return the answer that the form got, or None if that has expired or another form has followed it."""
        try:
            pickled = self.cipher.decrypt(cache.get(self.answer_key, b""))
        except InvalidToken:
            return None
        answer: HttpResponse = pickle.loads(pickled)
        return answer


class RepeatedForms:
    """The middleware. It stands outside those of sessions and messages, so that it sees the cookies that they set."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if CLAIMED_FORM in request.META:
            request.META.pop(CLAIMED_FORM).finish(response)
        return response

    def process_view(self, request: HttpRequest, view: Callable[..., Any], *arguments: Any) -> HttpResponse | None:
        """Return the answer to a repeat, or None to let the view run."""
        if not _is_guarded(request, view):
            return None
        form = SentForm(request)
        give_up_at = time.monotonic() + WAIT_SECONDS
        while not form.claim():
            if form.is_done():
                return form.first_answer() or _already_sent(request)
            if time.monotonic() >= give_up_at:
                return _still_running(request)
            time.sleep(POLL_SECONDS)
        request.META[CLAIMED_FORM] = form
        return None


def _is_guarded(request: HttpRequest, view: Callable[..., Any]) -> bool:
    """Whether this is the POST of a page's form with an id. The API's views read their bodies themselves."""
    if request.method != "POST" or getattr(view, "csrf_exempt", False):
        return False
    if request.resolver_match and request.resolver_match.view_name in UNGUARDED_URLS:
        return False
    return bool(request.POST.get(FORM_ID))


def _file_hashes(request: HttpRequest) -> list[tuple[str, str]]:
    """Return the field's name and the SHA-256 for each uploaded file."""
    hashes = []
    for field in request.FILES:
        for file in request.FILES.getlist(field):
            hashes.append((field, sha256_of(file)))
    return hashes


def _digest(purpose: str, value: object) -> bytes:
    """Return a hash that needs the site's secret key, since a form may hold a password."""
    return salted_hmac(f"{__name__}.{purpose}", ascii(value), algorithm="sha256").digest()


def _already_sent(request: HttpRequest) -> HttpResponse:
    cure = "Nothing was done a second time. Open the page to see how things stand, or to send a new form."
    return error_response(request, 409, "already_sent", "This form was already sent.", cure)


def _still_running(request: HttpRequest) -> HttpResponse:
    cure = (
        "The site has not finished with it, and will not do it twice. "
        "Reload in a moment for the answer, or open the page to see how things stand."
    )
    return error_response(request, 409, "still_running", "This form was already sent.", cure)
