"""Draws resamples of the documents, in chunks, and has the runs scored under each. It knows no measure."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from scoring.analysis.scorers import Floats, Integers, scorer_of
from scoring.evaluation.counts import Counts
from scoring.evaluation.evidence import Evidence, number_in_order
from scoring.progress import Progress
from scoring.ranking import TOLERANCE

# Repetitions are drawn in chunks of about this many numbers, to bound the memory used.
_CHUNK_CELLS = 1_000_000


class Resampler:
    """Resamples the documents of several runs in the same way for all, which is what makes the tests paired.

    What is drawn or swapped is a unit: a group of documents if there are groups, and otherwise a document.
    """

    def __init__(
        self, runs: Sequence[Evidence | Counts], repetitions: int, seed: int, progress: Progress | None = None
    ) -> None:
        evidence = [Evidence.of_counts(run) if isinstance(run, Counts) else run for run in runs]
        # Documents are drawn in the order that evidence without names has, so that it gives the same p-values.
        order = evidence[0].nameless_order()
        ordered = [run.select(order) for run in evidence]
        first = ordered[0]
        self._scorer = scorer_of(ordered)
        self._repetitions = repetitions
        self._seed = seed
        self._progress = progress
        self._documents = len(order)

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
        generator = np.random.default_rng([self._seed, 0])
        scores = []
        for size in self._chunk_sizes(self._documents):
            times_drawn = np.hstack([_draw(generator, units, size) for units in self._stratum_sizes])
            weights = times_drawn.T.astype(float)[self._unit_of_document]
            with np.errstate(all="ignore"):
                scores.append(self._scorer.scores(weights))
        draws = np.hstack(scores)
        draws[np.isinf(draws)] = np.nan
        return draws

    def randomization(self, first: Integers, second: Integers, observed: Floats) -> Integers:
        """Return, for each pair of runs, how often swapping units at random gave a difference at least as large.

        The arguments have a value for each pair: the indices of its two runs, and their real difference. A swap that
        leaves a score undefined is counted too, which errs towards a larger p.
        """
        generator = np.random.default_rng([self._seed, 1])
        pairs = len(first)
        threshold = (abs(observed) - tolerances(observed))[:, None]
        extreme = np.zeros(pairs, dtype=np.intp)
        for size in self._chunk_sizes(max(self._documents, 4 * pairs)):
            is_swapped = generator.random((size, self._units)) < 0.5
            weights = is_swapped.T.astype(float)[self._unit_of_document]
            with np.errstate(all="ignore"):
                differences = abs(self._scorer.swapped_differences(weights, first, second))
            extreme += size - (differences < threshold).sum(axis=1)
        return extreme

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


def percentile_intervals(draws: Floats) -> list[list[float]]:
    """Return the low and high end of the middle 95% of each row, without its NaNs. A row of only those has no ends."""
    if not np.isnan(draws).any():
        return np.quantile(draws, (0.025, 0.975), axis=1).T.tolist()
    intervals = []
    for row in draws:
        defined = row[~np.isnan(row)]
        intervals.append(np.quantile(defined, (0.025, 0.975)).tolist() if defined.size else [])
    return intervals
