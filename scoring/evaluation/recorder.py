"""Records the evidence of a run, a document at a time: counts if its format matches, and any statistics."""

import json
from collections.abc import Mapping, Sequence

from scoring.evaluation.evidence import Evidence, number_in_order
from scoring.evaluation.tally import Tally
from scoring.format import Annotation, Format
from scoring.inputs.corpus import Document
from scoring.measures import UNANSWERED

# One for all, since there may be millions of documents.
_NO_STATISTICS: Mapping[str, float] = {}


class Recorder:
    """Collects one run's evidence. A document that is never added has no predictions."""

    def __init__(self, format: Format, documents: Sequence[Document]) -> None:
        self._format = format
        self._documents = documents
        self._tally = Tally(format, documents) if format.criteria else None
        # Only of the documents that have any, since there may be millions that have none.
        self._statistics: dict[Document, Mapping[str, float]] = {}
        self._predicted: dict[Document, Sequence[Annotation]] = {}

    def add(self, document: Document, predicted: Sequence[Annotation]) -> None:
        if self._tally:
            self._tally.add(document, predicted)
        else:
            self._predicted[document] = predicted
        if statistics := self._format.statistics(document.gold, predicted):
            self._statistics[document] = statistics

    def evidence(self) -> Evidence:
        added = self._tally.added if self._tally else self._predicted
        if len(added) < len(self._documents):
            for document in self._documents:
                if document not in added:
                    self.add(document, UNANSWERED)
        format = self._format
        statistics = self._statistics_by_name()
        return Evidence(
            signature=format.signature,
            measures=list(format.measures),
            rank_by=format.ranking_weights,
            documents=[document.name for document in self._documents],
            datasets=[document.dataset for document in self._documents],
            counts=self._tally.counts() if self._tally else None,
            statistics=statistics,
            mean_over=format.mean_over,
            groups=_group_numbers(self._documents),
            shuffle=None if self._tally else _shuffle(self._documents),
            statistics_reveal_gold=bool(statistics) and format.statistics_reveal_gold,
        )

    def _statistics_by_name(self) -> dict[str, list[float | None]]:
        if self._tally and not self._statistics:
            return {}
        rows = [self._statistics.get(document, _NO_STATISTICS) for document in self._documents]
        names = sorted(set().union(*rows))
        statistics = {name: [row.get(name) for row in rows] for name in names}
        if not self._tally:
            gold = [document.gold for document in self._documents]
            predicted = [self._predicted[document] for document in self._documents]
            for name, values in self._format.bulk_statistics(gold, predicted).items():
                statistics[name] = list(values)
        return statistics


def _group_numbers(documents: Sequence[Document]) -> list[int] | None:
    """Return the number of each document's group, or None if there are no groups. One without a group is its own."""
    if not any(document.group for document in documents):
        return None
    return number_in_order((document.dataset, document.group or document) for document in documents)


def _shuffle(documents: Sequence[Document]) -> list[int]:
    """Return each document's place in an order that is always the same, but takes the whole gold to work out."""
    import hashlib

    answers = []
    for document in documents:
        answers.append(sorted(item.label for item in document.gold))
    secret = hashlib.sha256(json.dumps(answers).encode()).hexdigest()
    hashes = [hashlib.sha256(f"{secret} {number}".encode()).digest() for number in range(len(documents))]
    return sorted(range(len(documents)), key=hashes.__getitem__)
