"""Scores grouped by how teams answered a question about their systems, such as neural against rules."""

import statistics
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from challenge.models import Question
from submissions.models import Run
from submissions.policy.disclosure import public_choices
from submissions.presenters.results import figures
from submissions.presenters.results.cells import Cell, Column, sentence_case
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.measures import with_direction
from submissions.presenters.results.sections import Figure, Section
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.board import Board
from submissions.services.results.rows import BoardRow, Track

NO_ANSWER = "(no answer)"


class Group(NamedTuple):
    answer: str
    #: The runs of the teams that gave it, best first.
    rows: list[BoardRow]

    @property
    def scores(self) -> list[float]:
        return [row.score for row in self.rows if row.score is not None]


def answer_sections(context: ResultsContext, track: Track, questions: Sequence[Question]) -> list[Section]:
    """Return a section for each question with choices that a team of this track has answered.

    Only listed teams count. A group's mean with a hidden team in it would give that team's score and answer away.
    """
    runs = Run.objects.only("answers").in_bulk([row.run_id for row in track.teams])
    sections = []
    for question in questions:
        groups = _groups(question, track.teams, runs)
        if any(group.answer != NO_ANSWER for group in groups):
            sections.append(_section(context, track, question, groups))
    return sections


def _groups(question: Question, teams: Sequence[BoardRow], runs: dict[int, Run]) -> list[Group]:
    """Return the answers that some team gave, in the order of the question's choices."""
    rows_by_answer: dict[str, list[BoardRow]] = {answer: [] for answer in [*question.choices, NO_ANSWER]}
    for row in teams:
        for answer in public_choices(runs[row.run_id], question) or [NO_ANSWER]:
            rows_by_answer[answer].append(row)
    return [Group(answer, rows) for answer, rows in rows_by_answer.items() if rows]


def _section(context: ResultsContext, track: Track, question: Question, groups: list[Group]) -> Section:
    board = context.board
    name = f"by-{question.name}-{track.name}"
    heading = f"{sentence_case(board.metric)} by answer to “{question}”"
    title = context.table_title(heading, track)

    columns = [Column("answer", "Answer"), Column("teams", "Teams", "count")]
    for key in ("mean", "median", "best", "worst"):
        minor = key in ("median", "worst")
        columns.append(Column(key, key.title(), "score", minor=minor, decimals=board.measure.decimals))
    columns.append(Column("best_team", "Best team", minor=True))
    note = "Teams chose their methods and differ in much else, so a difference between groups shows no cause."
    if question.multiple:
        note += " A team counts under each answer that it gave."
    if track.summary["teams"] > len(track.teams):
        note += " Teams that are not listed are left out."
    sheet = Sheet(name, title, columns, [_cells(group) for group in groups], note=note)
    figure = Figure(f"{name}-figure", f"{title}: mean, and range from worst to best", partial(_draw, board, groups))
    return Section(name, context.section_title(heading, track), [sheet, figure])


def _cells(group: Group) -> list[Any]:
    scores = group.scores
    mean = Cell(statistics.fmean(scores), style="primary")
    return [group.answer, len(scores), mean, statistics.median(scores), scores[0], scores[-1], group.rows[0].team]


def _draw(board: Board, groups: list[Group]) -> figures.Plotly:
    labels = [f"{group.answer} (n = {len(group.rows)})" for group in groups]
    means = [statistics.fmean(group.scores) for group in groups]
    ranges = [[min(group.scores), max(group.scores)] for group in groups]
    return figures.dot_plot(labels, {"": means}, sentence_case(with_direction(board.measure)), ranges)
