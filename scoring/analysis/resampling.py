"""Computes the primary metric of all runs under resampled documents, as matrix products in chunks.

F1 is one sum over documents divided by another: twice the correct, by gold plus predicted. A resample only gives
each document a weight, so both sums of all runs under many resamples are one matrix product.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.evaluation.counts import NUMBERS_PER_LABEL, Counts
from scoring.progress import Progress
from scoring.ranking import TOLERANCE

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]


# Repetitions are drawn in chunks of about this many numbers, to bound the memory used.
_CHUNK_CELLS = 1_000_000


class _Block(NamedTuple):
    """The terms of one F1: that of all labels together under a micro average, or of one label under a macro average.

    `terms` has the shape (2, runs, documents): twice the correct, then gold plus predicted. `documents` says which
    documents those are, since a label's block has only the ones where it occurs.
    """

    documents: Integers | slice
    terms: Floats


class Resampler:
    """Resamples the documents of several runs in the same way for all, which is what makes the tests paired."""

    def __init__(self, runs: Sequence[Counts], repetitions: int, seed: int, progress: Progress | None = None) -> None:
        self._runs = len(runs)
        self._documents = len(runs[0].documents)
        self._repetitions = repetitions
        self._seed = seed
        self._progress = progress
        self._blocks = _blocks(runs)

    def bootstrap(self) -> Floats:
        """Return each run's metric (rows) in each draw of documents with replacement (columns)."""
        generator = np.random.default_rng([self._seed, 0])
        scores = []
        for size in self._chunk_sizes(self._documents):
            draws = generator.integers(self._documents, size=(size, self._documents))
            # With its own range of numbers for each repetition, one bincount counts the draws of them all.
            draws += np.arange(size)[:, None] * self._documents
            times_drawn = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
            weights = times_drawn.T.astype(float)
            mean = _MeanF1((self._runs, size))
            for block in self._blocks:
                mean.add(_weighted_sums(block, weights))
            scores.append(mean.value())
        return np.hstack(scores)

    def randomization(self, first: Integers, second: Integers, observed: Floats) -> Integers:
        """Return, for each pair of runs, how often swapping documents at random gave a difference at least as large.

        The arguments have a value for each pair: the indices of its two runs, and their real difference.
        """
        generator = np.random.default_rng([self._seed, 1])
        pairs = len(first)
        threshold = abs(observed)[:, None] - TOLERANCE
        extreme = np.zeros(pairs, dtype=np.intp)
        for size in self._chunk_sizes(max(self._documents, 4 * pairs)):
            is_swapped = generator.random((size, self._documents)) < 0.5
            weights = is_swapped.T.astype(float)
            first_mean = _MeanF1((pairs, size))
            second_mean = _MeanF1((pairs, size))
            for block in self._blocks:
                swapped = _weighted_sums(block, weights)
                unswapped = block.terms.sum(axis=2, keepdims=True) - swapped
                first_mean.add(unswapped[:, first] + swapped[:, second])
                second_mean.add(unswapped[:, second] + swapped[:, first])
            differences = abs(first_mean.value() - second_mean.value())
            extreme += (differences >= threshold).sum(axis=1)
        return extreme

    def _chunk_sizes(self, cells_per_repetition: int) -> Iterator[int]:
        """Yield how many repetitions each chunk has, and report progress after each."""
        step = max(1, _CHUNK_CELLS // cells_per_repetition)
        for done in range(0, self._repetitions, step):
            size = min(step, self._repetitions - done)
            yield size
            if self._progress:
                self._progress(done + size, self._repetitions)


def percentile_intervals(draws: Floats) -> list[list[float]]:
    """Return the low and high end of the middle 95% of each row."""
    return np.quantile(draws, (0.025, 0.975), axis=1).T.tolist()


def _weighted_sums(block: _Block, weights: Floats) -> Floats:
    """Return a block's two sums, in the shape (2, runs, repetitions). `weights` has a row for each document."""
    _, runs, documents = block.terms.shape
    # One product for both sums is quicker than numpy's product for each.
    sums = block.terms.reshape(2 * runs, documents) @ weights[block.documents]
    return sums.reshape(2, runs, -1)


class _MeanF1:
    """Averages F1 over blocks. In each repetition, a block whose label does not occur is left out."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._sum = np.zeros(shape)
        self._blocks = np.zeros(shape)

    def add(self, sums: Floats) -> None:
        numerator, denominator = sums
        self._sum += numerator / np.maximum(denominator, 1)
        self._blocks += denominator > 0

    def value(self) -> Floats:
        return self._sum / np.maximum(self._blocks, 1)


class _Cells(NamedTuple):
    """A run's counts under the primary criterion, as arrays with a value for each label of each document."""

    documents: Integers
    labels: Integers
    numerators: Integers
    denominators: Integers


def _blocks(runs: Sequence[Counts]) -> list[_Block]:
    """Return the blocks whose mean F1 is the primary metric."""
    # Documents are drawn in the order that counts without names have, so that those give the same p-values.
    places = np.argsort(runs[0].order_by_gold())
    cells_by_run = [_read_cells(counts, places) for counts in runs]
    if runs[0].average == "micro":
        return [_block_of_all_labels(cells_by_run, len(places))]
    return _block_for_each_label(runs, cells_by_run)


def _read_cells(counts: Counts, places: Integers) -> _Cells:
    """Return a run's counts as arrays, with each document's index replaced by its place in `places`."""
    by_document = counts.cells[counts.criteria[0]]
    numbers = np.fromiter(chain.from_iterable(by_document), dtype=np.intp)
    labels, gold, predicted, correct = numbers.reshape(-1, NUMBERS_PER_LABEL).T
    labels_per_document = [len(document) // NUMBERS_PER_LABEL for document in by_document]
    return _Cells(np.repeat(places, labels_per_document), labels, 2 * correct, gold + predicted)


def _block_of_all_labels(cells_by_run: Sequence[_Cells], documents: int) -> _Block:
    terms = np.zeros((2, len(cells_by_run), documents))
    for run, cells in enumerate(cells_by_run):
        terms[0, run] = np.bincount(cells.documents, cells.numerators, minlength=documents)
        terms[1, run] = np.bincount(cells.documents, cells.denominators, minlength=documents)
    return _Block(slice(None), terms)


def _block_for_each_label(runs: Sequence[Counts], cells_by_run: Sequence[_Cells]) -> list[_Block]:
    # Runs number their labels differently, since each may use labels that the others do not.
    all_labels = sorted(set(chain.from_iterable(counts.labels for counts in runs)))
    shared_index = {label: index for index, label in enumerate(all_labels)}
    renumbered = []
    for counts, cells in zip(runs, cells_by_run, strict=True):
        shared_indices = np.array([shared_index[label] for label in counts.labels], dtype=np.intp)
        renumbered.append(shared_indices[cells.labels])

    # The cells of all runs, end to end.
    labels = np.concatenate(renumbered)
    documents = np.concatenate([cells.documents for cells in cells_by_run])
    numerators = np.concatenate([cells.numerators for cells in cells_by_run])
    denominators = np.concatenate([cells.denominators for cells in cells_by_run])
    run_indices = np.repeat(np.arange(len(runs)), [len(cells.labels) for cells in cells_by_run])

    sorted_by_label = np.argsort(labels, kind="stable")
    label_starts = np.flatnonzero(np.diff(labels[sorted_by_label])) + 1
    blocks = []
    for of_label in np.split(sorted_by_label, label_starts):
        block_documents, columns = np.unique(documents[of_label], return_inverse=True)
        terms = np.zeros((2, len(runs), len(block_documents)))
        terms[0, run_indices[of_label], columns] = numerators[of_label]
        terms[1, run_indices[of_label], columns] = denominators[of_label]
        blocks.append(_Block(block_documents, terms))
    return blocks
