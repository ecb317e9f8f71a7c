from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet

from challenge.models import Challenge, Document, Job, StoredFile, User
from challenge.policy.tasks import last_deadline
from challenge.refusals import Conflict, required_reason
from challenge.services.audit import record
from challenge.services.files import discard_file
from challenge.services.locks import lock_as_organizer
from submissions.models import Edition, Rescore, Run
from submissions.policy.results import can_publish, results_are_public

BUSY = Q(work__in=[Job.Work.QUEUED, Job.Work.RUNNING])


def loose_ends(challenge: Challenge, now: datetime) -> list[str]:
    """What archiving cuts short."""
    ends = []
    for task in challenge.tasks.with_parts().filter(practice=False):
        if now < last_deadline(task):
            ends.append(f"“{task}” takes runs until {challenge.local(last_deadline(task))}.")
        elif task.first_run_at and not results_are_public(task, now):
            ends.append(f"The results of “{task}” are not published.")
        elif can_publish(task, now):
            ends.append(f"A correction to the results of “{task}” is not published.")
    return ends


def copies_elsewhere(challenge: Challenge) -> int:
    """How many other challenges hold some of the same texts, which erasing here does not reach."""
    own = Document.objects.filter(version__dataset__challenge=challenge).values("text_hash")
    held = Document.objects.filter(text_hash__in=own, version__file__purged_at=None)
    return held.exclude(version__dataset__challenge=challenge).values("version__dataset__challenge").distinct().count()


def unerased_files(challenge: Challenge) -> QuerySet[StoredFile]:
    return challenge.files.filter(purged_at=None)


def purge(actor: User, challenge: Challenge, now: datetime, reason: str, *, evidence: bool) -> int:
    """Erase the contents of datasets, releases and runs, and if asked signers' PDFs. Returns how many files.

    The challenge is marked first and each file once it is gone, so an interrupted purge can be repeated.
    """
    files = unerased_files(challenge)
    files = files if evidence else files.exclude(purpose=StoredFile.Purpose.EVIDENCE)
    with transaction.atomic():
        challenge = lock_as_organizer(actor, challenge)
        if challenge.status != Challenge.Status.ARCHIVED:
            raise Conflict("not_archived", "Archive the challenge first.")
        require_idle(challenge)
        Challenge.objects.filter(pk=challenge.pk, purged_at=None).update(purged_at=now)
        Run.objects.filter(task__challenge=challenge).update(problems=[])
        subject = "datasets, releases, runs and evidence" if evidence else "datasets, releases and runs"
        record(challenge, actor, "files purged", subject, now, required_reason(reason))
    erased = 0
    for stored in files:
        try:
            discard_file(stored)
        except OSError as error:
            raise Conflict("storage", f"“{stored}” could not be erased: {error.strerror}. Erase again later.") from None
        erased += StoredFile.objects.filter(pk=stored.pk).update(purged_at=now)
    return erased


def require_idle(challenge: Challenge) -> None:
    """Nothing that still needs the files."""
    if Rescore.objects.filter(dataset__challenge=challenge, status=Rescore.Status.OPEN).exists():
        raise Conflict("correction_open", "A gold correction is open. Apply or drop it first.")
    runs = Run.objects.filter(BUSY | Q(status=Run.Status.RECEIVED), task__challenge=challenge)
    if runs.exists() or Edition.objects.filter(BUSY, task__challenge=challenge).exists():
        raise Conflict("busy", "The worker still needs the files, for runs or results. Wait until it has finished.")
