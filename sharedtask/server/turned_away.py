"""Notes the uploads that a web process turns away, and writes them to the database once that can be done."""

import logging
import threading
import time
from collections import defaultdict
from datetime import datetime
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from sharedtask.http.body_limits import NO_DISK_SPACE, TOO_MUCH_AT_ONCE
from submissions.models import TurnedAway
from submissions.services.turned_away import record_turned_away

logger = logging.getLogger(__name__)
WRITE_SECONDS = 1
DROPPED_BODY_CAUSES = {NO_DISK_SPACE: TurnedAway.Cause.DISK_FULL, TOO_MUCH_AT_ONCE: TurnedAway.Cause.TEAM_LIMIT}


class TurnedAwayLog:
    """Notes each upload that is turned away, and has a thread write the notes to the database.

    They wait in memory, since the cause may be that nothing can be written.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._times: dict[tuple[int, str, str], list[datetime]] = defaultdict(list)  # By team, task and cause.
        threading.Thread(target=self._keep_writing, name="turned-away", daemon=True).start()

    def note(self, request: Any, cause: str) -> None:
        """Note that one of waitress's requests was turned away, if it was a team's upload."""
        if request.sender is None or request.upload.kind != "upload":
            return
        logger.warning("An upload of team %s was turned away: %s.", request.sender.team_id, cause)
        with self._lock:
            self._times[request.sender.team_id, request.upload.task_name, cause].append(timezone.now())

    def note_dropped_body(self, request: Any) -> None:
        """Note a request whose body was not kept, unless it was simply too large."""
        if cause := DROPPED_BODY_CAUSES.get(request.body.dropped):
            self.note(request, cause)

    def _keep_writing(self) -> None:
        while True:
            time.sleep(WRITE_SECONDS)
            with self._lock:
                notes, self._times = self._times, defaultdict(list)
            for occasion, times in notes.items():
                try:
                    record_turned_away(*occasion, times)
                except DatabaseError:
                    connection.close()
                    with self._lock:
                        self._times[occasion] += times
