"""Finds the session of an upload that has waited, of which the inbox keeps only a hash."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.utils import timezone

from challenge.services.tokens import digest_of

REMEMBER_SECONDS = 7 * 24 * 3600


def remember_sign_out(request: Any, **signal: Any) -> None:
    """Note when a session ended, so that signing out does not cost an upload that was sent before."""
    if request.session.session_key:
        ended = (dict(request.session.items()), timezone.now())
        cache.set(f"signed-out:{digest_of(request.session.session_key)}", ended, REMEMBER_SECONDS)


@contextmanager
def session_key_at(digest: str, arrival: datetime) -> Iterator[str]:
    """Give the key of the session with this hash, or "" if there was none when the upload arrived.

    A session that has ended since is stood in for by a copy, which nobody else knows and which ends with the block.
    """
    session = _session_with(digest)
    if session and session.expire_date > timezone.now():
        yield session.pk
        return

    if session:
        data, ended_at = session.get_decoded(), session.expire_date
    else:
        data, ended_at = cache.get(f"signed-out:{digest}", ({}, arrival))
    if ended_at <= arrival:
        yield ""
        return
    copy = SessionStore()
    copy.update(data)
    copy.create()
    try:
        yield str(copy.session_key)
    finally:
        copy.delete()


def _session_with(digest: str) -> Session | None:
    for key in Session.objects.values_list("pk", flat=True):
        if digest_of(key) == digest:
            return Session.objects.filter(pk=key).first()
    return None
