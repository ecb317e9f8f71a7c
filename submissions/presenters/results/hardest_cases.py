"""The organizers' page of the gold items that all of the top teams missed."""

from collections import Counter
from datetime import datetime

from django import forms
from django.http import QueryDict
from django.urls import reverse
from django.utils.http import urlencode

from challenge.policy.users import Person
from submissions.presenters.results import scopes
from submissions.presenters.results.cells import Cell, Column, sentence_case
from submissions.presenters.results.headlines import NO_TEAMS
from submissions.presenters.results.sections import Page, Section
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.analysis import TOP_TEAMS
from submissions.services.results.board import Board
from submissions.services.results.hardest_cases import Case, HardestCases, hardest_cases

MOST_TEAMS = 15
MOST_LABELS_INSTEAD = 3


class HardestCasesForm(forms.Form):
    """Chooses the top teams of a track."""

    top = forms.IntegerField(label="How many top teams", min_value=1, max_value=MOST_TEAMS, required=False)
    track = forms.ChoiceField(required=False)

    def __init__(self, board: Board, query: QueryDict) -> None:
        tracks = [track for track in board.tracks if track.teams] or board.tracks
        self.default_track = tracks[0].name
        super().__init__({"top": TOP_TEAMS, "track": self.default_track, **query.dict()})
        choices = [(track.name, track.title) for track in tracks]
        widget = forms.Select() if len(tracks) > 1 else forms.HiddenInput()
        self.fields["track"] = forms.ChoiceField(choices=choices, required=False, widget=widget)


def hardest_cases_page(person: Person, board: Board, query: QueryDict, now: datetime) -> Page:
    form = HardestCasesForm(board, query)
    if not form.is_valid():
        return Page([], form)
    teams = board.top_teams(form.cleaned_data["track"] or form.default_track, form.cleaned_data["top"] or TOP_TEAMS)
    if not teams:
        return Page([Section("about", "", lead=NO_TEAMS)])
    found = hardest_cases(person, teams, now)

    top_teams = scopes.of_top_teams(teams)
    gold_items = sum(metrics.gold for metrics in found.note_index.by_label.values())
    who = f"all {len(teams)} teams" if len(teams) > 1 else "the top team"
    lead = f"{len(found.cases):,} of {gold_items:,} gold items were missed by {who}."
    warning = "The cases quote the data, so their downloads fall under its agreements."
    sections = [
        Section("about", "", lead=lead, hints=[top_teams.words]),
        Section("by-label", "By label", [_labels_sheet(board, found)]),
        Section("cases", "The cases", [_cases_sheet(board, found)], hints=[warning]),
    ]
    page = Page(sections, form)
    page.describe(scopes.of_edition(board), top_teams)
    return page


def _labels_sheet(board: Board, found: HardestCases) -> Sheet:
    """Return how many items of each label all runs missed, the label with most first."""
    index = found.note_index
    columns = [
        Column("label", "Label"),
        Column("missed", "Missed by all", "count"),
        Column("gold", "Gold", "count"),
        Column("share", "% of gold", "share"),
    ]
    rows = []
    for label, missed in Counter(case.mark.label for case in found.cases).most_common():
        gold = index.by_label[label].gold if label in index.by_label else None
        rows.append([index.in_words(label), missed, gold, missed / gold if gold else None])
    return Sheet("hardest-labels", f"Gold items that all top teams missed, by label ({board.task})", columns, rows)


def _cases_sheet(board: Board, found: HardestCases) -> Sheet:
    task = board.task
    columns = [
        Column("note", sentence_case(board.noun.singular)),
        Column("label", "Label"),
        Column("context", "Text", "prose"),
        Column("instead", "Predicted in its place (teams)", "prose"),
    ]
    has_spans = any(case.quote for case in found.cases)
    if has_spans:
        columns += [Column("start", "Start", "count", minor=True), Column("end", "End", "count", minor=True)]
    # A note's URL is this one with its number, which is quicker than reversing each.
    viewer = reverse("run-errors", args=[task.challenge.slug, task.name, found.run.pk])
    rows = []
    for case in found.cases:
        mark = case.mark
        wanted = {"label": mark.label, "kind": "missed"} if mark.label in found.note_index.by_label else {}
        link = Cell(case.note_name, href=f"{viewer}{case.note_number}/?{urlencode(wanted)}")
        row = [link, found.note_index.in_words(mark.label), case.context or None, _instead(case, found)]
        rows.append([*row, mark.start, mark.end] if has_spans else row)
    note = "An item stands in brackets in its text." if has_spans else ""
    return Sheet("hardest-cases", f"Gold items that all top teams missed ({task})", columns, rows, note=note)


def _instead(case: Case, found: HardestCases) -> str | None:
    most_first = sorted(case.instead.items(), key=lambda item: (-item[1], item[0]))
    labels = [f"{found.note_index.in_words(label)} ({teams})" for label, teams in most_first[:MOST_LABELS_INSTEAD]]
    if len(most_first) > MOST_LABELS_INSTEAD:
        labels.append("and others")
    return ", ".join(labels) or None
