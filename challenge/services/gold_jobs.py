"""Has the worker read a large gold for a form or for Readiness. The outcome is remembered, so they stay quick."""

from collections.abc import Mapping
from typing import Any

from challenge.models import DatasetJob, DatasetVersion, Milestone, Task
from challenge.refusals import Conflict, Invalid
from challenge.services.attachment_checks import (
    FOUND_IN_ATTACHMENTS,
    find_answers,
    find_answers_in_stored,
    finding_key,
    unchecked_files,
)
from challenge.services.attachments import attachment_name
from challenge.services.dataset_jobs import Outcome
from challenge.services.datasets import gold_versions
from challenge.services.files import sha256_of
from challenge.services.gold_checks import Versions, check_gold, read_golds
from challenge.services.kept_uploads import unpack_uploads
from challenge.services.known_labels import read_training_data
from challenge.services.readiness import findings_in_gold

# Stored jobs hold these paths, so they must not change.
CHECK_IN_WORKER = "challenge.services.gold_jobs.check_in_worker"
REPORT_IN_WORKER = "challenge.services.gold_jobs.report_in_worker"
# What the reading of a task's gold, training data and attachments depends on.
TASK_FIELDS = (
    "name",
    "format",
    "options",
    "rank_by",
    "mean_over",
    "outside_measures",
    "secret_labels",
    "practice",
    "due_id",
)


def describe_golds(gold: Mapping[Task, Versions]) -> list[dict[str, Any]]:
    """Return the tasks, which need not be saved, and their versions as plain JSON for a job's `golds`."""
    described = []
    for task, versions in gold.items():
        fields = {name: getattr(task, name) for name in TASK_FIELDS}
        described.append({"task": fields, "versions": [version.pk for version in versions]})
    return described


def check_in_worker(job: DatasetJob) -> Outcome:
    """Check the job's `golds`, and the attachments against them. The set-up stays as it is.

    A gold's faults raise `Invalid`. Answers in an attachment do not, since that depends on when its release opens.
    """
    only_attachments = job.arguments["only_attachments"]
    found = {}
    for described in job.arguments["golds"]:
        task, versions = _task_and_versions(job, described)
        if not only_attachments:
            if faults := check_gold({task: versions}).faults:
                raise Invalid(*faults)
            read_training_data(task)
        if not task.practice:
            found.update(_look_into_attachments(job, task, versions))
    DatasetJob.objects.filter(pk=job.pk).update(arguments=job.arguments | {FOUND_IN_ATTACHMENTS: found})
    done = "The attachments have been read." if only_attachments else "The gold has passed its checks."
    return Outcome(f"{done} Your form is not saved yet.", job.arguments["url"])


def report_in_worker(job: DatasetJob) -> Outcome:
    """List what is wrong with the gold of the job's `task`, and leave a record of the check for Readiness."""
    task = job.challenge.tasks.filter(pk=job.arguments["task"]).first()
    if task is None:
        raise Conflict("changed_meanwhile", "The task was deleted meanwhile.")
    [recorded] = read_golds([(task, gold_versions(task))])
    lines = list(recorded.size_warnings)
    has_errors = False
    for finding in findings_in_gold(task):
        lines += [finding.text, *finding.details]
        has_errors = has_errors or finding.severity == "error"
    if has_errors:
        raise Invalid(*lines)
    return Outcome("The gold has passed its checks.", job.arguments["url"], lines)


def _look_into_attachments(job: DatasetJob, task: Task, versions: Versions) -> dict[str, str]:
    """Return the finding in each unchecked attachment and each of the form's files, by its `finding_key`."""
    found = {}
    for file in unchecked_files(task, versions):
        key = finding_key(file.name, file.sha256, task, versions)
        found[key] = find_answers_in_stored(file, task, versions)
    for upload in unpack_uploads(job):
        with upload.content:
            name = attachment_name(upload.name)
            key = finding_key(name, sha256_of(upload.content), task, versions)
            found[key] = find_answers(name, upload.content, task, versions)
    return found


def _task_and_versions(job: DatasetJob, described: dict[str, Any]) -> tuple[Task, Versions]:
    # An id of its own makes it usable as a key, and no stored task has this one.
    task = Task(pk=0, challenge=job.challenge, **described["task"])
    stored = DatasetVersion.objects.in_bulk(described["versions"])
    if len(stored) < len(described["versions"]) or not Milestone.objects.filter(pk=task.due_id).exists():
        raise Conflict("changed_meanwhile", "One of the task's datasets, or its deadline, was deleted meanwhile.")
    return task, [stored[pk] for pk in described["versions"]]
