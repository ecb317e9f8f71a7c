"""Tells the database how far this machine's inbox is settled, so that results and erasing can wait for it."""

import secrets
import socket
from datetime import datetime, timedelta

from challenge.local_files import file_lock, inbox_path, replace_file
from challenge.models import Challenge
from challenge.policy.tasks import last_deadline
from challenge.refusals import Conflict
from submissions.models import Inbox
from submissions.policy.inboxes import uploads_may_wait
from submissions.services import inbox

# An upload's file appears a moment after its time is taken.
MARGIN = timedelta(seconds=1)
# The reports of an empty inbox are never further behind than this.
USUAL_LAG = timedelta(seconds=5)


def inbox_key() -> str:
    """Return the random name of this home's inbox. It outlasts a change of the host's name."""
    path = inbox_path("key")
    with file_lock("key"):
        if not path.exists() or not path.read_text():
            replace_file(path, secrets.token_hex(6).encode())
    return path.read_text()


def report_inbox(now: datetime) -> None:
    """Record the instant before which every upload that arrived here is settled."""
    settled_until = now - MARGIN
    for arrival in inbox.unsettled():
        settled_until = min(settled_until, arrival.at)
    key = inbox_key()
    report = {"host": socket.gethostname(), "settled_until": settled_until, "reported_at": now}
    if not Inbox.objects.filter(key=key).update(**report):
        Inbox.objects.get_or_create(key=key, defaults=report)


def forget_inbox(key: str) -> bool:
    """Stop waiting for an inbox, and return whether there was one with this key."""
    deleted, _ = Inbox.objects.filter(key=key).delete()
    return deleted > 0


def refuse_while_uploads_wait(challenge: Challenge, now: datetime) -> None:
    """Refuse if an upload to the challenge waits here, or if one that was in time may wait on another machine."""
    if any(arrival.slug == challenge.slug for arrival in inbox.unsettled()):
        raise Conflict("busy", "Uploads have arrived that are not settled yet. Try again in a moment.")
    deadlines = [last_deadline(task) for task in challenge.tasks.with_related()]
    if not deadlines:
        return
    if waiting := uploads_may_wait(min(max(deadlines), now - USUAL_LAG), now):
        raise Conflict("busy", "\n".join(waiting))
