"""Sends an uploaded image. Callers ask policy first."""

from django.http import FileResponse, Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.utils.cache import get_conditional_response

from challenge.models import Page, StoredFile
from challenge.services.images import media_type


def image_response(request: HttpRequest, stored: StoredFile) -> HttpResponseBase:
    """Send an image, or a 304 if the client has it.

    Whatever else the file holds, a browser runs none of it: its type is an image's, and it is sandboxed.
    """
    etag = f'"{stored.sha256}"'
    response: HttpResponseBase | None = get_conditional_response(request, etag=etag)
    if response is None:
        content = stored.open()
        response = FileResponse(content, content_type=media_type(content), filename=stored.name)
    response["ETag"] = etag
    response["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'; sandbox"
    return response


def image_of(page: Page, name: str) -> StoredFile:
    """Return the file of the page's image with this name. The name is from a URL, so no query is made with it."""
    for image in page.images.select_related("file"):
        if image.name == name:
            return image.file
    raise Http404("This page has no such image.")
