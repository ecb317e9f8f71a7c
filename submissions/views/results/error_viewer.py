"""The error viewer, which shows a run's mistakes in the notes. It is for the run's team and the organizers."""

from collections.abc import Sequence

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

import scoring
from challenge.policy.users import Person
from challenge.presenters.requests import ip_address_of, now_of, person_in
from challenge.refusals import Refusal
from challenge.views.rendering import render_refusal
from submissions.models import Run
from submissions.policy.error_viewer import can_see_errors
from submissions.presenters.results import scopes
from submissions.presenters.results.downloads import run_file_prefix
from submissions.presenters.results.error_filter import ErrorFilterForm
from submissions.presenters.results.note_markup import MarkFilter, mark_up
from submissions.presenters.results.passages import passage_response
from submissions.presenters.results.runs import (
    evidence_of,
    hardest_notes_sheet,
    not_scored,
    worst_documents_sheet,
)
from submissions.presenters.results.sections import Page, Section
from submissions.scores import Score
from submissions.services.results.error_viewer import (
    aligned_note,
    document_measures,
    worst_documents,
)
from submissions.services.results.note_files import prepare_notes
from submissions.services.results.note_index import NoteIndex, note_index
from submissions.views.results.rendering import NEVER_STORE, page_or_download, render_results, run_or_404

NOTES_PER_PAGE = 50


@require_safe
@login_required
def error_viewer(request: HttpRequest, slug: str, name: str, pk: int, number: int | None = None) -> HttpResponse:
    """Show a run's hardest notes, or the note with this number.

    Notes go by number so that their names stay out of URLs, and so out of logs.
    """
    person = person_in(request, slug)
    run = run_or_404(person, name, pk)
    try:
        can_see_errors(person, run, now_of(request)).require()
        if run.evaluation is None:
            raise not_scored()
        prepare_notes(run.evaluation, now_of(request))
        index = note_index(run.evaluation)
        if index is None:
            evidence = evidence_of(run)
            if number is None:
                return _show_worst_documents(request, person, run, evidence)
            _require_number(run, number, len(evidence.documents))
            return _show_answers(request, person, run, evidence, number)
        form = ErrorFilterForm(index, request.GET)
        if number is None:
            return _show_hardest_notes(request, person, run, index, form)
        _require_number(run, number, len(index))
        return _show_note(request, person, run, index, form, number)
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "The error viewer is not available")


@require_safe
@login_required
def passage_figure(request: HttpRequest, slug: str, name: str, pk: int, number: int) -> HttpResponse:
    """Send one annotated passage of a note as SVG."""
    person = person_in(request, slug)
    now = now_of(request)
    run = run_or_404(person, name, pk)
    try:
        can_see_errors(person, run, now).require()
        if request.method == "HEAD":
            return HttpResponse()
        response = passage_response(person, run, number, request.GET, now, ip_address_of(request))
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "This figure is not available")
    response["Cache-Control"] = NEVER_STORE
    return response


def _require_number(run: Run, number: int, documents: int) -> None:
    if not 1 <= number <= documents:
        raise Http404(f"The task has no such {run.task.document_noun.singular}.")


def _show_hardest_notes(
    request: HttpRequest, person: Person, run: Run, index: NoteIndex, form: ErrorFilterForm
) -> HttpResponse:
    numbers = index.hardest_numbers(**form.chosen)
    listing = Paginator(numbers, NOTES_PER_PAGE).get_page(request.GET.get("page"))
    query = urlencode(form.chosen)
    sheets = []
    if numbers:
        in_table = numbers if "download" in request.GET else listing
        notes = index.notes(in_table, form.chosen.get("label", ""))
        sheets.append(hardest_notes_sheet(run, notes, query))
    errors = "such errors" if form.chosen else "errors"
    noun = run.task.document_noun
    hint = f"{len(numbers):,} of {len(index):,} {noun.plural} have {errors}."
    page = Page([Section("notes", f"The hardest {noun.plural}", sheets, hints=[hint])], form)
    page.describe(scopes.of_own_run(run), *form.scope)
    variables = {"task": run.task, "run": run, "listing": listing, "query": query}
    return page_or_download(request, "results/hardest_notes.html", person, page, run_file_prefix(run), variables)


def _show_note(
    request: HttpRequest, person: Person, run: Run, index: NoteIndex, form: ErrorFilterForm, number: int
) -> HttpResponse:
    if request.method == "HEAD":  # It is shown nothing, so nothing is logged.
        return HttpResponse()
    (note,) = index.notes([number], form.chosen.get("label", ""))
    alignment = aligned_note(person, run, note.name, now_of(request), ip_address_of(request))
    harder, easier = _neighbours(index.hardest_numbers(**form.chosen), number)
    variables = {
        "task": run.task,
        "run": run,
        "form": form,
        "query": urlencode(form.chosen),
        "name": note.name,
        "number": number,
        "tally": form.tally(note.metrics),
        "label": index.in_words(form.chosen.get("label", "")),
        "marked": mark_up(alignment, MarkFilter(**form.chosen), index.words_by_label),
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
    page.describe(scopes.of_own_run(run))
    variables = {"task": run.task, "run": run, "listing": listing, "query": ""}
    return page_or_download(request, "results/hardest_notes.html", person, page, run_file_prefix(run), variables)


def _show_answers(
    request: HttpRequest, person: Person, run: Run, evidence: scoring.Evidence, number: int
) -> HttpResponse:
    """Show one document of a format that matches no items: its text, its scores, and the gold beside the run."""
    if request.method == "HEAD":  # It is shown nothing, so nothing is logged.
        return HttpResponse()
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
