"""A private file as an API route sends and describes it."""

from typing import Any

from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.models import StoredFile
from challenge.presenters.files import file_response

WHOLE = OpenApiResponse(OpenApiTypes.BINARY, "The file. Its ETag is its SHA-256.")
PART = OpenApiResponse(OpenApiTypes.BINARY, "The part that the Range header asks for.")


def file_answers(*media_types: str) -> dict[Any, OpenApiResponse]:
    return {(status, kind): answer for status, answer in [(200, WHOLE), (206, PART)] for kind in media_types}


def send_file(request: Request, stored: StoredFile) -> HttpResponseBase:
    response = file_response(request, stored)
    if response.status_code != 416:
        return response
    detail = f"The file has {stored.size:,} bytes, and the Range header asks for none of them."
    return Response({"code": "bad_range", "detail": detail}, 416, headers={"Content-Range": response["Content-Range"]})
