"""Which files give away which task's answers, and who has fetched them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from django.db.models import Q, QuerySet

from challenge.models import Dataset, DatasetVersion, Document, Download, Package, Release, Task, Team


@dataclass(frozen=True)
class Exposure:
    """How much of a task's answers some files give away.

    `documents` names the task's documents whose answers the files carry. `reveals` is true if those are half or more of
    them, or if the answers come from one of the task's own datasets.
    """

    documents: tuple[str, ...]
    reveals: bool


def release_exposure(release: Release, task: Task) -> Exposure:
    """Work out how much of the task's answers the release, as it is now, gives away."""
    return _exposure([dataset.version for dataset in release.datasets.all()], release.files, task)


def revealed_tasks(release: Release, tasks: Iterable[Task]) -> list[Task]:
    """Return those of the tasks whose answers the release reveals."""
    return [task for task in tasks if release_exposure(release, task).reveals]


def answer_downloads(task: Task) -> QuerySet[Download]:
    """Return every download that revealed the task's answers, oldest first.

    Each is judged by what its zip held then, and not by the release as it is now.
    """
    packages = Package.objects.filter(release__challenge_id=task.challenge_id).prefetch_related("versions__file")
    revealing = []
    for package in packages:
        exposure = _exposure(package.versions.all(), package.kinds, task)
        if exposure.reveals:
            revealing.append(package)
    return Download.objects.filter(package__in=revealing).order_by("at")


def team_answer_downloads(task: Task, team: Team) -> QuerySet[Download]:
    """Return the downloads of the task's answers made for the team, or by anyone who has ever been in it."""
    return answer_downloads(task).filter(Q(team=team) | Q(user__in=team.memberships.values("user")))


def _exposure(versions: Iterable[DatasetVersion], kinds: Collection[str], task: Task) -> Exposure:
    """Work out how much of the task's answers these kinds of file from these dataset versions give away."""
    answer_kinds = frozenset(task.scoring_format.answer_kinds).intersection(kinds)
    if task.practice or not answer_kinds:
        return Exposure((), reveals=False)
    carried = [version for version in versions if answer_kinds.intersection(version.kinds)]
    scored = [dataset.version for dataset in task.datasets.all()]
    documents = _shared_documents(_version_keys(carried), answer_kinds, _version_keys(scored))
    carried_datasets = {version.dataset_id for version in carried}
    scored_datasets = {version.dataset_id for version in scored}
    carries_own_dataset = not carried_datasets.isdisjoint(scored_datasets)
    return Exposure(documents, reveals=carries_own_dataset or is_half_or_more(documents, task))


def is_half_or_more(documents: Collection[str], task: Task) -> bool:
    """Whether the documents number at least half of those that the task is scored on."""
    total = sum(dataset.version.document_count for dataset in task.datasets.all())
    return total > 0 and 2 * len(documents) >= total


def text_hashes(datasets: Iterable[Dataset]) -> set[str]:
    """Return the hash of every text in the datasets' current versions."""
    documents = Document.objects.filter(version__in=[dataset.version for dataset in datasets])
    return set(documents.values_list("text_hash", flat=True))


_VersionKeys = tuple[tuple[int, str], ...]


def _version_keys(versions: Iterable[DatasetVersion]) -> _VersionKeys:
    """Identify versions for the cache, each by its id and its file's random key, which differs across databases."""
    return tuple((version.pk, version.file.key) for version in versions)


@lru_cache(maxsize=1024)  # Versions never change.
def _shared_documents(carried: _VersionKeys, answer_kinds: frozenset[str], scored: _VersionKeys) -> tuple[str, ...]:
    """Return the sorted names of the scored documents whose text has an answer file in the carried versions."""
    carried_ids = [pk for pk, _ in carried]
    answered_texts = set()
    for text_hash, kinds in Document.objects.filter(version__in=carried_ids).values_list("text_hash", "kinds"):
        if answer_kinds.intersection(kinds):
            answered_texts.add(text_hash)

    scored_ids = [pk for pk, _ in scored]
    names = []
    for name, text_hash in Document.objects.filter(version__in=scored_ids).values_list("name", "text_hash"):
        if text_hash in answered_texts:
            names.append(name)
    return tuple(sorted(names))
