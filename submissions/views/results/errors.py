"""A run's own breakdown, and the error viewer. For its team and the organizers."""

from typing import Any

from django import forms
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
from submissions.policy.errors import can_see_errors
from submissions.policy.runs import can_see_run_breakdowns
from submissions.presenters.results.markup import Filter, passages
from submissions.presenters.results.runs import evaluation_of, run_page
from submissions.presenters.results.sheets import Cell, Column, Page, Section, Sheet
from submissions.services.results.board import open_board
from submissions.services.results.errors import ERROR_KINDS, aligned_note, hardest_notes
from submissions.views.results.pages import respond, show, task_in

NOTES_PER_PAGE = 50


def _run_in(person: Person, name: str, pk: int) -> Run:
    return get_object_or_404(task_in(person, name).runs.select_related("team", "file", "evaluation"), pk=pk)


@require_safe
@login_required
def run_analysis(request: HttpRequest, slug: str, name: str, pk: int) -> HttpResponse:
    person, now = person_in(request, slug), now_of(request)
    run = _run_in(person, name, pk)
    try:
        can_see_run_breakdowns(person, run, now).require()
        page = run_page(run)
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "This breakdown is not available")
    context = {
        "task": run.task,
        "run": run,
        "errors": can_see_errors(person, run, now),
        **_standing(request, person, run),
    }
    return show(request, "results/run.html", person, page, f"{slug}-{name}-run-{pk}-", context)


def _standing(request: HttpRequest, person: Person, run: Run) -> dict[str, Any]:
    """A team learns its own rank here even if it is not listed."""
    try:
        board = open_board(person, run.task, now_of(request))
    except Refusal:
        return {}
    entry = next((entry for entry in board.all_entries if entry.evaluation_id == run.evaluation_id), None)
    teams = sum(track.summary["teams"] for track in board.tracks if entry and track.name == entry.track)
    return {"entry": entry, "teams": teams}


class Filters(forms.Form):
    label = forms.ChoiceField(required=False)
    kind = forms.ChoiceField(
        label="Kind of error",
        required=False,
        choices=[("", "Any"), *((kind, kind.title()) for kind in ERROR_KINDS)],
    )

    def __init__(self, request: HttpRequest, counts: scoring.Counts) -> None:
        super().__init__(request.GET)
        self.fields["label"].choices = [("", "All labels"), *((label, label) for label in counts.by_label())]  # type: ignore[attr-defined]

    @property
    def chosen(self) -> dict[str, str]:
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}


@require_safe
@login_required
def errors(request: HttpRequest, slug: str, name: str, pk: int, number: int | None = None) -> HttpResponse:
    """The hardest notes, or the note with this number. Names of notes stay out of addresses, and so out of logs."""
    person = person_in(request, slug)
    run = _run_in(person, name, pk)
    try:
        can_see_errors(person, run, now_of(request)).require()
        counts = scoring.Counts.from_json(evaluation_of(run).counts)
        form = Filters(request, counts)
        if number is None:
            return _hardest(request, person, run, counts, form)
        return _note(request, person, run, counts, form, number)
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "The error viewer is not available")


def _hardest(request: HttpRequest, person: Person, run: Run, counts: scoring.Counts, form: Filters) -> HttpResponse:
    notes = hardest_notes(counts, **form.chosen)
    listing = Paginator(notes, NOTES_PER_PAGE).get_page(request.GET.get("page"))
    query = urlencode(form.chosen)
    columns = [
        Column("note", "Note"),
        *(Column(name, name.title(), "count") for name in ERROR_KINDS),
        *(Column(name, name.title(), "count", minor=True) for name in ("correct", "gold")),
        Column("f1", "F1", "score"),
    ]
    rows = [
        [
            Cell(name, f"{number}/?{query}"),
            *(count(each) for count in ERROR_KINDS.values()),
            each.correct,
            each.gold,
            each.f1,
        ]
        for number, name, each in (notes if "download" in request.GET else listing)
    ]
    lead = f"{len(notes):,} of {len(counts.documents):,} notes have {'such errors' if form.chosen else 'errors'}."
    sheet = Sheet("hardest", f"The hardest notes ({run.task}, {run.label})", columns, rows)
    page = Page([Section("notes", "The hardest notes", [sheet] if rows else [], text=[lead])], form)
    context = {"task": run.task, "run": run, "listing": listing, "query": query}
    return show(
        request, "results/errors.html", person, page, f"{person.challenge.slug}-{run.task.name}-run-{run.pk}-", context
    )


def _note(
    request: HttpRequest, person: Person, run: Run, counts: scoring.Counts, form: Filters, number: int
) -> HttpResponse:
    if not 1 <= number <= len(counts.documents):
        raise Http404("The task has no such note.")
    name = counts.documents[number - 1]
    alignment = aligned_note(person, run, name, now_of(request), ip_address_of(request))
    order = [note.number for note in hardest_notes(counts, **form.chosen)]
    at = order.index(number) if number in order else None
    metrics = counts.by_document()[name]
    context = {
        "task": run.task,
        "run": run,
        "form": form,
        "query": urlencode(form.chosen),
        "name": name,
        "tally": {"correct": metrics.correct, **{kind: count(metrics) for kind, count in ERROR_KINDS.items()}},
        "passages": passages(alignment, Filter(**form.chosen), counts),
        "harder": order[at - 1] if at else None,
        "easier": order[at + 1] if at is not None and at + 1 < len(order) else None,
    }
    return respond(request, "results/note.html", person, context, 400 if form.errors else 200)
