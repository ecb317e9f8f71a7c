"""Where API callers wait for their upload to be settled, holding a connection but no thread."""

import json
import logging
import threading
import time
from contextlib import suppress
from typing import NamedTuple

from django.http import HttpResponse, JsonResponse

from challenge.local_files import file_lock, inbox_path, replace_file
from sharedtask.server.channel import Channel
from submissions.services import inbox
from submissions.services.inbox import Arrival

logger = logging.getLogger(__name__)
POLL_SECONDS = 0.02
# Clients and the proxy's example give up after 120 s. Before that, the sender is told to ask again.
PATIENCE_SECONDS = 100
OUTAGE_FILE = "outage.json"
STORED = "Your upload is stored with its time, and will be settled. Send the same file again to get its receipt."


class Waiter(NamedTuple):
    channel: Channel
    since: float  # From `time.monotonic`.


def leave_response(arrival: Arrival, response: HttpResponse) -> None:
    """In the settler: leave the response for the web process that holds the sender's connection."""
    stored = {"status": response.status_code, "headers": dict(response.headers), "body": response.text}
    draft = arrival.path(inbox.RESPONSES).with_name(f"draft.{arrival.name}")
    draft.write_text(json.dumps(stored))
    draft.rename(arrival.path(inbox.RESPONSES))


def announce_outage(code: str, cause: str) -> None:
    """In the settler: have everyone who waits told that an outage holds their upload up."""
    with suppress(OSError), file_lock(OUTAGE_FILE):
        replace_file(inbox_path(OUTAGE_FILE), json.dumps([code, cause, time.monotonic()]).encode())


class WaitingRoom:
    """The senders who wait in one web process, and the one thread that answers them."""

    def __init__(self) -> None:
        self._waiters: dict[Arrival, Waiter] = {}
        self._occupied = threading.Event()
        self.patience: float = PATIENCE_SECONDS
        threading.Thread(target=self._keep_answering, name="waiting-room", daemon=True).start()

    def add(self, arrival: Arrival, channel: Channel) -> None:
        self._waiters[arrival] = Waiter(channel, time.monotonic())
        self._occupied.set()

    def _keep_answering(self) -> None:
        while self._occupied.wait():
            time.sleep(POLL_SECONDS)
            self._occupied.clear()
            try:
                self._pass_on_responses()
                self._send_away()
            except Exception:
                logger.exception("A sender who waits could not be answered.")
            if self._waiters:
                self._occupied.set()

    def _pass_on_responses(self) -> None:
        for arrival in inbox.arrivals_in(inbox.RESPONSES):
            if arrival not in self._waiters:
                continue
            stored = json.loads(arrival.path(inbox.RESPONSES).read_text())
            inbox.remove(arrival, inbox.RESPONSES)
            response = HttpResponse(stored["body"], status=stored["status"], headers=stored["headers"])
            self._waiters.pop(arrival).channel.respond(response)

    def _send_away(self) -> None:
        """Answer 503 to those who have waited too long, or who have met an outage."""
        now = time.monotonic()
        code, cause, outage_at = "", "", 0.0
        with suppress(OSError, ValueError):
            code, cause, outage_at = json.loads(inbox_path(OUTAGE_FILE).read_bytes())
        for arrival, waiter in self._waiters.copy().items():
            if waiter.since < outage_at <= now:
                body = {"code": code, "detail": f"{cause} {STORED}"}
            elif now - waiter.since > self.patience:
                body = {"code": "still_waiting", "detail": STORED}
            else:
                continue
            del self._waiters[arrival]
            waiter.channel.respond(JsonResponse(body, status=503, headers={"Retry-After": "5"}))
