"""What an extension keeps from its team: releases that hold answers, and with them the input of later tasks."""

from datetime import datetime
from typing import NamedTuple

from challenge.models import Release, Task, Team
from challenge.policy.answers import release_exposure
from challenge.policy.tasks import deadline


class Delay(NamedTuple):
    """A task whose input a team gets late. `fair_deadline` would give it as much time as the other teams have."""

    task: Task
    release: Release
    held_until: datetime
    fair_deadline: datetime


def held_releases(task: Task, until: datetime) -> list[Release]:
    """Return the releases that a team must wait for, while others have them, if it can submit to the task `until`."""
    releases = task.challenge.releases.with_related().filter(retracted_at=None, at__at__lt=until)
    return [release for release in releases if release_exposure(release, task).reveals]


def delays(team: Team) -> list[Delay]:
    """Return each delay that the team's extensions cause and do not make up for, by their tasks' deadlines."""
    tasks = list(team.challenge.tasks.with_related().filter(practice=False).order_by("due__at", "pk"))
    holds: dict[Release, datetime] = {}
    for task in tasks:
        until = deadline(task, team)
        for release in held_releases(task, until):
            holds[release] = max(until, holds.get(release, until))

    found = []
    for task in tasks:
        for release, held_until in holds.items():
            lost_time = held_until - max(release.at.at, task.opens.at)
            fair_deadline = task.due.at + lost_time
            if fair_deadline > deadline(task, team) and _is_input(release, task):
                found.append(Delay(task, release, held_until, fair_deadline))
    return found


def _is_input(release: Release, task: Task) -> bool:
    """Whether teams work on the task with the release: it is out when the task opens, or holds the task's data."""
    if release.at.at >= task.due.at or release_exposure(release, task).reveals:
        return False
    holds_its_data = not set(release.datasets.all()).isdisjoint(task.datasets.all())
    return holds_its_data or release.at.at <= task.opens.at
