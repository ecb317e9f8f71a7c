"""The tab Summary: the overview paper's main table, with each team's scores and a tick for each significant lead."""

from collections.abc import Sequence

from django import forms
from django.http import QueryDict

import scoring
from submissions.presenters.results import scopes
from submissions.presenters.results.cells import CROSS, TICK, Cell, Column
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.headlines import NO_TEAMS
from submissions.presenters.results.measures import (
    directions,
    row_score_cells,
    row_score_columns,
)
from submissions.presenters.results.sections import Page, Section
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.board import Board
from submissions.services.results.rows import ALPHA, BoardRow, Track

USUAL_TEAMS = 30
MOST_TEAMS = 100
P_VALUES = {"raw": scopes.RAW, "holm": scopes.HOLM}

#: Whether the first team is significantly ahead of the second, by the keys of their runs.
Leads = dict[tuple[str, str], bool]


class SummaryForm(forms.Form):
    """Chooses which p decides, and how many teams are shown."""

    p = forms.ChoiceField(label="Ticks by", choices=[("raw", "Raw p"), ("holm", "Holm-adjusted p")], required=False)
    top = forms.IntegerField(label="Teams at most", min_value=1, max_value=MOST_TEAMS, required=False)

    def __init__(self, query: QueryDict) -> None:
        super().__init__({"p": "raw", "top": USUAL_TEAMS, **query.dict()})


def summary_page(context: ResultsContext) -> Page:
    form = SummaryForm(context.query)
    if not form.is_valid():
        return Page([], form)
    which_p = P_VALUES[form.cleaned_data["p"] or "raw"]
    how_many = form.cleaned_data["top"] or USUAL_TEAMS
    sections = []
    for track in context.board.tracks:
        title = context.section_title("Scores and significance", track)
        if track.teams_and_baselines:
            sections.append(Section(track.name, title, [_summary_sheet(context, track, which_p, how_many)]))
        else:
            sections.append(Section(track.name, title, lead=NO_TEAMS))
    return Page(sections, form)


def _summary_sheet(context: ResultsContext, track: Track, which_p: scopes.PValues, how_many: int) -> Sheet:
    """Return a row for each team and baseline. Each team has a tick or a cross for every team below it."""
    board = context.board
    teams = track.teams[:how_many]
    leads = _significant_leads(board, track, teams, which_p)
    rivals = teams[1:] if leads else []

    columns = [Column("number", "No.", "count"), Column("team", "Team"), *row_score_columns(board, "P", "R")]
    for number, _ in enumerate(rivals, 2):
        columns.append(Column(f"ahead_of_{number}", str(number), "tick", group="Significantly ahead of no."))
    rows = []
    for number, row in enumerate([*teams, *track.baselines], 1):
        ticks = [_tick_cell(leads.get((row.key, rival.key))) for rival in rivals]
        rows.append([number if row.rank else None, row.short_name, *row_score_cells(board, row), *ticks])

    note = _note(board, teams, leads, which_p)
    scope = []
    if len(teams) < len(track.teams):
        first_teams = f"The first {len(teams)} of {len(track.teams):,} listed teams."
        scope.append(scopes.Scope(f"top-{len(teams)}", first_teams))
        note = f"{first_teams} {note}"
    if leads:
        scope.append(scopes.of_p(board, which_p, track))
    title = context.table_title("Scores and significance", track)
    return Sheet(f"summary-{track.name}", title, columns, rows, key_columns=2, note=note, style="ticks", scope=scope)


def _significant_leads(board: Board, track: Track, teams: Sequence[BoardRow], which_p: scopes.PValues) -> Leads:
    leads = {}
    for pair in board.pairs(track, teams):
        p = pair.p_holm if which_p == scopes.HOLM else pair.p
        # Runs that were judged on different samples can be in the other order on the documents that they share.
        is_behind = scoring.merit(pair.difference, board.measure.higher_is_better) < 0
        if p >= ALPHA or not is_behind:
            leads[pair.a.key, pair.b.key] = p < ALPHA
    return leads


def _tick_cell(is_ahead: bool | None) -> Cell:
    return Cell(is_ahead, style="ahead" if is_ahead else "")


def _note(board: Board, teams: Sequence[BoardRow], leads: Leads, which_p: scopes.PValues) -> str:
    sentences = []
    if board.ranks_by_f1:
        sentences.append("P is precision, and R is recall.")
    else:
        sentences.append(f"Ranked by {board.metric}. {directions(board.measures)}")
    if len({row.rank for row in teams}) < len(teams):
        sentences.append("Teams with equal scores share a rank, whatever their numbers.")
    if leads:
        p = "Holm-adjusted p" if which_p == scopes.HOLM else "raw p"
        sentences.append(
            f"{TICK}: the row’s team is significantly ahead of the column’s in {board.metric} ({p} < .05). "
            f"{CROSS}: the two cannot be told apart."
        )
    elif len(teams) > 1:
        sentences.append("The differences are not tested.")
    return " ".join(sentences)
