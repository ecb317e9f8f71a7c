"""Giving a team's stored and checked upload its status, under a lock on the team."""

from datetime import datetime

from django.db import transaction

import scoring
from challenge.models import StoredFile, Team
from challenge.services.audit import record
from challenge.services.files import discard_file
from challenge.services.locks import lock_team
from submissions.models import Run
from submissions.policy.answers_seen import ANSWERS_SEEN
from submissions.policy.daily_limit import is_within_daily_limit
from submissions.policy.runs import is_on_time, takes_unofficial_runs
from submissions.services.evaluations import queue_scoring
from submissions.services.receipts import Receipt, earlier_receipt, mail_receipt
from submissions.services.refused_files import trim_refused_files
from submissions.services.slots import take_slot

Status = Run.Status


@transaction.atomic
def decide_status(run: Run, check: scoring.Check, now: datetime) -> Receipt:
    """Make a received run counted, unofficial, late, invalid or over the limit, and return its receipt.

    The request and the worker may both get here with one run. The second finds the first one's answer.
    """
    assert run.team is not None
    team = lock_team(run.team)
    if not Run.objects.filter(pk=run.pk, status=Status.RECEIVED).exists():
        return _receipt_already_given(run, team)

    # The task is read again under the lock, since its deadline or its limit may have changed during the check.
    tasks = run.task.challenge.tasks.select_related("opens", "due", "results").prefetch_related("extensions")
    run.task = tasks.get(pk=run.task_id)
    if receipt := earlier_receipt(run.task, team, run.file.sha256, run.received_at):
        _delete_repeat(run)
        return receipt

    run.problems = [problem.as_dict() for problem in check.problems]
    _set_status(run, team, check)
    run.save()
    if run.status == Status.INVALID:
        trim_refused_files(team, now)
    if run.status in (Status.COUNTED, Status.UNOFFICIAL):
        queue_scoring(run, now)
    if run.status in (Status.COUNTED, Status.UNOFFICIAL, Status.LATE):
        record(run.task.challenge, run.uploaded_by, f"run {run.status}", run, now)
        mail_receipt(run, now)
    return Receipt(run)


def _set_status(run: Run, team: Team, check: scoring.Check) -> None:
    if not check.ok:
        run.status = Status.INVALID
    elif run.after_answers:
        run.status = Status.LATE
        run.status_reason = ANSWERS_SEEN
    elif is_on_time(run.task, team, run.received_at):
        if not is_within_daily_limit(run.task, team, run.received_at) or not take_slot(run):
            run.status = Status.OVER_LIMIT
    elif takes_unofficial_runs(run.task, run.received_at):
        run.status = Status.UNOFFICIAL
    else:
        run.status = Status.LATE


def _receipt_already_given(run: Run, team: Team) -> Receipt:
    """Return the receipt of a run whose status another process decided meanwhile."""
    if decided := Run.objects.filter(pk=run.pk).first():
        return Receipt(decided)
    # The other process deleted it as a repeat.
    same_bytes = team.runs.with_receipt().filter(task=run.task, file__sha256=run.file.sha256)
    return Receipt(same_bytes.latest("pk"), repeated=True)


def _delete_repeat(run: Run) -> None:
    """Delete a run and its file because an earlier run holds the same bytes, as after a double click."""
    file = run.file
    run.delete()
    transaction.on_commit(lambda: discard_file(file), robust=True)
    StoredFile.objects.filter(pk=file.pk).delete()
