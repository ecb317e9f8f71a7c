"""A challenge's first page."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from challenge.presenters.requests import now_of, person_in
from challenge.views.rendering import render_page
from submissions.presenters.overview import overview_context


@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    person = person_in(request, slug)
    context = overview_context(person, now_of(request))
    return render_page(request, "submissions/overview.html", person, context)
