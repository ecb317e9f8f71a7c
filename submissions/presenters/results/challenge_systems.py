"""The table of systems across a whole challenge: each team's affiliation, answers and tasks."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from challenge.models import Challenge, Question
from submissions.models import Run
from submissions.policy.disclosure import public_answer
from submissions.presenters.results.cells import Column
from submissions.presenters.results.paper_marks import PaperMarks
from submissions.presenters.results.scopes import Scope
from submissions.presenters.results.sections import Page, Section
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.board import Board
from submissions.services.results.systems import System, TaskEntry, published_boards, systems_of


def systems_file_prefix(challenge: Challenge) -> str:
    return f"{challenge.slug}-"


def challenge_systems_page(challenge: Challenge, now: datetime) -> Page:
    sheet = challenge_systems_sheet(challenge, now)
    if not sheet.rows:
        lead = "No published results list a team yet."
        return Page([Section("systems", "", lead=lead)], extra_sheets=[sheet])
    return Page([Section("systems", "", [sheet])])


def challenge_systems_sheet(challenge: Challenge, now: datetime) -> Sheet:
    """Return a row for each team that a published edition lists. It is the same for everyone."""
    boards = published_boards(challenge, now)
    systems = systems_of(boards)
    questions = list(challenge.questions.all())

    columns = [Column("team", "Team"), Column("affiliation", "Affiliation", "prose")]
    columns += [Column(f"answer_{question.name}", str(question), "prose") for question in questions]
    for board in boards:
        # A column of ticks is narrow, so it has the task's name. The note gives the title.
        columns.append(Column(f"task_{board.task.name}", board.task.name, "tick", group="Tasks"))
    papers = PaperMarks(challenge, now)
    columns += papers.columns

    rows = []
    for system in systems:
        cells: list[Any] = [system.name, system.affiliation or None]
        cells += [_answer(system, question) for question in questions]
        # No cross: a team that a task does not list may have entered it.
        cells += [system.has_entered(board.task) or None for board in boards]
        cells += papers.cells(system.team_id, pseudonymous=system.pseudonymous)
        rows.append(cells)
    title = f"Systems ({challenge})"
    note = f"{_note(boards, systems)} {papers.note([system.team_id for system in systems])}"
    return Sheet("systems", title, columns, rows, note=note.strip(), scope=_scope(boards))


def _answer(system: System, question: Question) -> str | None:
    """Return the team's answer. If its runs answer differently, say for which tasks each answer holds."""
    places_by_answer: dict[str, list[str]] = {}
    for entry in system.entries:
        answer = public_answer(entry.run, question, pseudonymous=system.pseudonymous)
        if answer:
            places_by_answer.setdefault(answer, []).append(_place(entry, system))
    answered = sum(map(len, places_by_answer.values()))
    if len(places_by_answer) == 1 and answered == len(system.entries):
        return next(iter(places_by_answer))
    return "; ".join(f"{answer} ({', '.join(places)})" for answer, places in places_by_answer.items()) or None


def _place(entry: TaskEntry, system: System) -> str:
    """Name the entry's task, and its track if the team has a run in each."""
    if sum(other.task == entry.task for other in system.entries) > 1:
        return f"{entry.task.name} with {Run.Track(entry.track).label.lower()}"
    return entry.task.name


def _note(boards: Sequence[Board], systems: Sequence[System]) -> str:
    sentences = []
    for board in boards:
        sentences.append(f"Task {board.task.name} is “{board.task}”, edition {board.number}.")
    if any(not row.listed for board in boards for row in board.all_rows):
        sentences.append("A team has no tick for a task whose results do not list it.")
    if any(system.pseudonymous for system in systems):
        sentences.append("Teams with a pseudonym show no affiliation and no free text.")
    return " ".join(sentences)


def _scope(boards: Sequence[Board]) -> list[Scope]:
    if not boards:
        return []
    editions = "-".join(str(board.number) for board in boards)
    which = " or ".join(sorted({board.task.ranked_run for board in boards}))
    return [Scope(f"editions-{editions}-{which}-runs", f"The answers are those of each team’s {which} runs.")]
