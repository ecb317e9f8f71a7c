"""The tabs Leaderboard and All runs, and the sentences that sum a track up."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django.template.defaultfilters import pluralize

from submissions.presenters.results import figures, scopes
from submissions.presenters.results.cells import Cell, Column, format_p, sentence_case
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.headlines import NO_TEAMS, few_documents, headline
from submissions.presenters.results.measures import (
    NamedScores,
    directions,
    measure_column,
    measures_section,
    score_cells,
    score_column,
    with_direction,
)
from submissions.presenters.results.paper_marks import PaperMarks
from submissions.presenters.results.sections import Block, Figure, Page, Section
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.board import Board
from submissions.services.results.rows import BoardRow, Track

MOST_ROWS_DRAWN = 100


def leaderboard_page(context: ResultsContext) -> Page:
    """Show each team's ranked run and the baselines, track by track. All tracks also download as one table."""
    board = context.board
    sections = []
    rows_of_all_tracks = []
    for track in board.tracks:
        sections.append(_leaderboard_section(context, track))
        rows_of_all_tracks += [*track.teams_and_baselines, *track.votes]
    all_tracks = ranking_sheet(context, "leaderboard", str(board.task), rows_of_all_tracks, with_track=True)
    return Page(sections, extra_sheets=[all_tracks])


def _leaderboard_section(context: ResultsContext, track: Track) -> Section:
    board = context.board
    rows = [*track.teams_and_baselines, *track.votes]
    blocks: list[Block] = []
    if rows:
        name = f"leaderboard-{track.name}"
        table_title = context.table_title(f"Each team’s {board.task.ranked_run} run", track)
        sheet = ranking_sheet(context, name, table_title, rows)
        blocks.append(sheet)
        if any(row.interval for row in rows):
            figure_title = f"{sentence_case(board.metric)} with its 95% interval"
            if len(track.teams) > MOST_ROWS_DRAWN:
                figure_title += f", for the first {MOST_ROWS_DRAWN} teams"
            drawn = [*track.teams[:MOST_ROWS_DRAWN], *track.baselines, *track.votes]
            blocks.append(Figure(f"{name}-figure", figure_title, partial(_draw_intervals, board, drawn)))
    title = context.section_title("Leaderboard", track)
    hints = [few_documents(board), _spread(board, track), _undefined_scores(board, track), _about_vote(board, track)]
    return Section(track.name, title, blocks, lead=headline(board, track), hints=hints)


def all_runs_page(context: ResultsContext) -> Page:
    """Show every listed run, track by track."""
    board = context.board
    sections = []
    for track in board.tracks:
        title = context.section_title("All runs", track)
        if not track.rows:
            sections.append(Section(track.name, title, lead=NO_TEAMS))
            continue
        table_title = context.table_title("All runs", track)
        sheet = ranking_sheet(context, f"runs-{track.name}", table_title, track.rows, run_is_minor=False)
        unofficial = PaperMarks(context.person.challenge, context.now).note([row.team_id for row in track.rows])
        notes = [f"Only a team’s {board.task.ranked_run} run has a rank.", _note_on_measures(board), unofficial]
        sheet.note = " ".join(filter(None, notes))
        sections.append(Section(track.name, title, [sheet], hints=[_undefined_scores(board, track)]))
    if _has_measures_not_in_ranking(board):
        runs = [NamedScores(str(row), row.scores) for row in board.listed_rows.values()]
        sections.append(measures_section(board.task, board.measures, runs))
    page = Page(sections)
    page.describe(scopes.ALL_RUNS)
    return page


def _has_measures_not_in_ranking(board: Board) -> bool:
    """Whether F1 ranks, and there are measures beside those of its table, as classification has."""
    in_table = {board.measure.name, "precision", "recall", *board.secondary_criteria}
    return board.ranks_by_f1 and any(measure.name not in in_table for measure in board.measures)


def _undefined_scores(board: Board, track: Track) -> str:
    """Return a sentence on the track's runs that have no score, or "" if all have one."""
    count = sum(row.score is None for row in track.rows)
    if not count:
        return ""
    runs = f"{count} run{pluralize(count)}"
    state = "not known" if board.task.outside_ranking else "undefined"
    return f"{sentence_case(board.metric)} is {state} for {runs}, which {pluralize(count, 'is,are')} not ranked."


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
    columns = [Column("rank", "Rank", "count"), Column("team", "Team"), Column("run", "Run", minor=run_is_minor)]
    columns += _score_columns(board)
    key_columns = 2
    if with_track:
        columns.insert(0, Column("track", "Track"))
        key_columns = 3

    analysis_url = context.url("results-analysis")
    own_team = context.person.team
    papers = PaperMarks(context.person.challenge, context.now)
    table_rows = []
    for row in rows:
        is_own = own_team is not None and row.team_id == own_team.pk
        href = "" if row.voters else f"{analysis_url}?run={board.stable_key(row)}"
        style = "own" if is_own else ""
        team = Cell(row.team, href=href, style=style, mark=papers.team_mark(row.team_id))
        cells = [row.rank, team, row.run, *_score_cells(board, row)]
        if with_track:
            cells.insert(0, row.track)
        table_rows.append(cells)

    note = _note_on_measures(board)
    if any(row.is_baseline for row in rows):
        note += " Baselines are not ranked."
    note += " " + papers.note([row.team_id for row in rows])
    return Sheet(name, title, columns, table_rows, key_columns=key_columns, note=note.strip(), style="ranking")


def _note_on_measures(board: Board) -> str:
    """Return which measure ranks and which way each points. F1 needs no such note."""
    if board.ranks_by_f1:
        return ""
    return f"Ranked by {board.metric}. {directions(board.measures)}"


def _score_columns(board: Board) -> list[Column]:
    """Return the score that ranks with its interval, and the other measures. F1 has its precision and recall first."""
    columns = [score_column(board)]
    if board.supports_tests:
        columns.append(Column("interval", "95% interval", "interval", decimals=board.measure.decimals))
    if not board.ranks_by_f1:
        return columns + [measure_column(measure, minor=True) for measure in board.measures[1:]]
    for criterion in board.secondary_criteria:
        words = sentence_case(criterion.replace("-", " "))
        columns.append(Column(f"{criterion}_f1", f"{words} {board.metric}", "score"))
    precision = Column("precision", "Precision", "score", minor=True)
    recall = Column("recall", "Recall", "score", minor=True)
    return [precision, recall, *columns]


def _score_cells(board: Board, row: BoardRow) -> list[Any]:
    """Return a row's cells under `_score_columns`."""
    main, *others = score_cells(board.measures, row.scores)
    cells = [main]
    if board.supports_tests:
        cells.append(row.interval)
    if not board.ranks_by_f1:
        return cells + others
    return [row.precision, row.recall, *cells, *_secondary_scores(board, row)]


def _secondary_scores(board: Board, row: BoardRow) -> list[float | None]:
    """Return the run's score under each secondary criterion. A run that was not resampled has none stored."""
    if not row.secondary:
        return [None for _ in board.secondary_criteria]
    return [scores["f1"] for scores in row.secondary]


def _draw_intervals(board: Board, rows: Sequence[BoardRow]) -> figures.Plotly:
    names = []
    scores = []
    intervals = []
    for row in rows:
        if row.score is not None:
            names.append(row.short_name)
            scores.append(row.score)
            intervals.append(row.interval or [row.score, row.score])
    return figures.dot_plot(names, {"": scores}, sentence_case(with_direction(board.measure)), intervals)


def _about_vote(board: Board, track: Track) -> str:
    """Return what the majority vote is and how it does against the winner, or "" if the task has none."""
    if track.summary.get("vote_failed"):
        return "The majority vote of the top teams could not be scored."
    if not track.votes:
        return ""
    [vote] = track.votes
    text = (
        f"The majority vote combines the runs of the top {vote.voters} teams. It has no rank and is in no mean. "
        f"Its voters were chosen by their scores on these very {board.noun.plural}, which flatters it."
    )
    tested = board.difference(vote, track.teams[0]) if track.teams else None
    if tested:
        _interval, p = tested
        text += f" Against {track.teams[0].team}, its raw p is {format_p(p)}."
    return text


def _spread(board: Board, track: Track) -> str:
    """Return a sentence on how the teams' scores are spread, or "" for fewer than two teams."""
    summary = track.summary
    if summary["teams"] < 2:
        return ""
    show = board.measure.show
    text = (
        f"Over all {summary['teams']} teams, {board.metric} has mean {show(summary['mean'])}, "
        f"median {show(summary['median'])} and standard deviation {show(summary['deviation'])}."
    )
    unlisted = summary["teams"] - len(track.teams)
    if unlisted:
        where = "below the mean" if board.measure.higher_is_better else "worse than the mean"
        if board.edition and board.edition.unlisted:
            where += ", here or in a later edition,"
        text += f" The {unlisted} {where} {pluralize(unlisted, 'is,are')} not listed."
    return text
