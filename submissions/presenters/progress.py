"""Where a person's team stands on a task."""

from dataclasses import dataclass
from datetime import datetime

from challenge.models import Task, Team
from challenge.policy.tasks import deadline, is_open, is_over
from challenge.policy.users import Person
from challenge.refusals import Verdict
from submissions.models import Run
from submissions.policy.daily_limit import DAILY_LIMIT, count_runs_that_day, next_day_in_window
from submissions.policy.results import results_are_public
from submissions.policy.runs import can_submit, takes_unofficial_runs

MAX_DRAWN_SLOTS = 10


@dataclass(frozen=True)
class Progress:
    """One task as one person finds it at one moment."""

    task: Task
    #: The team's own, with any extension. `is_open` and `is_over` go by it.
    deadline: datetime
    is_open: bool
    is_over: bool
    can_submit: Verdict
    takes_unofficial_runs: bool
    results_are_public: Verdict
    #: The team's runs that have a receipt, oldest first.
    runs: list[Run]
    #: How much of the daily limit the team has used. None without such a limit, or outside the window.
    runs_today: int | None
    #: When the next day begins, while only the daily limit keeps the team from submitting. None if that is too late.
    next_free_run: datetime | None

    @classmethod
    def of(cls, person: Person, task: Task, now: datetime) -> "Progress":
        team = person.team
        team_deadline = deadline(task, team)
        team_is_open = is_open(task, team, now)
        may_submit = can_submit(person, task, now)
        runs_today = None
        if team and team_is_open and task.max_runs_per_day:
            runs_today = count_runs_that_day(task, team, now)
        next_free_run = None
        if may_submit.code == DAILY_LIMIT:
            next_free_run = next_day_in_window(task, team, now)
        return cls(
            task=task,
            deadline=team_deadline,
            is_open=team_is_open,
            is_over=is_over(task, team_deadline, now),
            can_submit=may_submit,
            takes_unofficial_runs=takes_unofficial_runs(task, now),
            results_are_public=results_are_public(task, now),
            runs=_runs_so_far(task, team, now),
            runs_today=runs_today,
            next_free_run=next_free_run,
        )

    @property
    def extended(self) -> bool:
        return self.deadline > self.task.due.at

    @property
    def slots_used(self) -> int:
        return sum(run.slot is not None for run in self.runs)

    @property
    def has_counted_run(self) -> bool:
        return any(run.status == Run.Status.COUNTED for run in self.runs)

    @property
    def drawn_slots(self) -> list[bool]:
        """For each slot that the page draws, whether it is shown as used. Empty if there are too many to draw."""
        if self.task.max_runs > MAX_DRAWN_SLOTS:
            return []
        return [index < self.slots_used for index in range(self.task.max_runs)]


def _runs_so_far(task: Task, team: Team | None, now: datetime) -> list[Run]:
    if team is None:
        return []
    if now < task.opens.at and not task.first_run_at:
        return []  # Saves a query for each task that has not opened.
    # A team may have hundreds, so only what a list of them shows is loaded.
    so_far = Run.objects.with_receipt().filter(task=task, team=team, received_at__lte=now)
    so_far = so_far.select_related("file", "evaluation").defer("problems", "evaluation__counts")
    if task.challenge.has_tracks:
        so_far = so_far.prefetch_related("resources")
    runs = list(so_far)
    for run in runs:
        run.task = task  # With its challenge, which each run's link would otherwise fetch again.
    return runs
