"""The JSON 404 for a URL under /api/ that is no route."""

from typing import Any

from django.http import HttpRequest, JsonResponse
from django.urls import resolve, reverse
from django.views.decorators.csrf import csrf_exempt


@csrf_exempt
def unknown_route(request: HttpRequest, **_: Any) -> JsonResponse:
    """Say that there is no such route, and whether only its last slash is missing.

    It does not redirect to the URL with the slash, since most clients would then drop a POST's body.
    """
    lacks_slash = resolve(request.path_info + "/").func is not unknown_route
    cure = f"The routes are listed at {reverse('api-docs')}."
    if lacks_slash:
        cure = "Add a slash at its end."
    return JsonResponse({"code": "not_found", "detail": f"The API has no route at this address. {cure}"}, status=404)
