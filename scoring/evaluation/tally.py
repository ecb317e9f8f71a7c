"""Matches a run with the gold, and turns the pairs into counts."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain

from scoring.evaluation.counts import ANY_LABEL, Counts
from scoring.format import Annotation, Criterion, Format, Pairs
from scoring.inputs.corpus import Document
from scoring.matching import match_equal, same_label

#: Gold, predicted and correct by label, for one document under one criterion. The label None stands for all.
_LabelCounts = dict[str | None, list[int]]
#: A document's counts under each criterion, and its confusions: each a gold label and the label predicted for it.
_Outcome = tuple[list[_LabelCounts], list[tuple[str, str]]]

_MOST_CACHED_OUTCOMES = 100_000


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
        # By the ids of the gold and the predictions. Those are held on to, so that no others get their ids.
        self._outcomes: dict[tuple[int, int], _Outcome] = {}
        self._cached_predictions: list[Sequence[Annotation]] = []

    @property
    def added(self) -> Collection[Document]:
        return self._counts.keys()

    def add(self, document: Document, predicted: Sequence[Annotation]) -> None:
        """Match one document's predictions under every criterion, and count the result."""
        self._counts[document], confusions = self._cached_outcome(document.gold, predicted)
        for confusion in confusions:
            self._confusions[confusion] += 1

    def _cached_outcome(self, gold: Sequence[Annotation], predicted: Sequence[Annotation]) -> _Outcome:
        """Return what matching gives. Tuples of annotations that many documents share are matched only once."""
        if not (isinstance(gold, tuple) and isinstance(predicted, tuple)):
            return self._match(gold, predicted)
        key = (id(gold), id(predicted))
        outcome = self._outcomes.get(key)
        if outcome is None:
            outcome = self._match(gold, predicted)
            if len(self._outcomes) < _MOST_CACHED_OUTCOMES:
                self._outcomes[key] = outcome
                self._cached_predictions.append(predicted)
        return outcome

    def _match(self, gold: Sequence[Annotation], predicted: Sequence[Annotation]) -> _Outcome:
        gold_items = self._format.counted(gold)
        predicted_items = self._format.counted(predicted)
        by_criterion = []
        confusions = []
        for position, criterion in enumerate(self._criteria):
            pairs: Pairs = ()
            if gold_items and predicted_items:
                pairs = criterion.match(gold, predicted)
            is_primary = position == 0
            if is_primary and self._format.has_confusions:
                confusions = self._find_confusions(gold_items, predicted_items, pairs)
            if criterion.by_label:
                by_criterion.append(_count_by_label(gold_items, predicted_items, pairs))
            else:
                by_criterion.append(_count_together(gold_items, predicted_items, pairs, criterion))
        if self._primary_labels is not None:
            by_criterion[0] = {label: by_criterion[0][label] for label in by_criterion[0].keys() & self._primary_labels}
        return by_criterion, confusions

    def _find_confusions(
        self, gold: Sequence[Annotation], predicted: Sequence[Annotation], pairs: Pairs
    ) -> list[tuple[str, str]]:
        """Return both labels wherever a missed annotation has a spurious one with another label in its place."""
        if len(pairs) >= min(len(gold), len(predicted)):
            return []
        matched = set(chain.from_iterable(pairs))
        missed = [item for item in gold if item not in matched]
        spurious = [item for item in predicted if item not in matched]
        # Sorted, so that the tally does not depend on the order of lines.
        missed.sort(key=same_label)
        spurious.sort(key=same_label)
        confusions = []
        for gold_item, prediction in match_equal(missed, spurious, self._format.place):
            if gold_item.label != prediction.label:
                confusions.append((gold_item.label, prediction.label))
        return confusions

    def counts(self) -> Counts:
        """Return the run's counts. A document that was never added has no predictions."""
        if len(self._counts) < len(self._documents):
            for document in self._documents:
                if document not in self._counts:
                    self.add(document, ())
        facets = self._facets_by_label()
        indices: dict[str | None, int] = {None: ANY_LABEL}
        for index, label in enumerate(facets):
            indices[label] = index
        cells = {}
        for position, criterion in enumerate(self._criteria):
            cells[criterion.name] = self._cells(position, indices)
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

    def _cells(self, position: int, indices: dict[str | None, int]) -> list[list[int]]:
        """Return each document's counts under one criterion. Those that share an outcome share their list."""
        cached = {
            id(by_criterion): _flatten(by_criterion[position], indices) for by_criterion, _ in self._outcomes.values()
        }
        cells = []
        for document in self._documents:
            by_criterion = self._counts[document]
            cells.append(cached.get(id(by_criterion)) or _flatten(by_criterion[position], indices))
        return cells

    def _facets_by_label(self) -> dict[str, dict[str, str]]:
        """Return the facets of each label that occurs, in the order of the format's label columns."""
        labels: set[str | None] = set()
        distinct = {id(by_criterion): by_criterion for by_criterion in self._counts.values()}
        for by_criterion in distinct.values():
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
    for item in gold:
        counts = label_counts.get(item.label)
        if counts is None:
            label_counts[item.label] = [1, 0, 0]
        else:
            counts[0] += 1
    for item in predicted:
        counts = label_counts.get(item.label)
        if counts is None:
            label_counts[item.label] = [0, 1, 0]
        else:
            counts[1] += 1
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
