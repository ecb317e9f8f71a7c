"""/healthz, for a load balancer or a monitor. It names the part that is down, and nothing more."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from challenge.services.files import private_storage
from challenge.services.heartbeats import worker_is_alive
from challenge.storage import StorageUnavailable

PROBE_SECONDS = 1.5  # A part that takes longer is down.
Findings = dict[str, bool]


class Probe:
    """Asks one part in a thread of its own, so that a part that hangs holds that one thread and no request."""

    def __init__(self, ask: Callable[[], Findings]) -> None:
        self._ask = ask
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._lock = threading.Lock()
        self._latest: tuple[Future[Findings], float] | None = None  # With its deadline.

    def start(self) -> Callable[[], Findings]:
        """Ask, unless that is under way. Return the function that waits for the findings; late ones are empty."""
        with self._lock:
            if self._latest is None or self._latest[0].done():
                self._latest = self._thread.submit(self._ask), time.monotonic() + PROBE_SECONDS
            future, deadline = self._latest

        def wait() -> Findings:
            try:
                return future.result(timeout=max(0, deadline - time.monotonic()))
            except TimeoutError:
                return {}

        return wait


def _ask_database() -> Findings:
    try:
        return {"database": True, "worker": worker_is_alive(timezone.now())}
    except DatabaseError:
        return {}
    finally:
        if not connection.in_atomic_block:
            connection.close()  # Each probe shows that a new connection can be made.


def _ask_storage() -> Findings:
    try:
        private_storage().probe()
    except StorageUnavailable:
        return {}
    return {"storage": True}


DATABASE_PROBE = Probe(_ask_database)
STORAGE_PROBE = Probe(_ask_storage)


@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """Say whether the database, the storage and a worker are up. The status is 503 unless all three are."""
    storage_findings = STORAGE_PROBE.start()
    # No other thread could see what an open transaction has written.
    database_findings = _ask_database if connection.in_atomic_block else DATABASE_PROBE.start()
    is_up = {"database": False, "storage": False, "worker": False} | database_findings() | storage_findings()
    status = 200 if all(is_up.values()) else 503
    return JsonResponse(is_up, status=status)
