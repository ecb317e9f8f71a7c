"""Tells a sender when to ask after an upload again, by how many wait ahead of it."""

import bisect
import time

from submissions.services import inbox
from submissions.services.inbox import Arrival

# More than a settler manages on a few cores, so a sender comes back too early rather than too late.
SETTLED_PER_SECOND = 25
LONGEST_PAUSE_SECONDS = 60
FRESH_SECONDS = 1


class Backlog:
    """One web process's view of the uploads that wait. It lists the folder once a second at most."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._stale_at = 0.0

    def pause_for(self, arrival: Arrival) -> int:
        """Return the whole seconds after which it is worth asking after this upload."""
        if time.monotonic() >= self._stale_at:
            self._stale_at = time.monotonic() + FRESH_SECONDS
            self._names = inbox.names_in(inbox.WAITING)
        ahead = bisect.bisect_left(self._names, arrival.name)
        return min(LONGEST_PAUSE_SECONDS, 1 + ahead // SETTLED_PER_SECOND)
