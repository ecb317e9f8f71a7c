"""What an edition of a task's results is built from, and what it still waits for."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.db.models import Q, QuerySet

from challenge.models import Job, Task
from challenge.policy.tasks import last_deadline
from scoring.analysis.significance import TESTS
from submissions.models import Edition, Run
from submissions.policy.inboxes import uploads_may_wait
from submissions.policy.older_editions import awaits_pseudonym
from submissions.policy.outside import outside_obstacles
from submissions.policy.ranking import COMPETING, ScoredRun, scored_runs, tracks_of
from submissions.policy.scorers import mixes_scorers

MIXED_SCORES = (
    "The runs were scored by different versions of the format, and cannot be ranked together. "
    "Inspect and apply the correction of the scorer, under Runs → Corrections."
)


def runs_awaiting_score(task: Task) -> QuerySet[Run]:
    """Return the runs that belong in the results, or may once they are checked, and have no score yet."""
    unchecked = Q(status=Run.Status.RECEIVED, received_at__lt=last_deadline(task))
    unscored = COMPETING & (~Q(work=Job.Work.DONE) | Q(evaluation=None))
    baselines = Q(status=Run.Status.BASELINE, work__in=[Job.Work.QUEUED, Job.Work.RUNNING])
    return task.runs.filter(unchecked | unscored | baselines)


def obstacles(task: Task, now: datetime) -> list[str]:
    """Return the reasons why no edition can be published yet. They name teams, so they are for organizers."""
    if now < last_deadline(task):
        who = "Teams" if now < task.due.at else "A team with an extension"
        return [f"{who} can still submit until {task.challenge.local(last_deadline(task))}."]
    # In this order, an upload that is settled between the two queries is seen by one of them.
    waiting = uploads_may_wait(last_deadline(task), now)
    runs = runs_awaiting_score(task).select_related("team").defer("problems")
    if mixes_scorers(task):
        waiting.append(MIXED_SCORES)
    return waiting + [_why_unscored(run) for run in runs] + outside_obstacles(task)


def _why_unscored(run: Run) -> str:
    if run.status == Run.Status.RECEIVED:
        return f"{run} arrived in time and is still being checked."
    if run.work == Job.Work.FAILED:
        return f"{run} could not be scored. {run.error} Retry its scoring in the admin, or disqualify it."
    return f"{run} awaits scoring."


@dataclass(frozen=True)
class EditionInputs:
    """All that an edition is built from. The inputs are `final` if no run can still join."""

    task: Task
    scored: list[ScoredRun]
    final: bool

    @classmethod
    def of(cls, task: Task, now: datetime) -> "EditionInputs":
        """Read the task's inputs as they are now."""
        # In this order, a run that is scored between the two queries cannot go missing from final inputs.
        final = not obstacles(task, now)
        return cls(task, scored_runs(task), final)

    def call_for_correction_of(self, latest: Edition) -> bool:
        """Whether a new edition would differ from the latest, or would put a pseudonym into an older one."""
        if latest.fingerprint != self.fingerprint:
            return True
        ranked_team_ids = {scored.run.team_id for scored in self.scored if scored.run.team_id}
        return awaits_pseudonym(self.task, ranked_team_ids)

    @cached_property
    def fingerprint(self) -> str:
        """A hash that changes whenever an edition built from these inputs would.

        Editions store it, and it hashes a `repr`. So the values below must keep their order and their types, or
        every published task would get a new draft after an upgrade.
        """
        runs = []
        for run, evaluation, track, _scores in self.scored:
            team_names = None
            if run.team:
                team_names = (run.team.public_name, run.team.pseudonym)
            runs.append((run.pk, evaluation.pk, track, run.slot, run.name, team_names))
        facts: tuple[object, ...] = (runs, self.final, self.task.above_mean_only, tracks_of(self.task.challenge))
        if self.task.ranking_weights:
            facts += (sorted(self.task.ranking_weights.items()),)
        for measure in self.task.shown_outside_measures:
            facts += ((measure.name, measure.title, measure.higher_is_better),)
        if self.task.ranked_run != Task.RankedRun.BEST:
            facts += (self.task.ranked_run, [scored.run.pk for scored in self.scored if scored.run.chosen])
        if self.task.test in TESTS:
            facts += (("test", str(self.task.test)),)
        if self.task.majority_vote:
            facts += (("majority vote", self.task.majority_vote),)
        return hashlib.sha256(repr(facts).encode()).hexdigest()
