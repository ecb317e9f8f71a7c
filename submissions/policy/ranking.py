"""Which runs are in a task's results, how they rank, and what the results still wait for."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.db.models import Q, QuerySet

from challenge.models import Challenge, Job, Task, Team
from challenge.policy.tasks import last_deadline
from submissions.models import Evaluation, Run
from submissions.policy.tracks import track_of

# Scores that are equal on paper can differ in their last bits.
TOLERANCE = 1e-12
COMPETING = Q(status=Run.Status.COUNTED, team__status=Team.Status.APPROVED)


class Scored(NamedTuple):
    run: Run
    evaluation: Evaluation
    track: str


class Standing(NamedTuple):
    """A team's place in a track, with its best run."""

    rank: int
    run: Run
    evaluation: Evaluation


def tracks_of(challenge: Challenge) -> list[str]:
    return [Run.Track.PUBLIC.value, Run.Track.PRIVATE.value] if challenge.has_tracks else [Run.Track.ALL.value]


def eligible_runs(task: Task) -> QuerySet[Run]:
    return task.runs.filter(COMPETING | Q(status=Run.Status.BASELINE))


def scored_runs(task: Task, evaluations: Mapping[int, Evaluation] | None = None) -> list[Scored]:
    """In order of arrival, baselines included."""
    runs = eligible_runs(task).select_related("team", "evaluation").prefetch_related("resources")
    return [
        Scored(run, evaluation, str(track_of(run, task.challenge)))
        for run in runs.defer("problems", "description", "answers", "evaluation__counts")
        if (evaluation := (evaluations or {}).get(run.pk) or run.evaluation)
    ]


def rank(scored: Iterable[Scored], track: str) -> list[Standing]:
    """Of a team's equal runs the first stands. Tied teams are in the order of their public names."""
    best: dict[Team, Scored] = {}
    for each in scored:
        team = each.run.team
        if team and each.track == track and (team not in best or each.evaluation.f1 > best[team].evaluation.f1):
            best[team] = each
    standings: list[Standing] = []
    for team in sorted(best, key=lambda team: (-best[team].evaluation.f1, team.public_name.casefold())):
        run, evaluation, _ = best[team]
        ahead = sum(other.evaluation.f1 > evaluation.f1 + TOLERANCE for other in standings)
        standings.append(Standing(ahead + 1, run, evaluation))
    return standings


def rank_task(task: Task, evaluations: Mapping[int, Evaluation] | None = None) -> dict[str, list[Standing]]:
    """Each track's ranking as it is now, or as it would be if these runs (by id) had these evaluations."""
    scored = scored_runs(task, evaluations)
    return {track: rank(scored, track) for track in tracks_of(task.challenge)}


def unsettled_runs(task: Task) -> QuerySet[Run]:
    """Runs that belong in the results, or may, and have no score yet."""
    unchecked = Q(status=Run.Status.RECEIVED, received_at__lt=last_deadline(task))
    unscored = COMPETING & (~Q(work=Job.Work.DONE) | Q(evaluation=None))
    baselines = Q(status=Run.Status.BASELINE, work__in=[Job.Work.QUEUED, Job.Work.RUNNING])
    return task.runs.filter(unchecked | unscored | baselines)


def obstacles(task: Task, now: datetime) -> list[str]:
    """Why no edition can be published yet. For organizers: it names teams."""
    if now < last_deadline(task):
        who = "Teams" if now < task.due.at else "A team with an extension"
        return [f"{who} can still submit until {task.challenge.local(last_deadline(task))}."]
    return [_why_unsettled(run) for run in unsettled_runs(task).select_related("team").defer("problems")]


def _why_unsettled(run: Run) -> str:
    if run.status == Run.Status.RECEIVED:
        return f"{run} arrived in time and is still being checked."
    if run.work == Job.Work.FAILED:
        return f"{run} could not be scored. {run.error} Retry its scoring in the admin, or disqualify it."
    return f"{run} awaits scoring."


@dataclass(frozen=True)
class Inputs:
    """All that an edition is built from. It is `final` if no run can still join."""

    task: Task
    scored: list[Scored]
    final: bool

    @classmethod
    def of(cls, task: Task, now: datetime) -> "Inputs":
        # In this order, a run that is scored between the two queries cannot go missing from final inputs.
        final = not obstacles(task, now)
        return cls(task, scored_runs(task), final)

    @cached_property
    def fingerprint(self) -> str:
        runs = [
            (run.pk, evaluation.pk, track, run.slot, run.name, run.team and (run.team.public_name, run.team.pseudonym))
            for run, evaluation, track in self.scored
        ]
        facts = (runs, self.final, self.task.above_mean_only, tracks_of(self.task.challenge))
        return hashlib.sha256(repr(facts).encode()).hexdigest()
