from django.http import HttpRequest, HttpResponse, JsonResponse
from drf_spectacular.generators import SchemaGenerator


def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(SchemaGenerator().get_schema(public=True))


docs = schema
