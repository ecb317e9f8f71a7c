"""The public table of systems across a whole challenge."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from challenge.presenters.requests import now_of, person_in
from submissions.presenters.results.challenge_systems import challenge_systems_page, systems_file_prefix
from submissions.views.results.rendering import page_or_download


@require_safe
def challenge_systems(request: HttpRequest, slug: str) -> HttpResponse:
    person = person_in(request, slug)
    page = challenge_systems_page(person.challenge, now_of(request))
    return page_or_download(request, "results/systems.html", person, page, systems_file_prefix(person.challenge), {})
