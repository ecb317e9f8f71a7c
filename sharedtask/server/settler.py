"""The settler: the process that works through the inbox in the order of arrival, one upload of a team at a time."""

import logging
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial

from django.conf import settings
from django.db import connection
from django.http import JsonResponse
from django.utils import timezone

from challenge.local_files import file_lock, inbox_path
from challenge.outages import outage_behind
from challenge.services.last_download import note_last_download
from sharedtask.server.child import ChildControl
from sharedtask.server.fair_pool import FairPool
from sharedtask.server.priority import lower_priority
from sharedtask.server.settling import Player, tell_sender
from sharedtask.server.waiting_room import announce_outage
from sharedtask.server.web import SERVING_LOCK
from submissions.models import Outcome, TurnedAway
from submissions.services import inbox
from submissions.services.inbox import Arrival
from submissions.services.inbox_reports import forget_inbox, inbox_key, report_inbox
from submissions.services.senders import Roster
from submissions.services.turned_away import record_turned_away

logger = logging.getLogger(__name__)
THREADS = 4
POLL_SECONDS = 0.02
REPORT_SECONDS = 1
RETRY_SECONDS = 0.5
TRIES = 3  # For a fault. An outage costs no try.
LEFTOVER_SECONDS = 60
NOT_SETTLED = {
    "code": "not_settled",
    "detail": "The site failed on this upload, and the organizers can see that. Send it again.",
}


def open_inbox() -> None:
    """Make the inbox and tell the database of it. This must be done before any upload can arrive."""
    inbox.create_inbox()
    report_inbox(timezone.now())
    note_last_download()
    Roster().refresh()


def run_settler(control: ChildControl) -> None:
    """The main function of the settler's process. If several servers share a home, one settles and the others wait."""
    lower_priority()
    sys.setswitchinterval(0.001)  # A thread that holds SQLite's write lock waits this long for another, at each query.
    with ExitStack() as stack:
        while not control.stopping:
            control.heartbeat.beat()
            try:
                stack.enter_context(file_lock("settler", wait=False))
            except BlockingIOError:
                time.sleep(RETRY_SECONDS)
            else:
                Settler(control).run()


class Settler:
    """Hands each upload in the inbox to a thread that settles it.

    Its main thread only watches the folder. The database, which may hang, is left to the other threads.
    """

    def __init__(self, control: ChildControl) -> None:
        self.control = control
        self.player = Player()
        self.pool = FairPool("settling", THREADS)
        self.started: set[Arrival] = set()
        self.finished = threading.Event()  # Set once nothing waits and nothing more can arrive.

    def run(self) -> None:
        """Settle until asked to stop, and then for as long as there is time. What is left waits for the next start."""
        reporter = threading.Thread(target=self._keep_reporting, name="reporting", daemon=True)
        reporter.start()
        while not self.control.stopping:
            self._start_new_uploads()
        deadline = time.monotonic() + settings.STOP_SECONDS
        while time.monotonic() < deadline:
            if not _is_serving() and not inbox.unsettled():
                self.finished.set()
                reporter.join(deadline - time.monotonic())
                return
            self._start_new_uploads()

    def _start_new_uploads(self) -> None:
        """Queue what is new in the inbox, and pause. The longer the list, the less often it is read."""
        self.control.heartbeat.beat()
        began = time.thread_time()
        arriving = inbox.arrivals_in(inbox.ARRIVING)
        waiting = inbox.arrivals_in(inbox.WAITING)
        self.started.intersection_update(waiting)
        for arrival in waiting:
            if arrival in self.started:
                continue
            is_overtaking = any(other.team_id == arrival.team_id and other < arrival for other in arriving)
            if not is_overtaking:
                self.started.add(arrival)
                self.pool.add(arrival.team_id, partial(self._settle_with_retries, arrival))
        time.sleep(min(REPORT_SECONDS, POLL_SECONDS + 50 * (time.thread_time() - began)))

    def _settle_with_retries(self, arrival: Arrival) -> None:
        """Settle the upload, waiting out any outage. After `TRIES` faults, give it up and say so."""
        faults = 0
        while arrival.path(inbox.WAITING).exists():
            try:
                connection.close_if_unusable_or_obsolete()
                if faults < TRIES:
                    self._settle(arrival)
                else:
                    _give_up(arrival)
                inbox.remove(arrival, inbox.WAITING)
            except Exception as error:
                if outage := outage_behind(error):
                    announce_outage(outage.code, outage.cause)
                else:
                    logger.exception("The upload %s could not be settled.", arrival.name)
                    faults += 1
                if faults > TRIES:  # Not even its envelope can be read.
                    inbox.set_aside(arrival)
                time.sleep(RETRY_SECONDS)

    def _settle(self, arrival: Arrival) -> None:
        with inbox.opened(arrival) as (envelope, body):
            if envelope.acknowledged and Outcome.objects.filter(key=arrival.key).exists():
                return  # The last settler ended just before it could remove the file.
            response, receipt = self.player.play(arrival, envelope, body)
        tell_sender(arrival, envelope, response, receipt)

    def _keep_reporting(self) -> None:
        """Keep the roster, the last download and the database's row for the inbox up to date."""
        roster = Roster()
        while not self.finished.wait(REPORT_SECONDS):
            _attempt(roster.refresh)
            _attempt(note_last_download)
            _attempt(_remove_leftovers)
            _attempt(lambda: report_inbox(timezone.now()))
        _attempt(lambda: forget_inbox(inbox_key()))


def _give_up(arrival: Arrival) -> None:
    with inbox.opened(arrival) as (envelope, _):
        record_turned_away(arrival.team_id, envelope.task_name, TurnedAway.Cause.FAULT, [arrival.at])
        # Whoever asks after a ticket would take a 500 for a passing one.
        status = 409 if envelope.acknowledged else 500
        tell_sender(arrival, envelope, JsonResponse(NOT_SETTLED, status=status), None)


def _attempt(step: Callable[[], object]) -> None:
    """Do one of the regular steps. If it fails, it is tried again in the next round."""
    try:
        step()
    except Exception as error:
        connection.close()
        if not outage_behind(error):
            logger.exception("The inbox could not be looked after.")


def _remove_leftovers() -> None:
    """Delete what killed processes left half written, and responses that nobody waited for."""
    for folder in (inbox.ARRIVING, inbox.RESPONSES):
        for path in inbox_path(folder).iterdir():
            with suppress(FileNotFoundError):
                if abs(time.time() - path.stat().st_mtime) > LEFTOVER_SECONDS:
                    path.unlink()


def _is_serving() -> bool:
    """Whether any web process of this home still runs."""
    try:
        with file_lock(SERVING_LOCK, wait=False):
            return False
    except BlockingIOError:
        return True
