"""The limit on a team's runs in one day, from midnight to midnight in the challenge's time zone.

A run uses up the day on which it arrived for as long as it holds a slot. With live feedback a withdrawn run keeps its
slot, so withdrawing buys no further score.
"""

from datetime import datetime

from challenge.models import Task, Team
from challenge.policy.tasks import deadline
from challenge.refusals import ALLOWED, Verdict
from challenge.times import day_around
from submissions.models import Run
from submissions.policy.slots import withdrawing_frees_slot

#: The code of the refusal.
DAILY_LIMIT = "daily_limit"


def count_runs_that_day(task: Task, team: Team, instant: datetime) -> int:
    """Count the team's runs that hold a slot and arrived on the same day as the instant."""
    start, end = day_around(instant, task.challenge.zone)
    that_day = Run.objects.filter(task=task, team=team, received_at__gte=start, received_at__lt=end)
    return that_day.exclude(slot=None).count()


def next_day_in_window(task: Task, team: Team | None, instant: datetime) -> datetime | None:
    """Return when the day after the instant's begins, or None if the team's deadline comes first."""
    _, midnight = day_around(instant, task.challenge.zone)
    if midnight >= deadline(task, team):
        return None
    return midnight


def is_within_daily_limit(task: Task, team: Team, arrival: datetime) -> Verdict:
    """Whether the team has a run left on the day of the arrival. A task without a daily limit costs no query."""
    if task.max_runs_per_day is None or count_runs_that_day(task, team, arrival) < task.max_runs_per_day:
        return ALLOWED
    reason = f"Your team has used all its runs for the day ({task.max_runs_per_day})."
    if midnight := next_day_in_window(task, team, arrival):
        reason += f" The next one is free from {task.challenge.local(midnight)}."
    else:
        reason += " No other day begins before the deadline."
    if withdrawing_frees_slot(task):
        reason += " Withdrawing one of the day's runs frees its place."
    return Verdict(DAILY_LIMIT, reason)
