"""Archiving a challenge, and erasing its protected files."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet

from challenge.models import Challenge, Job, StoredFile, User
from challenge.refusals import Conflict, required_reason
from challenge.services.audit import record
from challenge.services.files import discard_file
from challenge.services.locks import lock_as_organizer
from challenge.services.status import set_status
from submissions.models import Edition, Rescore, Run

QUEUED_OR_RUNNING = Q(work__in=[Job.Work.QUEUED, Job.Work.RUNNING])


@transaction.atomic
def archive_challenge(actor: User, challenge: Challenge, now: datetime, reason: str, *, before_purge: bool) -> None:
    """Archive a public challenge. With `before_purge`, refuse if its files could not be erased next."""
    set_status(actor, challenge, Challenge.Status.ARCHIVED, now, reason, was=Challenge.Status.PUBLIC)
    if before_purge:
        _refuse_if_files_are_needed(challenge)


def unerased_files(challenge: Challenge) -> QuerySet[StoredFile]:
    return challenge.files.filter(purged_at=None)


def purge(actor: User, challenge: Challenge, now: datetime, reason: str, *, evidence: bool) -> int:
    """Erase the contents of datasets, releases and runs, and with `evidence` signers' PDFs. Return how many files.

    The challenge is marked first and each file once it is gone, so an interrupted purge can be repeated.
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
        _refuse_if_files_are_needed(challenge)
        Challenge.objects.filter(pk=challenge.pk, purged_at=None).update(purged_at=now)
        Run.objects.filter(task__challenge=challenge).update(problems=[])  # They may quote notes.
        record(challenge, actor, "files purged", subject, now, required_reason(reason))

    erased = 0
    for stored in files:
        try:
            discard_file(stored)
        except OSError as error:
            raise Conflict("storage", f"“{stored}” could not be erased: {error.strerror}. Erase again later.") from None
        erased += StoredFile.objects.filter(pk=stored.pk).update(purged_at=now)
    return erased


def _refuse_if_files_are_needed(challenge: Challenge) -> None:
    """Refuse while a gold correction is open, or the worker has runs or editions to finish."""
    if Rescore.objects.filter(dataset__challenge=challenge, status=Rescore.Status.OPEN).exists():
        raise Conflict("correction_open", "A gold correction is open. Apply or drop it first.")
    runs = Run.objects.filter(QUEUED_OR_RUNNING | Q(status=Run.Status.RECEIVED), task__challenge=challenge)
    editions = Edition.objects.filter(QUEUED_OR_RUNNING, task__challenge=challenge)
    if runs.exists() or editions.exists():
        raise Conflict("busy", "The worker still needs the files, for runs or results. Wait until it has finished.")
