"""Windows and deadlines. Starts are inclusive, ends exclusive."""

from datetime import datetime

from challenge.models import Challenge, Task, Team


def deadline(task: Task, team: Team | None) -> datetime:
    """Return the team's deadline: the task's own, or the end of the team's extension if that is later."""
    latest = task.due.at
    for extension in task.extensions.all():
        if team and extension.team_id == team.pk:
            latest = max(latest, extension.until)
    return latest


def last_deadline(task: Task) -> datetime:
    """The moment from which no team can submit an official run."""
    extended = [extension.until for extension in task.extensions.all()]
    return max([task.due.at, *extended])


def is_open(task: Task, team: Team | None, now: datetime) -> bool:
    """Whether the task takes official runs from the team now."""
    return task.opens.at <= now and not is_over(task, deadline(task, team), now)


def is_over(task: Task, closes: datetime, now: datetime) -> bool:
    """Whether a window of the task that ends at `closes` has ended. Archiving ends every window."""
    return now >= closes or task.challenge.status == Challenge.Status.ARCHIVED


def blind_scores_are_out(task: Task, now: datetime) -> bool:
    """Whether teams may have seen scores that were meant to stay hidden while anyone can submit."""
    if task.is_live or task.practice or task.first_run_at is None:
        return False
    if task.results is not None and now >= max(task.results.at, last_deadline(task)):
        return True
    return task.scores_shown_at is not None and task.scores_shown_at <= now
