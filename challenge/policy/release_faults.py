"""Why a release must not go out as it is: it is empty, it cannot be built, or it gives answers away early."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from challenge.models import Challenge, Release, Task
from challenge.policy.answers import Exposure, is_early, release_exposure, revealing_together
from challenge.policy.background import (
    datasets_with_shown_background,
    may_score_documents_without_answers,
    shown_background_text,
)
from scoring.wording import listing

LISTED_DOCUMENTS = 5
NOT_READ = "Its file has not been read since the upgrade. Ask the site's host to check storage and restart the site."


class ReleaseFault(NamedTuple):
    """A reason against some releases. `text` names the cause and the cure.

    `key` stays the same while the cause does, whatever is renamed or moved. `task` is the one that is given away.
    """

    key: tuple[object, ...]
    releases: Sequence[Release]
    text: str
    task: Task | None = None

    def holds_at(self, now: datetime) -> bool:
        """Whether the fault still keeps its releases from teams. Early answers do so until the task is due."""
        return self.task is None or now < self.task.due.at

    @property
    def held_text(self) -> str:
        return f"Held: {self.text}"


def release_faults(tasks: Sequence[Task], releases: Sequence[Release], challenge: Challenge) -> list[ReleaseFault]:
    """Return every fault of the releases. A new one refuses an edit, and one that is stored holds its release."""
    return [*content_faults(releases), *early_answers(tasks, releases, challenge)]


def stored_faults(challenge: Challenge, tasks: Iterable[Task]) -> list[ReleaseFault]:
    """Return the faults of the challenge and its tasks as stored. There are some only if the rule is stricter now."""
    if challenge.purged_at:
        return []
    usable_tasks = [task for task in tasks if task.has_usable_format]
    return release_faults(usable_tasks, list(challenge.releases.with_related()), challenge)


def content_faults(releases: Sequence[Release]) -> Iterator[ReleaseFault]:
    """Yield a fault for each release that would be empty, or that asks for files which cannot be released."""
    for release in releases:
        if is_empty(release):
            yield ReleaseFault(("empty", release.pk), [release], _why_empty(release))
        if release.retracted_at:
            continue
        for version in release.versions:
            causes = version.faults_of(release.files) if version.is_read else [NOT_READ]
            for cause in causes:
                text = f"Release “{release.name}” cannot hand out dataset “{version.dataset.name}”. {cause}"
                yield ReleaseFault(("unreleasable", release.pk, version.pk), [release], text)


def is_empty(release: Release) -> bool:
    """Whether the release holds nothing, or nothing of the datasets or kinds of file that it names."""
    if not release.versions and not release.files:
        return not release.attachments.all()
    return kinds_in_datasets(release).isdisjoint(release.files)


def _why_empty(release: Release) -> str:
    present = kinds_in_datasets(release)
    cure = f"Choose datasets, and kinds of file that they hold ({', '.join(sorted(present)) or 'none'})"
    if release.attachments.all():
        return f"Release “{release.name}” would hold only its attachments. {cure}, or choose neither."
    return f"Release “{release.name}” would be empty. {cure}, or attach files."


def kinds_in_datasets(release: Release) -> set[str]:
    """Return every kind of file that the release's datasets hold, whether it hands them out or not."""
    kinds: set[str] = set()
    for version in release.versions:
        kinds.update(version.release_kinds or version.kinds)
    return kinds


def early_answers(tasks: Sequence[Task], releases: Sequence[Release], challenge: Challenge) -> Iterator[ReleaseFault]:
    """Yield a fault for each release that reveals a task or its background early, and for those that do together."""
    for release in releases:
        for task in tasks:
            if not is_early(release, task):
                continue
            exposure = release_exposure(release, task)
            if exposure.reveals:
                opening = (
                    f"Release “{release.name}” would hand out the answers to task “{task.name}” on "
                    f"{challenge.local(release.at.at)}, before that task is due on {challenge.local(task.due.at)}."
                )
                text = " ".join([opening, *_causes_and_cures(exposure)])
                yield ReleaseFault(("early", release.pk, task.pk), [release], text, task)
            elif not may_score_documents_without_answers(task):
                for dataset in datasets_with_shown_background(release, task):
                    text = shown_background_text(release, dataset, task)
                    yield ReleaseFault(("background", release.pk, task.pk, dataset.pk), [release], text, task)
    for task in tasks:
        yield from _revealed_together(task, releases)


def _causes_and_cures(exposure: Exposure) -> Iterator[str]:
    """Yield the sentences that say how the answers would get out, and what stops that."""
    for version in exposure.own:
        names = version.documents.filter(background=False).order_by("name").values_list("name", flat=True)
        examples = ", ".join(names[:LISTED_DOCUMENTS])
        yield (
            f"It carries the answers of dataset “{version.dataset.name}”, which the task is scored on, such as those "
            f"for {examples}. Open the release at the deadline or later, or leave the answer files out of it."
        )
    for version, documents in exposure.by_text.items():
        yield (
            f"Dataset “{version.dataset.name}” has the texts of {len(documents):,} of the task's documents, with their "
            f"answers: {some_of(documents)}. Upload a version of “{version.dataset.name}” without those documents."
        )
    for version, documents in exposure.by_id.items():
        yield (
            f"Dataset “{version.dataset.name}” has the ids of {len(documents):,} of the task's documents, with the "
            f"same answers: {some_of(documents)}. Take that dataset out of the release, or open it at the deadline."
        )
    for check in exposure.attachments:
        yield (f"In attachment “{check.file.name}”: {check.finding} Or open the release at the deadline or later.")


def _revealed_together(task: Task, releases: Sequence[Release]) -> Iterator[ReleaseFault]:
    exposures = revealing_together(task, releases)
    if not exposures:
        return
    documents: set[str] = set()
    for exposure in exposures.values():
        documents.update(exposure.documents)
    names = ", ".join(f"“{release.name}”" for release in exposures)
    text = (
        f"Releases {names} together would hand out the answers to task “{task.name}” before it is due: they carry "
        f"them for {len(documents):,} of its documents: {some_of(documents)}. Take those out of their datasets."
    )
    yield ReleaseFault(("together", task.pk), list(exposures), text, task)


def some_of(documents: Collection[str], limit: int = LISTED_DOCUMENTS) -> str:
    """List the first few of the documents by name, and say how many more there are."""
    return listing(sorted(documents), limit)
