"""New versions of a dataset. Where runs were scored on it, they are rescored as a batch to inspect first."""

from collections.abc import Callable
from datetime import datetime
from typing import IO

from django.db import transaction
from django.db.models import QuerySet

import scoring
from challenge.models import Dataset, DatasetVersion, Job, Task, User
from challenge.policy.setup_items import can_edit_setup
from challenge.refusals import Conflict, Invalid, required_reason
from challenge.services.audit import record
from challenge.services.datasets import add_version, gold_versions, load_gold, use_version
from challenge.services.declarations import declared_parts
from challenge.services.jobs import JobKind
from challenge.services.locks import lock_as_organizer
from challenge.services.timeline import editing
from submissions.models import Rescore, RescoreItem, Run
from submissions.services.evaluations import SCORING, evaluate


@transaction.atomic
def upload_version(
    actor: User | None,
    dataset: Dataset,
    file_name: str,
    content: IO[bytes],
    now: datetime,
    note: str,
    declaration: scoring.Declaration | None = None,
) -> Rescore | None:
    """Add a version of the dataset, and return the correction to inspect.

    If no task on the dataset has runs yet, the version is put to use at once and the result is None. Without a
    declaration, the file is read by that of the version in use.
    """
    challenge = lock_as_organizer(actor, dataset.challenge)
    can_edit_setup(challenge).require()
    note = required_reason(note)
    dataset.refresh_from_db()
    if Rescore.objects.filter(dataset__challenge=challenge, status=Rescore.Status.OPEN).exists():
        raise Conflict("correction_open", "Another gold correction is open. Apply or drop it first.")
    if declaration is None:
        declaration = declared_parts(dataset.version)
    version = add_version(dataset, file_name, content, now, note, declaration)
    if version == dataset.current:
        raise Invalid("This file is the version already in use. Choose the corrected one.")

    has_runs = dataset.tasks.exclude(first_run_at=None).exists()
    if not has_runs:
        with editing(actor, challenge, now, "dataset replaced", note) as edit:
            edit.subject = str(version)
            use_version(version, now)
        return None

    for task in dataset.tasks.all():
        load_gold(task, _gold_with(version, task))  # Refuses a version that one of the tasks cannot read.
    rescore = Rescore.objects.create(dataset=dataset, version=version, created_at=now)
    for run in _affected_runs(rescore):
        item = rescore.items.create(run=run, before_id=run.evaluation_id)
        RESCORING.enqueue(item, now)
    record(challenge, actor, "correction started", rescore, now, note)
    return rescore


def _gold_with(version: DatasetVersion, task: Task) -> list[DatasetVersion]:
    """Return the task's gold, with `version` in place of its dataset's current one."""
    versions = []
    for current in gold_versions(task):
        if current.dataset_id == version.dataset_id:
            versions.append(version)
        else:
            versions.append(current)
    return versions


def _affected_runs(rescore: Rescore) -> QuerySet[Run]:
    return Run.objects.scorable().filter(task__datasets=rescore.dataset)


def _score_item(item: RescoreItem) -> Callable[[], None]:
    """Score a run against the corrected gold, and return the function that saves this beside its current score."""
    corrected_gold = _gold_with(item.rescore.version, item.run.task)
    save_evaluation = evaluate(item.run, corrected_gold)

    def keep_as_candidate() -> None:
        evaluation = save_evaluation()
        RescoreItem.objects.filter(pk=item.pk).update(after=evaluation)

    return keep_as_candidate


# Stored queue messages hold this path, so it must not change.
RESCORING = JobKind("submissions.services.rescoring.RESCORING", RescoreItem, _score_item)


def _close(rescore: Rescore, status: str, now: datetime) -> None:
    """Mark the correction applied or dropped. Refuse if it is already closed."""
    still_open = Rescore.objects.filter(pk=rescore.pk, status=Rescore.Status.OPEN)
    closed = still_open.update(status=status, closed_at=now)
    if not closed:
        raise Conflict("correction_closed", "This correction was already applied or dropped.")


def apply_rescore(actor: User | None, rescore: Rescore, now: datetime) -> None:
    """Put the corrected version to use, and make each run's new score its current one."""
    challenge = rescore.dataset.challenge
    with editing(actor, challenge, now, "correction applied", rescore.version.note, rescored=True) as edit:
        edit.subject = str(rescore)
        _close(rescore, Rescore.Status.APPLIED, now)
        runs = _affected_runs(rescore)
        if missing := rescore.items.filter(after=None, run__in=runs).count():
            raise Conflict(
                "not_rescored",
                f"{missing} runs have no new score. Wait for the worker; disqualify a run that cannot be scored, "
                "or drop the correction.",
            )
        use_version(rescore.version, now)
        new_evaluation_ids = dict(rescore.items.values_list("run_id", "after_id"))
        for run in runs:
            # Marking the job done takes the lease from a worker that is still scoring against the old gold.
            evaluation_id = new_evaluation_ids.get(run.pk)
            Run.objects.filter(pk=run.pk).update(evaluation=evaluation_id, work=Job.Work.DONE, error="")
            if run.pk not in new_evaluation_ids:  # It came after the correction was started.
                SCORING.enqueue(run, now)


@transaction.atomic
def drop_rescore(actor: User | None, rescore: Rescore, now: datetime, reason: str) -> None:
    """Close the correction without changing any score, and cancel the scoring that has not started."""
    challenge = lock_as_organizer(actor, rescore.dataset.challenge)
    _close(rescore, Rescore.Status.DROPPED, now)
    rescore.items.filter(work=Job.Work.QUEUED).update(work=Job.Work.NONE)
    record(challenge, actor, "correction dropped", rescore, now, required_reason(reason))
