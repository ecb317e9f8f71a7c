"""Which of a task's documents have their answers in another dataset version. The database narrows the search."""

import json
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

import scoring
from challenge.models import DatasetVersion, Document, Task

NOTHING = scoring.Revealed((), ())


class _VersionKey(NamedTuple):
    """Identifies a version in the cache. Its file's random key tells it from one of that id in another database."""

    pk: int
    file_key: str
    has_all_texts: bool

    @classmethod
    def of(cls, version: DatasetVersion) -> "_VersionKey":
        return cls(version.pk, version.file.key, version.has_all_texts)


def overlap(task: Task, scored: DatasetVersion, carried: DatasetVersion, kinds: Collection[str]) -> scoring.Revealed:
    """Return the documents of `scored` whose answers to the task are in these kinds of file of `carried`."""
    if not scored.is_read or not scoring.carried_items(carried.answer_items, kinds):
        return NOTHING
    options_json = json.dumps(task.options, sort_keys=True)
    return _overlap(task.format, options_json, _VersionKey.of(scored), _VersionKey.of(carried), frozenset(kinds))


@lru_cache(maxsize=1024)  # Versions never change.
def _overlap(
    format_name: str, options_json: str, scored: _VersionKey, carried: _VersionKey, kinds: frozenset[str]
) -> scoring.Revealed:
    scored_rows = Document.objects.filter(version=scored.pk)
    carried_rows = Document.objects.filter(version=carried.pk)
    if scored.has_all_texts and carried.has_all_texts:
        # Only the same text makes two of these documents the same, so no other row needs to be fetched.
        scored_rows = _with_text_in(scored_rows, carried.pk)
        carried_rows = _with_text_in(carried_rows, scored.pk)
    format = scoring.get_format(format_name, json.loads(options_json))
    return scoring.revealed_documents(format, _descriptions(scored_rows), _descriptions(carried_rows), kinds)


def _with_text_in(documents: QuerySet[Document], version_id: int) -> QuerySet[Document]:
    """Narrow the documents down to those whose text the version has too."""
    same_text = Document.objects.filter(version=version_id, identity=OuterRef("identity"))
    return documents.filter(Exists(same_text))


def _descriptions(documents: QuerySet[Document]) -> list[scoring.DocumentDescription]:
    """Return the rows as the engine described them, with what it needs to compare them."""
    no_kinds: frozenset[str] = frozenset()
    descriptions = []
    for name, identity, answers, background in documents.values_list("name", "identity", "answers", "background"):
        descriptions.append(scoring.DocumentDescription(name, "", no_kinds, identity, answers, background))
    return descriptions
