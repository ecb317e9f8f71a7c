"""Scores several runs under many resamples at once, for each kind of measure.

A resample only gives each document a weight. So wherever a score follows from sums over documents, those of all runs
under many resamples are one matrix product.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from scoring.evaluation.counts import NUMBERS_PER_LABEL, Counts
from scoring.evaluation.evidence import Evidence
from scoring.evaluation.scores import document_scores, statistics_array
from scoring.measures import CountMeasure, DocumentMeasure, Mean, SumMeasure
from scoring.measures.choice import find_measure

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

_ALL = slice(None)


class Scorer(Protocol):
    """What the resampler asks of a measure. Weights have a row for each document and a column for each resample."""

    def scores(self, weights: Floats) -> Floats:
        """Return each run's score (rows) in each resample (columns), and NaN where it is undefined."""

    def swapped_differences(self, is_swapped: Floats, first: Integers, second: Integers) -> Floats:
        """Return, for each pair of runs (rows), the first's score less the second's once they swap these documents."""


def scorer_of(runs: Sequence[Evidence]) -> Scorer:
    """Return the scorer of the measure that ranks these runs."""
    first = runs[0]
    if len(first.rank_by) > 1:
        parts = []
        for name, weight in first.rank_by.items():
            parts.append(_Part(scorer_of([run.ranked_by(name) for run in runs]), _ALL, weight))
        return _WeightedMean(parts)
    if first.mean_over == "datasets":
        parts = []
        for dataset in first.by_dataset:
            documents = np.flatnonzero(np.array(first.datasets) == dataset)
            parts.append(_Part(scorer_of([run.by_dataset[dataset] for run in runs]), documents, 1))
        return _WeightedMean(parts)
    return _scorer_of_one_measure(runs)


def _scorer_of_one_measure(runs: Sequence[Evidence]) -> Scorer:
    [name] = runs[0].rank_by
    measure = find_measure(runs[0].measures, name)
    if runs[0].averages_documents(measure):
        values = [[document_scores(measure, run.counts, run.statistics)] for run in runs]
        return _Sums(Mean(measure.name, measure.title), np.array(values, dtype=float))
    if isinstance(measure, CountMeasure):
        return _LabelSums(measure, [run.counts for run in runs if run.counts])
    assert isinstance(measure, DocumentMeasure)
    statistics = np.stack([statistics_array(measure, run.statistics) for run in runs])
    if isinstance(measure, SumMeasure):
        return _Sums(measure, statistics)
    return _Reweighted(measure, statistics)


class _Part(NamedTuple):
    scorer: Scorer
    documents: Integers | slice
    weight: float


class _WeightedMean:
    """The mean of several measures, or of one measure in several datasets."""

    def __init__(self, parts: Sequence[_Part]) -> None:
        self._parts = parts
        self._total_weight = sum(part.weight for part in parts)

    def scores(self, weights: Floats) -> Floats:
        scores = [part.weight * part.scorer.scores(weights[part.documents]) for part in self._parts]
        return np.sum(scores, axis=0) / self._total_weight

    def swapped_differences(self, is_swapped: Floats, first: Integers, second: Integers) -> Floats:
        differences = []
        for part in self._parts:
            differences.append(part.weight * part.scorer.swapped_differences(is_swapped[part.documents], first, second))
        return np.sum(differences, axis=0) / self._total_weight


class _Reweighted:
    """A measure that is no sum, such as a rank correlation. `statistics` is shaped (runs, statistics, documents)."""

    def __init__(self, measure: DocumentMeasure, statistics: Floats) -> None:
        self._measure = measure
        self._statistics = statistics

    def scores(self, weights: Floats) -> Floats:
        return self._measure.weighted_scores(self._statistics, weights)

    def swapped_differences(self, is_swapped: Floats, first: Integers, second: Integers) -> Floats:
        # Two runs are laid end to end, and the weights pick one of each document's two copies.
        own = self._statistics[first]
        other = self._statistics[second]
        joined = np.concatenate([np.concatenate([own, other], axis=2), np.concatenate([other, own], axis=2)])
        scores = self._measure.weighted_scores(joined, np.concatenate([1 - is_swapped, is_swapped]))
        first_scores, second_scores = np.split(scores, 2)
        return first_scores - second_scores


class _Block(NamedTuple):
    """Numbers to sum, in the shape (terms, runs, documents). `documents` says which documents those are."""

    documents: Integers | slice
    terms: Floats

    def sums(self, weights: Floats) -> Floats:
        """Return the weighted sums, in the shape (terms, runs, resamples)."""
        terms, runs, documents = self.terms.shape
        # One product for all terms is quicker than numpy's product for each.
        sums = self.terms.reshape(terms * runs, documents) @ weights[self.documents]
        return sums.reshape(terms, runs, -1)

    def swapped_sums(self, is_swapped: Floats, first: Integers, second: Integers) -> tuple[Floats, Floats]:
        """Return the sums of each pair's first run and of its second, once they have swapped these documents."""
        swapped = self.sums(is_swapped)
        unswapped = self.terms.sum(axis=2, keepdims=True) - swapped
        return unswapped[:, first] + swapped[:, second], unswapped[:, second] + swapped[:, first]


class _Sums:
    """A measure of the sums of statistics."""

    def __init__(self, measure: SumMeasure, statistics: Floats) -> None:
        self._measure = measure
        self._block = _Block(_ALL, np.ascontiguousarray(measure.terms(statistics.swapaxes(0, 1))))

    def scores(self, weights: Floats) -> Floats:
        return self._measure.from_sums(self._block.sums(weights))

    def swapped_differences(self, is_swapped: Floats, first: Integers, second: Integers) -> Floats:
        first_sums, second_sums = self._block.swapped_sums(is_swapped, first, second)
        return self._measure.from_sums(first_sums) - self._measure.from_sums(second_sums)


class _LabelSums:
    """A measure of counts. There is one block for all labels if it pools them, and otherwise one for each."""

    def __init__(self, measure: CountMeasure, runs: Sequence[Counts]) -> None:
        self._measure = measure
        if measure.pools_labels:
            self._blocks = [_block_of_all_labels(runs, measure.criterion)]
        else:
            cells_by_run = [_read_cells(counts, measure.criterion) for counts in runs]
            self._blocks = _block_for_each_label(runs, cells_by_run)

    def scores(self, weights: Floats) -> Floats:
        totals: list[Any] = []
        for block in self._blocks:
            totals = self._add_label(totals, block.sums(weights))
        return self._measure.from_sums(totals)

    def swapped_differences(self, is_swapped: Floats, first: Integers, second: Integers) -> Floats:
        first_totals: list[Any] = []
        second_totals: list[Any] = []
        for block in self._blocks:
            first_sums, second_sums = block.swapped_sums(is_swapped, first, second)
            first_totals = self._add_label(first_totals, first_sums)
            second_totals = self._add_label(second_totals, second_sums)
        return self._measure.from_sums(first_totals) - self._measure.from_sums(second_totals)

    def _add_label(self, totals: list[Any], counts: Floats) -> list[Any]:
        """Return the totals with the terms of one more label, given its gold, predicted and correct counts."""
        terms = self._measure.label_terms(*counts)
        if not totals:
            return [np.asarray(term, dtype=float) for term in terms]
        return [total + term for total, term in zip(totals, terms, strict=True)]


class _Cells(NamedTuple):
    """A run's counts as arrays, with a value for each label of each document."""

    documents: Integers
    labels: Integers
    #: Three rows: gold, predicted and correct.
    counts: Integers


def _read_cells(counts: Counts, criterion: str | None) -> _Cells:
    by_document = counts.cells[criterion or counts.criteria[0]]
    numbers = np.fromiter(chain.from_iterable(by_document), dtype=np.intp).reshape(-1, NUMBERS_PER_LABEL).T
    labels_per_document = [len(document) // NUMBERS_PER_LABEL for document in by_document]
    return _Cells(np.repeat(np.arange(len(by_document)), labels_per_document), numbers[0], numbers[1:])


def _block_of_all_labels(runs: Sequence[Counts], criterion: str | None) -> _Block:
    documents = len(runs[0].documents)
    terms = np.zeros((3, len(runs), documents))
    for index, run in enumerate(runs):
        cells = _read_cells(run, criterion)
        for term, counts in enumerate(cells.counts):
            terms[term, index] = np.bincount(cells.documents, counts, minlength=documents)
    return _Block(_ALL, terms)


def _block_for_each_label(runs: Sequence[Counts], cells_by_run: Sequence[_Cells]) -> list[_Block]:
    """Return a block for each label, with only the documents in which it occurs."""
    # Runs number their labels differently, since each may use labels that the others do not.
    all_labels = sorted(set(chain.from_iterable(counts.labels for counts in runs)))
    shared_index = {label: index for index, label in enumerate(all_labels)}
    renumbered = []
    for counts, cells in zip(runs, cells_by_run, strict=True):
        # The last is for ANY_LABEL, which is -1.
        shared_indices = np.array([*(shared_index[label] for label in counts.labels), -1], dtype=np.intp)
        renumbered.append(shared_indices[cells.labels])

    # The cells of all runs, end to end.
    labels = np.concatenate(renumbered)
    documents = np.concatenate([cells.documents for cells in cells_by_run])
    numbers = np.concatenate([cells.counts for cells in cells_by_run], axis=1)
    run_indices = np.repeat(np.arange(len(runs)), [len(cells.labels) for cells in cells_by_run])

    sorted_by_label = np.argsort(labels, kind="stable")
    label_starts = np.flatnonzero(np.diff(labels[sorted_by_label])) + 1
    blocks = []
    for of_label in np.split(sorted_by_label, label_starts):
        block_documents, columns = np.unique(documents[of_label], return_inverse=True)
        terms = np.zeros((3, len(runs), len(block_documents)))
        terms[:, run_indices[of_label], columns] = numbers[:, of_label]
        blocks.append(_Block(block_documents, terms))
    return blocks
