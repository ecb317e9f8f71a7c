"""A private file as an API route sends and describes it."""

from typing import Any

from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.models import StoredFile
from challenge.presenters.files import file_response

WHOLE_FILE = OpenApiResponse(OpenApiTypes.BINARY, "The file. Its ETag is its SHA-256.")
BYTE_RANGE = OpenApiResponse(OpenApiTypes.BINARY, "The part that the Range header asks for.")


def file_responses(*media_types: str) -> dict[Any, OpenApiResponse]:
    """The `responses` in the schema of a route that sends a file."""
    whole = {(200, media_type): WHOLE_FILE for media_type in media_types}
    partial = {(206, media_type): BYTE_RANGE for media_type in media_types}
    return whole | partial


def send_file(request: Request, stored: StoredFile) -> HttpResponseBase:
    """Send a private file as the pages do, but refuse a bad range in the API's JSON."""
    response = file_response(request, stored)
    if response.status_code != 416:
        return response
    detail = f"The file has {stored.size:,} bytes, and the Range header asks for none of them."
    return Response({"code": "bad_range", "detail": detail}, 416, headers={"Content-Range": response["Content-Range"]})
