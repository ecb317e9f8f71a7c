"""A run's own breakdown, and the error viewer. They are for its team and the organizers."""

from collections.abc import Sequence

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
from submissions.presenters.results.cells import format_interval
from submissions.presenters.results.forms import ErrorFilterForm
from submissions.presenters.results.note_markup import MarkFilter, cut_into_passages
from submissions.presenters.results.runs import (
    evidence_of,
    hardest_notes_sheet,
    run_breakdowns_page,
    worst_documents_sheet,
)
from submissions.presenters.results.sections import Page, Section
from submissions.scores import Score
from submissions.services.results.error_viewer import (
    ERROR_KINDS,
    aligned_note,
    document_measures,
    hardest_numbers,
    notes_of,
    worst_documents,
)
from submissions.services.results.note_files import prepare_notes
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
        evidence = evidence_of(run)
        assert run.evaluation is not None
        prepare_notes(run.evaluation, now_of(request))
        if number is not None and not 1 <= number <= len(evidence.documents):
            raise Http404(f"The task has no such {run.task.document_noun.singular}.")
        if number is not None and request.method == "HEAD":  # It is shown nothing, so nothing is logged.
            return HttpResponse()
        counts = evidence.counts
        if counts is None:
            if number is None:
                return _show_worst_documents(request, person, run, evidence)
            return _show_answers(request, person, run, evidence, number)
        form = ErrorFilterForm(counts, request.GET)
        if number is None:
            return _show_hardest_notes(request, person, run, counts, form)
        return _show_note(request, person, run, counts, form, number)
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "The error viewer is not available")


def _show_hardest_notes(
    request: HttpRequest, person: Person, run: Run, counts: scoring.Counts, form: ErrorFilterForm
) -> HttpResponse:
    numbers = hardest_numbers(counts, **form.chosen)
    listing = Paginator(numbers, NOTES_PER_PAGE).get_page(request.GET.get("page"))
    query = urlencode(form.chosen)
    sheets = []
    if numbers:
        in_table = numbers if "download" in request.GET else listing
        notes = notes_of(counts, in_table, form.chosen.get("label", ""))
        sheets.append(hardest_notes_sheet(run, notes, query))
    errors = "such errors" if form.chosen else "errors"
    noun = run.task.document_noun
    hint = f"{len(numbers):,} of {len(counts.documents):,} {noun.plural} have {errors}."
    page = Page([Section("notes", f"The hardest {noun.plural}", sheets, hints=[hint])], form)
    variables = {"task": run.task, "run": run, "listing": listing, "query": query}
    return page_or_download(request, "results/hardest_notes.html", person, page, _file_prefix(person, run), variables)


def _show_note(
    request: HttpRequest, person: Person, run: Run, counts: scoring.Counts, form: ErrorFilterForm, number: int
) -> HttpResponse:
    name = counts.documents[number - 1]
    alignment = aligned_note(person, run, name, now_of(request), ip_address_of(request))
    harder, easier = _neighbours(hardest_numbers(counts, **form.chosen), number)
    metrics = notes_of(counts, [number])[0].metrics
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


def _show_worst_documents(request: HttpRequest, person: Person, run: Run, evidence: scoring.Evidence) -> HttpResponse:
    measures = document_measures(evidence)
    documents = worst_documents(evidence)
    listing = Paginator(documents, NOTES_PER_PAGE).get_page(request.GET.get("page"))
    sheet = worst_documents_sheet(run, measures, documents if "download" in request.GET else listing)
    noun = run.task.document_noun
    title = f"The hardest {noun.plural}"
    if measures:
        hint = f"All {noun.counted(len(documents))}, each by its own {measures[0].title}, the worst first."
    else:
        title = f"The {noun.plural}"
        hint = f"This task’s measures have no score for a single {noun.singular}."
    page = Page([Section("notes", title, [sheet], hints=[hint])])
    variables = {"task": run.task, "run": run, "listing": listing, "query": ""}
    return page_or_download(request, "results/hardest_notes.html", person, page, _file_prefix(person, run), variables)


def _show_answers(
    request: HttpRequest, person: Person, run: Run, evidence: scoring.Evidence, number: int
) -> HttpResponse:
    """Show one document of a format that matches no items: its text, its scores, and the gold beside the run."""
    documents = worst_documents(evidence)
    document = next(each for each in documents if each.number == number)
    alignment = aligned_note(person, run, document.name, now_of(request), ip_address_of(request))
    harder, easier = _neighbours([each.number for each in documents], number)
    variables = {
        "task": run.task,
        "run": run,
        "query": "",
        "name": document.name,
        "scores": [Score(measure, document.scores[measure.name]) for measure in document_measures(evidence)],
        "text": alignment.text,
        "sides": {"Gold": alignment.gold, "Predicted": alignment.predicted},
        "harder": harder,
        "easier": easier,
    }
    return render_results(request, "results/answers.html", person, variables)


def _neighbours(numbers: Sequence[int], number: int) -> tuple[int | None, int | None]:
    """Return the numbers of the notes before and after this one in the list, with None where there is none."""
    if number not in numbers:
        return None, None
    position = numbers.index(number)
    before = numbers[position - 1] if position > 0 else None
    after = numbers[position + 1] if position + 1 < len(numbers) else None
    return before, after
