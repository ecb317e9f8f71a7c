"""Which of a task's documents have their answers in another dataset version. The database narrows the search."""

import json
from collections.abc import Collection
from functools import lru_cache, partial
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

import scoring
from challenge.long_reads import read_unlocked
from challenge.models import DatasetVersion, Document, Task

NOTHING = scoring.Revealed((), ())
# Comparing up to this many documents takes less time than making an edit a second time.
FEW_DOCUMENTS = 10_000


class _VersionKey(NamedTuple):
    """Identifies a version in the cache. Its file's random key tells it from one of that id in another database."""

    document_set: int
    file_key: str
    has_all_texts: bool

    @classmethod
    def of(cls, version: DatasetVersion) -> "_VersionKey":
        return cls(version.document_set_id, version.file.key, version.has_all_texts)


def overlap(task: Task, scored: DatasetVersion, carried: DatasetVersion, kinds: Collection[str]) -> scoring.Revealed:
    """Return the documents of `scored` whose answers to the task are in these kinds of file of `carried`."""
    if not scored.is_read or not scoring.carried_items(carried.answer_items, kinds):
        return NOTHING
    options_json = json.dumps(task.options, sort_keys=True)
    arguments = (task.format, options_json, _VersionKey.of(scored), _VersionKey.of(carried), frozenset(kinds))
    if scored.document_count + carried.document_count <= FEW_DOCUMENTS:
        return _overlap(*arguments)
    return read_unlocked({arguments: partial(_overlap, *arguments)})[arguments]


@lru_cache(maxsize=1024)  # Versions never change.
def _overlap(
    format_name: str, options_json: str, scored: _VersionKey, carried: _VersionKey, kinds: frozenset[str]
) -> scoring.Revealed:
    scored_rows: QuerySet[Document] = Document.objects.filter(document_set=scored.document_set)
    carried_rows: QuerySet[Document] = Document.objects.filter(document_set=carried.document_set)
    if scored.has_all_texts and carried.has_all_texts:
        # Only the same text makes two of these documents the same, so no other row needs to be fetched.
        scored_rows = _with_text_in(scored_rows, carried.document_set)
        carried_rows = _with_text_in(carried_rows, scored.document_set)
    format = scoring.get_format(format_name, json.loads(options_json))
    return scoring.revealed_documents(format, _descriptions(scored_rows), _descriptions(carried_rows), kinds)


def _with_text_in(documents: QuerySet[Document], document_set: int) -> QuerySet[Document]:
    """Narrow the documents down to those whose text the set has too."""
    same_text = Document.objects.filter(document_set=document_set, identity=OuterRef("identity"))
    return documents.filter(Exists(same_text))


def _descriptions(documents: QuerySet[Document]) -> list[scoring.DocumentDescription]:
    """Return the rows as the engine described them, with what it needs to compare them."""
    no_kinds: frozenset[str] = frozenset()
    descriptions = []
    for name, identity, answers, background in documents.values_list("name", "identity", "answers", "background"):
        descriptions.append(scoring.DocumentDescription(name, "", no_kinds, identity, answers, background))
    return descriptions


def count_shared_texts(task: Task, other: Task) -> tuple[int, int]:
    """Return how many of the task's scored texts the other task is scored on too, and how many it has in all."""
    versions = [dataset.version for dataset in task.datasets.all()]
    other_versions = [dataset.version for dataset in other.datasets.all()]
    sets = frozenset(version.document_set_id for version in versions)
    other_sets = frozenset(version.document_set_id for version in other_versions)

    def count() -> tuple[int, int]:
        texts = _scored_texts(sets)
        return len(texts & _scored_texts(other_sets)), len(texts)

    if sum(version.document_count for version in [*versions, *other_versions]) <= FEW_DOCUMENTS:
        return count()
    key = ("shared texts", sets, other_sets)
    return read_unlocked({key: count})[key]


def _scored_texts(document_sets: Collection[int]) -> set[str]:
    return Document.objects.filter(document_set__in=document_sets, background=False).text_hashes()
