"""Recognizes a request that is about an upload, and who sent it, from its headers alone."""

import re
from dataclasses import dataclass
from typing import Literal

from django.conf import settings
from django.http import parse_cookie

from challenge.services.tokens import digest_of

# The longest slug or name is well below this, and a file's name in the inbox must hold one.
NAME = r"[-a-zA-Z0-9_]{1,150}"
TASK_PATH = re.compile(rf"(?P<api>/api/v1)?/challenges/(?P<slug>{NAME})/tasks/(?P<task>{NAME})/(?P<rest>.*)")
TICKET_PATH = re.compile(r"uploads/(?P<ticket>[^/]+)/")
Kind = Literal["upload", "check", "ticket"]


@dataclass(frozen=True)
class UploadRequest:
    """A request that sends a run, asks for a check, or asks after a ticket.

    The page's form is an "upload" whichever button was pressed, since only its body tells.
    """

    kind: Kind
    is_api: bool
    slug: str
    task_name: str
    ticket: str
    token_digest: str
    session_digest: str

    @property
    def digest(self) -> str:
        return self.token_digest or self.session_digest


def recognize(method: str, path: str, headers: dict[str, str]) -> UploadRequest | None:
    """Return what the request is about, or None if it is an ordinary one or has no credentials.

    `headers` is in waitress's form, with names such as "CONTENT_TYPE".
    """
    match = TASK_PATH.fullmatch(path)
    if match is None:
        return None
    is_api = bool(match["api"])
    upload_path = "runs/" if is_api else ""
    ticket = TICKET_PATH.fullmatch(match["rest"])
    kind: Kind
    if method == "POST" and match["rest"] == upload_path:
        kind = "upload"
    elif method == "POST" and is_api and match["rest"] == "check/":
        kind = "check"
    elif method == "GET" and ticket:
        kind = "ticket"
    else:
        return None

    token_digest = session_digest = ""
    scheme, _, token = headers.get("AUTHORIZATION", "").partition(" ")
    if is_api and scheme.lower() == "token":
        token_digest = digest_of(token.strip())
    elif session_key := parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME):
        session_digest = digest_of(session_key)
    else:
        return None
    ticket_text = ticket["ticket"] if ticket else ""
    return UploadRequest(kind, is_api, match["slug"], match["task"], ticket_text, token_digest, session_digest)


def prefers_async(header: str) -> bool:
    """Whether a Prefer header (RFC 7240) asks for an answer before the work is done."""
    return any(preference.split(";")[0].strip().lower() == "respond-async" for preference in header.split(","))
