"""A team's uploads: stored first, then checked, then given their standing under a lock on the team."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import IO, Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.template.defaultfilters import filesizeformat

import scoring
from challenge.models import Challenge, Resource, StoredFile, Task, Team, User
from challenge.policy.users import Person
from challenge.refusals import Conflict, Invalid
from challenge.services.audit import record
from challenge.services.exports import RUN_FETCHED
from challenge.services.files import discard_file, sha256_of, write_file
from challenge.services.locks import lock_team
from challenge.services.mail import queue_mail, team_emails
from submissions.models import Run
from submissions.policy import runs as policy
from submissions.policy.tracks import track_of
from submissions.services.checks import check_file
from submissions.services.evaluations import SCORING

Status = Run.Status


@dataclass(frozen=True)
class Upload:
    """A file and what its sender says about it."""

    file_name: str
    content: IO[bytes]
    name: str = ""
    description: str = ""
    answers: dict[str, Any] = field(default_factory=dict)
    resources: Sequence[Resource] = ()
    private_resources: str = ""


@dataclass(frozen=True)
class Receipt:
    run: Run
    repeated: bool = False


def submit(user: User, task: Task, upload: Upload, arrival: datetime) -> Receipt:
    """Take an upload whose last byte arrived at `arrival`. The run may turn out invalid or late; see its status."""
    person = Person.of(user, task.challenge)
    policy.can_upload(person, task, arrival).require()
    team = person.team
    assert team is not None
    sha256 = sha256_of(upload.content)
    on_time = policy.is_on_time(task, team, arrival)
    # An earlier try that is stored but unsettled may have been in time where this one is not.
    unsettled = team.runs.filter(task=task, file__sha256=sha256, status=Status.RECEIVED).select_related("file")
    if not on_time and (earlier := unsettled.first()):
        settle(earlier, check_file(task, upload.file_name, upload.content), arrival)
    if first := _same_bytes(task, team, sha256, arrival).first():
        return Receipt(first, repeated=True)
    _require_description(task.challenge, upload.description)
    if on_time and not policy.free_slots(task, team):
        raise _over_limit(task)
    run = store(user, task, team, upload, arrival)
    save_new(run, upload)
    receipt = settle(run, check_file(task, upload.file_name, upload.content), arrival)
    if receipt.run.status == Status.OVER_LIMIT:
        raise _over_limit(task)
    return receipt


def _require_description(challenge: Challenge, description: str) -> None:
    if challenge.require_description and not description.strip():
        raise Invalid("This challenge asks you to describe each run's system. Add a description.")


def _over_limit(task: Task) -> Conflict:
    verdict = policy.limit_reached(task)
    return Conflict(verdict.code, verdict.reason)


def _same_bytes(task: Task, team: Team, sha256: str, arrival: datetime) -> QuerySet[Run]:
    """Earlier uploads whose receipt answers this one too. A late one does not once the team has been extended."""
    statuses = [Status.COUNTED, Status.DISQUALIFIED, Status.UNOFFICIAL]
    if not policy.is_on_time(task, team, arrival) and not policy.takes_unofficial_runs(task, arrival):
        statuses.append(Status.LATE)
    return Run.objects.filter(task=task, team=team, file__sha256=sha256, status__in=statuses).order_by("slot", "pk")


def store(user: User, task: Task, team: Team | None, upload: Upload, arrival: datetime) -> Run:
    """Make the file durable, and return its run for `save_new`."""
    if upload.content.seek(0, 2) > settings.LIMITS.upload_bytes:
        limit = filesizeformat(settings.LIMITS.upload_bytes)
        raise Invalid(f"The file is larger than {limit}. Zip only the annotation files.", code="too_large")
    return Run(
        task=task,
        team=team,
        uploaded_by=user,
        file=write_file(task.challenge, StoredFile.Purpose.RUN, upload.file_name, upload.content),
        received_at=arrival,
        name=upload.name,
        description=upload.description,
        answers=upload.answers,
        private_resources=upload.private_resources,
    )


@transaction.atomic
def save_new(run: Run, upload: Upload) -> None:
    run.file.save()
    run.save()
    if upload.resources:
        run.resources.set(upload.resources)


@transaction.atomic
def settle(run: Run, check: scoring.Check, now: datetime) -> Receipt:
    """Give a stored and checked upload its standing. Only here does a team's own upload take a slot."""
    assert run.team is not None
    team = lock_team(run.team)
    stored = Run.objects.filter(pk=run.pk)
    if not stored.filter(status=Status.RECEIVED).exists():  # Settled meanwhile, as an interrupted upload.
        if settled := stored.first():
            return Receipt(settled)
        return Receipt(
            team.runs.with_receipt().filter(task=run.task, file__sha256=run.file.sha256).latest("pk"), repeated=True
        )
    task = run.task = run.task.challenge.tasks.with_parts().get(pk=run.task_id)
    if first := _same_bytes(task, team, run.file.sha256, run.received_at).first():
        _forget_repeat(run)
        return Receipt(first, repeated=True)
    run.problems = [problem.as_dict() for problem in check.problems]
    if not check.ok:
        run.status = Status.INVALID
    elif not policy.is_on_time(task, team, run.received_at):
        run.status = Status.UNOFFICIAL if policy.takes_unofficial_runs(task, run.received_at) else Status.LATE
    elif slots := policy.free_slots(task, team):
        run.status, run.slot = Status.COUNTED, slots[0]
    else:
        run.status = Status.OVER_LIMIT
    run.save()
    if run.status in (Status.COUNTED, Status.UNOFFICIAL):
        queue_scoring(run, now)
    if run.status in (Status.COUNTED, Status.UNOFFICIAL, Status.LATE):
        record(task.challenge, run.uploaded_by, f"run {run.status}", run, now)
        mail_receipt(run, now)
    return Receipt(run)


def _forget_repeat(run: Run) -> None:
    """A double click: the first run holds the same bytes."""
    file = run.file
    run.delete()
    transaction.on_commit(lambda: discard_file(file), robust=True)
    StoredFile.objects.filter(pk=file.pk).delete()


def queue_scoring(run: Run, now: datetime) -> None:
    Task.objects.filter(pk=run.task_id, first_run_at=None).update(first_run_at=run.received_at)
    if run.status == Status.COUNTED and not run.task.practice:
        Team.objects.filter(pk=run.team_id or 0, first_run_at=None).update(first_run_at=run.received_at)
    SCORING.enqueue(run, now)


def mail_receipt(run: Run, now: datetime) -> None:
    assert run.team is not None
    challenge = run.task.challenge
    queue_mail(
        challenge,
        f"run:{run.pk}:{run.status}:{run.slot}",
        team_emails(run.team),
        "receipt",
        now,
        run=run,
        track=track_of(run, challenge),
    )


def check_stored(run: Run) -> scoring.Check:
    with run.file.open() as content:
        return check_file(run.task, run.file.name, content)


@transaction.atomic
def withdraw(user: User, run: Run, now: datetime) -> None:
    if run.team is not None:
        lock_team(run.team)
    challenge = Challenge.objects.get(pk=run.task.challenge_id)
    run.refresh_from_db()
    policy.can_withdraw(Person.of(user, challenge), run, now).require()
    # With live feedback the team has seen the score, so the slot stays used.
    run.status, run.slot = Status.WITHDRAWN, run.slot if run.task.is_live else None
    run.save(update_fields=["status", "slot"])
    record(challenge, user, "run withdrawn", run, now)
    mail_receipt(run, now)


@transaction.atomic
def describe(user: User, run: Run, now: datetime, *, description: str, answers: dict[str, Any]) -> None:
    """The system description can be completed after the deadline. Resources, which decide the track, cannot."""
    challenge = run.task.challenge
    policy.can_describe(Person.of(user, challenge), run).require()
    _require_description(challenge, description)
    run.description, run.answers = description, answers
    run.save(update_fields=["description", "answers"])
    record(challenge, user, "run described", run, now)


def start_run_download(person: Person, run: Run, now: datetime) -> StoredFile:
    """A run quotes the notes, so fetching one is checked and logged like fetching them."""
    policy.can_read_run(person, run).require()
    if not run.file.purged_at:
        record(person.challenge, person.user, RUN_FETCHED, run, now)
    return run.file
