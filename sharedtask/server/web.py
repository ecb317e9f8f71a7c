"""Waitress, as a child of the supervisor. It reads whole requests before a thread sees them."""

import gc
import logging
import socket
import sys
import time
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.utils import timezone
from waitress import create_server, wasyncore
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import WSGITask
from waitress.utilities import RequestEntityTooLarge

from challenge.presenters.requests import LAST_BYTE
from sharedtask.bodies import DROPPED, FORM_BYTES, file_limit
from sharedtask.server.address import allow_host
from sharedtask.server.supervisor import Duty, Pulse

logger = logging.getLogger(__name__)
# Requests that wait this long while no thread finishes one mean that every thread is stuck.
STUCK_SECONDS = 300


class Body(OverflowableBuffer):
    """Past its limit, or when the disk is full, a body is read to its end but not kept.

    Closing the connection instead would show the sender a reset, and never the reason.
    """

    def __init__(self, overflow: int, limit: int, announced: int) -> None:
        super().__init__(overflow)
        self.limit = limit
        self.dropped = limit if announced > limit + FORM_BYTES else None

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
            self.drop(0)

    def drop(self, reason: int) -> None:
        with suppress(OSError):
            self.close()
        self.dropped, self.buf, self.strbuf = reason, None, b""


class Parser(HTTPRequestParser):
    last_byte: datetime | None = None
    body: Body | None = None

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            limit = file_limit(self.path, self.headers.get("COOKIE", ""))
            self.body = self.body_rcv.buf = Body(self.adj.inbuf_overflow, limit, self.content_length)

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        if self.body is not None and isinstance(self.error, RequestEntityTooLarge):
            self._answer_at_once(self.body)  # Too large even to read to its end.
        elif self.body is not None and self.body.dropped and self.expect_continue:
            self._answer_at_once(self.body)  # The sender has asked first.
        if self.completed:
            self.last_byte = timezone.now()
        return consumed

    def _answer_at_once(self, body: Body) -> None:
        body.drop(body.limit)
        self.error: Any = None
        self.completed, self.expect_continue = True, False
        self.headers["CONNECTION"] = "close"


class Task(WSGITask):
    def get_environment(self) -> dict[str, Any]:
        environ: dict[str, Any] = super().get_environment()
        environ[LAST_BYTE] = self.request.last_byte
        if self.request.body is not None and self.request.body.dropped is not None:
            environ[DROPPED] = self.request.body.dropped
        return environ

    def finish(self) -> None:
        self.channel.server.progress.beat()
        super().finish()
        if logger.isEnabledFor(logging.INFO):
            seconds = (timezone.now() - self.request.last_byte).total_seconds()
            path = quote(self.request.path, safe="/:", encoding="latin-1")  # Without its query, which may hold a link.
            address = self.get_environment()["REMOTE_ADDR"]
            logger.info("%s %s %s %s %.3fs", address, self.request.command, path, self.status[:3], seconds)


class Channel(HTTPChannel):
    parser_class = Parser
    task_class = Task

    def __init__(self, server: Any, connection: socket.socket, *args: Any, **kwargs: Any) -> None:
        allow_host(connection.getsockname()[0])  # Listening on every interface, only now is the address known.
        super().__init__(server, connection, *args, **kwargs)


def _proxy_options() -> dict[str, Any]:
    if not settings.TRUSTED_PROXY:
        return {}
    return {
        "trusted_proxy": settings.TRUSTED_PROXY,
        "trusted_proxy_count": settings.TRUSTED_PROXY_COUNT,
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }


def run_web(duty: Duty, listener: socket.socket) -> None:
    # After each query a thread waits this long for one that is checking an upload, often with a database lock held.
    sys.setswitchinterval(0.0005)
    gc.set_threshold(20_000)  # A check makes many small objects, and no cycles.
    sockets: dict[int, Any] = {}
    server = create_server(
        get_wsgi_application(),
        map=sockets,
        sockets=[listener],
        threads=settings.WEB_THREADS,
        ident="sharedtask",
        connection_limit=500,
        recv_bytes=1 << 18,
        max_request_body_size=2 * max(settings.LIMITS.dataset_bytes, file_limit("", "")) + FORM_BYTES,
        log_socket_errors=False,
        **_proxy_options(),
    )
    server.channel_class = Channel
    server.progress = Pulse()

    def turn() -> None:
        wasyncore.loop(timeout=0.2, use_poll=True, map=sockets, count=1)
        if not server.task_dispatcher.queue:
            server.progress.beat()
        if server.progress.age < STUCK_SECONDS:
            duty.pulse.beat()

    while not duty.stopping:
        turn()
    server.accepting = False
    deadline = time.monotonic() + settings.STOP_SECONDS
    while time.monotonic() < deadline and any(map(_is_in_use, server.active_channels.values())):
        turn()


def _is_in_use(channel: Channel) -> bool:
    return bool(channel.request or channel.requests or channel.total_outbufs_len)
