"""Which files give away which task's answers, and who has fetched them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from django.db.models import Exists, OuterRef, Q, QuerySet

import scoring
from challenge.models import AttachmentCheck, Dataset, DatasetVersion, Document, Download, Package, Release, Task, Team
from challenge.policy.overlap import overlap

#: The kind of file that holds a dataset's inputs, and the one that holds all its answers.
INPUTS = "txt"
ANSWERS = "answers"


@dataclass
class Exposure:
    """How much of a task's answers some files give away, by cause.

    `own` has those of the task's own dataset versions whose answers the files carry. `by_text` and `by_id` name, for
    each other version, the task's documents that it has answers for: those with the same text, and those with the same
    id and answers. `attachments` has a finding for each attachment that holds answers.
    """

    task: Task
    own: list[DatasetVersion] = field(default_factory=list)
    by_text: dict[DatasetVersion, list[str]] = field(default_factory=dict)
    by_id: dict[DatasetVersion, list[str]] = field(default_factory=dict)
    attachments: list[AttachmentCheck] = field(default_factory=list)

    @property
    def documents(self) -> set[str]:
        """The task's documents whose answers are in datasets other than its own."""
        return set().union(*self.by_text.values(), *self.by_id.values())

    @property
    def reveals(self) -> bool:
        """Whether the files must wait for the deadline. Other datasets must answer half of the documents for that."""
        return bool(self.own or self.attachments) or is_half_or_more(self.documents, self.task)


def release_exposure(release: Release, task: Task) -> Exposure:
    """Work out how much of the task's answers the release, as it is now, gives away."""
    file_ids = [attachment.file_id for attachment in release.attachments.all()]
    return _exposure(release.versions, release.files, file_ids, task)


def revealed_tasks(release: Release, tasks: Iterable[Task]) -> list[Task]:
    """Return those of the tasks whose answers the release reveals, alone or together with other early releases."""
    revealed = []
    for task in tasks:
        exposure = release_exposure(release, task)
        reveals = exposure.reveals
        if exposure.documents and not reveals:
            reveals = release in revealing_together(task, release.challenge.releases.with_related())
        if reveals:
            revealed.append(task)
    return revealed


def is_early(release: Release, task: Task) -> bool:
    """Whether the release is on offer before the task is due."""
    return not release.retracted_at and release.at.at < task.due.at


def revealing_together(task: Task, releases: Iterable[Release]) -> dict[Release, Exposure]:
    """Return the early releases that each carry too few answers to reveal the task, if together they do reveal it."""
    exposures = {}
    documents: set[str] = set()
    for release in releases:
        if not is_early(release, task):
            continue
        exposure = release_exposure(release, task)
        if exposure.documents and not exposure.reveals:
            exposures[release] = exposure
            documents.update(exposure.documents)
    if is_half_or_more(documents, task):
        return exposures
    return {}


def answer_downloads(task: Task) -> QuerySet[Download]:
    """Return every download that revealed the task's answers, oldest first."""
    return downloads_of(revealing_packages(task))


def downloads_of(packages: Iterable[Package]) -> QuerySet[Download]:
    return Download.objects.filter(package__in=packages).order_by("at")


def revealing_packages(task: Task) -> list[Package]:
    """Return the zips that someone has downloaded and that reveal the task's answers.

    Each is judged by what it holds, and not by its release as that is now.
    """
    has_downloads = Exists(Download.objects.filter(package=OuterRef("pk")))
    downloaded = Package.objects.filter(has_downloads, release__challenge_id=task.challenge_id)
    revealing = []
    for package in downloaded.prefetch_related("versions__file", "attachments"):
        file_ids = [file.pk for file in package.attachments.all()]
        exposure = _exposure(package.versions.all(), package.kinds, file_ids, task)
        if exposure.reveals:
            revealing.append(package)
    return revealing


def team_answer_downloads(task: Task, team: Team) -> QuerySet[Download]:
    """Return the downloads of the task's answers made for the team, or by anyone who has ever been in it."""
    return answer_downloads(task).filter(Q(team=team) | Q(user__in=team.memberships.values("user")))


def _exposure(
    versions: Iterable[DatasetVersion], kinds: Collection[str], attached_file_ids: Collection[int], task: Task
) -> Exposure:
    """Work out how much of the task's answers these kinds of file from these versions, and these attachments, give."""
    exposure = Exposure(task)
    if task.practice:
        return exposure
    if attached_file_ids:
        findings = AttachmentCheck.objects.filter(file__in=attached_file_ids, task=task).exclude(finding="")
        exposure.attachments = list(findings.select_related("file").order_by("file__name"))
    scored_datasets = task.datasets.all()
    scored_ids = {dataset.pk for dataset in scored_datasets}
    for version in versions:
        if version.dataset_id in scored_ids and _carries_counted_items(version, kinds, task):
            exposure.own.append(version)
            continue
        for dataset in scored_datasets:
            if dataset.pk != version.dataset_id:
                _add_overlap(exposure, dataset, version, kinds)
    return exposure


def _add_overlap(exposure: Exposure, dataset: Dataset, carried: DatasetVersion, kinds: Collection[str]) -> None:
    """Add the documents of one of the task's datasets that these kinds of file from another version answer."""
    revealed = overlap(exposure.task, dataset.version, carried, kinds)
    # Several datasets may use the same names.
    prefix = f"{dataset.name}/" if len(exposure.task.datasets.all()) > 1 else ""
    for found, names in [(exposure.by_text, revealed.by_text), (exposure.by_id, revealed.by_id)]:
        if names:
            found.setdefault(carried, []).extend(prefix + name for name in names)


def _carries_counted_items(version: DatasetVersion, kinds: Collection[str], task: Task) -> bool:
    """Whether these kinds of file from the version hold anything that the task would count."""
    format = task.scoring_format
    if not version.answer_items:
        # Its content is not known, so its kinds of file decide.
        answer_kinds = format.answer_kinds.intersection(version.kinds)
        return bool(answer_kinds) and (ANSWERS in kinds or not answer_kinds.isdisjoint(kinds))
    counted = scoring.counted_items(format, version.answer_items)
    carried = scoring.carried_items(version.answer_items, kinds)
    if not counted.isdisjoint(carried):
        return True
    # Another column may hold the same answers, as label_text does beside label.
    return not format.has_spans and bool(overlap(task, version, version, kinds).documents)


def carries_gold(version: DatasetVersion, kinds: Collection[str], task: Task) -> bool:
    """Whether these kinds of file from the version hold all of its answers to the task, and not just a part."""
    format = task.scoring_format
    if ANSWERS in kinds or format.run_kind in kinds:
        return True
    counted = scoring.counted_items(format, version.answer_items)
    return bool(counted) and counted <= scoring.carried_items(version.answer_items, kinds)


def is_half_or_more(documents: Collection[str], task: Task) -> bool:
    """Whether the documents number at least half of those that the task is scored on."""
    total = sum(dataset.version.scored_count for dataset in task.datasets.all())
    return total > 0 and 2 * len(documents) >= total


def text_hashes(datasets: Iterable[Dataset]) -> set[str]:
    """Return a hash of every text in the datasets' current versions."""
    document_sets = [dataset.version.document_set_id for dataset in datasets]
    return Document.objects.filter(document_set__in=document_sets).text_hashes()
