"""/healthz, for a load balancer or a monitor. It names the part that is down, and nothing more."""

from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from challenge.services.files import private_storage
from challenge.services.heartbeats import worker_is_alive
from challenge.storage import StorageUnavailable


@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """Say whether the database, the storage and a worker are up. The status is 503 unless all three are."""
    is_up = {"database": True, "storage": True, "worker": False}
    try:
        is_up["worker"] = worker_is_alive(timezone.now())
    except DatabaseError:
        is_up["database"] = False
    try:
        private_storage().probe()
    except StorageUnavailable:
        is_up["storage"] = False
    status = 200 if all(is_up.values()) else 503
    return JsonResponse(is_up, status=status)
