"""Checks that a challenge's set-up makes sense, whichever of its items was edited."""

from collections.abc import Iterator, Sequence

import scoring
from challenge.models import Challenge, Release, Task
from challenge.policy.leaks import partial_leaks


def setup_faults(tasks: Sequence[Task], releases: Sequence[Release], challenge: Challenge) -> Iterator[str]:
    """Yield an error for each item that makes no sense in itself. The other checks assume that there are none."""
    opens = challenge.registration_opens
    closes = challenge.registration_closes
    if opens and closes and closes.at <= opens.at:
        yield "Registration would close before it opens. Move one of its two milestones."
    for task in tasks:
        try:
            scoring.get_format(task.format, task.options)
        except scoring.UsageError as error:
            yield f"Task “{task.name}”: {error}"
        if not task.datasets.all():
            yield f"Task “{task.name}” has no dataset. Choose what it is scored on."
        if task.due.at <= task.opens.at:
            yield f"Task “{task.name}” would be due no later than it opens. Move “{task.due.name}” later."
        if task.results and task.results.at < task.due.at:
            yield f"Task “{task.name}” would publish results before it is due. Move “{task.results.name}” later."
    for release in releases:
        if release.until and release.until.at <= release.at.at:
            yield f"Release “{release.name}” would close no later than it opens. Move “{release.until.name}” later."
        yield from _name_clashes(release)
        present = _kinds_in_datasets(release)
        is_attachments_only = release.attachments.all() and not release.versions and not release.files
        if not present.intersection(release.files) and not is_attachments_only:
            yield (
                f"Release “{release.name}” would be empty. Choose datasets, and kinds of file that they hold "
                f"({', '.join(sorted(present)) or 'none'})."
            )


def _name_clashes(release: Release) -> Iterator[str]:
    """Yield an error for each attachment whose name something else in the release's zip has, in any letter case."""
    taken = {"sha256sums"}
    taken.update(dataset.name.casefold() for dataset in release.datasets.all())
    for attachment in release.attachments.all():
        if attachment.name.casefold() in taken:
            yield f"Release “{release.name}” already holds something called “{attachment.name}”. Rename the attachment."
        taken.add(attachment.name.casefold())


def release_warnings(tasks: Sequence[Task], releases: Sequence[Release]) -> Iterator[str]:
    """Yield a warning for each release that leaks a few answers, or asks for kinds of file that are not there."""
    yield from partial_leaks(tasks, releases)
    for release in releases:
        absent = sorted(set(release.files) - _kinds_in_datasets(release))
        if absent:
            yield f"Release “{release.name}” asks for {', '.join(absent)} files, which its datasets do not hold."


def _kinds_in_datasets(release: Release) -> set[str]:
    """Return every kind of file that the release's datasets hold, whether it hands them out or not."""
    kinds: set[str] = set()
    for dataset in release.datasets.all():
        kinds.update(dataset.version.kinds)
    return kinds
