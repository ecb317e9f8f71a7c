"""The worker's second look at late runs, after a deadline has moved."""

from datetime import datetime

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q

from challenge.models import Extension
from challenge.services.audit import record
from challenge.services.locks import lock_team
from submissions.models import Run
from submissions.policy.daily_limit import is_within_daily_limit
from submissions.policy.runs import is_on_time
from submissions.policy.slots import counted_run_with_same_file
from submissions.services.evaluations import queue_scoring
from submissions.services.receipts import mail_receipt
from submissions.services.slots import take_slot

Status = Run.Status


def count_runs_no_longer_late(now: datetime) -> None:
    """Count the late runs that arrived in time after all, because the deadline moved or the team was extended."""
    if not Run.objects.filter(status=Status.LATE).exists():
        return
    before_due = Q(received_at__lt=F("task__due__at"))
    within_extension = Exists(
        Extension.objects.filter(task=OuterRef("task"), team=OuterRef("team"), until__gt=OuterRef("received_at"))
    )
    late_runs = Run.objects.filter(status=Status.LATE, file__purged_at=None)  # An erased run cannot be scored.
    for run in late_runs.filter(before_due | within_extension, after_answers=False):
        _count_or_withdraw(run, now)


@transaction.atomic
def _count_or_withdraw(run: Run, now: datetime) -> None:
    """Give the run a slot, or withdraw it if it cannot have one. Either way its team is told why."""
    assert run.team is not None
    team = lock_team(run.team)
    run.refresh_from_db()
    if run.status != Status.LATE or not is_on_time(run.task, team, run.received_at):
        return
    if counted_run_with_same_file(run):
        run.status = Status.WITHDRAWN
        run.status_reason = "The same file was sent again, and counts."
    elif not is_within_daily_limit(run.task, team, run.received_at):
        run.status = Status.WITHDRAWN
        run.status_reason = "The deadline was moved, but the team had used all its runs for that day."
    elif take_slot(run):
        run.status_reason = "The deadline was moved."
    else:
        run.status = Status.WITHDRAWN
        run.status_reason = "The deadline was moved, but no slot was free."
    run.save()
    record(run.task.challenge, None, f"run {run.status}", run, now, run.status_reason)
    mail_receipt(run, now)
    if run.status == Status.COUNTED:
        queue_scoring(run, now)
