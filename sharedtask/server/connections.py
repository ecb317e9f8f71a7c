"""Keeps room for new connections, so that slow ones cannot keep a sender out."""

import resource
import time
from collections import defaultdict
from typing import Any

from django.conf import settings

from sharedtask.server.channel import Channel
from submissions.models import TurnedAway

SPARE_FILES = 128  # For the database, storage, the log and the spare connections.
SPARE_CONNECTIONS = 8  # Beyond the limit, at which room is made, waitress stops accepting.
ACCEPT_AT_ONCE = 512
GRACE_SECONDS = 0.5
FEW_CONNECTIONS = 100
REST_SECONDS_PER_CONNECTION = 10e-6


def connection_limit() -> int:
    """Allow this process as many open files as it needs and may have, and return how many connections it can hold.

    Each may need a second file, for its body.
    """
    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * settings.MAX_CONNECTIONS + SPARE_FILES
    if ceiling != resource.RLIM_INFINITY:
        wanted = min(wanted, ceiling)
    if allowed != resource.RLIM_INFINITY and allowed < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
    return int(wanted - SPARE_FILES) // 2


def accept_many(server: Any, limit: int) -> None:
    """Accept the connections that wait. waitress takes one for each pass over all sockets, which is slow with many."""
    for _ in range(ACCEPT_AT_ONCE):
        before = len(server.active_channels)
        type(server).handle_accept(server)
        if len(server.active_channels) == before or len(server.active_channels) >= limit:
            return


def pause_between_passes(server: Any) -> None:
    """Pause between two passes over many sockets. Each pass asks every one, and would leave the threads no time."""
    connections = len(server.active_channels)
    if connections > FEW_CONNECTIONS:
        time.sleep(connections * REST_SECONDS_PER_CONNECTION)


def make_room(server: Any, limit: int) -> None:
    """At the limit, close a twentieth of the connections: the oldest of whoever holds the most.

    All who are not sending as a team count as one holder. A new connection is left time to say whose it is.
    """
    if len(server.active_channels) < limit:
        return
    by_holder: dict[int | None, list[Channel]] = defaultdict(list)
    for channel in server.active_channels.values():  # Oldest first.
        by_holder[channel.team_id].append(channel)
    largest = max(by_holder.values(), key=len, default=[])
    for channel in largest[: 1 + limit // 20]:
        if time.monotonic() - channel.opened_at < GRACE_SECONDS:
            return
        if channel.request:
            server.intake.turned_away.note(channel.request, TurnedAway.Cause.CONNECTIONS)
        channel.handle_close()
