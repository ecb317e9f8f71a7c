"""What organizers do to runs. Each is audited, and none counts a run made with the answers at hand."""

from collections.abc import Collection
from datetime import datetime

from django.db import transaction

from challenge.models import AuditEntry, Job, Task, Team, User
from challenge.policy.challenges import can_organize
from challenge.policy.extensions import can_still_compete
from challenge.policy.releases import PURGED
from challenge.policy.teams import is_approved
from challenge.policy.users import Person
from challenge.refusals import Conflict, Invalid, required_reason
from challenge.services.audit import record
from challenge.services.datasets import refuse_errors
from challenge.services.locks import lock_as_organizer, lock_team
from submissions.models import Run
from submissions.models.runs import SCORABLE_STATUSES
from submissions.policy import interventions as policy
from submissions.policy.archive import can_be_scored
from submissions.policy.slots import counted_run_with_same_file
from submissions.services.checks import check_file
from submissions.services.evaluations import queue_scoring
from submissions.services.receipts import mail_receipt
from submissions.services.slots import take_slot
from submissions.services.uploads import Upload, save_new_run, store_upload

Status = Run.Status


@transaction.atomic
def admit(actor: User, run: Run, now: datetime, reason: str) -> None:
    """Count a run that was late or over the limit."""
    run = _lock_run(actor, run, policy.CAN_BE_ADMITTED)
    can_be_scored(run).require()
    _count_or_refuse(run)
    _save_and_report(actor, run, "run admitted", now, reason)
    queue_scoring(run, now)


@transaction.atomic
def give_back_slot(actor: User, run: Run, now: datetime, reason: str) -> None:
    """Free the run's slot for another upload. A counted run becomes withdrawn."""
    run = _lock_run(actor, run, policy.CAN_HOLD_A_SLOT)
    if run.slot is None:
        raise Conflict("no_slot", f"{run} holds no slot.")
    run.slot = None
    if run.status == Status.COUNTED:
        run.status = Status.WITHDRAWN
    _save_and_report(actor, run, AuditEntry.Key.SLOT_GIVEN_BACK, now, reason)


@transaction.atomic
def disqualify(actor: User, run: Run, now: datetime, reason: str) -> None:
    """Take a counted run or a baseline out of the results. A team's run keeps its slot."""
    run = _lock_run(actor, run, policy.CAN_BE_DISQUALIFIED)
    run.status = Status.DISQUALIFIED
    _save_and_report(actor, run, "run disqualified", now, reason)


@transaction.atomic
def reinstate(actor: User, run: Run, now: datetime, reason: str) -> None:
    """Undo a disqualification, or the giving back of a counted run's slot."""
    run = _lock_run(actor, run, policy.CAN_BE_REINSTATED)
    if not policy.was_taken_out(run):
        raise Conflict("withdrawn", f"No organizer took {run} out: it was withdrawn, and that stands.")
    can_be_scored(run).require()
    if run.team is None:
        run.status = Status.BASELINE
    else:
        if other := counted_run_with_same_file(run):
            raise Conflict("repeated", f"The team already has these bytes as {other}.")
        # If it still holds a slot, it frees that first, so that there is one to take.
        run.slot = None
        run.save(update_fields=["slot"])
        _count_or_refuse(run)
    _save_and_report(actor, run, "run reinstated", now, reason)
    queue_scoring(run, now)  # The gold may have been corrected meanwhile.


@transaction.atomic
def reclassify(actor: User, run: Run, track: str, now: datetime, reason: str) -> None:
    """Put the run in a track. An empty `track` goes back to the one that the run's resources give."""
    run = _lock_run(actor, run, Status.values)
    if not run.task.challenge.has_tracks or track not in ("", Run.Track.PUBLIC, Run.Track.PRIVATE):
        raise Invalid("Choose the public or the private track, in a challenge that has a cut-off for resources.")
    run.track_override = track
    run.save(update_fields=["track_override"])
    subject = f"{run} to {track or 'its declared track'}"
    record(run.task.challenge, actor, "run reclassified", subject, now, required_reason(reason))


@transaction.atomic
def retry_scoring(actor: User, run: Run, now: datetime) -> None:
    """Queue a run again whose scoring has failed."""
    run = _lock_run(actor, run, SCORABLE_STATUSES)
    can_be_scored(run).require()
    if run.work != Job.Work.FAILED:
        raise Conflict("not_failed", f"The scoring of {run} has not failed.")
    queue_scoring(run, now)
    record(run.task.challenge, actor, "scoring retried", run, now)


def upload_as_organizer(actor: User, task: Task, team: Team | None, upload: Upload, now: datetime, reason: str) -> Run:
    """Add a counted run for a team, before or after its deadline. With no team, add an unranked baseline."""
    can_organize(Person.of(actor, task.challenge)).require()
    if task.challenge.purged_at:
        PURGED.require()
    required_reason(reason)
    check = check_file(task, upload.file_name, upload.content)
    refuse_errors(upload.file_name, check.problems)
    run = store_upload(actor, task, team, upload, now)
    run.problems = [problem.as_dict() for problem in check.problems]
    with transaction.atomic():
        challenge = lock_as_organizer(actor, task.challenge)
        run.task = challenge.tasks.with_related().get(pk=task.pk)
        if team is None:
            run.status = Status.BASELINE
            action = "baseline added"
        else:
            run.team = lock_team(team)
            if earlier := counted_run_with_same_file(run):
                raise Conflict("repeated", f"The team already has these bytes as {earlier}.")
            _count_or_refuse(run)
            action = "run uploaded for a team"
        save_new_run(run, upload)
        _save_and_report(actor, run, action, now, reason)
        queue_scoring(run, now)
    return run


def _lock_run(actor: User, run: Run, allowed_statuses: Collection[str]) -> Run:
    """Lock the challenge, the team and the run, and return the run as it now is. Refuse any other status."""
    lock_as_organizer(actor, run.task.challenge)
    if run.team is not None:
        lock_team(run.team)
    run = Run.objects.select_for_update().get(pk=run.pk)
    if run.status not in allowed_statuses:
        raise Conflict("wrong_status", f"{run} is “{run.get_status_display().lower()}”, so this does not apply to it.")
    return run


def _count_or_refuse(run: Run) -> None:
    """Give the run a slot, if its team is approved, could still compete when the run arrived, and has one free."""
    assert run.team is not None
    is_approved(run.team).require()
    if run.after_answers:
        raise Conflict("has_answers", f"{run} was sent after its team had seen the answers or the results.")
    can_still_compete(run.task, run.team, run.received_at).require()
    if not take_slot(run):
        raise Conflict("run_limit", f"Team “{run.team}” has no free slot on this task. Give one back first.")


def _save_and_report(actor: User, run: Run, action: str, now: datetime, reason: str) -> None:
    """Save the run with the organizer's reason, write the audit entry, and mail the team its new receipt."""
    run.status_reason = required_reason(reason)
    run.save()
    record(run.task.challenge, actor, action, run, now, reason)
    if run.team is not None:
        mail_receipt(run, now, again=True)
