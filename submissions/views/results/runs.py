"""A run's own breakdown, and the error viewer. They are for its team and the organizers."""

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

import scoring
from challenge.policy.users import Person
from challenge.presenters.requests import ip_address_of, now_of, person_in
from challenge.refusals import Refusal
from challenge.views.rendering import render_refusal
from submissions.models import Run
from submissions.policy.error_viewer import can_see_errors
from submissions.policy.runs import can_see_run_breakdowns
from submissions.presenters.results.forms import ErrorFilterForm
from submissions.presenters.results.note_markup import MarkFilter, cut_into_passages
from submissions.presenters.results.runs import counts_of, hardest_notes_sheet, run_breakdowns_page
from submissions.presenters.results.sections import Page, Section
from submissions.services.results.error_viewer import ERROR_KINDS, Note, aligned_note, hardest_notes
from submissions.services.results.viewing import own_row
from submissions.views.results.rendering import page_or_download, render_results, task_or_404

NOTES_PER_PAGE = 50


def _run_or_404(person: Person, task_name: str, pk: int) -> Run:
    runs = task_or_404(person, task_name).runs.select_related("team", "file", "evaluation")
    return get_object_or_404(runs, pk=pk)


def _file_prefix(person: Person, run: Run) -> str:
    return f"{person.challenge.slug}-{run.task.name}-run-{run.pk}-"


@require_safe
@login_required
def run_analysis(request: HttpRequest, slug: str, name: str, pk: int) -> HttpResponse:
    """Show a run's scores, rank and breakdowns."""
    person = person_in(request, slug)
    now = now_of(request)
    run = _run_or_404(person, name, pk)
    try:
        can_see_run_breakdowns(person, run, now).require()
        page = run_breakdowns_page(run)
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "This breakdown is not available")
    variables = {
        "task": run.task,
        "run": run,
        "can_see_errors": can_see_errors(person, run, now),
        "own": own_row(person, run, now),
    }
    return page_or_download(request, "results/run.html", person, page, _file_prefix(person, run), variables)


@require_safe
@login_required
def error_viewer(request: HttpRequest, slug: str, name: str, pk: int, number: int | None = None) -> HttpResponse:
    """Show a run's hardest notes, or the note with this number.

    Notes go by number so that their names stay out of URLs, and so out of logs.
    """
    person = person_in(request, slug)
    run = _run_or_404(person, name, pk)
    try:
        can_see_errors(person, run, now_of(request)).require()
        counts = counts_of(run)
        form = ErrorFilterForm(counts, request.GET)
        if number is None:
            return _show_hardest_notes(request, person, run, counts, form)
        return _show_note(request, person, run, counts, form, number)
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "The error viewer is not available")


def _show_hardest_notes(
    request: HttpRequest, person: Person, run: Run, counts: scoring.Counts, form: ErrorFilterForm
) -> HttpResponse:
    notes = hardest_notes(counts, **form.chosen)
    listing = Paginator(notes, NOTES_PER_PAGE).get_page(request.GET.get("page"))
    query = urlencode(form.chosen)
    sheets = []
    if notes:
        in_table = notes if "download" in request.GET else listing
        sheets.append(hardest_notes_sheet(run, in_table, query))
    errors = "such errors" if form.chosen else "errors"
    hint = f"{len(notes):,} of {len(counts.documents):,} notes have {errors}."
    page = Page([Section("notes", "The hardest notes", sheets, hints=[hint])], form)
    variables = {"task": run.task, "run": run, "listing": listing, "query": query}
    return page_or_download(request, "results/hardest_notes.html", person, page, _file_prefix(person, run), variables)


def _show_note(
    request: HttpRequest, person: Person, run: Run, counts: scoring.Counts, form: ErrorFilterForm, number: int
) -> HttpResponse:
    if not 1 <= number <= len(counts.documents):
        raise Http404("The task has no such note.")
    if request.method == "HEAD":  # It is shown nothing, so nothing is logged.
        return HttpResponse()
    name = counts.documents[number - 1]
    alignment = aligned_note(person, run, name, now_of(request), ip_address_of(request))
    harder, easier = _neighbours(hardest_notes(counts, **form.chosen), number)
    metrics = counts.by_document()[name]
    tally = {"correct": metrics.correct}
    for kind, count_errors in ERROR_KINDS.items():
        tally[kind] = count_errors(metrics)
    variables = {
        "task": run.task,
        "run": run,
        "form": form,
        "query": urlencode(form.chosen),
        "name": name,
        "tally": tally,
        "passages": cut_into_passages(alignment, MarkFilter(**form.chosen), counts),
        "harder": harder,
        "easier": easier,
    }
    return render_results(request, "results/note.html", person, variables, 400 if form.errors else 200)


def _neighbours(notes: list[Note], number: int) -> tuple[int | None, int | None]:
    """Return the numbers of the notes before and after this one in the list, with None where there is none."""
    numbers = [note.number for note in notes]
    if number not in numbers:
        return None, None
    position = numbers.index(number)
    before = numbers[position - 1] if position > 0 else None
    after = numbers[position + 1] if position + 1 < len(numbers) else None
    return before, after
