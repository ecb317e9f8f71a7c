"""A run's own breakdown. It is for its team and the organizers."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from challenge.presenters.requests import now_of, person_in
from challenge.refusals import Refusal
from challenge.views.rendering import render_refusal
from submissions.policy.error_viewer import can_see_errors
from submissions.policy.runs import can_see_run_breakdowns
from submissions.presenters.results import scopes
from submissions.presenters.results.cells import format_interval
from submissions.presenters.results.downloads import run_file_prefix
from submissions.presenters.results.run_breakdowns import run_breakdowns_page
from submissions.services.results.viewing import own_row
from submissions.views.results.rendering import page_or_download, run_or_404


@require_safe
@login_required
def run_analysis(request: HttpRequest, slug: str, name: str, pk: int) -> HttpResponse:
    """Show a run's scores, rank and breakdowns."""
    person = person_in(request, slug)
    now = now_of(request)
    run = run_or_404(person, name, pk)
    try:
        can_see_run_breakdowns(person, run, now).require()
        page = run_breakdowns_page(person, run, now, request.GET)
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "This breakdown is not available")
    page.describe(scopes.of_own_run(run))
    own = own_row(person, run, now)
    interval = ""
    if own and own.row.interval and run.scores:
        interval = format_interval(own.row.interval, run.scores.main.measure.decimals)
    variables = {
        "task": run.task,
        "run": run,
        "interval": interval,
        "can_see_errors": can_see_errors(person, run, now),
        "own": own,
    }
    return page_or_download(request, "results/run.html", person, page, run_file_prefix(run), variables)
