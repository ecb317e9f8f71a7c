"""Shrinks runs' evidence to what resampling reads, so that a thousand runs fit into memory together."""

from dataclasses import replace

from scoring.evaluation.counts import ANY_LABEL, NUMBERS_PER_LABEL, Counts
from scoring.evaluation.evidence import Evidence
from scoring.measures import CountMeasure
from scoring.measures.choice import find_measure


class Condenser:
    """Condenses the runs of one task. What they have in common, they then share."""

    def __init__(self) -> None:
        self._shared_cells: dict[tuple[int, ...], list[int]] = {}
        self._documents: list[str] = []

    def condense(self, run: Evidence) -> Evidence:
        """Return the run with only the measures that rank, and with its labels added up if none tells them apart.

        It resamples to the same scores, but can no longer sort its documents: they must be in their nameless order.
        """
        if run.counts is None:
            return run
        if run.documents != self._documents:
            self._documents = run.documents
        measures = [find_measure(run.measures, name) for name in run.rank_by]
        counts = self._condensed_counts(run.counts, [each for each in measures if isinstance(each, CountMeasure)])
        return replace(run, measures=measures, documents=self._documents, counts=counts)

    def _condensed_counts(self, counts: Counts, measures: list[CountMeasure]) -> Counts:
        pools_labels = all(measure.pools_labels for measure in measures)
        needed = {counts.criteria[0], *(measure.criterion for measure in measures)}
        cells = {}
        for criterion, by_document in counts.cells.items():
            if criterion in needed:
                cells[criterion] = [self._shared(numbers, pools_labels) for numbers in by_document]
        counts = replace(counts, documents=self._documents, cells=cells, confusions=None, breakdowns=[])
        if pools_labels:
            return replace(counts, labels=[], facets=[])
        return counts

    def _shared(self, numbers: list[int], pools_labels: bool) -> list[int]:
        """Return one document's cells as the list that every document with such cells has."""
        if numbers and pools_labels:
            gold = sum(numbers[1::NUMBERS_PER_LABEL])
            predicted = sum(numbers[2::NUMBERS_PER_LABEL])
            correct = sum(numbers[3::NUMBERS_PER_LABEL])
            numbers = [ANY_LABEL, gold, predicted, correct]
        return self._shared_cells.setdefault(tuple(numbers), numbers)
