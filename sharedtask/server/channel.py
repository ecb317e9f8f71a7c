"""Our changes to how waitress reads a request: a limit on each body, the time of its last byte, and the access log.

These classes extend internals of waitress, which is why pyproject.toml allows only a narrow range of its versions.
"""

import logging
import socket
import time
from collections.abc import Hashable
from datetime import datetime
from typing import Any
from urllib.parse import quote

from django.http import HttpResponse
from django.utils import timezone
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import WSGITask
from waitress.utilities import RequestEntityTooLarge

from challenge.presenters.requests import LAST_BYTE, LAST_DOWNLOAD
from challenge.services.last_download import last_download
from sharedtask.http.body_limits import DROPPED_BODY, file_limit, ordinary_file_limit
from sharedtask.http.headers import protect_without_request
from sharedtask.server.bodies import STRANGERS, LimitedBody
from sharedtask.server.listening import allow_host
from sharedtask.server.upload_requests import UploadRequest, recognize
from submissions.services.senders import Roster, Sender

logger = logging.getLogger(__name__)
ROSTER = Roster()


class RequestParser(HTTPRequestParser):
    """waitress's parser, which also limits the body by its headers and records when the last byte arrived."""

    last_byte_at: datetime | None = None
    last_download = 0
    body: LimitedBody | None = None
    upload: UploadRequest | None = None
    sender: Sender | None = None
    response: HttpResponse | None = None  # Set if the request is answered without Django.

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        self.upload = recognize(self.command, self.path, self.headers)
        if self.upload:
            self.sender = ROSTER.sender(self.upload.slug, self.upload.digest)
        if self.body_rcv is not None:
            limit = file_limit(self.path, self.headers.get("COOKIE", ""))
            self.body = LimitedBody(self.adj.inbuf_overflow, limit, self.content_length, self._holder(limit))
            self.body_rcv.buf = self.body

    @property
    def is_dropped_upload(self) -> bool:
        return bool(self.upload and self.body and self.body.dropped is not None)

    def _holder(self, limit: int) -> Hashable | None:
        """Whose share the body counts against."""
        if self.sender:
            return self.sender.team_id
        if limit > ordinary_file_limit():
            return None
        return STRANGERS

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        if self.body is not None and isinstance(self.error, RequestEntityTooLarge):
            self._answer_at_once(self.body)  # Too large even to read to its end.
        elif self.body is not None and self.body.dropped and self.expect_continue:
            self._answer_at_once(self.body)  # The sender has asked first.
        if self.completed:
            self.last_byte_at = timezone.now()
            if self.upload and self.upload.kind == "upload":
                self.last_download = last_download()
        return consumed

    def _answer_at_once(self, body: LimitedBody) -> None:
        """End the request without its body, so that Django explains the limit, and close the connection afterwards."""
        body.drop(body.limit)
        self.error: Any = None
        self.completed = True
        self.expect_continue = False
        self.headers["CONNECTION"] = "close"


class RequestTask(WSGITask):
    """waitress's run of one request, which also tells Django what the parser noted, and writes the access log.

    It sends no body in answer to HEAD: a client would take that for the start of the next response.
    """

    def get_environment(self) -> dict[str, Any]:
        environ: dict[str, Any] = super().get_environment()
        environ[LAST_BYTE] = self.request.last_byte_at
        environ[LAST_DOWNLOAD] = self.request.last_download
        if self.request.command == "HEAD":
            environ.pop("wsgi.file_wrapper", None)  # waitress would send such a file past `write`.
        if self.request.body is not None and self.request.body.dropped is not None:
            environ[DROPPED_BODY] = self.request.body.dropped
        return environ

    def write(self, data: bytes) -> None:
        super().write(b"" if self.request.command == "HEAD" else data)

    def execute(self) -> None:
        response = self.request.response
        if response is None:
            if not self.request.is_dropped_upload and self.request.path != "/healthz":
                self.channel.server.intake.give_way()
            super().execute()
            return
        self.status = f"{response.status_code} {response.reason_phrase}"
        self.response_headers = [header for header in response.items() if header[0] != "Content-Length"]
        self.content_length = len(response.content)
        self.complete = True
        self.write(response.content)

    def finish(self) -> None:
        if self.request.response is None:
            self.channel.server.progress.beat()
        if self.request.command == "HEAD":
            self.write(b"")  # The headers, and not even the end of a chunked body.
        else:
            super().finish()
        if logger.isEnabledFor(logging.INFO):
            seconds = (timezone.now() - self.request.last_byte_at).total_seconds()
            path = quote(self.request.path, safe="/:", encoding="latin-1")  # Without its query, which may hold a link.
            client_ip = self.get_environment()["REMOTE_ADDR"]
            logger.info("%s %s %s %s %.3fs", client_ip, self.request.command, path, self.status[:3], seconds)


class Channel(HTTPChannel):
    """One client's connection, using the parser and the task above."""

    parser_class = RequestParser
    task_class = RequestTask

    def __init__(self, server: Any, connection: socket.socket, *args: Any, **kwargs: Any) -> None:
        allow_host(connection.getsockname()[0])  # Listening on every interface, only now is the host known.
        super().__init__(server, connection, *args, **kwargs)
        self.opened_at = time.monotonic()

    @property
    def team_id(self) -> int | None:
        """The team whose upload is arriving or being answered here, if any."""
        for request in [self.request, *self.requests]:
            if request and request.sender:
                return int(request.sender.team_id)
        return None

    def environ(self) -> dict[str, Any]:
        """The WSGI keys of the request that is next to be answered."""
        return RequestTask(self, self.requests[0]).get_environment()

    def respond(self, response: HttpResponse) -> None:
        """Answer that request, on this thread and without Django."""
        protect_without_request(response)
        self.requests[0].response = response
        self.service()

    def respond_and_close(self, response: HttpResponse) -> None:
        """Answer a sender who will not be back for a while. Every open connection slows each pass over the sockets."""
        self.requests[0].headers["CONNECTION"] = "close"
        self.respond(response)

    def handle_close(self) -> None:
        if self.request is not None:
            self.request.close()  # Half a body gives its share back.
        super().handle_close()
