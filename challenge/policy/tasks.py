"""Windows and deadlines. Starts are inclusive, ends exclusive."""

from datetime import datetime

from challenge.models import Task, Team


def deadline(task: Task, team: Team | None) -> datetime:
    own = [extension.until for extension in task.extensions.all() if team and extension.team_id == team.pk]
    return max([task.due.at, *own])


def last_deadline(task: Task) -> datetime:
    """The moment from which no team can submit an official run."""
    return max([task.due.at, *(extension.until for extension in task.extensions.all())])


def is_open(task: Task, team: Team | None, now: datetime) -> bool:
    return task.opens.at <= now < deadline(task, team)


def blind_scores_are_out(task: Task, now: datetime) -> bool:
    """Whether teams may have seen scores that were meant to stay hidden while anyone can submit."""
    if task.is_live or task.practice or task.first_run_at is None:
        return False
    by_milestone = task.results is not None and now >= max(task.results.at, last_deadline(task))
    return by_milestone or (task.scores_shown_at is not None and task.scores_shown_at <= now)
