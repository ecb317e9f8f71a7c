"""Waitress, as a child of the supervisor. It reads whole requests before a thread sees them."""

import gc
import socket
import sys
import time
from functools import partial
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress import create_server, wasyncore

from challenge.local_files import file_lock
from sharedtask.http.body_limits import FORM_BYTES, admin_file_limit
from sharedtask.server.channel import Channel
from sharedtask.server.child import ChildControl, Heartbeat
from sharedtask.server.connections import (
    SPARE_CONNECTIONS,
    accept_many,
    connection_limit,
    make_room,
    pause_between_passes,
)
from sharedtask.server.intake import Intake
from sharedtask.server.proxies import behind_proxies

# Requests that wait this long while no thread finishes one mean that every thread is stuck.
STUCK_SECONDS = 300
# Every web process shares this lock, which tells the settler that uploads can still arrive.
SERVING_LOCK = "serving"
# This long before a stop cuts the connections, senders who still wait are told to ask again.
DISMISSAL_SECONDS = 0.5


def run_web(control: ChildControl, listener: socket.socket) -> None:
    """The main function of a web process: serve until asked to stop, then finish the requests under way."""
    # Switch threads often. An acknowledgement waits this long for a thread that renders a page, at each call of
    # the system.
    sys.setswitchinterval(0.0005)
    gc.set_threshold(20_000)  # Collect garbage seldom: thousands of connections make each collection long.
    with file_lock(SERVING_LOCK, shared=True):
        _serve(control, listener)


def _serve(control: ChildControl, listener: socket.socket) -> None:
    limit = connection_limit()
    sockets: dict[int, Any] = {}
    server = create_server(
        behind_proxies(get_wsgi_application()),
        map=sockets,
        sockets=[listener],
        threads=settings.WEB_THREADS,
        ident="sharedtask",
        connection_limit=limit + SPARE_CONNECTIONS,
        backlog=4096,
        max_request_header_size=64 * 1024,
        recv_bytes=256 * 1024,
        max_request_body_size=2 * admin_file_limit() + FORM_BYTES,
        log_socket_errors=False,
        clear_untrusted_proxy_headers=False,  # `behind_proxies` does that.
    )
    server.channel_class = Channel
    server.handle_accept = partial(accept_many, server, limit)
    server.intake = Intake(to_pages=server.task_dispatcher.add_task)
    server.add_task = server.intake.add_task
    server.progress = Heartbeat()  # Beats whenever a request is finished, or none is waiting.

    def poll_once() -> None:
        """Handle the sockets that are ready, and tell the supervisor that all is well unless every thread is stuck."""
        wasyncore.loop(timeout=0.2, use_poll=True, map=sockets, count=1)
        make_room(server, limit)
        pause_between_passes(server)
        if not server.task_dispatcher.queue:
            server.progress.beat()
        if server.progress.age < STUCK_SECONDS:
            control.heartbeat.beat()

    while not control.stopping:
        poll_once()
    server.accepting = False
    deadline = time.monotonic() + settings.STOP_SECONDS
    while time.monotonic() < deadline and any(map(_is_in_use, server.active_channels.values())):
        if time.monotonic() > deadline - DISMISSAL_SECONDS:
            server.intake.waiting_room.patience = 0
        poll_once()


def _is_in_use(channel: Channel) -> bool:
    """Whether a request on this connection is being received, handled or answered."""
    return bool(channel.request or channel.requests or channel.total_outbufs_len)
