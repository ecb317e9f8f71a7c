"""The tab Leaderboard with its filter. On a subset it shows the same runs in another order, and is not official."""

from collections.abc import Sequence
from functools import partial

from django.utils.http import urlencode

from challenge.refusals import Verdict
from submissions.policy.subsets import Subset
from submissions.presenters.results import figures
from submissions.presenters.results.cells import Cell, Column, sentence_case
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.filters import FilterForm, FilterOffer, filter_offer
from submissions.presenters.results.headlines import NO_TEAMS
from submissions.presenters.results.leaderboard import leaderboard_page
from submissions.presenters.results.measures import (
    row_score_cells,
    row_score_columns,
    with_direction,
)
from submissions.presenters.results.scopes import Scope
from submissions.presenters.results.sections import Block, Figure, Page, Section
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.board import Board
from submissions.services.results.rows import BoardRow, Track
from submissions.services.results.subsets import tracks_on

MOST_TEAMS_DRAWN = 40
NOT_FINAL = Verdict("held", "The leaderboard can be filtered once the results are final.")


def leaderboard_form(context: ResultsContext) -> FilterForm:
    offer = FilterOffer([], NOT_FINAL)
    if context.board.stored.get("final"):
        offer = filter_offer(context)
    return FilterForm(offer, context.query)


def leaderboard_with_filter(context: ResultsContext) -> Page:
    """Show the official leaderboard, or that of the subset that the visitor chose."""
    form = leaderboard_form(context)
    if not form.is_valid():
        return Page([], form)
    page = _subset_page(context, form.subset) if form.subset else leaderboard_page(context)
    if form.offer.subsets:
        page.form = form
    return page


def _subset_page(context: ResultsContext, subset: Subset) -> Page:
    board = context.board
    warning = f"This is not the official ranking: it counts only {subset.title}."
    sections = []
    all_rows = []
    for track in tracks_on(board, subset):
        sections.append(_track_section(context, track, subset, warning))
        all_rows += track.rows
    all_tracks = _sheet(context, "leaderboard", str(board.task), all_rows, subset, with_track=True)
    page = Page(sections, extra_sheets=[all_tracks])
    page.describe(Scope(f"unofficial {subset.title}", warning))
    return page


def _track_section(context: ResultsContext, track: Track, subset: Subset, warning: str) -> Section:
    board = context.board
    title = context.section_title(f"Leaderboard for {subset.title}", track)
    if not track.rows:
        return Section(track.name, title, lead=NO_TEAMS)
    name = f"leaderboard-{track.name}"
    sheet_title = context.table_title(f"Unofficial leaderboard for {subset.title}", track)
    blocks: list[Block] = [_sheet(context, name, sheet_title, track.rows, subset)]
    if drawn := [row for row in track.rows[:MOST_TEAMS_DRAWN] if row.score is not None]:
        figure_title = f"{sentence_case(board.metric)} for {subset.title}"
        if len(track.rows) > MOST_TEAMS_DRAWN:
            figure_title += f", the first {MOST_TEAMS_DRAWN}"
        blocks.append(Figure(f"{name}-figure", figure_title, partial(_draw, board, drawn)))
    hint = "Each listed team stands with the run that it ranks by overall. These differences are not tested."
    return Section(track.name, title, blocks, lead=warning, hints=[hint])


def _sheet(
    context: ResultsContext,
    name: str,
    title: str,
    rows: Sequence[BoardRow],
    subset: Subset,
    *,
    with_track: bool = False,
) -> Sheet:
    board = context.board
    columns = [Column("rank", "Rank here", "count"), Column("team", "Team"), Column("run", "Run", minor=True)]
    columns += row_score_columns(board)
    columns.append(Column("official_rank", "Official rank", "count"))
    if with_track:
        columns.insert(0, Column("track", "Track"))
    analysis_url = context.url("results-analysis")
    own_team = context.person.team
    table_rows = []
    for row in rows:
        is_own = own_team is not None and row.team_id == own_team.pk
        query = urlencode({"run": board.stable_key(row), **subset.query})
        team = Cell(row.team, href=f"{analysis_url}?{query}", style="own" if is_own else "")
        cells = [row.rank, team, row.run, *row_score_cells(board, row), board.listed_rows[row.key].rank]
        if with_track:
            cells.insert(0, row.track)
        table_rows.append(cells)
    return Sheet(name, title, columns, table_rows, key_columns=3 if with_track else 2, style="ranking")


def _draw(board: Board, rows: Sequence[BoardRow]) -> figures.Plotly:
    names = [row.short_name for row in rows]
    scores = [row.score for row in rows]
    return figures.dot_plot(names, {"": scores}, sentence_case(with_direction(board.measure)))
