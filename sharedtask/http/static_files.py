"""Serves static files straight from where they are installed, under URLs that name their content.

WhiteNoise lists the files and answers for them, with ranges and conditional requests. Its own versioned names and
compression are made by `collectstatic`, which a site would have to run after every upgrade, plotly's included, or else
serve stale files. So those two are done here on first use: a URL gets `?v=HASH`, and gzip's output stays in memory.
"""

import gzip
import hashlib
import os
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware

from sharedtask.http import Handler

COMPRESSIBLE = (".css", ".js", ".json", ".map", ".svg", ".txt")


class VersionedStorage(StaticFilesStorage):
    """Adds a hash of the file's content to each static URL, so that browsers can cache the file for good."""

    def url(self, name: str | None) -> str:
        url = super().url(name)
        path = _find(name) if name else None
        if not path:
            return url
        return f"{url}?v={_content_hash(_current_version(path))}"


def static_files(get_response: Handler) -> Handler:
    """Middleware that answers requests for static files, and passes on all others."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        url = request.path_info
        if url.startswith(settings.STATIC_URL) and url in _whitenoise().files:
            name = url.removeprefix(settings.STATIC_URL)
            return _serve(request, _find(name) or "")
        return get_response(request)

    return middleware


class _FileVersion(NamedTuple):
    """A file as it is now. As a cache key, it makes an edited file be hashed and compressed again."""

    path: str
    modified_ns: int
    size: int


def _serve(request: HttpRequest, path: str) -> HttpResponseBase:
    version = _current_version(path)
    static_file = _whitenoise().get_static_file(path, request.path_info)
    response: HttpResponseBase = _whitenoise().serve(static_file, request)
    if path.endswith(COMPRESSIBLE):
        if response.status_code == 200 and "gzip" in request.headers.get("Accept-Encoding", ""):
            response = _gzip_response(request, response, version)
        response["Vary"] = "Accept-Encoding"
    if request.GET.get("v") == _content_hash(version):
        response["Cache-Control"] = "public, max-age=31536000, immutable"
    else:
        response["Cache-Control"] = "public, no-cache"
    return response


def _gzip_response(request: HttpRequest, plain: HttpResponseBase, version: _FileVersion) -> HttpResponse:
    """The compressed file, with the headers of WhiteNoise's response for the plain one."""
    open_file = getattr(plain, "file_to_stream", None)
    if open_file:
        open_file.close()
    compressed = _compressed(version)
    body = compressed if request.method == "GET" else b""
    response = HttpResponse(body, headers=dict(plain.items()))
    response["Content-Encoding"] = "gzip"
    response["Content-Length"] = len(compressed)
    return response


@cache
def _whitenoise() -> WhiteNoiseMiddleware:
    return WhiteNoiseMiddleware()


@cache
def _find(name: str) -> str | None:
    """The path of the static file with this name, or None if there is no such file."""
    path = finders.find(name)
    if path and os.path.isfile(path):
        return path
    return None


def _current_version(path: str) -> _FileVersion:
    status = os.stat(path)
    return _FileVersion(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=512)
def _content_hash(version: _FileVersion) -> str:
    return hashlib.sha256(Path(version.path).read_bytes()).hexdigest()[:12]


@lru_cache(maxsize=64)
def _compressed(version: _FileVersion) -> bytes:
    return gzip.compress(Path(version.path).read_bytes(), compresslevel=6, mtime=0)
