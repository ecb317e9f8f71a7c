"""Sends a private file, whole or from where a broken download stopped. Callers ask policy first."""

import base64
import re
from collections.abc import Iterator
from typing import BinaryIO

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import FileResponse, HttpResponseBase
from django.utils.http import content_disposition_header

from challenge.models import StoredFile

CHUNK = 1 << 16


def file_response(request: HttpRequest, stored: StoredFile) -> HttpResponseBase:
    if stored.purged_at:
        raise Http404("This file was erased when the challenge was archived.")
    etag = f'"{stored.sha256}"'
    wanted = _wanted_range(request, stored.size) if request.headers.get("If-Range", etag) == etag else None
    if wanted is not None and not wanted:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{stored.size}"})
    part = range(stored.size) if wanted is None else wanted
    content = stored.open()
    content.seek(part.start)
    # A server sends a FileResponse straight from the file, without holding a thread for a slow client.
    response = FileResponse(content) if part.stop == stored.size else StreamingHttpResponse(_read(content, len(part)))
    if wanted is not None:
        response.status_code = 206
        response["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{stored.size}"
    response["Content-Type"] = "application/zip" if stored.name.lower().endswith(".zip") else "application/octet-stream"
    response["Content-Length"] = len(part)
    response["Content-Disposition"] = content_disposition_header(True, stored.name) or "attachment"
    response["Accept-Ranges"] = "bytes"
    response["ETag"] = etag
    response["Repr-Digest"] = f"sha-256=:{base64.b64encode(bytes.fromhex(stored.sha256)).decode()}:"
    response["Cache-Control"] = "private, no-store"
    return response


def _wanted_range(request: HttpRequest, size: int) -> range | None:
    """None where the whole file is the answer; an empty range where nothing of the file lies in it."""
    match = re.fullmatch(r"bytes=(\d{0,18})-(\d{0,18})", request.headers.get("Range", "").strip())
    if not match or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:
        return range(max(0, size - int(last)), size)
    return range(int(first), min(size, int(last) + 1) if last else size)


def _read(content: BinaryIO, length: int) -> Iterator[bytes]:
    with content:
        while length and (chunk := content.read(min(CHUNK, length))):
            length -= len(chunk)
            yield chunk
