"""What a team does with its runs: submit, withdraw, describe and download them."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from challenge.models import AuditEntry, Challenge, StoredFile, Task, Team, User
from challenge.policy.users import Person
from challenge.refusals import Conflict, Invalid
from challenge.services.audit import data_details, record
from challenge.services.exports import WillSend, unless_erased
from challenge.services.files import sha256_of
from challenge.services.locks import lock_team
from submissions.models import Run
from submissions.policy import runs as policy
from submissions.policy.answers_seen import had_seen_answers
from submissions.policy.slots import withdrawing_frees_slot
from submissions.services.checks import check_file
from submissions.services.receipts import Receipt, earlier_receipt, mail_receipt
from submissions.services.run_status import decide_status
from submissions.services.uploads import Upload, save_new_run, store_upload

Status = Run.Status


def submit(user: User, task: Task, upload: Upload, arrival: datetime, last_download: int | None = None) -> Receipt:
    """Submit an upload for a user whose team and signatures have not been read yet. See `submit_as`."""
    return submit_as(Person.of(user, task.challenge), task, upload, arrival, last_download)


def submit_as(person: Person, task: Task, upload: Upload, arrival: datetime, last_download: int | None) -> Receipt:
    """Store an upload, check it and give it a status. `arrival` is when its last byte arrived.

    An invalid or late run gets a receipt too, so look at the run's status. An upload that has waited in an inbox comes
    with `last_download`, the id of the site's newest download when it arrived.
    """
    policy.can_upload(person, task, arrival).require()
    team = person.team
    assert person.user is not None and team is not None

    sha256 = sha256_of(upload.content)
    on_time = policy.is_on_time(task, team, arrival)
    after_answers = bool(on_time) and had_seen_answers(task, team, arrival, timezone.now(), last_download)
    if team.runs.filter(file__sha256=sha256).exists():
        _finish_earlier_try(task, team, upload, sha256, arrival)
        if first_receipt := earlier_receipt(task, team, sha256, arrival):
            return _noting_other_declaration(first_receipt, upload)
    _require_description(task.challenge, upload.description)
    if on_time and not after_answers:
        _require_run_left(task, team, arrival)

    run = store_upload(person.user, task, team, upload, arrival)
    run.after_answers = after_answers
    save_new_run(run, upload)
    check = check_file(task, upload.file_name, upload.content, team)
    receipt = decide_status(run, check, arrival)
    if receipt.run.status == Status.OVER_LIMIT:  # Another upload took the last slot meanwhile.
        _require_run_left(receipt.run.task, team, arrival)
        raise Conflict("run_limit", "Your team had no run left for this upload, but has one now. Send it again.")
    return _noting_other_declaration(receipt, upload)


def _noting_other_declaration(receipt: Receipt, upload: Upload) -> Receipt:
    """Return the receipt, marked if it is an earlier run's and the upload declares other resources than that did."""
    if not receipt.repeated:
        return receipt
    same_listed = set(receipt.run.resources.all()) == set(upload.resources)
    same_unlisted = receipt.run.private_resources == upload.private_resources
    return replace(receipt, declaration_ignored=not (same_listed and same_unlisted))


def _finish_earlier_try(task: Task, team: Team, upload: Upload, sha256: str, now: datetime) -> None:
    """Give a status to an interrupted upload of the same bytes. It may have been in time where this one is not."""
    interrupted = team.runs.filter(task=task, file__sha256=sha256, status=Status.RECEIVED)
    if run := interrupted.select_related("file").first():
        check = check_file(task, upload.file_name, upload.content, team)
        decide_status(run, check, now)


def _require_description(challenge: Challenge, description: str) -> None:
    if challenge.require_description and not description.strip():
        raise Invalid("This challenge asks you to describe each run's system. Add a description.")


def _require_run_left(task: Task, team: Team, arrival: datetime) -> None:
    verdict = policy.has_run_left(task, team, arrival)
    if not verdict:
        raise Conflict(verdict.code, verdict.reason)


@transaction.atomic
def withdraw(user: User, run: Run, now: datetime) -> None:
    """Withdraw a counted run for its team, and mail the new receipt."""
    if run.team is not None:
        lock_team(run.team)
    challenge = Challenge.objects.get(pk=run.task.challenge_id)
    run.refresh_from_db()
    policy.can_withdraw(Person.of(user, challenge), run, now).require()
    run.status = Status.WITHDRAWN
    if withdrawing_frees_slot(run.task):
        run.slot = None
    run.save(update_fields=["status", "slot"])
    record(challenge, user, "run withdrawn", run, now)
    mail_receipt(run, now)


@transaction.atomic
def describe(user: User, run: Run, now: datetime, *, description: str, answers: dict[str, Any]) -> None:
    """Replace the run's system description and its answers to the organizers' questions.

    This works after the deadline too. The run's resources cannot be changed, since they decide its track.
    """
    challenge = run.task.challenge
    policy.can_describe(Person.of(user, challenge), run).require()
    _require_description(challenge, description)
    run.description = description
    run.answers = answers
    run.save(update_fields=["description", "answers"])
    record(challenge, user, "run described", run, now)


def start_run_download(person: Person, run: Run, now: datetime, will_send: WillSend = unless_erased) -> StoredFile:
    """Check and log a download of the run, and return its file. A run quotes the notes, so it is guarded like them."""
    policy.can_read_run(person, run, now).require()
    if will_send(run.file):
        details = data_details(run.task.datasets.all())
        record(person.challenge, person.user, AuditEntry.Key.RUN_FETCHED, run, now, details=details)
    return run.file
