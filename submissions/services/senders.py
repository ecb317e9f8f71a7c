"""The roster: who may leave an upload in the inbox. It is a file, so it can be read while the database is away.

It holds the hashes of the tokens and sessions of everyone in an approved team. Being on it permits nothing: an upload
is judged in full when it is settled.
"""

import json
import time
from contextlib import suppress
from typing import NamedTuple

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.utils import timezone

from challenge.local_files import file_lock, inbox_path, replace_file
from challenge.models import ApiToken, Challenge, Membership, Team
from challenge.services.tokens import digest_of

FILE_NAME = "senders.json"


class Sender(NamedTuple):
    user_id: int
    team_id: int


class Roster:
    """One process's view of the roster. The file has a sender for each challenge's slug and each digest."""

    def __init__(self) -> None:
        self._senders: dict[str, dict[str, list[int]]] = {}
        self._file_version: tuple[int, ...] | None = None
        self._session_users: dict[str, int] = {}
        self.refreshed_at = 0.0  # When this process last began to refresh it, by `time.monotonic`.

    def sender(self, slug: str, digest: str) -> Sender | None:
        """Return who has this token or session in the challenge, if they are on the roster."""
        self._read_if_changed()
        ids = self._senders.get(slug, {}).get(digest)
        return Sender(*ids) if ids else None

    def refresh(self) -> None:
        """Bring the file up to date from the database."""
        self.refreshed_at = time.monotonic()
        with file_lock(FILE_NAME):
            senders = self._load_senders()
            self._read_if_changed()
            if senders != self._senders:
                replace_file(inbox_path(FILE_NAME), json.dumps(senders).encode())

    def _read_if_changed(self) -> None:
        path = inbox_path(FILE_NAME)
        with suppress(OSError, ValueError):
            status = path.stat()
            version = (status.st_ino, status.st_mtime_ns, status.st_size)
            if version != self._file_version:
                self._senders = json.loads(path.read_bytes())
                self._file_version = version

    def _load_senders(self) -> dict[str, dict[str, list[int]]]:
        digests = self._digests_by_user()
        members = Membership.objects.filter(left_at=None, team__status=Team.Status.APPROVED, user__is_active=True)
        members = members.exclude(challenge__status=Challenge.Status.ARCHIVED)
        senders: dict[str, dict[str, list[int]]] = {}
        for slug, user_id, team_id in members.values_list("challenge__slug", "user", "team"):
            for digest in digests.get(user_id, []):
                senders.setdefault(slug, {})[digest] = [user_id, team_id]
        return senders

    def _digests_by_user(self) -> dict[int, list[str]]:
        digests: dict[int, list[str]] = {}
        for user_id, digest in ApiToken.objects.filter(revoked_at=None).order_by().values_list("user", "digest"):
            digests.setdefault(user_id, []).append(digest)

        # Decoding is slow, and a signed-in session never passes to another user, so each is decoded once.
        session_users = {}
        for key, data in Session.objects.filter(expire_date__gt=timezone.now()).values_list("pk", "session_data"):
            user_id = self._session_users.get(key) or int(Session(session_data=data).get_decoded().get(SESSION_KEY, 0))
            session_users[key] = user_id
            digests.setdefault(user_id, []).append(digest_of(key))
        self._session_users = session_users
        return digests
