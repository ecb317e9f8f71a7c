"""Finds the ways in which a set-up would give away a task's answers before it is due: releases, and feedback."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from challenge.models import Challenge, Release, Task
from challenge.policy.answers import (
    is_half_or_more,
    release_exposure,
    text_hashes,
)

LISTED_DOCUMENTS = 20


def early_answers(tasks: Sequence[Task], releases: Sequence[Release], challenge: Challenge) -> Iterator[str]:
    """Yield an error for each release that reveals a task before it is due, and for releases that do so together."""
    for release, task in _opening_before_due(tasks, releases):
        if release_exposure(release, task).reveals:
            yield (
                f"Release “{release.name}” would hand out the answers to task “{task.name}” on "
                f"{challenge.local(release.at.at)}, before that task is due on {challenge.local(task.due.at)}. "
                "Open the release at the deadline or later, or leave the answer files out of it."
            )
    for task in tasks:
        yield from _revealed_together(task, releases)


def _revealed_together(task: Task, releases: Sequence[Release]) -> Iterator[str]:
    """Yield an error if no early release reveals the task alone, but all of them together do."""
    exposures = {}
    documents: set[str] = set()
    for release, _ in _opening_before_due([task], releases):
        exposure = release_exposure(release, task)
        exposures[release.name] = exposure
        documents.update(exposure.documents)
    revealed_by_one = any(exposure.reveals for exposure in exposures.values())
    if is_half_or_more(documents, task) and not revealed_by_one:
        names = ", ".join(f"“{name}”" for name, exposure in exposures.items() if exposure.documents)
        yield (
            f"Releases {names} together would hand out the answers to task “{task.name}” before it is due: "
            f"they carry them for {len(documents)} of its documents. Take those documents out of their datasets."
        )


def partial_leaks(tasks: Sequence[Task], releases: Sequence[Release]) -> Iterator[str]:
    """Yield a warning for each early release that carries some of a task's answers, but too few to reveal it."""
    for release, task in _opening_before_due(tasks, releases):
        exposure = release_exposure(release, task)
        if exposure.reveals or not exposure.documents:
            continue
        names = ", ".join(exposure.documents[:LISTED_DOCUMENTS])
        unlisted = len(exposure.documents) - LISTED_DOCUMENTS
        if unlisted > 0:
            names += f" and {unlisted} more"
        yield (
            f"Release “{release.name}” opens before task “{task.name}” is due and carries answers for "
            f"{len(exposure.documents)} of its documents: {names}."
        )


def feedback_leaks(tasks: Sequence[Task]) -> Iterator[str]:
    """Yield a warning for each task that shows scores on a blind task's documents before the blind task is due.

    Scores that come back at once let a team tune on the documents that they are computed on.
    """
    blind_tasks = [task for task in tasks if not task.is_live and not task.practice]
    for blind in blind_tasks:
        hidden = text_hashes(blind.datasets.all())
        for other in tasks:
            if not _gives_feedback_before(other, blind.due.at):
                continue
            shared = hidden & text_hashes(other.datasets.all())
            if shared:
                yield (
                    f"Task “{other.name}” is scored on {len(shared)} of the {len(hidden)} documents of the blind task "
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
        if release.retracted_at:
            continue
        for task in tasks:
            if release.at.at < task.due.at:
                yield release, task
