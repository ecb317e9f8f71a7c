"""Draws resamples of the documents, in chunks, and has the runs scored under each. It knows no measure."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from scoring.analysis.scorers import Floats, Integers, scorer_of
from scoring.evaluation.counts import Counts
from scoring.evaluation.evidence import Evidence, number_in_order
from scoring.progress import Progress
from scoring.ranking import TOLERANCE

# Repetitions are drawn in chunks of about this many numbers, to bound the memory used.
_CHUNK_CELLS = 1_000_000
_INTERVAL = (0.025, 0.975)


class Resampler:
    """Resamples the documents of several runs in the same way for all, which is what makes the tests paired.

    What is drawn or swapped is a unit: a group of documents if there are groups, and otherwise a document.
    `are_nameless` says that the documents are already in the order that `Evidence.without_names` gives them.
    """

    def __init__(
        self,
        runs: Sequence[Evidence | Counts],
        repetitions: int,
        seed: int,
        progress: Progress | None = None,
        *,
        are_nameless: bool = False,
    ) -> None:
        ordered = [Evidence.of_counts(run) if isinstance(run, Counts) else run for run in runs]
        # Documents are drawn in the order that evidence without names has, so that it gives the same p-values.
        if not are_nameless:
            order = ordered[0].nameless_order()
            ordered = [run.select(order) for run in ordered]
        first = ordered[0]
        self._scorer = scorer_of(ordered)
        self._repetitions = repetitions
        self._seed = seed
        self._progress = progress
        self._documents = len(first.documents)
        self._runs = len(ordered)

        # A mean over datasets draws within each. Otherwise all documents are one stratum.
        strata = first.datasets if first.mean_over == "datasets" else [""] * self._documents
        self._unit_of_document: Integers | slice = slice(None)
        if first.groups is not None:
            units = list(zip(strata, first.groups, strict=True))
            self._unit_of_document = np.array(number_in_order(units))
            strata = [stratum for stratum, _group in dict.fromkeys(units)]
        # The units of a stratum are next to each other, since documents are sorted by dataset.
        self._stratum_sizes = list(Counter(strata).values())
        self._units = len(strata)

    def bootstrap(self) -> Floats:
        """Return each run's score (rows) in each draw with replacement (columns), and NaN where it is undefined."""
        return np.hstack(list(self.bootstrap_chunks()))

    def bootstrap_chunks(self) -> Iterator[Floats]:
        """Yield the columns of `bootstrap`, some at a time."""
        generator = np.random.default_rng([self._seed, 0])
        for size in self._chunk_sizes(self._documents):
            times_drawn = np.hstack([_draw(generator, units, size) for units in self._stratum_sizes])
            weights = times_drawn.T.astype(float)[self._unit_of_document]
            step = max(1, _CHUNK_CELLS // self._runs)
            for start in range(0, size, step):
                with np.errstate(all="ignore"):
                    scores = self._scorer.scores(weights[:, start : start + step])
                scores[np.isinf(scores)] = np.nan
                yield scores

    def randomization(self, first: Integers, second: Integers, observed: Floats) -> Integers:
        """Return, for each pair of runs, how often swapping units at random gave a difference at least as large.

        The arguments have a value for each pair: the indices of its two runs, and their real difference. A swap that
        leaves a score undefined is counted too, which errs towards a larger p.
        """
        threshold = (abs(observed) - tolerances(observed))[:, None]
        extreme = np.zeros(len(first), dtype=np.intp)
        step = max(1, _CHUNK_CELLS // (4 * len(first)))
        for swaps, times_drawn in self._swaps():
            for start in range(0, len(swaps), step):
                weights = swaps[start : start + step].T.astype(float)[self._unit_of_document]
                with np.errstate(all="ignore"):
                    differences = abs(self._scorer.swapped_differences(weights, first, second))
                is_extreme = ~(differences < threshold)
                extreme += is_extreme @ times_drawn[start : start + step]
        return extreme

    def _swaps(self) -> Iterator[tuple[NDArray[np.bool_], Integers]]:
        """Yield, in chunks, which units (columns) each repetition (rows) swaps, and how often each row was drawn.

        A few units can be swapped in only a few ways, and each of those is then scored once.
        """
        generator = np.random.default_rng([self._seed, 1])
        for size in self._chunk_sizes(self._documents):
            swaps = generator.random((size, self._units)) < 0.5
            if self._units > size.bit_length():
                yield swaps, np.ones(size, dtype=np.intp)
                continue
            as_numbers = swaps @ (1 << np.arange(self._units))
            _numbers, first_rows, times_drawn = np.unique(as_numbers, return_index=True, return_counts=True)
            yield swaps[first_rows], times_drawn

    def _chunk_sizes(self, cells_per_repetition: int) -> Iterator[int]:
        """Yield how many repetitions each chunk has, and report progress after each."""
        step = max(1, _CHUNK_CELLS // cells_per_repetition)
        for done in range(0, self._repetitions, step):
            size = min(step, self._repetitions - done)
            yield size
            if self._progress:
                self._progress(done + size, self._repetitions)


def _draw(generator: np.random.Generator, units: int, repetitions: int) -> Integers:
    """Return how many times each unit (columns) is drawn in each repetition (rows)."""
    draws = generator.integers(units, size=(repetitions, units))
    # With its own range of numbers for each repetition, one bincount counts the draws of them all.
    draws += np.arange(repetitions)[:, None] * units
    return np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)


def tolerances(scores: Floats) -> Floats:
    """Return how far rounding may have moved each of these numbers. It grows with those above 1."""
    return TOLERANCE * np.maximum(1, abs(scores))


def percentile_intervals(draws: Floats) -> Floats:
    """Return the low and high end of the middle 95% of each row, without its NaNs. A row of only those has NaNs."""
    if not np.isnan(draws).any():
        return intervals_in_place(draws.copy())
    intervals = np.full((len(draws), 2), np.nan)
    for index, row in enumerate(draws):
        defined = row[~np.isnan(row)]
        if defined.size:
            intervals[index] = np.quantile(defined, _INTERVAL)
    return intervals


def intervals_in_place(draws: Floats) -> Floats:
    """Return the `percentile_intervals` of rows that have no NaN, and reorder the rows."""
    return np.column_stack([_quantile_in_place(draws, share) for share in _INTERVAL])


def _quantile_in_place(rows: Floats, share: float) -> Floats:
    """Return what `np.quantile` gives for each row, and reorder the rows.

    That partitions at several places at once, which is many times slower than at one.
    """
    last = rows.shape[1] - 1
    if not last:
        return rows[:, 0].copy()
    place, fraction = divmod(last * share, 1)
    below = int(place)
    # The partition puts one of the two neighbours in its place. The other is looked for on the shorter side.
    if share < 0.5:
        rows.partition(below + 1, axis=1)
        lower = rows[:, : below + 1].max(axis=1)
        upper = rows[:, below + 1]
    else:
        rows.partition(below, axis=1)
        lower = rows[:, below]
        upper = rows[:, below + 1 :].min(axis=1)
    if fraction < 0.5:
        return lower + (upper - lower) * fraction
    return upper - (upper - lower) * (1 - fraction)
