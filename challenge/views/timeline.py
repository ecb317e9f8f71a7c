"""A challenge's timeline as a feed for calendars."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from challenge.presenters.requests import now_of, person_in
from challenge.presenters.timeline import calendar_response


@require_safe
def calendar(request: HttpRequest, slug: str) -> HttpResponse:
    person = person_in(request, slug)
    return calendar_response(person.challenge, now_of(request))
