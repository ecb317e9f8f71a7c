"""Static files straight from where they are installed: nothing to collect, so nothing to go stale.

A file's URL names its content, so browsers keep it for good. It is compressed when it is first asked for.
"""

import gzip
import hashlib
import os
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware

COMPRESSIBLE = (".css", ".js", ".json", ".map", ".svg", ".txt")


@cache
def _find(name: str) -> str | None:
    path = finders.find(name)
    return path if path and os.path.isfile(path) else None


def _state(path: str) -> tuple[str, int, int]:
    status = os.stat(path)
    return path, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=512)
def _version(state: tuple[str, int, int]) -> str:
    return hashlib.sha256(Path(state[0]).read_bytes()).hexdigest()[:12]


@lru_cache(maxsize=64)
def _compressed(state: tuple[str, int, int]) -> bytes:
    return gzip.compress(Path(state[0]).read_bytes(), compresslevel=6, mtime=0)


class VersionedStorage(StaticFilesStorage):
    def url(self, name: str | None) -> str:
        path = _find(name) if name else None
        return super().url(name) + (f"?v={_version(_state(path))}" if path else "")


@cache
def _whitenoise() -> WhiteNoiseMiddleware:
    return WhiteNoiseMiddleware()


def static_files(get_response: Callable[[HttpRequest], HttpResponseBase]) -> Callable[[HttpRequest], HttpResponseBase]:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        url = request.path_info
        if url.startswith(settings.STATIC_URL) and url in _whitenoise().files:
            return _serve(request, _find(url.removeprefix(settings.STATIC_URL)) or "")
        return get_response(request)

    return middleware


def _serve(request: HttpRequest, path: str) -> HttpResponseBase:
    whitenoise, state = _whitenoise(), _state(path)
    response: HttpResponseBase = whitenoise.serve(whitenoise.get_static_file(path, request.path_info), request)
    if path.endswith(COMPRESSIBLE):
        if response.status_code == 200 and "gzip" in request.headers.get("Accept-Encoding", ""):
            if file := getattr(response, "file_to_stream", None):
                file.close()
            body = _compressed(state)
            response = HttpResponse(body if request.method == "GET" else b"", headers=dict(response.items()))
            response["Content-Encoding"], response["Content-Length"] = "gzip", len(body)
        response["Vary"] = "Accept-Encoding"
    named = request.GET.get("v") == _version(state)
    response["Cache-Control"] = "public, max-age=31536000, immutable" if named else "public, no-cache"
    return response
