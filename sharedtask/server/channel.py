"""Our changes to how waitress reads a request: a limit on each body, the time of its last byte, and the access log.

These classes extend internals of waitress, which is why pyproject.toml allows only a narrow range of its versions.
"""

import logging
import socket
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import quote

from django.utils import timezone
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import WSGITask
from waitress.utilities import RequestEntityTooLarge

from challenge.presenters.requests import LAST_BYTE
from sharedtask.http.body_limits import DROPPED_BODY, FORM_BYTES, NO_DISK_SPACE, file_limit
from sharedtask.server.listening import allow_host

logger = logging.getLogger(__name__)


class LimitedBody(OverflowableBuffer):
    """A buffer for a request's body that drops it past its limit, or when the disk is full.

    A dropped body is still read to its end. Closing the connection would show the sender a reset, and never the reason.
    """

    def __init__(self, overflow: int, limit: int, content_length: int) -> None:
        super().__init__(overflow)
        self.limit = limit
        self.dropped: int | None = None  # Once it is dropped: the limit that it exceeded, or NO_DISK_SPACE.
        if content_length > limit + FORM_BYTES:
            self.dropped = limit

    def append(self, data: bytes) -> None:
        if self.dropped is not None:
            return
        try:
            if len(self) + len(data) > self.limit + FORM_BYTES:
                self.drop(self.limit)
            else:
                super().append(data)
        except OSError as error:
            logger.error("An upload could not be kept in the temporary folder: %s.", error.strerror)
            self.drop(NO_DISK_SPACE)

    def drop(self, reason: int) -> None:
        """Discard what has arrived, and all that follows."""
        with suppress(OSError):
            self.close()
        self.dropped = reason
        self.buf = None
        self.strbuf = b""


class RequestParser(HTTPRequestParser):
    """waitress's parser, which also limits the body by its headers and records when the last byte arrived."""

    last_byte_at: datetime | None = None
    body: LimitedBody | None = None

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            limit = file_limit(self.path, self.headers.get("COOKIE", ""))
            self.body = LimitedBody(self.adj.inbuf_overflow, limit, self.content_length)
            self.body_rcv.buf = self.body

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        if self.body is not None and isinstance(self.error, RequestEntityTooLarge):
            self._answer_at_once(self.body)  # Too large even to read to its end.
        elif self.body is not None and self.body.dropped and self.expect_continue:
            self._answer_at_once(self.body)  # The sender has asked first.
        if self.completed:
            self.last_byte_at = timezone.now()
        return consumed

    def _answer_at_once(self, body: LimitedBody) -> None:
        """End the request without its body, so that Django explains the limit, and close the connection afterwards."""
        body.drop(body.limit)
        self.error: Any = None
        self.completed = True
        self.expect_continue = False
        self.headers["CONNECTION"] = "close"


class RequestTask(WSGITask):
    """waitress's run of one request, which also tells Django what the parser noted, and writes the access log."""

    def get_environment(self) -> dict[str, Any]:
        environ: dict[str, Any] = super().get_environment()
        environ[LAST_BYTE] = self.request.last_byte_at
        if self.request.body is not None and self.request.body.dropped is not None:
            environ[DROPPED_BODY] = self.request.body.dropped
        return environ

    def finish(self) -> None:
        self.channel.server.progress.beat()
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
