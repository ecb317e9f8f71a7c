"""Caches the pages that anonymous visitors get, in this process. A hit costs one small query at most."""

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
FILTER_PARAMETERS = frozenset({"dataset", "slice", "run", "top", "track", "min_gold"})
# Transactions can commit out of the order of their ids, which the state below would not notice.
LIFETIME_SECONDS = 10

# Reads a task's state, which changes whenever its pages might: the challenge's status, its newest audit entry, and
# the newest build, since the worker's builds are not audited. This is SQL because making the same query through the
# ORM takes longer than the rest of the request.
_STATE_QUERY = f"""
    SELECT c.status, (SELECT MAX(a.id) FROM {AuditEntry._meta.db_table} a WHERE a.challenge_id = c.id), e.build
    FROM {Challenge._meta.db_table} c
    JOIN {Task._meta.db_table} t ON t.challenge_id = c.id
    JOIN {Edition._meta.db_table} e ON e.task_id = t.id
    WHERE c.slug = %s AND t.name = %s ORDER BY e.id DESC LIMIT 1
"""


View = Callable[..., HttpResponse]
#: The row that `_STATE_QUERY` gives, or None for a task that has no edition or draft.
State = tuple[Any, ...] | None


class CachedPage(NamedTuple):
    state: State
    made_at: datetime
    #: When the next milestone passes or the next extension ends, either of which may change the page.
    next_instant: datetime | None
    #: On the clock of `time.monotonic`.
    expires: float
    content: bytes

    def is_current(self, state: State, now: datetime) -> bool:
        """Whether the page may be served to a request that found this state."""
        if self.state != state or now < self.made_at:
            return False
        if self.next_instant is not None and now >= self.next_instant:
            return False
        return time.monotonic() < self.expires


class StateReading(NamedTuple):
    began_at: datetime
    state: State


#: By path.
_pages: dict[str, CachedPage] = {}
#: By path and query. They are apart, so that a crawl through the filters cannot push the plain pages out.
_filtered_pages: dict[str, CachedPage] = {}
#: By the challenge's slug and the task's name.
_last_readings: dict[tuple[str, str], StateReading] = {}
_reading_lock = threading.Lock()


def cached_for_the_public(view: View) -> View:
    """Decorate a task's result view, so that anonymous visitors share its page until something changes."""

    @wraps(view)
    def cached_view(request: HttpRequest, slug: str, name: str, **more: str) -> HttpResponse:
        if not _is_same_for_everyone(request):
            return view(request, slug, name, **more)
        state = _read_state(slug, name, request.META.get(LAST_BYTE))
        now = now_of(request)
        pages = _filtered_pages if request.GET else _pages
        cached = pages.get(request.get_full_path())
        if cached and cached.is_current(state, now):
            return HttpResponse(cached.content, headers={"Vary": "Cookie", "Cache-Control": "no-cache"})
        response = view(request, slug, name, **more)
        if state and response.status_code == 200:
            if len(pages) >= MOST_PAGES:
                pages.clear()
            expires = time.monotonic() + LIFETIME_SECONDS
            page = CachedPage(state, now, _next_instant(slug, now), expires, response.content)
            pages[request.get_full_path()] = page
        return response

    return cached_view


def _is_same_for_everyone(request: HttpRequest) -> bool:
    """Whether this is a GET of a page, plain or filtered, by someone who is not signed in and has no message."""
    if settings.SESSION_COOKIE_NAME in request.COOKIES or CookieStorage.cookie_name in request.COOKIES:
        return False
    return request.method == "GET" and FILTER_PARAMETERS.issuperset(request.GET)


def _read_state(slug: str, name: str, arrived_at: datetime | None) -> State:
    """Return the task's state, as of the request's arrival or later.

    A reading that began after the request arrived is as good as its own, so a crowd shares few queries.
    """
    with _reading_lock:
        last = _last_readings.get((slug, name))
        if last and arrived_at and arrived_at < last.began_at <= timezone.now():
            return last.state
        began_at = timezone.now()
        with connection.cursor() as cursor:
            cursor.execute(_STATE_QUERY, [slug, name])
            state: State = cursor.fetchone()
        if state:
            _last_readings[slug, name] = StateReading(began_at, state)
        return state


def _next_instant(slug: str, now: datetime) -> datetime | None:
    """Return when the challenge's next milestone passes or its next extension ends, whichever comes first."""
    milestone = Milestone.objects.filter(challenge__slug=slug, at__gt=now).aggregate(first=Min("at"))
    extension = Extension.objects.filter(task__challenge__slug=slug, until__gt=now).aggregate(first=Min("until"))
    instants = [instant for instant in (milestone["first"], extension["first"]) if instant]
    return min(instants, default=None)
