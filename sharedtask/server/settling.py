"""Settles one upload from the inbox: plays its request to Django, which judges it like any other."""

import json
import sys
from contextlib import ExitStack
from datetime import timedelta
from typing import IO, Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import got_request_exception
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from challenge.models import Challenge, User
from challenge.presenters.requests import LAST_BYTE, LAST_DOWNLOAD, TOKEN_DIGEST
from challenge.services.mail import queue_mail
from sharedtask.server.proxies import behind_proxies
from sharedtask.server.waiting_room import leave_response
from submissions.models import Outcome, Run
from submissions.presenters.tickets import ACKNOWLEDGED, RECEIPT, SETTLING, Ticket
from submissions.services.inbox import Arrival, Envelope
from submissions.services.receipts import Receipt
from submissions.services.sign_ins import session_key_at

# After this long a sender may have stopped watching, so a refusal is mailed too.
MAIL_REFUSAL_AFTER = timedelta(seconds=30)
NOT_ACCEPTED = "The site did not accept the request ({}). Reload the task's page, sign in if asked, and send it again."
FAILED_CHECK = "The file failed the check, and took no slot. Mend its errors and send it again."
EXCEPTION = "sharedtask.exception"  # A WSGI key.


class NotSettled(Exception):
    """The site answered a stored request with a server error."""


def _note_exception(request: HttpRequest, **signal: Any) -> None:
    request.META[EXCEPTION] = sys.exception()


class Player:
    """Plays stored requests to the site, behind the same rules for proxies as the web server."""

    def __init__(self) -> None:
        self._application = behind_proxies(WSGIHandler())
        got_request_exception.connect(_note_exception)

    def play(self, arrival: Arrival, envelope: Envelope, body: IO[bytes]) -> tuple[HttpResponse, Receipt | None]:
        """Return the site's response, and the receipt if the upload became a run or repeated one.

        Raise `NotSettled` for a server error, with the exception behind it as its cause.
        """
        environ: dict[str, Any] = dict(envelope.environ)
        environ["wsgi.input"] = body
        environ[SETTLING] = True
        environ[ACKNOWLEDGED] = envelope.acknowledged
        environ[LAST_BYTE] = arrival.at
        environ[LAST_DOWNLOAD] = envelope.last_download
        with ExitStack() as stack:
            if envelope.token_digest:
                environ[TOKEN_DIGEST] = envelope.token_digest
            else:
                session_key = stack.enter_context(session_key_at(envelope.session_digest, arrival.at))
                environ["HTTP_COOKIE"] += f"; {settings.SESSION_COOKIE_NAME}={session_key}"
            response = self._call(environ)
        if response.status_code >= 500:
            raise NotSettled from environ.get(EXCEPTION)
        return response, environ.get(RECEIPT)

    def _call(self, environ: dict[str, Any]) -> HttpResponse:
        response = HttpResponse()

        def start_response(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
            response.status_code = int(status[:3])
            for name, value in headers:
                if name.lower() != "set-cookie":  # They would be for the stand-ins of the sender's secrets.
                    response[name] = value

        chunks = self._application(environ, start_response)
        response.content = b"".join(chunks)
        if hasattr(chunks, "close"):
            chunks.close()
        return response


def refusal_in(response: HttpResponse) -> dict[str, Any]:
    """Return the `code` and `detail` of a response that refuses, and what was `typed` if it is a form's."""
    if response.get("Content-Type") == "application/json":
        return dict(json.loads(response.content))
    return {"code": "not_accepted", "detail": NOT_ACCEPTED.format(response.status_code)}


def _save_outcome(arrival: Arrival, envelope: Envelope, response: HttpResponse, receipt: Receipt | None) -> None:
    outcome: dict[str, Any] = {"user_id": envelope.user_id, "status": response.status_code}
    if receipt:
        outcome.update(run=receipt.run, repeated=receipt.repeated, declaration_ignored=receipt.declaration_ignored)
    else:
        refusal = refusal_in(response)
        outcome.update(code=refusal["code"], detail=refusal["detail"], typed=refusal.get("typed", {}))
    if User.objects.filter(pk=envelope.user_id).exists():
        Outcome.objects.bulk_create([Outcome(key=arrival.key, **outcome)], ignore_conflicts=True)


def tell_sender(arrival: Arrival, envelope: Envelope, response: HttpResponse, receipt: Receipt | None) -> None:
    """Put what came of the upload where its sender will look for it."""
    if envelope.acknowledged:
        _save_outcome(arrival, envelope, response, receipt)
    else:
        leave_response(arrival, response)
    if timezone.now() - arrival.at < MAIL_REFUSAL_AFTER:
        return
    if receipt is None:
        _mail_refusal(arrival, envelope, refusal_in(response)["detail"])
    elif receipt.run.status == Run.Status.INVALID:
        _mail_refusal(arrival, envelope, FAILED_CHECK)


@transaction.atomic
def _mail_refusal(arrival: Arrival, envelope: Envelope, detail: str) -> None:
    challenge = Challenge.objects.filter(slug=arrival.slug).first()
    if challenge is None:
        return
    emails = User.objects.filter(pk=envelope.user_id, is_active=True).values_list("email", flat=True)
    url = challenge.get_absolute_url()
    if envelope.acknowledged:
        url = Ticket(arrival, envelope.task_name, envelope.sha256).url("upload")
    facts: dict[str, Any] = {"task_name": envelope.task_name, "received_at": arrival.at, "sha256": envelope.sha256}
    key = f"upload:{arrival.key}"
    queue_mail(challenge, key, emails, "upload_refused", timezone.now(), detail=detail, url=url, **facts)
