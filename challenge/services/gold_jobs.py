"""Has the worker check a large gold that a form needs. The outcome is remembered, so the form is quick afterwards."""

from collections.abc import Mapping
from typing import Any

from challenge.models import DatasetJob, DatasetVersion, Milestone, Task
from challenge.refusals import Conflict, Invalid
from challenge.services.dataset_jobs import Outcome
from challenge.services.gold_checks import Versions, check_gold
from challenge.services.known_labels import read_training_data

# Stored jobs hold this path, so it must not change.
CHECK_IN_WORKER = "challenge.services.gold_jobs.check_in_worker"
# What the reading of a task's gold and training data depends on.
TASK_FIELDS = ("name", "format", "options", "rank_by", "mean_over", "outside_measures", "secret_labels", "due_id")


def describe_golds(gold: Mapping[Task, Versions]) -> list[dict[str, Any]]:
    """Return the tasks, which need not be saved, and their versions as plain JSON for a job's `golds`."""
    described = []
    for task, versions in gold.items():
        fields = {name: getattr(task, name) for name in TASK_FIELDS}
        described.append({"task": fields, "versions": [version.pk for version in versions]})
    return described


def check_in_worker(job: DatasetJob) -> Outcome:
    """Check the job's `golds`, and raise `Invalid` with their faults. The set-up stays as it is."""
    for described in job.arguments["golds"]:
        task, versions = _task_and_versions(job, described)
        if faults := check_gold({task: versions}).faults:
            raise Invalid(*faults)
        read_training_data(task)
    return Outcome("The gold has passed its checks. Your form is not saved yet.", job.arguments["url"])


def _task_and_versions(job: DatasetJob, described: dict[str, Any]) -> tuple[Task, Versions]:
    # An id of its own makes it usable as a key, and no stored task has this one.
    task = Task(pk=0, challenge=job.challenge, **described["task"])
    stored = DatasetVersion.objects.in_bulk(described["versions"])
    if len(stored) < len(described["versions"]) or not Milestone.objects.filter(pk=task.due_id).exists():
        raise Conflict("changed_meanwhile", "One of the task's datasets, or its deadline, was deleted meanwhile.")
    return task, [stored[pk] for pk in described["versions"]]
