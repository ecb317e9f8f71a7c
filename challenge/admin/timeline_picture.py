"""Releases, windows and deadlines on one grid.

Milestones stand at equal distances: to scale, three 24-hour windows would vanish beside three months of training.
"""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import datetime

from challenge.admin.scope import admin_url
from challenge.models import Challenge, Milestone, Release, Task


@dataclass(frozen=True)
class Bar:
    """A release or a task's window. `start`, `end` and `results` count columns from 0; a release is a point."""

    #: Its CSS class: release, retracted, task or practice.
    kind: str
    label: str
    url: str
    description: str
    start: int
    end: int
    results: int | None = None


@dataclass(frozen=True)
class Column:
    """An instant, and the milestones that fall on it."""

    at: datetime
    milestones: list[Milestone]


@dataclass(frozen=True)
class Picture:
    columns: list[Column]
    bars: list[Bar]
    #: How many columns lie in the past.
    passed: int


def picture(challenge: Challenge, now: datetime) -> Picture:
    """Lay out the timeline for `admin/parts/picture.html`."""
    milestones_by_instant: dict[datetime, list[Milestone]] = {}
    for milestone in challenge.milestones.all():
        milestones_by_instant.setdefault(milestone.at, []).append(milestone)
    instants = sorted(milestones_by_instant)
    columns = [Column(at, milestones_by_instant[at]) for at in instants]

    column_of = {}  # By the milestone's id.
    for index, column in enumerate(columns):
        for milestone in column.milestones:
            column_of[milestone.pk] = index

    bars = [_release_bar(challenge, release, column_of) for release in challenge.releases.select_related("at")]
    bars += [_task_bar(challenge, task, column_of) for task in challenge.tasks.select_related("opens", "due")]
    bars.sort(key=lambda bar: (bar.start, bar.end))
    return Picture(columns, bars, passed=bisect_right(instants, now))


def _release_bar(challenge: Challenge, release: Release, column_of: dict[int, int]) -> Bar:
    if release.retracted_at:
        kind = "retracted"
        description = "Retracted"
    else:
        kind = "release"
        description = f"Released {challenge.local(release.at.at)}"
    url = admin_url("release", challenge, release.pk)
    column = column_of[release.at_id]
    return Bar(kind, str(release), url, description, start=column, end=column)


def _task_bar(challenge: Challenge, task: Task, column_of: dict[int, int]) -> Bar:
    return Bar(
        kind="practice" if task.practice else "task",
        label=str(task),
        url=admin_url("task", challenge, task.pk),
        description=f"Open from {challenge.local(task.opens.at)} until {challenge.local(task.due.at)}",
        start=column_of[task.opens_id],
        end=column_of[task.due_id],
        results=column_of[task.results_id] if task.results_id else None,
    )
