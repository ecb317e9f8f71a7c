"""The primary metric of all runs under resampled documents, as matrix products in chunks."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from scoring.evaluation.counts import Counts
from scoring.progress import Progress

Floats = NDArray[np.float64]

#: Differences that are equal on paper can differ in their last bits.
TOLERANCE = 1e-12
_CHUNK_CELLS = 1_000_000


class Resampler:
    """F1 needs two sums: twice the correct, and gold plus predicted. Each is kept by document and run.

    Macro F1 has a block of them for each label, with only the documents where it occurs; micro F1 has one in all.
    """

    def __init__(self, runs: Sequence[Counts], repetitions: int, seed: int, progress: Progress | None = None) -> None:
        self._runs = len(runs)
        self._documents = len(runs[0].documents)
        self._repetitions = repetitions
        self._seed = seed
        self._progress = progress
        self._blocks = list(_blocks(runs))

    def bootstrap(self) -> Floats:
        """Each run's metric (rows) in each draw of documents with replacement (columns)."""
        generator = np.random.default_rng([self._seed, 0])
        scores = []
        for size in self._chunks(self._documents):
            draws = generator.integers(self._documents, size=(size, self._documents))
            draws += np.arange(size)[:, None] * self._documents
            weights = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).T.astype(float)
            mean = _Mean((self._runs, size))
            for documents, block in self._blocks:
                mean.add(_weigh(block, weights[documents]))
            scores.append(mean.value())
        return np.hstack(scores)

    def randomization(self, first: NDArray[np.intp], second: NDArray[np.intp], observed: Floats) -> NDArray[np.intp]:
        """For each pair of runs, how often swapping documents at random gave a difference at least as large."""
        generator = np.random.default_rng([self._seed, 1])
        extreme = np.zeros(len(first), dtype=np.intp)
        for size in self._chunks(max(self._documents, 4 * len(first))):
            swaps = (generator.random((size, self._documents)) < 0.5).T.astype(float)
            one, other = _Mean((len(first), size)), _Mean((len(first), size))
            for documents, block in self._blocks:
                given = _weigh(block, swaps[documents])
                kept = block.sum(axis=2, keepdims=True) - given
                one.add(kept[:, first] + given[:, second])
                other.add(kept[:, second] + given[:, first])
            extreme += (abs(one.value() - other.value()) >= abs(observed)[:, None] - TOLERANCE).sum(axis=1)
        return extreme

    def _chunks(self, cells_per_repetition: int) -> Iterator[int]:
        step = max(1, _CHUNK_CELLS // cells_per_repetition)
        for done in range(0, self._repetitions, step):
            size = min(step, self._repetitions - done)
            yield size
            if self._progress:
                self._progress(done + size, self._repetitions)


def percentile_intervals(draws: Floats) -> list[list[float]]:
    """The middle 95% of each row."""
    return np.quantile(draws, (0.025, 0.975), axis=1).T.tolist()


def _weigh(block: Floats, weights: Floats) -> Floats:
    # One product for both sums is quicker than numpy's product for each.
    return (block.reshape(2 * block.shape[1], len(weights)) @ weights).reshape(*block.shape[:2], -1)


class _Mean:
    """The mean F1 of the blocks that occur."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._sum = np.zeros(shape)
        self._blocks = np.zeros(shape)

    def add(self, sums: Floats) -> None:
        self._sum += sums[0] / np.maximum(sums[1], 1)
        self._blocks += sums[1] > 0

    def value(self) -> Floats:
        return self._sum / np.maximum(self._blocks, 1)


def _blocks(runs: Sequence[Counts]) -> Iterator[tuple[NDArray[np.intp] | slice, Floats]]:
    """The documents of each block, and its two sums by run and document."""
    # Documents are drawn in the order that counts without names have, so that those give the same p-values.
    places = np.argsort(runs[0].order_by_gold())
    tables = [_table(counts, places) for counts in runs]
    if runs[0].average == "micro":
        size = len(runs[0].documents)
        sums = [[np.bincount(table[0], table[row], minlength=size) for table in tables] for row in (2, 3)]
        yield slice(None), np.array(sums, dtype=float)
        return
    # Runs number their labels differently, since each may use labels that the others do not.
    numbers = {label: at for at, label in enumerate(sorted({label for counts in runs for label in counts.labels}))}
    for table, counts in zip(tables, runs, strict=True):
        table[1] = np.array([numbers[label] for label in counts.labels], dtype=np.intp)[table[1]]
    owners = np.repeat(np.arange(len(runs)), [table.shape[1] for table in tables])
    cells = np.vstack([np.hstack(tables), owners])
    cells = cells[:, np.argsort(cells[1], kind="stable")]
    for part in np.split(cells, np.flatnonzero(np.diff(cells[1])) + 1, axis=1):
        documents, columns = np.unique(part[0], return_inverse=True)
        block = np.zeros((2, len(runs), len(documents)))
        block[:, part[4], columns] = part[2:4]
        yield documents, block


def _table(counts: Counts, places: NDArray[np.intp]) -> NDArray[np.intp]:
    """Four rows: document, label, twice the correct, and gold plus predicted."""
    cells = counts.cells[counts.criteria[0]]
    label, gold, predicted, correct = np.fromiter(chain.from_iterable(cells), dtype=np.intp).reshape(-1, 4).T
    documents = np.repeat(places, [len(document) // 4 for document in cells])
    return np.vstack([documents, label, 2 * correct, gold + predicted])
