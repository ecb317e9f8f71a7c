"""Matches a run with the gold, and turns the pairs into counts."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from scoring.evaluation.counts import ANY_LABEL, Counts
from scoring.format import Annotation, Criterion, Format, Pairs
from scoring.inputs.corpus import Document
from scoring.matching import match_equal, same_label

#: Gold, predicted and correct by label, for one document under one criterion. The label None stands for all.
_LabelCounts = dict[str | None, list[int]]


class Tally:
    """Counts one run, a document at a time, so that its annotations need not all be in memory."""

    def __init__(self, format: Format, documents: Sequence[Document]) -> None:
        self._format = format
        self._criteria = format.criteria
        self._primary_labels = format.primary_labels
        self._documents = documents
        # For each document, its counts under each criterion.
        self._counts: dict[Document, list[_LabelCounts]] = {}
        self._confusions: Counter[tuple[str, str]] = Counter()

    def add(self, document: Document, predicted: Sequence[Annotation]) -> None:
        """Match one document's predictions under every criterion, and count the result."""
        gold_items = self._format.counted(document.gold)
        predicted_items = self._format.counted(predicted)
        by_criterion = []
        for position, criterion in enumerate(self._criteria):
            pairs: Pairs = ()
            if gold_items and predicted_items:
                pairs = criterion.match(document.gold, predicted)
            is_primary = position == 0
            if is_primary and self._format.has_confusions:
                self._add_confusions(gold_items, predicted_items, pairs)
            if criterion.by_label:
                by_criterion.append(_count_by_label(gold_items, predicted_items, pairs))
            else:
                by_criterion.append(_count_together(gold_items, predicted_items, pairs, criterion))
        if self._primary_labels is not None:
            by_criterion[0] = {label: by_criterion[0][label] for label in by_criterion[0].keys() & self._primary_labels}
        self._counts[document] = by_criterion

    def _add_confusions(self, gold: Sequence[Annotation], predicted: Sequence[Annotation], pairs: Pairs) -> None:
        """Count each missed annotation that has a spurious one with another label in its place."""
        if len(pairs) >= min(len(gold), len(predicted)):
            return
        matched = set(chain.from_iterable(pairs))
        missed = [item for item in gold if item not in matched]
        spurious = [item for item in predicted if item not in matched]
        # Sorted, so that the tally does not depend on the order of lines.
        missed.sort(key=same_label)
        spurious.sort(key=same_label)
        for gold_item, prediction in match_equal(missed, spurious, self._format.place):
            if gold_item.label != prediction.label:
                self._confusions[gold_item.label, prediction.label] += 1

    def counts(self) -> Counts:
        """Return the run's counts. A document that was never added has no predictions."""
        for document in self._documents:
            if document not in self._counts:
                self.add(document, ())
        facets = self._facets_by_label()
        indices: dict[str | None, int] = {None: ANY_LABEL}
        for index, label in enumerate(facets):
            indices[label] = index
        cells = {}
        for position, criterion in enumerate(self._criteria):
            cells[criterion.name] = [
                _flatten(self._counts[document][position], indices) for document in self._documents
            ]
        return Counts(
            signature=self._format.signature,
            average=self._format.average,
            documents=[document.name for document in self._documents],
            datasets=[document.dataset for document in self._documents],
            labels=list(facets),
            facets=list(facets.values()),
            label_columns=list(self._format.label_columns),
            cells=cells,
            confusions=self._confusion_rows(indices),
            breakdowns=list(self._format.breakdowns),
        )

    def _facets_by_label(self) -> dict[str, dict[str, str]]:
        """Return the facets of each label that occurs, in the order of the format's label columns."""
        labels: set[str | None] = set()
        for by_criterion in self._counts.values():
            for label_counts in by_criterion:
                labels.update(label_counts)
        facets = {label: self._format.facets(label) for label in labels if label is not None}

        def sort_key(label: str) -> tuple[list[str], str]:
            return [facets[label][column] for column in self._format.label_columns], label

        return {label: facets[label] for label in sorted(facets, key=sort_key)}

    def _confusion_rows(self, indices: dict[str | None, int]) -> list[list[int]] | None:
        """Return the confusions in the form of `Counts.confusions`."""
        if not self._format.has_confusions:
            return None
        rows = []
        for (gold_label, predicted_label), times in self._confusions.items():
            rows.append([indices[gold_label], indices[predicted_label], times])
        return sorted(rows)


def _count_by_label(gold: Sequence[Annotation], predicted: Sequence[Annotation], pairs: Pairs) -> _LabelCounts:
    label_counts: _LabelCounts = {}
    for column, items in enumerate((gold, predicted)):
        for item in items:
            counts = label_counts.get(item.label)
            if counts is None:
                counts = label_counts[item.label] = [0, 0, 0]
            counts[column] += 1
    for gold_item, _prediction in pairs:
        label_counts[gold_item.label][2] += 1
    return label_counts


def _count_together(
    gold: Sequence[Annotation], predicted: Sequence[Annotation], pairs: Pairs, criterion: Criterion
) -> _LabelCounts:
    if not gold and not predicted:
        return {}
    if criterion.distinct:
        return {
            None: [len(set(map(criterion.distinct, gold))), len(set(map(criterion.distinct, predicted))), len(pairs)]
        }
    return {None: [len(gold), len(predicted), len(pairs)]}


def _flatten(label_counts: _LabelCounts, indices: dict[str | None, int]) -> list[int]:
    """Return one document's counts in the form of `Counts.cells`."""
    numbers = []
    for label in sorted(label_counts, key=indices.__getitem__):
        numbers.append(indices[label])
        numbers += label_counts[label]
    return numbers
