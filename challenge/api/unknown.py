from typing import Any

from django.http import HttpRequest, JsonResponse
from django.urls import resolve, reverse
from django.views.decorators.csrf import csrf_exempt


@csrf_exempt
def unknown_route(request: HttpRequest, **_: Any) -> JsonResponse:
    """No redirect to the address with a slash, since most clients would then drop a POST's body."""
    lacks_slash = resolve(request.path_info + "/").func is not unknown_route
    cure = "Add a slash at its end." if lacks_slash else f"The routes are listed at {reverse('api-docs')}."
    return JsonResponse({"code": "not_found", "detail": f"The API has no route at this address. {cure}"}, status=404)
