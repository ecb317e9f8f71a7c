"""Chooses the edition that a visitor gets, and refuses one that they may not see."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Max, Q

from challenge.models import Task
from challenge.policy.challenges import can_organize
from challenge.policy.tasks import last_deadline
from challenge.policy.users import Person
from challenge.refusals import Refusal
from submissions.models import Edition, Run
from submissions.policy.results import results_are_public, tasks_side_by_side
from submissions.services.results.board import Board
from submissions.services.results.publishing import publish_if_due
from submissions.services.results.rows import BoardRow

#: Asks for the draft, which only organizers may see.
PREVIEW = "preview"
#: What asks for an edition in a URL: its number, or the preview.
EDITION_PATTERN = f"[1-9][0-9]{{0,5}}|{PREVIEW}"


class NoSuchEdition(LookupError):
    """The task does not have the edition that was asked for."""


class OwnRow(NamedTuple):
    """A run's row in the current results, and how many teams are ranked in its track."""

    row: BoardRow
    teams: int


def open_board(person: Person, task: Task, now: datetime, asked_edition: str | None = None) -> Board:
    """Return the current results, or those of `asked_edition`: a number, or `PREVIEW`.

    Raises Refusal if the person may not see them, and NoSuchEdition if the one asked for does not exist.
    """
    publish_if_due(task, now)
    if not asked_edition:
        return Board(task, _current_edition(task, now))
    if asked_edition == PREVIEW:
        can_organize(person).require()
        edition = _built_draft(task)
    else:
        edition = _numbered_edition(task, int(asked_edition), now)
    if edition is None:
        raise NoSuchEdition("There is no such edition.")
    return Board(task, edition)


def _current_edition(task: Task, now: datetime) -> Edition | None:
    """Return the latest edition, or the draft while the task is live."""
    editions = task.editions.without_details()
    edition = editions.filter(published_at__lte=now).last()
    if edition is None:
        results_are_public(task, now).require()
        # A draft that became ready since the first look is out as well.
        publish_if_due(task, now)
        edition = editions.published().last()
    # A live task whose deadline moved after an edition goes on being live.
    if task.is_live and (edition is None or now < last_deadline(task)):
        return _built_draft(task) or edition
    return edition


def _numbered_edition(task: Task, number: int, now: datetime) -> Edition | None:
    """Return the edition with this number, if it is out. While the task has no public results, raise Refusal."""
    edition = task.editions.without_details().filter(published_at__lte=now, number=number).last()
    if edition is None:
        results_are_public(task, now).require()
        publish_if_due(task, now)
    return edition


def _built_draft(task: Task) -> Edition | None:
    return task.editions.without_details().drafts().exclude(built_at=None).first()


def boards_side_by_side(person: Person, board: Board, now: datetime, asked_edition: str | None) -> list[Board]:
    """Return this board and those of the tasks like it that the person may see, in the order of the tasks.

    Beside the current results stand the others' current ones, and beside a preview their drafts, where they have
    one. Beside an edition that was asked for by number stand editions that no later correction replaces.
    """
    boards = []
    for task in tasks_side_by_side(person, board.task, now):
        if task.pk == board.task.pk:
            boards.append(board)
            continue
        edition_of_other = None
        if asked_edition == PREVIEW and _built_draft(task):
            edition_of_other = PREVIEW
        elif asked_edition and board.number:
            edition_of_other = str(_number_beside(board, task))
        try:
            boards.append(open_board(person, task, now, edition_of_other))
        except (Refusal, NoSuchEdition):
            continue
    return boards


def _number_beside(board: Board, other: Task) -> int:
    """Return the number of the other task's edition that was current when this one came out, or else 1."""
    edition = board.edition
    assert edition is not None
    is_earlier = Q(published_at__lt=edition.published_at) | Q(published_at=edition.published_at, pk__lt=edition.pk)
    return other.editions.filter(is_earlier).aggregate(last=Max("number"))["last"] or 1


def own_row(person: Person, run: Run, now: datetime) -> OwnRow | None:
    """Return the run's row in the current results, or None if they are not out or do not have it.

    A team learns its own rank even if it is not listed, so ask first whether the person may see the run's score.
    """
    try:
        board = open_board(person, run.task, now)
    except Refusal:
        return None
    for row in board.all_rows:
        if row.evaluation_id == run.evaluation_id:
            track = board.track_named(row.track)
            return OwnRow(row, track.summary["teams"] if track else 0)
    return None
