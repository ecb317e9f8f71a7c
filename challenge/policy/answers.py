"""Which files give away which task's answers, and who has fetched them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from django.db.models import Q, QuerySet

from challenge.models import Dataset, DatasetVersion, Document, Download, Package, Release, Task, Team


@dataclass(frozen=True)
class Exposure:
    """The documents of a task whose answers some files carry, and whether they are enough to reveal it."""

    documents: tuple[str, ...]
    reveals: bool


def release_exposure(release: Release, task: Task) -> Exposure:
    return _exposure([dataset.version for dataset in release.datasets.all()], release.files, task)


def revealed_tasks(release: Release, tasks: Iterable[Task]) -> list[Task]:
    return [task for task in tasks if release_exposure(release, task).reveals]


def answer_downloads(task: Task) -> QuerySet[Download]:
    """Every download that revealed the task, judged by what the zip held then and not by the release as it is now."""
    packages = Package.objects.filter(release__challenge_id=task.challenge_id).prefetch_related("versions__file")
    revealing = [package for package in packages if _exposure(package.versions.all(), package.kinds, task).reveals]
    return Download.objects.filter(package__in=revealing).order_by("at")


def team_answer_downloads(task: Task, team: Team) -> QuerySet[Download]:
    """Those made for the team, or by anyone who has ever been in it."""
    return answer_downloads(task).filter(Q(team=team) | Q(user__in=team.memberships.values("user")))


def _exposure(versions: Iterable[DatasetVersion], kinds: Collection[str], task: Task) -> Exposure:
    answer_kinds = frozenset(task.scoring_format.answer_kinds).intersection(kinds)
    if task.practice or not answer_kinds:
        return Exposure((), reveals=False)
    carried = [version for version in versions if answer_kinds.intersection(version.kinds)]
    scored = [dataset.version for dataset in task.datasets.all()]
    documents = _shared_documents(_identities(carried), answer_kinds, _identities(scored))
    own_dataset = bool({version.dataset_id for version in carried} & {version.dataset_id for version in scored})
    return Exposure(documents, reveals=own_dataset or is_half_or_more(documents, task))


def is_half_or_more(documents: Collection[str], task: Task) -> bool:
    return 2 * len(documents) >= sum(dataset.version.document_count for dataset in task.datasets.all()) > 0


def text_hashes(datasets: Iterable[Dataset]) -> set[str]:
    documents = Document.objects.filter(version__in=[dataset.version for dataset in datasets])
    return set(documents.values_list("text_hash", flat=True))


_Identities = tuple[tuple[int, str], ...]


def _identities(versions: Iterable[DatasetVersion]) -> _Identities:
    return tuple((version.pk, version.file.key) for version in versions)


@lru_cache(maxsize=1024)  # Versions never change, and the random file key tells them apart across databases.
def _shared_documents(carried: _Identities, answer_kinds: frozenset[str], scored: _Identities) -> tuple[str, ...]:
    offered = Document.objects.filter(version__in=[pk for pk, _ in carried]).values_list("text_hash", "kinds")
    answered = {text_hash for text_hash, kinds in offered if answer_kinds.intersection(kinds)}
    wanted = Document.objects.filter(version__in=[pk for pk, _ in scored]).values_list("name", "text_hash")
    return tuple(sorted(name for name, text_hash in wanted if text_hash in answered))
