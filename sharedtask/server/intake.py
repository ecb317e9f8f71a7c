"""Takes uploads off the page threads: writes each to the inbox and acknowledges it, without the database."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from django.conf import settings
from django.core.exceptions import BadRequest, SuspiciousOperation
from django.core.handlers.wsgi import WSGIRequest
from django.db import Error as DatabaseError
from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError

from challenge.outages import DISK_FULL
from challenge.services.files import sha256_of
from sharedtask.http.body_limits import too_much_at_once
from sharedtask.http.error_pages import outage_response
from sharedtask.server.backlog import Backlog
from sharedtask.server.channel import ROSTER, Channel
from sharedtask.server.fair_pool import FairPool
from sharedtask.server.redaction import redacted_body, redacted_environ
from sharedtask.server.turned_away import TurnedAwayLog
from sharedtask.server.upload_requests import prefers_async
from sharedtask.server.waiting_room import WaitingRoom
from submissions.models import TurnedAway
from submissions.presenters.tickets import Ticket, is_from_script, waiting_json, waiting_page
from submissions.services import inbox
from submissions.services.inbox import Arrival, Envelope

logger = logging.getLogger(__name__)
THREADS = 4
MAX_WAITING_UPLOADS = 100  # Of one team, through one web process.
GIVE_WAY_SECONDS = 2


class Intake:
    """Sends each complete request to the threads that it belongs on. Only ordinary ones reach `to_pages`."""

    def __init__(self, to_pages: Callable[[Channel], None]) -> None:
        self.to_pages = to_pages
        self.turned_away = TurnedAwayLog()
        self.waiting_room = WaitingRoom()
        self.backlog = Backlog()
        self.arrivals = FairPool("arrivals", THREADS)  # These never wait for the database.
        self.checks = FairPool("checks", THREADS)
        self.look_ups = FairPool("look-ups", 1)
        self.health = FairPool("health", THREADS)
        self.waiting_by_team: dict[int, list[Arrival]] = defaultdict(list)  # Some may have been settled since.
        for arrival in inbox.arrivals_in(inbox.WAITING):
            self.waiting_by_team[arrival.team_id].append(arrival)

    def add_task(self, channel: Channel) -> None:
        """Start on the channel's next request. This runs on the thread that reads all sockets, so it never waits."""
        request = channel.requests[0]
        upload = request.upload
        team_id = request.sender.team_id if request.sender else inbox.UNKNOWN_TEAM
        if request.error:
            self.to_pages(channel)
        elif request.path == "/healthz":
            self.health.add(channel, channel.service)
        elif upload is None:
            self.to_pages(channel)
        elif request.is_dropped_upload:
            self.turned_away.note_dropped_body(request)
            self.arrivals.add(team_id, channel.service)
        elif upload.kind == "ticket":
            self.arrivals.add(team_id, partial(self._show_ticket, channel))
        elif upload.kind == "check":
            self.checks.add(team_id or upload.digest, channel.service)
        else:
            arrival = inbox.announce(request.last_byte_at, team_id, upload.slug)
            if request.sender:
                self.arrivals.add(team_id, partial(self._take, channel, arrival))
            else:
                self.look_ups.add(upload.digest, partial(self._look_up_sender, channel, arrival, time.monotonic()))

    def give_way(self) -> None:
        """Hold a page back for a moment while uploads queue to be acknowledged, since its thread would slow theirs."""
        self.arrivals.caught_up.wait(GIVE_WAY_SECONDS)

    def _look_up_sender(self, channel: Channel, arrival: Arrival, asked_at: float) -> None:
        """Take the upload of someone who has only just joined or signed in. Django refuses anyone else."""
        request = channel.requests[0]
        with suppress(DatabaseError, OSError):
            connection.close_if_unusable_or_obsolete()
            if ROSTER.refreshed_at < asked_at:
                ROSTER.refresh()
        request.sender = ROSTER.sender(arrival.slug, request.upload.digest)
        if request.sender is None:
            inbox.remove(arrival, inbox.ARRIVING)
            self.to_pages(channel)
            return
        arrival = inbox.assign_team(arrival, request.sender.team_id)
        self.arrivals.add(arrival.team_id, partial(self._take, channel, arrival))

    def _take(self, channel: Channel, arrival: Arrival) -> None:
        """Keep the upload and answer. A check, or a request with no readable file, goes to Django as it is."""
        request = WSGIRequest(channel.environ())
        try:
            is_handled = self._keep_and_answer(channel, request, arrival)
        except (MultiPartParserError, SuspiciousOperation, BadRequest):
            is_handled = False
        except OSError as error:
            logger.error("An upload could not be written to the inbox: %s.", error.strerror)
            self.turned_away.note(channel.requests[0], TurnedAway.Cause.DISK_FULL)
            channel.respond(outage_response(request, DISK_FULL))
            return
        except Exception:
            logger.exception("An upload could not be taken into the inbox.")
            is_handled = False
        finally:
            inbox.remove(arrival, inbox.ARRIVING)
            request.close()
        if not is_handled:
            channel.requests[0].get_body_stream().seek(0)
            self.checks.add(arrival.team_id, channel.service)

    def _keep_and_answer(self, channel: Channel, request: WSGIRequest, arrival: Arrival) -> bool:
        """Write the upload to the inbox, or turn it away. Return False if it is neither, and Django must answer."""
        parsed = channel.requests[0]
        upload = parsed.upload
        file: Any = request.FILES.get("file")
        is_check = not upload.is_api and "check" in request.POST
        if file is None or is_check:
            return False
        if not self._has_room(arrival.team_id, file.size):
            self.turned_away.note(parsed, TurnedAway.Cause.TEAM_LIMIT)
            channel.respond(too_much_at_once(request))
            return True

        envelope = Envelope(
            user_id=parsed.sender.user_id,
            task_name=upload.task_name,
            sha256=sha256_of(file),
            last_download=parsed.last_download,
            acknowledged=not upload.is_api or prefers_async(request.headers.get("Prefer", "")),
            environ=redacted_environ(request),
            token_digest=upload.token_digest,
            session_digest=upload.session_digest,
        )
        inbox.keep(arrival, envelope, redacted_body(request, parsed.get_body_stream()))
        parsed.close()  # A sender who waits holds no second copy.
        self.waiting_by_team[arrival.team_id].append(arrival)
        if envelope.acknowledged:
            ticket = Ticket(arrival, upload.task_name, envelope.sha256)
            pause = self.backlog.pause_for(arrival)
            _answer_waiting(channel, _acknowledgement(request, ticket, upload.is_api, pause), pause)
        else:
            self.waiting_room.add(arrival, channel)
        return True

    def _has_room(self, team_id: int, size: int) -> bool:
        """Whether one more upload of this size is within what a team may have waiting."""
        still_waiting = []
        for arrival in self.waiting_by_team[team_id]:
            with suppress(FileNotFoundError):
                size += arrival.path(inbox.WAITING).stat().st_size
                still_waiting.append(arrival)
        self.waiting_by_team[team_id] = still_waiting
        return len(still_waiting) < MAX_WAITING_UPLOADS and size <= settings.MAX_WAITING_BYTES

    def _show_ticket(self, channel: Channel) -> None:
        """Say that the upload still waits, if it does so here. Otherwise Django looks for its outcome."""
        upload = channel.requests[0].upload
        with suppress(Http404):
            ticket = Ticket.read(upload.slug, upload.task_name, upload.ticket)
            if ticket.arrival.path(inbox.WAITING).exists():
                pause = self.backlog.pause_for(ticket.arrival)
                waiting = waiting_json if upload.is_api else waiting_page
                _answer_waiting(channel, waiting(ticket, pause), pause)
                return
        self.to_pages(channel)


def _answer_waiting(channel: Channel, response: HttpResponse, pause: int) -> None:
    """Answer a sender whose upload waits, and keep the connection only for one who will ask again at once."""
    if pause > 1:
        channel.respond_and_close(response)
    else:
        channel.respond(response)


def _acknowledgement(request: HttpRequest, ticket: Ticket, is_api: bool, pause: int) -> HttpResponse:
    if is_api:
        response = waiting_json(ticket, pause)
        response["Preference-Applied"] = "respond-async"
        return response
    if is_from_script(request):
        return waiting_page(ticket, pause)
    return HttpResponse(status=303, headers={"Location": ticket.url("upload")})
