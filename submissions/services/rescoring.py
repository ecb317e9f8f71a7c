"""Corrections: runs are rescored as a batch, to inspect first. A new version of a scored dataset starts one."""

from collections.abc import Callable
from datetime import datetime
from typing import IO

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

import scoring
from challenge.long_reads import reading_unlocked
from challenge.models import Challenge, Dataset, DatasetJob, DatasetVersion, Job, Task, User
from challenge.policy.other_challenges import leaks_across_challenges
from challenge.policy.setup_checks import release_warnings
from challenge.policy.setup_items import can_edit_setup
from challenge.refusals import Conflict, Invalid, required_reason
from challenge.services.audit import record
from challenge.services.dataset_jobs import Outcome
from challenge.services.datasets import gold_versions, use_version
from challenge.services.declarations import declared_parts
from challenge.services.gold_checks import check_gold
from challenge.services.jobs import JobKind
from challenge.services.locks import lock_as_organizer
from challenge.services.new_versions import PreparedVersion, add_version, prepared_version
from challenge.services.timeline import editing
from submissions.models import Rescore, RescoreItem, Run
from submissions.models.rescoring import with_fields
from submissions.services.evaluations import SCORING, evaluate
from submissions.services.outside_results import refresh_evaluation, with_outside_results
from submissions.services.scoring_changes import require_droppable, use_new_scoring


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
    dataset.refresh_from_db()
    require_replaceable(dataset)
    note = required_reason(note)
    if declaration is None:
        declaration = declared_parts(dataset.version)
    with prepared_version(dataset, file_name, content, declaration) as prepared:
        return _replace_version(actor, dataset, prepared, now, note)


def require_replaceable(dataset: Dataset) -> None:
    """Refuse unless the dataset may get a new version now."""
    can_edit_setup(dataset.challenge).require()
    refuse_second_correction(dataset.challenge)


def refuse_second_correction(challenge: Challenge) -> None:
    if other := Rescore.objects.of(challenge).open().first():
        kind = "scorer" if other.task_id else "gold"
        raise Conflict("correction_open", f"Another {kind} correction is open. Apply or drop it first.")


@reading_unlocked
@transaction.atomic
def _replace_version(
    actor: User | None, dataset: Dataset, prepared: PreparedVersion, now: datetime, note: str
) -> Rescore | None:
    challenge = lock_as_organizer(actor, dataset.challenge)
    dataset.refresh_from_db()
    dataset.challenge = challenge
    require_replaceable(dataset)
    version = add_version(dataset, prepared, now, note)
    if version == dataset.current:
        raise Invalid("This file is the version already in use. Choose the corrected one.")

    has_runs = dataset.tasks.exclude(first_run_at=None).exists()
    if not has_runs:
        with editing(actor, challenge, now, "dataset replaced", note) as edit:
            edit.subject = str(version)
            use_version(version, now)
        return None

    findings = check_gold({task: _gold_with(version, task) for task in dataset.tasks.all()})
    if findings.faults:
        raise Invalid(*findings.faults)
    rescore = Rescore.objects.create(dataset=dataset, version=version, created_at=now)
    start_rescoring(actor, rescore, now)
    return rescore


def start_rescoring(actor: User | None, rescore: Rescore, now: datetime) -> None:
    """Queue each run that a new correction affects. Call with the challenge locked."""
    for run in _affected_runs(rescore):
        item = rescore.items.create(run=run, before_id=run.evaluation_id)
        RESCORING.enqueue(item, now)
    record(rescore.challenge, actor, "correction started", rescore, now, rescore.note)


def _gold_with(version: DatasetVersion | None, task: Task) -> list[DatasetVersion]:
    """Return the task's gold, with `version` in place of its dataset's current one."""
    versions = []
    for current in gold_versions(task):
        if version and current.dataset_id == version.dataset_id:
            versions.append(version)
        else:
            versions.append(current)
    return versions


def _affected_runs(rescore: Rescore) -> QuerySet[Run]:
    return Run.objects.scorable().filter(task__in=rescore.tasks)


def _score_item(item: RescoreItem) -> Callable[[], None]:
    """Score a run as the correction has it, and return the function that saves this beside its current score."""
    run = item.run
    run.task = with_fields(run.task, item.rescore.fields_after)
    save_evaluation = evaluate(run, _gold_with(item.rescore.version, run.task))

    def keep_as_candidate() -> None:
        evaluation = save_evaluation()
        if "scorer_versions" in item.rescore.fields_after:
            evaluation = with_outside_results(evaluation, run.task.scorer_versions, timezone.now())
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


@reading_unlocked
def apply_rescore(actor: User | None, rescore: Rescore, now: datetime) -> None:
    """Put the corrected gold or scorer to use, and make each run's new score its current one."""
    with editing(actor, rescore.challenge, now, "correction applied", rescore.note, rescored=True) as edit:
        edit.subject = str(rescore)
        _close(rescore, Rescore.Status.APPLIED, now)
        runs = _affected_runs(rescore)
        if missing := rescore.items.filter(after=None, run__in=runs).count():
            raise Conflict(
                "not_rescored",
                f"{missing} runs have no new score. Wait for the worker; disqualify a run that cannot be scored, "
                "or drop the correction.",
            )
        if rescore.version_id:
            use_version(DatasetVersion.objects.get(pk=rescore.version_id), now)  # Afresh, after an undone attempt.
        else:
            use_new_scoring(rescore)
        new_evaluation_ids = dict(rescore.items.values_list("run_id", "after_id"))
        for run in runs:
            # Marking the job done takes the lease from a worker that is still scoring against the old gold.
            evaluation_id = new_evaluation_ids.get(run.pk)
            Run.objects.filter(pk=run.pk).update(evaluation=evaluation_id, work=Job.Work.DONE, error="")
            if run.pk not in new_evaluation_ids:  # It came after the correction was started.
                SCORING.enqueue(run, now)
        for run in runs.exclude(task__scorer_versions={}):
            refresh_evaluation(run, now)  # Outside results may have arrived since it was rescored.


@transaction.atomic
def drop_rescore(actor: User | None, rescore: Rescore, now: datetime, reason: str) -> None:
    """Close the correction without changing any score, and cancel the scoring that has not started."""
    challenge = lock_as_organizer(actor, rescore.challenge)
    _close(rescore, Rescore.Status.DROPPED, now)
    require_droppable(rescore)
    rescore.items.filter(work=Job.Work.QUEUED).update(work=Job.Work.NONE)
    record(challenge, actor, "correction dropped", rescore, now, required_reason(reason))


def upload_in_worker(job: DatasetJob) -> Outcome:
    """Add the version that a job describes. Stored jobs hold this function's path, so it must not move."""
    dataset = job.challenge.datasets.filter(pk=job.arguments["dataset"]).first()
    if dataset is None:
        raise Conflict("changed_meanwhile", "The dataset was deleted meanwhile.")
    declaration = scoring.Declaration.from_json(job.arguments["declaration"])
    assert job.file is not None
    with job.file.open() as content:
        note = job.arguments["note"]
        rescore = upload_version(job.actor, dataset, job.file.name, content, timezone.now(), note, declaration)
    slug = job.challenge.slug
    if rescore:
        return Outcome("The runs are being rescored.", reverse("admin:rescore", args=[slug, rescore.pk]))
    parts_page = reverse("admin:dataset-parts", args=[slug, dataset.pk])
    warnings = overlap_warnings(job.actor, job.challenge, timezone.now())
    return Outcome(f"The new version of “{dataset}” is in use.", parts_page, warnings)


def overlap_warnings(actor: User, challenge: Challenge, now: datetime) -> list[str]:
    """Return the warnings about releases again, since a new version may share notes with another dataset."""
    tasks = list(challenge.tasks.with_related())
    releases = list(challenge.releases.with_related())
    return [*release_warnings(tasks, releases), *leaks_across_challenges(challenge, tasks, releases, actor, now)]
