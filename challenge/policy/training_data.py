"""Which datasets are a task's training data."""

from challenge.models import Dataset, Task
from challenge.policy.answers import carries_gold


def training_data(task: Task) -> list[Dataset]:
    """Return the datasets whose gold is out before the task's deadline.

    What is said about any other dataset's gold would tell something about another task's answers.
    """
    released: set[Dataset] = set()
    for release in task.challenge.releases.with_related().filter(retracted_at=None, at__at__lt=task.due.at):
        for dataset in release.datasets.all():
            if carries_gold(dataset.version, release.files, task):
                released.add(dataset)
    still_stored = [dataset for dataset in released if not dataset.version.file.purged_at]
    return sorted(still_stored, key=lambda dataset: dataset.pk)
