"""/healthz, for a load balancer or a monitor. It names the part that is down, and nothing more."""

from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from challenge.services.files import private_storage
from challenge.services.jobs import worker_is_alive
from challenge.storage import StorageUnavailable


@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    parts = {"database": True, "storage": True, "worker": False}
    try:
        parts["worker"] = worker_is_alive(timezone.now())
    except DatabaseError:
        parts["database"] = False
    try:
        private_storage().probe()
    except StorageUnavailable:
        parts["storage"] = False
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)
