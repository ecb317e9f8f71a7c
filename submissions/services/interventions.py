"""What organizers do to runs. Each needs a reason, and none counts a run made with the answers at hand."""

from datetime import datetime

from django.db import transaction

from challenge.models import Job, Task, Team, User
from challenge.policy.challenges import can_organize
from challenge.policy.releases import PURGED
from challenge.policy.teams import is_approved
from challenge.policy.timeline import can_still_compete
from challenge.policy.users import Person
from challenge.refusals import Conflict, Invalid, required_reason
from challenge.services.audit import record
from challenge.services.datasets import refuse_errors
from challenge.services.locks import lock_as_organizer, lock_team
from submissions.models import Run
from submissions.policy.runs import free_slots
from submissions.services.checks import check_file
from submissions.services.runs import Upload, mail_receipt, queue_scoring, save_new, store

Status = Run.Status


def _locked(actor: User, run: Run, *statuses: str) -> Run:
    lock_as_organizer(actor, run.task.challenge)
    if run.team is not None:
        lock_team(run.team)
    run = Run.objects.select_for_update().get(pk=run.pk)
    if run.status not in statuses:
        raise Conflict("wrong_status", f"{run} is “{run.get_status_display().lower()}”, so this does not apply to it.")
    return run


def _conclude(actor: User, run: Run, action: str, now: datetime, reason: str) -> None:
    run.status_reason = required_reason(reason)
    run.save()
    record(run.task.challenge, actor, action, run, now, reason)
    if run.team is not None:
        mail_receipt(run, now)


def _count(run: Run) -> None:
    assert run.team is not None
    is_approved(run.team).require()
    can_still_compete(run.task, run.team, run.received_at).require()
    if not (slots := free_slots(run.task, run.team)):
        raise Conflict("run_limit", f"Team “{run.team}” has no free slot on this task. Give one back first.")
    run.status, run.slot = Status.COUNTED, slots[0]


@transaction.atomic
def admit(actor: User, run: Run, now: datetime, reason: str) -> None:
    run = _locked(actor, run, Status.LATE, Status.OVER_LIMIT)
    _count(run)
    _conclude(actor, run, "run admitted", now, reason)
    queue_scoring(run, now)


@transaction.atomic
def give_back_slot(actor: User, run: Run, now: datetime, reason: str) -> None:
    run = _locked(actor, run, Status.COUNTED, Status.WITHDRAWN, Status.DISQUALIFIED)
    if run.slot is None:
        raise Conflict("no_slot", f"{run} holds no slot.")
    run.status, run.slot = Status.WITHDRAWN if run.status == Status.COUNTED else run.status, None
    _conclude(actor, run, "slot given back", now, reason)


@transaction.atomic
def disqualify(actor: User, run: Run, now: datetime, reason: str) -> None:
    """The run keeps its slot. For a baseline this takes it out of the results."""
    run = _locked(actor, run, Status.COUNTED, Status.BASELINE)
    run.status = Status.DISQUALIFIED
    _conclude(actor, run, "run disqualified", now, reason)


@transaction.atomic
def reinstate(actor: User, run: Run, now: datetime, reason: str) -> None:
    run = _locked(actor, run, Status.DISQUALIFIED)
    if run.team is None:
        run.status = Status.BASELINE
    else:
        run.slot = None
        run.save(update_fields=["slot"])
        _count(run)
    _conclude(actor, run, "run reinstated", now, reason)
    queue_scoring(run, now)  # The gold may have been corrected meanwhile.


@transaction.atomic
def reclassify(actor: User, run: Run, track: str, now: datetime, reason: str) -> None:
    """An empty `track` goes back to the one that the run's resources give."""
    run = _locked(actor, run, *Status.values)
    if not run.task.challenge.has_tracks or track not in ("", Run.Track.PUBLIC, Run.Track.PRIVATE):
        raise Invalid("Choose the public or the private track, in a challenge that has a cut-off for resources.")
    run.track_override = track
    run.save(update_fields=["track_override"])
    subject = f"{run} to {track or 'its declared track'}"
    record(run.task.challenge, actor, "run reclassified", subject, now, required_reason(reason))


@transaction.atomic
def retry_scoring(actor: User, run: Run, now: datetime) -> None:
    run = _locked(actor, run, Status.COUNTED, Status.UNOFFICIAL, Status.BASELINE)
    if run.work != Job.Work.FAILED:
        raise Conflict("not_failed", f"The scoring of {run} has not failed.")
    queue_scoring(run, now)
    record(run.task.challenge, actor, "scoring retried", run, now)


def upload_as_organizer(actor: User, task: Task, team: Team | None, upload: Upload, now: datetime, reason: str) -> Run:
    """A counted run for a team, before or after its deadline; or, with no team, an unranked baseline."""
    can_organize(Person.of(actor, task.challenge)).require()
    if task.challenge.purged_at:
        PURGED.require()
    required_reason(reason)
    check = check_file(task, upload.file_name, upload.content)
    refuse_errors(upload.file_name, check.problems)
    run = store(actor, task, team, upload, now)
    run.problems = [problem.as_dict() for problem in check.problems]
    with transaction.atomic():
        run.task = lock_as_organizer(actor, task.challenge).tasks.with_parts().get(pk=task.pk)
        if team is None:
            run.status = Status.BASELINE
        else:
            run.team = lock_team(team)
            if twin := team.runs.filter(task=task, status=Status.COUNTED, file__sha256=run.file.sha256).first():
                raise Conflict("repeated", f"The team already has these bytes as {twin}.")
            _count(run)
        save_new(run, upload)
        _conclude(actor, run, "run uploaded for a team" if team else "baseline added", now, reason)
        queue_scoring(run, now)
    return run
