"""Reads a dataset's file and works out all that a version stores about it. This is slow, and writes nothing."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.conf import settings

import scoring
from challenge.policy.answers import INPUTS

LISTED_FAULTS = 3


@dataclass(frozen=True)
class DatasetReading:
    """What was found in a dataset's file. `release_faults` says, by kind of file, why that cannot be released."""

    description: scoring.DatasetDescription
    release_faults: dict[str, list[str]]

    def version_fields(self) -> dict[str, Any]:
        """Return the values of the `DatasetVersion` fields that follow from the file and its declaration."""
        documents = self.description.documents
        answer_items: set[str] = set()
        for document in documents:
            answer_items.update(document.answers)
        return {
            "declaration": self.description.declaration.to_json(),
            "kinds": sorted(self.description.kinds),
            "release_kinds": sorted(self.description.release_kinds),
            "release_faults": self.release_faults,
            "answer_items": sorted(answer_items),
            "document_count": len(documents),
            "background_count": sum(document.background for document in documents),
            "has_all_texts": all(document.identity for document in documents),
        }


def read_dataset(source: scoring.Source) -> DatasetReading:
    """Describe a dataset, and find out whether its inputs can be released. Faults are reported, not raised."""
    description = scoring.describe_dataset(source, settings.LIMITS)
    release_faults = {}
    if description.ok:
        listing = scoring.list_release(source, [INPUTS], settings.LIMITS)
        if not listing.ok:
            release_faults[INPUTS] = first_errors(listing.problems)
    return DatasetReading(description, release_faults)


def first_errors(problems: Iterable[scoring.Problem]) -> list[str]:
    """Return the first few errors among the problems, in words."""
    errors = [str(problem) for problem in problems if problem.severity == "error"]
    return errors[:LISTED_FAULTS]


def changed_kinds(old: scoring.Source, new: scoring.Source, kinds: Iterable[str]) -> list[str]:
    """Return those kinds of file for which a release of the new source would differ from one of the old."""
    return [kind for kind in sorted(kinds) if _checksums(old, kind) != _checksums(new, kind)]


def _checksums(source: scoring.Source, kind: str) -> list[tuple[str, bytes]]:
    """Return the path and hash of each file of one kind, as a release would hold it. Empty if it is refused."""
    try:
        files = scoring.release_files(source, [kind], settings.LIMITS)
        return [(path, hashlib.sha256(content).digest()) for path, content in files]
    except scoring.InputError:
        return []
