"""The subsets of a test set that results can be filtered by, and which of them give no document's gold away."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import scoring

#: No slice is shown that has fewer documents.
FEWEST_DOCUMENTS = 5
#: Of each slice column, only the most frequent values are shown.
MOST_VALUES = 50
MOST_SUBSETS = 200
_ROUNDING_ERROR = 1e-9


class Subset(NamedTuple):
    """The documents of one dataset, those with one value in a slice column, or those that are both."""

    dataset: str = ""
    column: str = ""
    value: str = ""

    @property
    def slice(self) -> str:
        """The slice as a query gives it, such as "language:de"; or ""."""
        return f"{self.column}:{self.value}" if self.column else ""

    @property
    def query(self) -> dict[str, str]:
        """The query parameters that ask for it."""
        parameters = {"dataset": self.dataset, "slice": self.slice}
        return {name: value for name, value in parameters.items() if value}

    @property
    def title(self) -> str:
        """Such as "dataset test, language de"."""
        words = []
        if self.dataset:
            words.append(f"dataset {self.dataset}")
        if self.column:
            words.append(f"{self.column} {self.value}")
        return ", ".join(words)


#: The indices of each subset's documents.
Members = dict[Subset, list[int]]


def members_of_subsets(evidence: scoring.Evidence) -> Members:
    """Return every subset, whether or not it may be shown. A task's only dataset is no subset."""
    has_datasets = len(set(evidence.datasets)) > 1
    members: Members = {}
    if has_datasets:
        for index, dataset in enumerate(evidence.datasets):
            members.setdefault(Subset(dataset), []).append(index)
    for column, values in sorted(evidence.slices.items()):
        frequent = {value for value, _ in Counter(filter(None, values)).most_common(MOST_VALUES)}
        for index, value in enumerate(values):
            if value not in frequent:
                continue
            members.setdefault(Subset("", column, value), []).append(index)
            if has_datasets:
                members.setdefault(Subset(evidence.datasets[index], column, value), []).append(index)
    return members


def public_subsets(evidence: scoring.Evidence) -> list[Subset]:
    """Return the subsets that may be shown. They depend only on the gold, so any run's evidence will do.

    Every dataset may be, as in the table by dataset. A slice may not if it would give answers away: by itself, or
    by subtraction, as one of two languages gives the other.
    """
    if not evidence.supports_tests:  # A total from outside cannot be split.
        return []
    members = members_of_subsets(evidence)
    datasets = [subset for subset in members if not subset.column]
    if not evidence.slices:
        return datasets
    gold = _gold_of_documents(evidence)
    slices = [subset for subset in members if subset.column and not _gives_gold_away(members[subset], gold)]
    # Where two cannot both be shown, a whole slice goes before one within a dataset, and then the larger first.
    slices.sort(key=lambda subset: (bool(subset.dataset), -len(members[subset]), subset))
    candidates = {subset: members[subset] for subset in [*datasets, *slices[:MOST_SUBSETS]]}
    return datasets + sorted(_safe_to_subtract(candidates, gold))


def _gold_of_documents(evidence: scoring.Evidence) -> Sequence[Hashable]:
    """Return something for each document that is equal where the gold's counts are. Without counts, all differ."""
    if evidence.counts is None:
        return range(len(evidence.documents))
    gold: list[tuple[int, ...]] = [() for _ in evidence.documents]
    for document, label, gold_items, _predicted, _correct in evidence.counts.rows():
        if gold_items:
            gold[document] += (label, gold_items)
    return gold


def _gives_gold_away(documents: Sequence[int], gold: Sequence[Hashable]) -> bool:
    """Whether sums over these documents tell a single one's gold: they are few, or all have the same."""
    if len(documents) < FEWEST_DOCUMENTS:
        return True
    return all(gold[document] == gold[documents[0]] for document in documents)


def _safe_to_subtract(candidates: Members, gold: Sequence[Hashable]) -> list[Subset]:
    """Return the slices, taken in order, from whose sums and differences no cell that gives gold away follows.

    A cell is the documents that are in exactly the same subsets. A subset is then a vector with a 1 for each of its
    cells, and a cell's figures can be worked out if its own vector lies in the space that the shown subsets span.
    """
    import numpy

    cells = _cells(candidates, len(gold))
    is_secret = numpy.array([_gives_gold_away(documents, gold) for documents in cells.values()])
    # An orthonormal basis of that space. The whole test set is always shown.
    basis = numpy.full((1, len(cells)), len(cells) ** -0.5)
    safe = []
    for number, subset in enumerate(candidates):
        vector = numpy.array([number in numbers for numbers in cells], dtype=float)
        news = vector - (basis @ vector) @ basis
        length = numpy.linalg.norm(news)
        if length > _ROUNDING_ERROR:
            news /= length
            known_before = (basis**2).sum(axis=0)
            becomes_known = (known_before < 1 - _ROUNDING_ERROR) & (known_before + news**2 > 1 - _ROUNDING_ERROR)
            if subset.column and (becomes_known & is_secret).any():
                continue
            basis = numpy.vstack([basis, news])
        if subset.column:
            safe.append(subset)
    return safe


def _cells(subsets: Members, document_count: int) -> dict[tuple[int, ...], list[int]]:
    """Group the documents by the numbers of the subsets that they are in."""
    numbers_by_document: list[tuple[int, ...]] = [() for _ in range(document_count)]
    for number, documents in enumerate(subsets.values()):
        for document in documents:
            numbers_by_document[document] += (number,)
    cells: dict[tuple[int, ...], list[int]] = {}
    for document, numbers in enumerate(numbers_by_document):
        cells.setdefault(numbers, []).append(document)
    return cells
