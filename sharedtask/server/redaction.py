"""Takes the secrets out of a request before it is written to the inbox.

Tokens and session keys are left out. Each CSRF value is replaced by a hash of its secret, so those that matched still
match, those that did not still do not, and Django can judge them when the upload is settled.
"""

import mmap
import re
from io import BytesIO, UnsupportedOperation
from typing import IO

from django.conf import settings
from django.http import HttpRequest
from django.middleware import csrf

from challenge.services.tokens import digest_of

# What Django and the proxy's rules read of a request.
KEPT_KEYS = (
    "REQUEST_METHOD",
    "SCRIPT_NAME",
    "PATH_INFO",
    "CONTENT_TYPE",
    "CONTENT_LENGTH",
    "REMOTE_ADDR",
    "SERVER_NAME",
    "SERVER_PORT",
    "SERVER_PROTOCOL",
    "HTTP_HOST",
    "HTTP_ORIGIN",
    "HTTP_X_FORWARDED_FOR",
    "HTTP_X_FORWARDED_PROTO",
    "wsgi.url_scheme",
)
CSRF_VALUE = re.compile(r"[a-zA-Z0-9]{32}|[a-zA-Z0-9]{64}")


def redacted_environ(request: HttpRequest) -> dict[str, str]:
    """Return the WSGI keys that settling needs."""
    environ = {key: request.META[key] for key in KEPT_KEYS if key in request.META}
    if "HTTP_REFERER" in request.META:  # Only its origin counts, and its path could be a personal link.
        environ["HTTP_REFERER"] = "/".join(request.META["HTTP_REFERER"].split("/")[:3])
    if settings.CSRF_HEADER_NAME in request.META:
        environ[settings.CSRF_HEADER_NAME] = _stand_in(request.META[settings.CSRF_HEADER_NAME])
    csrf_cookie = _stand_in(request.COOKIES.get(settings.CSRF_COOKIE_NAME, ""))
    environ["HTTP_COOKIE"] = f"{settings.CSRF_COOKIE_NAME}={csrf_cookie}" if csrf_cookie else ""
    return environ


def redacted_body(request: HttpRequest, body: IO[bytes]) -> IO[bytes]:
    """Return the request's body, at its start, with the form's CSRF token replaced. A file is changed in place."""
    token = request.POST.get("csrfmiddlewaretoken", "")
    stand_in = _stand_in(token)
    body.seek(0)
    if not stand_in:
        return body
    try:
        descriptor = body.fileno()
    except UnsupportedOperation:
        return BytesIO(body.read().replace(token.encode(), stand_in.encode(), 1))
    body.flush()
    with mmap.mmap(descriptor, 0) as content:
        start = content.find(token.encode())
        if start >= 0:
            content[start : start + len(token)] = stand_in.encode()
    return open(descriptor, "rb", closefd=False)  # A new reader, since the old one may have the token in its buffer.


def _stand_in(value: str) -> str:
    """Return a CSRF value of the same length whose secret is a hash of this one's, or "" if this is not one."""
    if not CSRF_VALUE.fullmatch(value):
        return ""
    if len(value) == csrf.CSRF_SECRET_LENGTH:
        return digest_of(value)[: csrf.CSRF_SECRET_LENGTH]
    secret = csrf._unmask_cipher_token(value)  # type: ignore[attr-defined]
    return str(csrf._mask_cipher_secret(_stand_in(secret)))  # type: ignore[attr-defined]
