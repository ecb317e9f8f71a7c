"""The classes or types that a task's check accepts.

They are read when the set-up is edited, and stored on the task, so that the process that checks never loads the gold.
`Task.known_labels` has them under "labels", by category, and under "source" what they were read from.
"""

from collections import defaultdict
from collections.abc import Sequence

from challenge.models import DatasetVersion, Task
from challenge.policy.training_data import training_data
from challenge.services.datasets import gold_versions
from challenge.services.gold_checks import read_golds

Labels = dict[str, list[str]]


def labels_for_check(task: Task) -> Labels:
    """Return the labels that the check holds a run to, by category. With none, it accepts any."""
    if task.secret_labels:
        return {}
    return dict(task.known_labels.get("labels", {}))


def update_known_labels(task: Task) -> None:
    """Read the task's labels again if its gold, its training data or its options have changed."""
    if not _has_known_labels(task):
        return
    training = [dataset.version for dataset in training_data(task)]
    version_ids = sorted({version.pk for version in [*gold_versions(task), *training]})
    source = [task.format, task.options, version_ids]
    if task.known_labels.get("source") == source:
        return
    task.known_labels = {"source": source, "labels": _read_labels(task, training)}
    task.save(update_fields=["known_labels"])


def read_training_data(task: Task) -> None:
    """Read the training data that `update_known_labels` will ask for, so that a large one is remembered by then."""
    if _has_known_labels(task):
        read_golds([(task, [dataset.version]) for dataset in training_data(task)])


def _has_known_labels(task: Task) -> bool:
    """Whether the check learns the task's labels from its data."""
    return not (task.secret_labels or task.scoring_format.vocabulary or task.challenge.purged_at)


def _read_labels(task: Task, training: Sequence[DatasetVersion]) -> Labels:
    """Return the gold's labels with those of the training data.

    A system may well predict a class that it has learnt, and that the test data happens to lack.
    """
    golds = [(task, gold_versions(task))]
    golds += [(task, [version]) for version in training]
    # One that cannot be read has no labels: it is annotated for another task, or Readiness reports it.
    findings = read_golds(golds)
    if not findings[0].labels:
        return {}
    labels: defaultdict[str, set[str]] = defaultdict(set)
    for found in findings:
        for category, names in found.labels.items():
            labels[category].update(names)
    return {category: sorted(names) for category, names in labels.items()}
