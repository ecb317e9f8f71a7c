"""The gold items that all of the top teams missed, for organizers."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from challenge.presenters.requests import now_of, person_in, task_named
from challenge.refusals import Refusal
from challenge.views.rendering import render_refusal
from submissions.presenters.results.downloads import file_prefix
from submissions.presenters.results.hardest_cases import hardest_cases_page
from submissions.services.results.hardest_cases import latest_ranking
from submissions.views.results.rendering import page_or_download


@require_safe
@login_required
def hardest_cases(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    person = person_in(request, slug)
    task = task_named(person, name)
    try:
        board = latest_ranking(person, task, now_of(request))
        if request.method == "HEAD":  # It is shown nothing, so nothing is logged.
            return HttpResponse()
        page = hardest_cases_page(person, board, request.GET, now_of(request))
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "The hardest cases are not available")
    return page_or_download(request, "results/hardest_cases.html", person, page, file_prefix(board), {"task": task})
