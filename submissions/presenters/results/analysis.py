"""The tab Analysis: breakdowns for one run, or for the top teams with the tasks like this one side by side."""

from collections.abc import Sequence

from submissions.presenters.results.breakdowns import breakdown_sections
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.forms import AnalysisForm
from submissions.presenters.results.measures import NamedScores, measure_sections
from submissions.presenters.results.sections import Page, Section
from submissions.services.results.analysis import TOP_TEAMS, Analysis, analyse_rows, analyse_top_teams
from submissions.services.results.board import Board
from submissions.services.results.rows import BoardRow
from submissions.services.results.viewing import boards_side_by_side

MOST_TEAMS_NAMED = 10


def analysis_page(context: ResultsContext) -> Page:
    board = context.board
    form = AnalysisForm(board, context.query)
    if not form.is_valid():
        return Page([], form)
    if key := form.cleaned_data["run"]:
        return Page(_run_sections(board, board.listed_rows[key]), form)
    track = form.cleaned_data["track"] or form.default_track
    how_many = form.cleaned_data["top"] or TOP_TEAMS
    return Page(_top_teams_sections(context, track, how_many), form)


def _run_sections(board: Board, row: BoardRow) -> list[Section]:
    lead = f"{row} has {board.metric} {board.measure.show(row.score)}."
    if row.score is None:
        state = "not known" if board.task.outside_ranking else "undefined"
        lead = f"The {board.metric} of {row} is {state}, so it is not ranked."
    analysis = analyse_rows(board, [row])
    measures = _measure_sections(board, [row], analysis)
    return [Section("about", "", lead=lead), *measures, *breakdown_sections(board.task, str(row), analysis)]


def _measure_sections(board: Board, rows: Sequence[BoardRow], analysis: Analysis) -> list[Section]:
    """Return the tables of every measure, unless F1 ranks: then the breakdowns say it all."""
    if board.ranks_by_f1:
        return []
    runs = [NamedScores(str(row), row.scores) for row in rows]
    return measure_sections(board.task, board.measures, runs, analysis)


def _top_teams_sections(context: ResultsContext, track: str, how_many: int) -> list[Section]:
    board = context.board
    teams = board.top_teams(track, how_many)
    if not teams:
        return [Section("about", "", lead="No team is ranked yet. Choose a baseline to see its breakdowns.")]

    analysis_by_task = {}
    for other in boards_side_by_side(context.person, board, context.now, preview=context.is_preview):
        stands_beside = other is board or (board.has_counts and other.has_counts)
        if stands_beside and other.top_teams(track, how_many):
            analysis_by_task[other.task] = analyse_top_teams(other, track, how_many)

    subject = "top team"
    hints = []
    if len(teams) > 1:
        subject = f"top {len(teams)} teams"
    if len(teams) > 1 and board.has_counts:
        hints.append("Their ranked runs’ counts are added up, so a gold item counts once for each team.")
    about = Section("about", "", lead=f"The {subject}: {_team_names(teams)}.", hints=hints)
    analysis = analysis_by_task[board.task]
    measures = _measure_sections(board, teams, analysis)
    return [about, *measures, *breakdown_sections(board.task, subject, analysis, analysis_by_task)]


def _team_names(teams: Sequence[BoardRow]) -> str:
    names = ", ".join(row.team for row in teams[:MOST_TEAMS_NAMED])
    if len(teams) > MOST_TEAMS_NAMED:
        return f"{names} and others"
    return names
