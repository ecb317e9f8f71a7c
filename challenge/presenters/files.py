"""Sends a private file, whole or from where a broken download stopped. Callers ask policy first."""

import base64
import re
from collections.abc import Iterator
from typing import BinaryIO

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import FileResponse, HttpResponseBase
from django.utils.http import content_disposition_header

from challenge.models import StoredFile
from challenge.services.exports import WillSend

CHUNK_BYTES = 1 << 16


def will_send(request: HttpRequest) -> WillSend:
    """Return the test of whether `file_response` answers this request with any of a file's bytes."""

    def sends_bytes(stored: StoredFile) -> bool:
        if request.method == "HEAD" or stored.purged_at:
            return False
        requested = _requested_range(request, stored)
        return requested is None or len(requested) > 0

    return sends_bytes


def file_response(request: HttpRequest, stored: StoredFile) -> HttpResponseBase:
    """Send the whole file (200) or the range that the request asks for (206), or refuse an empty range (416)."""
    if stored.purged_at:
        raise Http404("This file was erased when the challenge was archived.")
    requested = _requested_range(request, stored)
    if request.method == "HEAD":
        response: HttpResponseBase = HttpResponse(headers={"Content-Length": stored.size})
    elif requested is None:
        response = _send_bytes(stored, range(stored.size))
    elif len(requested) == 0:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{stored.size}"})
    else:
        response = _send_bytes(stored, requested)
        response.status_code = 206
        response["Content-Range"] = f"bytes {requested.start}-{requested.stop - 1}/{stored.size}"
    is_zip = stored.name.lower().endswith(".zip")
    digest = base64.b64encode(bytes.fromhex(stored.sha256)).decode()
    response["Content-Type"] = "application/zip" if is_zip else "application/octet-stream"
    response["Content-Disposition"] = content_disposition_header(True, stored.name) or "attachment"
    response["Accept-Ranges"] = "bytes"
    response["ETag"] = _etag(stored)
    response["Repr-Digest"] = f"sha-256=:{digest}:"
    response["Cache-Control"] = "private, no-store"
    return response


def _etag(stored: StoredFile) -> str:
    return f'"{stored.sha256}"'


def _requested_range(request: HttpRequest, stored: StoredFile) -> range | None:
    """The bytes that the Range header asks for. None means the whole file, and an empty range none of it."""
    size = stored.size
    etag = _etag(stored)
    if request.headers.get("If-Range", etag) != etag:  # The client has the start of another file.
        return None
    match = re.fullmatch(r"bytes=(\d{0,18})-(\d{0,18})", request.headers.get("Range", "").strip())
    if not match or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:  # "bytes=-500" is the last 500 bytes.
        return range(max(0, size - int(last)), size)
    if not last:
        return range(int(first), size)
    return range(int(first), min(size, int(last) + 1))


def _send_bytes(stored: StoredFile, byte_range: range) -> StreamingHttpResponse:
    content = stored.open()
    content.seek(byte_range.start)
    response: StreamingHttpResponse
    if byte_range.stop == stored.size:
        # A server sends a FileResponse straight from the file, without holding a thread for a slow client.
        response = FileResponse(content)
    else:
        response = StreamingHttpResponse(_read_chunks(content, len(byte_range)))
    response["Content-Length"] = len(byte_range)
    return response


def _read_chunks(content: BinaryIO, length: int) -> Iterator[bytes]:
    """Yield the next `length` bytes in chunks, and then close the file."""
    with content:
        while length and (chunk := content.read(min(CHUNK_BYTES, length))):
            length -= len(chunk)
            yield chunk


def csv_response(text: str, file_name: str) -> HttpResponse:
    """Send a table as a download. Its byte order mark makes spreadsheets read names as UTF-8."""
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return HttpResponse(text.encode("utf-8-sig"), "text/csv; charset=utf-8", headers=headers)
