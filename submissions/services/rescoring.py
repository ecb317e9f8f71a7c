"""New versions of a dataset. Where runs were scored on it, they are rescored as a batch to inspect first."""

from collections.abc import Callable
from datetime import datetime
from typing import IO

from django.db import transaction
from django.db.models import QuerySet

from challenge.models import Dataset, DatasetVersion, Job, Task, User
from challenge.refusals import Conflict, Invalid, required_reason
from challenge.services.audit import record
from challenge.services.datasets import add_version, gold_versions, load_gold, use_version
from challenge.services.jobs import JobKind
from challenge.services.locks import lock_as_organizer
from challenge.services.timeline import editing
from submissions.models import Rescore, RescoreItem, Run
from submissions.services.evaluations import SCORING, evaluate


@transaction.atomic
def upload_version(
    actor: User | None, dataset: Dataset, file_name: str, content: IO[bytes], now: datetime, note: str
) -> Rescore | None:
    """Returns the correction to inspect, or None if nothing was scored on the dataset and the version is in use."""
    challenge, note = lock_as_organizer(actor, dataset.challenge), required_reason(note)
    dataset.refresh_from_db()
    if Rescore.objects.filter(dataset__challenge=challenge, status=Rescore.Status.OPEN).exists():
        raise Conflict("correction_open", "Another gold correction is open. Apply or drop it first.")
    version = add_version(dataset, file_name, content, now, note)
    if version == dataset.current:
        raise Invalid("This file is the version already in use. Choose the corrected one.")
    if not dataset.tasks.exclude(first_run_at=None).exists():
        with editing(actor, challenge, now, "dataset replaced", note) as edit:
            edit.subject = str(version)
            use_version(version, now)
        return None
    for task in dataset.tasks.all():
        load_gold(task, _gold_with(version, task))
    rescore = Rescore.objects.create(dataset=dataset, version=version, created_at=now)
    for run in _affected_runs(rescore):
        RESCORING.enqueue(rescore.items.create(run=run, before_id=run.evaluation_id), now)
    record(challenge, actor, "correction started", rescore, now, note)
    return rescore


def _gold_with(version: DatasetVersion, task: Task) -> list[DatasetVersion]:
    return [version if each.dataset_id == version.dataset_id else each for each in gold_versions(task)]


def _affected_runs(rescore: Rescore) -> QuerySet[Run]:
    return Run.objects.scorable().filter(task__datasets=rescore.dataset)


def _rescore(item: RescoreItem) -> Callable[[], None]:
    save = evaluate(item.run, _gold_with(item.rescore.version, item.run.task))

    def keep_as_candidate() -> None:
        RescoreItem.objects.filter(pk=item.pk).update(after=save())

    return keep_as_candidate


RESCORING = JobKind("submissions.services.rescoring.RESCORING", RescoreItem, _rescore)


def _close(rescore: Rescore, status: str, now: datetime) -> None:
    if not Rescore.objects.filter(pk=rescore.pk, status=Rescore.Status.OPEN).update(status=status, closed_at=now):
        raise Conflict("correction_closed", "This correction was already applied or dropped.")


def apply_rescore(actor: User | None, rescore: Rescore, now: datetime) -> None:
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
        candidates = dict(rescore.items.values_list("run_id", "after_id"))
        for run in runs:
            # Either way, a worker that is still scoring against the old gold loses its hold on the run.
            Run.objects.filter(pk=run.pk).update(evaluation=candidates.get(run.pk), work=Job.Work.DONE, error="")
            if run.pk not in candidates:
                SCORING.enqueue(run, now)


@transaction.atomic
def drop_rescore(actor: User | None, rescore: Rescore, now: datetime, reason: str) -> None:
    challenge = lock_as_organizer(actor, rescore.dataset.challenge)
    _close(rescore, Rescore.Status.DROPPED, now)
    rescore.items.filter(work=Job.Work.QUEUED).update(work=Job.Work.NONE)
    record(challenge, actor, "correction dropped", rescore, now, required_reason(reason))
