"""How the site knows that a worker is running."""

import socket
from datetime import datetime, timedelta

from django.conf import settings

from challenge.models import Heartbeat

HEARTBEAT_INTERVAL = timedelta(seconds=2)


def record_heartbeat(now: datetime) -> None:
    """Note that a worker on this machine is alive. Nothing is written if that was noted a moment ago."""
    host = socket.gethostname()
    recent = Heartbeat.objects.filter(host=host, at__range=(now - HEARTBEAT_INTERVAL, now))
    if not recent.exists():
        Heartbeat.objects.update_or_create(host=host, defaults={"at": now})


def worker_is_alive(now: datetime) -> bool:
    """Whether a worker on any machine has recorded a heartbeat lately."""
    since = now - timedelta(seconds=settings.WORKER_SILENCE_SECONDS)
    return Heartbeat.objects.filter(at__gte=since).exists()
