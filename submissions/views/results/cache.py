"""Keeps the pages that anonymous visitors get, in this process. A hit costs one small query at most."""

import threading
import time
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.db import connection
from django.db.models import Min
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from challenge.models import AuditEntry, Challenge, Extension, Milestone, Task
from challenge.presenters.requests import LAST_BYTE, now_of
from submissions.models import Edition

MOST_PAGES = 64
# Transactions can commit out of the order of their ids, which the state below would not notice.
SECONDS = 10

# Every change to a challenge is audited, and the worker's builds are not. This is SQL because making the
# same query through the ORM takes longer than the rest of the request.
_STATE = f"""
    SELECT c.status, (SELECT MAX(a.id) FROM {AuditEntry._meta.db_table} a WHERE a.challenge_id = c.id), e.build
    FROM {Challenge._meta.db_table} c
    JOIN {Task._meta.db_table} t ON t.challenge_id = c.id
    JOIN {Edition._meta.db_table} e ON e.task_id = t.id
    WHERE c.slug = %s AND t.name = %s ORDER BY e.id DESC LIMIT 1
"""


class Kept(NamedTuple):
    state: tuple[Any, ...]
    made_at: datetime
    next_instant: datetime | None
    expires: float
    content: bytes

    def holds(self, state: tuple[Any, ...], now: datetime) -> bool:
        in_time = self.made_at <= now and (self.next_instant is None or now < self.next_instant)
        return self.state == state and in_time and time.monotonic() < self.expires


_pages: dict[str, Kept] = {}
_readings: dict[tuple[str, str], tuple[datetime, Any]] = {}
_reading = threading.Lock()
View = Callable[..., HttpResponse]


def cached_for_the_public(view: View) -> View:
    @wraps(view)
    def cached(request: HttpRequest, slug: str, name: str, **more: str) -> HttpResponse:
        # Without these cookies nobody is signed in and no message waits, so every visitor gets the same page.
        personal = settings.SESSION_COOKIE_NAME in request.COOKIES or CookieStorage.cookie_name in request.COOKIES
        if personal or request.method != "GET" or request.META.get("QUERY_STRING"):
            return view(request, slug, name, **more)
        state = _state_since(request.META.get(LAST_BYTE), slug, name)
        now, kept = now_of(request), _pages.get(request.path)
        if kept and kept.holds(state, now):
            return HttpResponse(kept.content, headers={"Vary": "Cookie", "Cache-Control": "no-cache"})
        response = view(request, slug, name, **more)
        if state and response.status_code == 200:
            if len(_pages) >= MOST_PAGES:
                _pages.clear()
            _pages[request.path] = Kept(
                state, now, _next_instant(slug, now), time.monotonic() + SECONDS, response.content
            )
        return response

    return cached


def _state_since(arrival: datetime | None, slug: str, name: str) -> Any:
    """A reading that began after this request arrived is as good as its own, so a crowd shares few queries."""
    with _reading:
        began, state = _readings.get((slug, name), (None, None))
        if arrival is None or began is None or not arrival < began <= timezone.now():
            began = timezone.now()
            with connection.cursor() as cursor:
                cursor.execute(_STATE, [slug, name])
                state = cursor.fetchone()
            if state:
                _readings[slug, name] = began, state
    return state


def _next_instant(slug: str, now: datetime) -> datetime | None:
    milestone = Milestone.objects.filter(challenge__slug=slug, at__gt=now).aggregate(first=Min("at"))
    extension = Extension.objects.filter(task__challenge__slug=slug, until__gt=now).aggregate(first=Min("until"))
    return min(filter(None, [milestone["first"], extension["first"]]), default=None)
