"""Uploads whose standing the worker has to give or revise."""

import logging
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q

import scoring
from challenge.models import Extension
from challenge.outages import outage_behind
from challenge.services.audit import record
from challenge.services.locks import lock_team
from submissions.models import Run
from submissions.policy.runs import free_slots, is_on_time
from submissions.services.runs import check_stored, mail_receipt, queue_scoring, settle

logger = logging.getLogger(__name__)
Status = Run.Status
# Few live requests take this long between storing an upload and checking it, and settling twice is harmless.
INTERRUPTED_AFTER = timedelta(seconds=30)
GIVEN_UP_AFTER = timedelta(minutes=10)
UNCHECKABLE = "The site could not check this file. Tell the organizers, who can upload it for you."


def settle_interrupted(now: datetime) -> None:
    """Finish uploads whose request died after storing them. They keep their time of arrival."""
    waiting = Run.objects.filter(status=Status.RECEIVED, received_at__lt=now - INTERRUPTED_AFTER)
    for run in waiting.select_related("file", "team", "task__challenge"):
        try:
            check = check_stored(run)
        except Exception as error:
            logger.warning("Run %s could not be checked: %s", run.pk, type(error).__name__)
            # It must not hold the results back for ever, but an outage is not its fault.
            if outage_behind(error) or now < run.received_at + GIVEN_UP_AFTER:
                continue
            check = scoring.Check([scoring.Problem("error", None, None, UNCHECKABLE, "not-checked")], 0)
        # Its sender saw no answer, so even a refusal is mailed.
        if (settled := settle(run, check, now).run).status in (Status.INVALID, Status.OVER_LIMIT):
            mail_receipt(settled, now)


def count_no_longer_late(now: datetime) -> None:
    """A late run whose deadline has since moved past it arrived in time after all."""
    extended = Extension.objects.filter(task=OuterRef("task"), team=OuterRef("team"), until__gt=OuterRef("received_at"))
    for run in Run.objects.filter(Q(received_at__lt=F("task__due__at")) | Exists(extended), status=Status.LATE):
        _count(run, now)


@transaction.atomic
def _count(run: Run, now: datetime) -> None:
    assert run.team is not None
    team = lock_team(run.team)
    run.refresh_from_db()
    if run.status != Status.LATE or not is_on_time(run.task, team, run.received_at):
        return
    if team.runs.filter(task=run.task, status=Status.COUNTED, file__sha256=run.file.sha256).exists():
        run.status, run.status_reason = Status.WITHDRAWN, "The same file was sent again, and counts."
    elif slots := free_slots(run.task, team):
        run.status, run.slot, run.status_reason = Status.COUNTED, slots[0], "The deadline was moved."
    else:
        run.status, run.status_reason = Status.WITHDRAWN, "The deadline was moved, but no slot was free."
    run.save()
    record(run.task.challenge, None, f"run {run.status}", run, now, run.status_reason)
    mail_receipt(run, now)
    if run.status == Status.COUNTED:
        queue_scoring(run, now)
