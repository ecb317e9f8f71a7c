"""Whether a release lets teams pick out a task's background documents."""

import scoring
from challenge.models import Dataset, Release, Task


def datasets_with_shown_background(release: Release, task: Task) -> list[Dataset]:
    """Return the task's datasets of which the release carries answers that some background documents do not have."""
    if task.practice:
        return []
    datasets = []
    for dataset in task.datasets.all():
        version = dataset.version
        if not version.background_count or version not in release.versions:
            continue
        carried = list(scoring.carried_items(version.answer_items, release.files))
        if carried and version.documents.filter(background=True).exclude(answers__has_any_keys=carried).exists():
            datasets.append(dataset)
    return datasets


def may_score_documents_without_answers(task: Task) -> bool:
    """Whether a document without answers may be scored all the same, as one with nothing to find."""
    return getattr(task.scoring_format, "no_row_is_an_answer", False)


def shows_background(release: Release, task: Task) -> bool:
    """Whether the release surely shows the task's background, and so must wait for its deadline."""
    return not may_score_documents_without_answers(task) and bool(datasets_with_shown_background(release, task))


def shown_background_text(release: Release, dataset: Dataset, task: Task) -> str:
    return (
        f"Release “{release.name}” shows which documents of dataset “{dataset.name}” are background before task "
        f"“{task.name}” is due, since they have no annotations. Annotate them all, even by a system, and declare "
        "those files as answers. Or open the release at the deadline or later."
    )
