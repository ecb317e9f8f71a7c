"""Waitress, as a child of the supervisor. It reads whole requests before a thread sees them."""

import socket
import time
from datetime import datetime
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.utils import timezone
from waitress import create_server, wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import WSGITask

from challenge.views.context import LAST_BYTE
from sharedtask.server.address import allow_host
from sharedtask.server.supervisor import Duty, Pulse

# Requests that wait this long while no thread finishes one mean that every thread is stuck.
STUCK_SECONDS = 300


class Parser(HTTPRequestParser):
    last_byte: datetime | None = None

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        if self.completed:
            self.last_byte = timezone.now()
        return consumed


class Task(WSGITask):
    def get_environment(self) -> dict[str, Any]:
        environ: dict[str, Any] = super().get_environment()
        environ[LAST_BYTE] = self.request.last_byte
        return environ

    def finish(self) -> None:
        self.channel.server.progress.beat()
        super().finish()


class Channel(HTTPChannel):
    parser_class = Parser
    task_class = Task

    def __init__(self, server: Any, connection: socket.socket, *args: Any, **kwargs: Any) -> None:
        allow_host(connection.getsockname()[0])  # Listening on every interface, only now is the address known.
        super().__init__(server, connection, *args, **kwargs)


def run_web(duty: Duty, listener: socket.socket) -> None:
    sockets: dict[int, Any] = {}
    server = create_server(
        get_wsgi_application(),
        map=sockets,
        sockets=[listener],
        threads=settings.WEB_THREADS,
        ident="sharedtask",
        connection_limit=500,
        recv_bytes=1 << 18,
        max_request_body_size=settings.LIMITS.dataset_bytes + (1 << 20),
        log_socket_errors=False,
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
