"""The tabs Leaderboard and All runs, and the sentences that sum a track up."""

from collections.abc import Sequence
from functools import partial

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from submissions.presenters.results import figures
from submissions.presenters.results.cells import Cell, Column, sentence_case
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.sections import Block, Figure, Page, Section
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.board import Board
from submissions.services.results.rows import BoardRow, Track

NO_TEAMS = "No team has a scored run here."


def leaderboard_page(context: ResultsContext) -> Page:
    """Show each team's best run and the baselines, track by track. All tracks also download as one table."""
    board = context.board
    sections = []
    rows_of_all_tracks = []
    for track in board.tracks:
        sections.append(_leaderboard_section(context, track))
        rows_of_all_tracks += track.teams_and_baselines
    all_tracks = ranking_sheet(context, "leaderboard", str(board.task), rows_of_all_tracks, with_track=True)
    return Page(sections, extra_sheets=[all_tracks])


def _leaderboard_section(context: ResultsContext, track: Track) -> Section:
    board = context.board
    rows = track.teams_and_baselines
    blocks: list[Block] = []
    if rows:
        name = f"leaderboard-{track.name}"
        sheet = ranking_sheet(context, name, context.table_title("Each team’s best run", track), rows)
        figure_title = f"{sentence_case(board.metric)} with its 95% interval"
        figure = Figure(f"{name}-figure", figure_title, partial(_draw_intervals, board, rows))
        blocks = [sheet, figure]
    title = context.section_title("Leaderboard", track)
    return Section(track.name, title, blocks, lead=headline(board, track), hints=[_spread(board, track)])


def all_runs_page(context: ResultsContext) -> Page:
    """Show every listed run, track by track."""
    sections = []
    for track in context.board.tracks:
        title = context.section_title("All runs", track)
        if not track.rows:
            sections.append(Section(track.name, title, lead=NO_TEAMS))
            continue
        table_title = context.table_title("All runs", track)
        sheet = ranking_sheet(context, f"runs-{track.name}", table_title, track.rows, run_is_minor=False)
        sheet.note = "Only a team’s best run has a rank."
        sections.append(Section(track.name, title, [sheet]))
    return Page(sections)


def ranking_sheet(
    context: ResultsContext,
    name: str,
    title: str,
    rows: Sequence[BoardRow],
    *,
    with_track: bool = False,
    run_is_minor: bool = True,
) -> Sheet:
    """Return a table of these runs with their ranks and scores. The visitor's own team stands out."""
    board = context.board
    columns = [
        Column("rank", "Rank", "count"),
        Column("team", "Team"),
        Column("run", "Run", minor=run_is_minor),
        Column("precision", "Precision", "score", minor=True),
        Column("recall", "Recall", "score", minor=True),
        Column("f1", sentence_case(board.metric), "score"),
        Column("interval", "95% interval", "interval"),
    ]
    for criterion in board.secondary_criteria:
        words = sentence_case(criterion.replace("-", " "))
        columns.append(Column(f"{criterion}_f1", f"{words} {board.metric}", "score"))
    key_columns = 2
    if with_track:
        columns.insert(0, Column("track", "Track"))
        key_columns = 3

    analysis_url = context.url("results-analysis")
    own_team = context.person.team
    table_rows = []
    for row in rows:
        is_own = own_team is not None and row.team_id == own_team.pk
        team = Cell(row.team, href=f"{analysis_url}?run={row.key}", style="own" if is_own else "")
        cells = [row.rank, team, row.run, row.precision, row.recall, Cell(row.f1, style="primary"), row.interval]
        cells += _secondary_scores(board, row)
        if with_track:
            cells.insert(0, row.track)
        table_rows.append(cells)

    sheet = Sheet(name, title, columns, table_rows, key_columns=key_columns, style="ranking")
    if any(row.is_baseline for row in rows):
        sheet.note = "Baselines are not ranked."
    return sheet


def _secondary_scores(board: Board, row: BoardRow) -> list[float | None]:
    """Return the run's score under each secondary criterion. A run that was not resampled has none stored."""
    if not row.secondary:
        return [None for _ in board.secondary_criteria]
    return [scores["f1"] for scores in row.secondary]


def _draw_intervals(board: Board, rows: Sequence[BoardRow]) -> figures.Plotly:
    names = [row.short_name for row in rows]
    scores = [row.f1 for row in rows]
    intervals = [row.interval or [row.f1, row.f1] for row in rows]
    return figures.dot_plot(names, {"": scores}, sentence_case(board.metric), intervals)


def headline(board: Board, track: Track) -> str:
    """Return one sentence on who won, and who cannot be told apart from them."""
    winners = [row.team for row in track.teams if row.rank == 1]
    if _has_unlisted_winner(board, track):
        return "A team in first place is no longer listed: see the latest edition."
    if not winners:
        return NO_TEAMS
    if track.summary["teams"] == 1:
        return f"{winners[0]} is the only team ranked here."
    if len(winners) == 1:
        who_won = f"{winners[0]} ranks first"
        pronoun = "it"
    else:
        who_won = f"{get_text_list([*winners], 'and')} share first place"
        pronoun = "them"
    if len(winners) == track.summary["teams"] or not track.is_tested:
        return f"{who_won}."
    close = _close_to_winner(board, track)
    if not close:
        return f"{who_won}, significantly ahead of every other team (P < .05)."
    return f"{who_won}, but {get_text_list([*close], 'and')} cannot be told apart from {pronoun} (P ≥ .05)."


def _has_unlisted_winner(board: Board, track: Track) -> bool:
    """Whether a later edition has hidden a team that won this one."""
    return any(row.rank == 1 and row.track == track.name and not row.listed for row in board.all_rows)


def _close_to_winner(board: Board, track: Track) -> list[str]:
    """Name the teams that cannot be told apart from a winner. Those that are not listed are only counted."""
    keys = track.summary["close_to_winner"]
    names = [board.listed_rows[key].team for key in keys if key in board.listed_rows]
    unlisted = len(keys) - len(names)
    if unlisted:
        names.append(f"{unlisted} team{pluralize(unlisted)} that {pluralize(unlisted, 'is,are')} not listed")
    return names


def _spread(board: Board, track: Track) -> str:
    """Return a sentence on how the teams' scores are spread, or "" for fewer than two teams."""
    summary = track.summary
    if summary["teams"] < 2:
        return ""
    text = (
        f"Over all {summary['teams']} teams, {board.metric} has mean {summary['mean']:.4f}, "
        f"median {summary['median']:.4f} and standard deviation {summary['deviation']:.4f}."
    )
    unlisted = summary["teams"] - len(track.teams)
    if unlisted:
        where = "below the mean"
        if board.edition and board.edition.unlisted:
            where = "below the mean, here or in a later edition,"
        text += f" The {unlisted} {where} {pluralize(unlisted, 'is,are')} not listed."
    return text
