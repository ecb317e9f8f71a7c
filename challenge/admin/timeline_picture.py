"""Releases, windows and deadlines on one grid.

Milestones stand at equal distances: to scale, three 24-hour windows would vanish beside three months of training.
"""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import datetime

from challenge.admin.scope import admin_url
from challenge.models import Challenge, Milestone


@dataclass(frozen=True)
class Bar:
    """`start` and `end` count columns from 0; a bar without length is a point."""

    kind: str
    label: str
    url: str
    words: str
    start: int
    end: int
    results: int | None = None


@dataclass(frozen=True)
class Column:
    at: datetime
    milestones: list[Milestone]


@dataclass(frozen=True)
class Picture:
    columns: list[Column]
    bars: list[Bar]
    #: How many columns lie in the past.
    passed: int


def picture(challenge: Challenge, now: datetime) -> Picture:
    milestones = list(challenge.milestones.all())
    instants = sorted({milestone.at for milestone in milestones})
    place = {milestone.pk: instants.index(milestone.at) for milestone in milestones}
    bars = []
    for release in challenge.releases.select_related("at"):
        kind = "retracted" if release.retracted_at else "release"
        words = "Retracted" if release.retracted_at else f"Released {challenge.local(release.at.at)}"
        url, column = admin_url("release", challenge, release.pk), place[release.at_id]
        bars.append(Bar(kind, str(release), url, words, column, column))
    for task in challenge.tasks.select_related("opens", "due"):
        words = f"Open from {challenge.local(task.opens.at)} until {challenge.local(task.due.at)}"
        url, kind = admin_url("task", challenge, task.pk), "practice" if task.practice else "task"
        results = place[task.results_id] if task.results_id else None
        bars.append(Bar(kind, str(task), url, words, place[task.opens_id], place[task.due_id], results))
    columns = [Column(at, [each for each in milestones if each.at == at]) for at in instants]
    return Picture(columns, sorted(bars, key=lambda bar: (bar.start, bar.end)), bisect_right(instants, now))
