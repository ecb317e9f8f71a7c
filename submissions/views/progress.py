"""Where a person's team stands on a task."""

from dataclasses import dataclass
from datetime import datetime

from challenge.models import Task
from challenge.policy.tasks import deadline, is_open
from challenge.policy.users import Person
from challenge.refusals import Verdict
from submissions.models import Run
from submissions.policy.results import results_are_public
from submissions.policy.runs import can_submit, takes_unofficial_runs

DRAWN_SLOTS = 10


@dataclass(frozen=True)
class Progress:
    task: Task
    deadline: datetime
    is_open: bool
    is_over: bool
    can_submit: Verdict
    unofficial: bool
    results: Verdict
    runs: list[Run]

    @classmethod
    def of(cls, person: Person, task: Task, now: datetime) -> "Progress":
        team = person.team
        runs = []
        if team and (task.first_run_at or now >= task.opens.at):
            runs = list(Run.objects.with_receipt().with_parts().filter(task=task, team=team, received_at__lte=now))
        for run in runs:
            run.task = task  # With its challenge, which each run's link would otherwise fetch again.
        return cls(
            task=task,
            deadline=deadline(task, team),
            is_open=is_open(task, team, now),
            is_over=now >= deadline(task, team),
            can_submit=can_submit(person, task, now),
            unofficial=takes_unofficial_runs(task, now),
            results=results_are_public(task, now),
            runs=runs,
        )

    @property
    def extended(self) -> bool:
        return self.deadline > self.task.due.at

    @property
    def used(self) -> int:
        return sum(run.slot is not None for run in self.runs)

    @property
    def counted(self) -> int:
        return sum(run.status == Run.Status.COUNTED for run in self.runs)

    @property
    def slots(self) -> list[bool]:
        return [slot < self.used for slot in range(self.task.max_runs)] if self.task.max_runs <= DRAWN_SLOTS else []
