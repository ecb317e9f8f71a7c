"""Hands edits with large datasets to the worker, and keeps what came of them for the organizer to read."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import IO, Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils.module_loading import import_string

from challenge.models import Challenge, DatasetJob, Job, StoredFile, User
from challenge.policy.setup_items import can_edit_setup
from challenge.refusals import Invalid, Refusal
from challenge.services.files import delete_files, erasing_rolled_back_files, write_file
from challenge.services.jobs import JobKind
from challenge.services.locks import lock_as_organizer
from challenge.services.steps import listening_to_steps

# How long an ended job stays on the list of datasets.
KEPT_FOR = timedelta(days=1)


class Outcome(NamedTuple):
    """What an action has done: a sentence, the page on which to go on, and the edit's warnings."""

    message: str
    next_url: str
    warnings: Sequence[str] = ()


def queue_dataset_job(
    actor: User,
    challenge: Challenge,
    title: str,
    action: str,
    arguments: dict[str, Any],
    now: datetime,
    upload: tuple[str, IO[bytes]] | None = None,
) -> DatasetJob:
    """Have the worker call the function at the path `action` with the job. `upload` is a file's name and content."""
    file = None
    if upload:
        file = write_file(challenge, StoredFile.Purpose.WAITING, *upload)
    with transaction.atomic():
        can_edit_setup(lock_as_organizer(actor, challenge)).require()
        if file:
            file.save()
        job = challenge.dataset_jobs.create(
            actor=actor, title=title, action=action, arguments=arguments, file=file, created_at=now
        )
        READING.enqueue(job, now)
    return job


def _perform(job: DatasetJob) -> Callable[[], None]:
    """Make the job's edit, which commits by itself, and return the function that saves what came of it."""
    row = DatasetJob.objects.filter(pk=job.pk)

    def show_step(step: str) -> None:
        row.update(step=step)

    try:
        with listening_to_steps(show_step), erasing_rolled_back_files():
            ending = import_string(job.action)(job)._asdict()
    except Invalid as invalid:
        ending = {"refusal": invalid.causes}
    except Refusal as refusal:
        ending = {"refusal": [refusal.detail]}

    def save_ending() -> None:
        row.update(step="", **ending)
        if "form" not in job.arguments:  # A form that waits still needs its files.
            _delete_uploads(row)

    return save_ending


# Stored queue messages hold this path, so it must not change.
READING = JobKind("challenge.services.dataset_jobs.READING", DatasetJob, _perform)


def forget_old_jobs(now: datetime) -> None:
    """Delete the jobs that ended long enough ago, with any uploads that they still have."""
    old = DatasetJob.objects.filter(work__in=[Job.Work.DONE, Job.Work.FAILED], created_at__lt=now - KEPT_FOR)
    if old.exists():
        with transaction.atomic():
            _delete_uploads(old)
            old.delete()


def _delete_uploads(jobs: QuerySet[DatasetJob]) -> None:
    file_ids = list(jobs.exclude(file=None).values_list("file", flat=True))
    delete_files(StoredFile.objects.filter(pk__in=file_ids))
