"""The tab Systems: the overview paper's table of how each team describes its ranked run."""

from typing import Any

from challenge.models import Question
from submissions.models import Run
from submissions.policy.disclosure import public_answer, public_description
from submissions.presenters.results.answer_groups import answer_sections
from submissions.presenters.results.cells import Column
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.headlines import NO_TEAMS
from submissions.presenters.results.measures import score_column
from submissions.presenters.results.paper_marks import PaperMarks
from submissions.presenters.results.sections import Page, Section
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.rows import BoardRow, Track


def systems_page(context: ResultsContext) -> Page:
    """Show each ranked run's answers and description, and the scores grouped by those answers.

    They are read as they are now, not from the edition, since teams may complete them after the results.
    """
    board = context.board
    questions = list(board.task.challenge.questions.all())
    sections = []
    for track in board.tracks:
        title = context.section_title("Systems", track)
        if track.teams_and_baselines:
            sections.append(Section(track.name, title, [_systems_sheet(context, track, questions)]))
        else:
            sections.append(Section(track.name, title, lead=NO_TEAMS))
    for track in board.tracks:
        sections += answer_sections(context, track, questions)
    return Page(sections)


def _systems_sheet(context: ResultsContext, track: Track, questions: list[Question]) -> Sheet:
    columns = [
        Column("rank", "Rank", "count"),
        Column("team", "Team"),
        score_column(context.board),
    ]
    columns += [Column(question.name, str(question), "prose") for question in questions]
    columns.append(Column("description", "Description", "prose"))
    papers = PaperMarks(context.person.challenge, context.now)
    columns += papers.columns

    rows = track.teams_and_baselines
    runs = Run.objects.only("description", "answers").in_bulk([row.run_id for row in rows])
    table_rows = []
    for row in rows:
        cells = _system_cells(row, runs[row.run_id], questions)
        table_rows.append(cells + papers.cells(row.team_id, pseudonymous=row.pseudonymous))
    note = f"Each team’s {context.board.task.ranked_run} run, as the team describes it."
    if any(row.pseudonymous for row in rows):
        note += " Teams with a pseudonym show no free text."
    note = f"{note} {papers.note([row.team_id for row in rows])}".strip()
    title = context.table_title("Systems", track)
    return Sheet(f"systems-{track.name}", title, columns, table_rows, key_columns=2, note=note)


def _system_cells(row: BoardRow, run: Run, questions: list[Question]) -> list[Any]:
    answers = [public_answer(run, question, pseudonymous=row.pseudonymous) for question in questions]
    description = public_description(run, pseudonymous=row.pseudonymous)
    return [row.rank, row.short_name, row.score, *answers, description]
