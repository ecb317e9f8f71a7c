"""Warns of answers that get out across challenges: through another's release, or through one's own to another."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from django.contrib.auth.models import AnonymousUser

from challenge.models import Challenge, Release, Task, User
from challenge.policy.answers import is_early
from challenge.policy.challenges import visible_challenges
from challenge.policy.overlap import overlap
from challenge.policy.users import Person


def leaks_across_challenges(
    challenge: Challenge,
    tasks: Sequence[Task],
    releases: Sequence[Release],
    reader: User | AnonymousUser | None,
    now: datetime,
) -> Iterator[str]:
    """Yield a warning for each early release that answers a task of another challenge, in either direction.

    `reader` is the organizer who is told, or None for a command on the server, which may see everything.
    """
    warnings = []
    for other in Challenge.objects.exclude(pk=challenge.pk).filter(purged_at=None):
        person = Person.of(reader, other)
        organizes_both = reader is None or person.is_organizer
        is_visible = reader is None or other in visible_challenges(reader)
        for release, task, count in _shared_answers(person.releases, tasks, now, by_id=organizes_both):
            source = "A release of another challenge on this site"
            if is_visible:
                source = f"Release “{release.name}” of the challenge “{other}”"
            warnings.append(
                f"{source} carries answers for {count:,} of the documents of task “{task.name}”, and opens before "
                "that task is due. Score the task on other documents, or have that release moved."
            )
        for release, task, count in _shared_answers(releases, person.tasks, now, by_id=organizes_both):
            target = "a task of another challenge on this site"
            if is_visible:
                target = f"task “{task.name}” of the challenge “{other}”"
            warnings.append(
                f"Release “{release.name}” carries answers for {count:,} of the documents of {target}, and opens "
                "before that task is due. Open it later, or take those documents out of its datasets."
            )
    yield from dict.fromkeys(warnings)


def _shared_answers(
    releases: Sequence[Release], tasks: Sequence[Task], now: datetime, *, by_id: bool
) -> Iterator[tuple[Release, Task, int]]:
    """Yield each release that opens before a task that is not yet due, with how many of its documents it answers.

    Without `by_id` only texts are compared. Documents match by id only if their answers agree, so that would tell an
    outsider whether a guess at the answers is right.
    """
    for task in tasks:
        if task.practice or task.due.at <= now or not task.has_usable_format:
            continue
        for release in releases:
            count = _count_answered(release, task, by_id) if is_early(release, task) else 0
            if count:
                yield release, task, count


def _count_answered(release: Release, task: Task, by_id: bool) -> int:
    count = 0
    for dataset in task.datasets.all():
        names: set[str] = set()
        for version in release.versions:
            revealed = overlap(task, dataset.version, version, release.files)
            names.update(revealed.by_text)
            if by_id:
                names.update(revealed.by_id)
        count += len(names)
    return count
