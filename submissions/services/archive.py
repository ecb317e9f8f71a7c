"""Archiving a challenge, and erasing its protected files."""

from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet

from challenge.models import AuditEntry, Challenge, Job, StoredFile, User
from challenge.refusals import Conflict, required_reason
from challenge.services.audit import record
from challenge.services.erasing import erase_unneeded_files
from challenge.services.locks import lock_as_organizer
from challenge.services.pages import erase_participants_pages
from challenge.services.status import set_status
from submissions.models import Edition, Judging, Rescore, Run, ScoreImport
from submissions.services.inbox import erase_uploads
from submissions.services.inbox_reports import refuse_while_uploads_wait

QUEUED_OR_RUNNING = Q(work__in=[Job.Work.QUEUED, Job.Work.RUNNING])


class Erasure(NamedTuple):
    """How many of the challenge's files were erased, and a sentence for each thing that remains."""

    file_count: int
    remainder: list[str]


@transaction.atomic
def archive_challenge(actor: User, challenge: Challenge, now: datetime, reason: str, *, before_purge: bool) -> None:
    """Archive a public challenge. With `before_purge`, refuse if its files could not be erased next."""
    refuse_while_uploads_wait(challenge, now)  # An archived challenge would refuse them.
    set_status(actor, challenge, Challenge.Status.ARCHIVED, now, reason, was=Challenge.Status.PUBLIC)
    if before_purge:
        _refuse_if_files_are_needed(challenge)


def unerased_files(challenge: Challenge) -> QuerySet[StoredFile]:
    """Return the files that erasing has yet to take. The logo and the public pages keep their images."""
    return challenge.files.filter(purged_at=None).exclude(purpose=StoredFile.Purpose.IMAGE)


def has_more_to_erase(challenge: Challenge) -> bool:
    """Whether erasing has not been done, has spared the evidence, or has left something."""
    return not challenge.purged_at or bool(challenge.purge_remainder) or unerased_files(challenge).exists()


def purge(actor: User, challenge: Challenge, now: datetime, reason: str, *, evidence: bool) -> Erasure:
    """Erase all that the challenge has stored, with signers' PDFs only if `evidence`.

    The rows are marked first, so nothing reads a file that is going. Until the storage has done its part, the challenge
    says that erasing has not finished, and it can be repeated.
    """
    files = unerased_files(challenge)
    if evidence:
        subject = "datasets, releases, runs and evidence"
    else:
        subject = "datasets, releases and runs"
        files = files.exclude(purpose=StoredFile.Purpose.EVIDENCE)

    with transaction.atomic():
        challenge = lock_as_organizer(actor, challenge)
        if challenge.status != Challenge.Status.ARCHIVED:
            raise Conflict("not_archived", "Archive the challenge first.")
        refuse_while_uploads_wait(challenge, now)
        _refuse_if_files_are_needed(challenge)
        challenge.purged_at = challenge.purged_at or now
        challenge.purge_remainder = ["Erasing has not finished."]
        challenge.save(update_fields=["purged_at", "purge_remainder"])
        file_count = files.update(purged_at=now)
        file_count += erase_participants_pages(challenge, now)
        Run.objects.filter(task__challenge=challenge).update(problems=[])  # They may quote notes.
        Judging.objects.filter(run__task__challenge=challenge).update(cause="", output="")  # So may these.
        imports = ScoreImport.objects.filter(task__challenge=challenge)
        imports.update(problems=[])
        imports.filter(status=ScoreImport.Status.OPEN).update(status=ScoreImport.Status.DROPPED, closed_at=now)
        challenge.dataset_jobs.all().delete()  # So may these.
        challenge.inquiries.all().delete()  # And these.
        record(challenge, actor, AuditEntry.Key.ERASED, subject, now, required_reason(reason))

    erase_uploads(challenge.slug)
    challenge.purge_remainder = erase_unneeded_files(challenge)
    challenge.save(update_fields=["purge_remainder"])
    return Erasure(file_count, challenge.purge_remainder)


def _refuse_if_files_are_needed(challenge: Challenge) -> None:
    """Refuse while a correction is open, or the worker has runs or editions to finish."""
    if Rescore.objects.of(challenge).open().exists():
        raise Conflict("correction_open", "A gold correction is open, or one of a scorer. Apply or drop it first.")
    runs = Run.objects.filter(QUEUED_OR_RUNNING | Q(status=Run.Status.RECEIVED), task__challenge=challenge)
    editions = Edition.objects.filter(QUEUED_OR_RUNNING, task__challenge=challenge)
    if runs.exists() or editions.exists():
        raise Conflict("busy", "The worker still needs the files, for runs or results. Wait until it has finished.")
