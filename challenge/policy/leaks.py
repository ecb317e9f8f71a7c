"""Warns of what gives a little of a task away before it is due: a few answers, its background, or feedback."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from challenge.models import Release, Task
from challenge.policy.answers import is_early, release_exposure
from challenge.policy.background import (
    datasets_with_shown_background,
    may_score_documents_without_answers,
    shown_background_text,
)
from challenge.policy.overlap import count_shared_texts
from challenge.policy.release_faults import some_of

LISTED_DOCUMENTS = 20


def partial_leaks(tasks: Sequence[Task], releases: Sequence[Release]) -> Iterator[str]:
    """Yield a warning for each early release that carries some of a task's answers, but too few to reveal it."""
    for release, task in _opening_before_due(tasks, releases):
        exposure = release_exposure(release, task)
        if exposure.documents and not exposure.reveals:
            yield (
                f"Release “{release.name}” opens before task “{task.name}” is due and carries answers for "
                f"{len(exposure.documents)} of its documents: {some_of(exposure.documents, LISTED_DOCUMENTS)}."
            )


def background_leaks(tasks: Sequence[Task], releases: Sequence[Release]) -> Iterator[str]:
    """Yield a warning for each early release that may show a task's background. One that surely does is a fault."""
    for release, task in _opening_before_due(tasks, releases):
        if may_score_documents_without_answers(task):
            for dataset in datasets_with_shown_background(release, task):
                yield shown_background_text(release, dataset, task)


def feedback_leaks(tasks: Sequence[Task]) -> Iterator[str]:
    """Yield a warning for each task that shows scores on a blind task's documents before the blind task is due.

    Scores that come back at once let a team tune on the documents that they are computed on.
    """
    blind_tasks = [task for task in tasks if not task.is_live and not task.practice]
    for blind in blind_tasks:
        for other in tasks:
            if not _gives_feedback_before(other, blind.due.at):
                continue
            shared, total = count_shared_texts(blind, other)
            if shared:
                yield (
                    f"Task “{other.name}” is scored on {shared} of the {total} documents of the blind task "
                    f"“{blind.name}”, so teams can tune on them. Score it on training data instead."
                )


def _gives_feedback_before(task: Task, instant: datetime) -> bool:
    """Whether the task may score runs at once before that instant, in its window or unofficially after it."""
    if (task.is_live or task.practice) and task.opens.at < instant:
        return True
    return task.unofficial_runs and task.due.at < instant


def _opening_before_due(tasks: Sequence[Task], releases: Sequence[Release]) -> Iterator[tuple[Release, Task]]:
    """Yield each pair of a release and a task where the release is on offer before the task is due."""
    for release in releases:
        for task in tasks:
            if is_early(release, task):
                yield release, task
