"""What every view reads from a request: the time, the challenge and who is asking."""

import re
from datetime import datetime
from ipaddress import ip_address
from typing import cast

from django.http import Http404, HttpRequest
from django.utils import timezone

from challenge.models import Challenge, Task, User
from challenge.policy.challenges import can_see_challenge
from challenge.policy.users import Person

# WSGI keys. A client cannot set them: its headers all arrive under HTTP_ names.
NOW = "sharedtask.now"
LAST_BYTE = "sharedtask.last_byte"
# These two are set for an upload that has waited in the inbox, where no token is kept.
LAST_DOWNLOAD = "sharedtask.last_download"
TOKEN_DIGEST = "sharedtask.token_digest"
# A result page leaves a function here that takes a query and downloads one of its tables. The static export calls it.
TABLE_DOWNLOAD = "sharedtask.table_download"
# Contact addresses by the challenge's slug, for the page that says that the database is down.
_contacts: dict[str, str] = {}


def now_of(request: HttpRequest) -> datetime:
    """The time of the request. The clock is read once, so that every rule sees the same instant."""
    return cast(datetime, request.META.setdefault(NOW, timezone.now()))


def arrival_of(request: HttpRequest) -> datetime:
    """When the request's last byte arrived. Our server stamps it; under another, call this after reading the body."""
    return cast(datetime, request.META.get(LAST_BYTE) or timezone.now())


def ip_address_of(request: HttpRequest) -> str | None:
    """The client's IP address, or None if the server gives no valid one."""
    try:
        return str(ip_address(request.META.get("REMOTE_ADDR", "")))
    except ValueError:
        return None


def person_in(request: HttpRequest, slug: str) -> Person:
    """The caller as a person in the challenge `slug`. A draft is a 404 for those without a role in it."""
    try:
        person = Person.of(request.user, Challenge.objects.get(slug=slug))
    except Challenge.DoesNotExist:
        raise Http404 from None
    if not can_see_challenge(person):
        raise Http404
    if person.challenge.status != Challenge.Status.DRAFT:
        _contacts[slug] = person.challenge.contact
    return person


def task_named(person: Person, name: str) -> Task:
    """Return one of `person.tasks`, for a page that reads them all in any case, or raise `Http404`."""
    for task in person.tasks:
        if task.name == name:
            return task
    raise Http404


def last_known_contact(request: HttpRequest) -> str:
    """The contact address of the challenge in the URL, as this process last read it, or "". No query is made."""
    slug = re.search(r"/challenges/([\w-]+)/", request.path_info)
    return _contacts.get(slug[1], "") if slug else ""


def signed_in(request: HttpRequest) -> User:
    """The signed-in user, for a view that has already demanded a sign-in."""
    assert isinstance(request.user, User)
    return request.user
