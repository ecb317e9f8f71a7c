"""Resamples runs once, and gives their intervals, their ranks and the test of every two as arrays.

A thousand runs are half a million pairs, so no pair is an object here.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from math import isnan

import numpy as np

from scoring.analysis.choice_of_test import RANDOMIZATION
from scoring.analysis.resampling import Resampler, intervals_in_place, percentile_intervals, tolerances
from scoring.analysis.scorers import Floats, Integers
from scoring.analysis.shared_documents import uneven_groups
from scoring.evaluation.evidence import Evidence
from scoring.progress import Progress

# Draws are worked through in blocks of about this many numbers, which fit into the processor's cache.
_BLOCK_CELLS = 60_000


class Resampled:
    """Some runs, which all have a score, under one set of bootstrap draws. A run is known by its index.

    `difference`, `low`, `high` and `p` are square arrays, filled above the diagonal: `[i, j]` is about run i's score
    less run j's. `intervals` has each run's own, which is empty if no draw gave it a score.
    """

    def __init__(
        self,
        runs: Sequence[Evidence],
        test: str,
        repetitions: int,
        seed: int,
        progress: Progress | None = None,
        *,
        are_nameless: bool = False,
    ) -> None:
        self._runs = runs
        self._test = test
        self._repetitions = repetitions
        self._seed = seed
        self._are_nameless = are_nameless
        self._observed = np.array([run.score for run in runs], dtype=float)

        resampler = Resampler(runs, repetitions, seed, progress, are_nameless=are_nameless)
        self._draws = resampler.bootstrap()
        self.intervals: list[list[float]] = []
        for low, high in percentile_intervals(self._draws).tolist():
            self.intervals.append([] if isnan(low) else [low, high])
        self.difference = self._observed[:, None] - self._observed
        self.low, self.high = _difference_intervals(self._draws, self.difference)
        if test == RANDOMIZATION:
            self.p = _randomization_p(resampler, self._observed, repetitions)
        else:
            self.p = _bootstrap_p(iter([self._draws]), self._observed)
        self._retest_on_shared_documents()

    def repeat_tests(self, indices: Sequence[int], repetitions: int) -> None:
        """Give the pairs among these runs, in rising order, the p that this many repetitions give."""
        if repetitions == self._repetitions:
            return
        runs = [self._runs[index] for index in indices]
        observed = self._observed[indices]
        resampler = Resampler(runs, repetitions, self._seed, are_nameless=self._are_nameless)
        if self._test == RANDOMIZATION:
            self.p[np.ix_(indices, indices)] = _randomization_p(resampler, observed, repetitions)
        else:
            self.p[np.ix_(indices, indices)] = _bootstrap_p(resampler.bootstrap_chunks(), observed)

    def rank_shares(self, indices: Sequence[int]) -> list[list[float]]:
        """Return, for each of these runs, the share of the draws in which it took rank 1, 2 and so on among them."""
        count = len(indices)
        times_at_rank = np.zeros((count, count), dtype=np.intp)
        step = max(1, _BLOCK_CELLS // count)
        for start in range(0, self._repetitions, step):
            merits = self._draws[indices, start : start + step].T
            if not self._runs[0].measure.higher_is_better:
                merits = -merits
            np.add.at(times_at_rank, (np.arange(count), _count_better(merits)), 1)
        return (times_at_rank / self._repetitions).tolist()

    def _retest_on_shared_documents(self) -> None:
        """Test each pair anew whose runs have values for different documents."""
        for one, other in uneven_groups(self._runs):
            shared = dict(sorted((one | other).items()))
            position_of = {index: position for position, index in enumerate(shared)}
            retested = None
            if all(run.score is not None for run in shared.values()):
                runs = list(shared.values())
                retested = Resampled(runs, self._test, self._repetitions, self._seed, are_nameless=self._are_nameless)
            for indices in product(one, other):
                pair = min(indices), max(indices)
                if retested is None:  # They share no document, so nothing tells them apart.
                    self.low[pair] = self.high[pair] = self.difference[pair]
                    self.p[pair] = 1
                    continue
                source = position_of[pair[0]], position_of[pair[1]]
                self.difference[pair] = retested.difference[source]
                self.low[pair] = retested.low[source]
                self.high[pair] = retested.high[source]
                self.p[pair] = retested.p[source]


def _blocks_of_pairs(draws: Floats) -> Iterator[tuple[int, slice]]:
    """Yield every pair once, as a run and a slice of the runs after it."""
    count, repetitions = draws.shape
    step = max(1, _BLOCK_CELLS // repetitions)
    for run in range(count - 1):
        for start in range(run + 1, count, step):
            yield run, slice(start, start + step)


def _difference_intervals(draws: Floats, difference: Floats) -> tuple[Floats, Floats]:
    """Return the low and the high end of each difference's interval.

    With no draw in which both scores are defined, only the difference itself is known.
    """
    low = difference.copy()
    high = difference.copy()
    intervals_of = percentile_intervals if np.isnan(draws).any() else intervals_in_place
    for run, rivals in _blocks_of_pairs(draws):
        low[run, rivals], high[run, rivals] = intervals_of(draws[run] - draws[rivals]).T
    is_unknown = np.isnan(low)
    return np.where(is_unknown, difference, low), np.where(is_unknown, difference, high)


def _bootstrap_p(chunks_of_draws: Iterator[Floats], observed: Floats) -> Floats:
    """Return each pair's p.

    A draw is extreme if it lies at least as far from the real difference as 0 does. One in which either score is
    undefined is left out.
    """
    count = len(observed)
    extreme = np.zeros((count, count), dtype=np.intp)
    defined = np.zeros((count, count))
    thresholds = abs(observed[:, None] - observed) - tolerances(observed)[:, None]
    for draws in chunks_of_draws:
        deviations = draws - observed[:, None]
        farthest = np.fmax.reduce(abs(deviations), axis=1)
        # Most pairs of a large task are so far apart that no draw could be extreme.
        may_be_extreme = farthest[:, None] + farthest >= thresholds
        for run, rivals in _blocks_of_pairs(draws):
            if not may_be_extreme[run, rivals].any():
                continue
            distances = deviations[run] - deviations[rivals]
            np.abs(distances, out=distances)
            extreme[run, rivals] += (distances >= thresholds[run, rivals, None]).sum(axis=1, dtype=np.int32)
        is_defined = np.isfinite(draws)
        if is_defined.all():
            defined += draws.shape[1]
        else:
            defined += is_defined.astype(float) @ is_defined.T
    return (1 + extreme) / (1 + defined)


def _randomization_p(resampler: Resampler, observed: Floats, repetitions: int) -> Floats:
    p = np.ones((len(observed), len(observed)))
    first, second = np.triu_indices(len(observed), 1)
    if len(first):
        extreme = resampler.randomization(first, second, observed[first] - observed[second])
        p[first, second] = (1 + extreme) / (repetitions + 1)
    return p


def _count_better(merits: Floats) -> Integers:
    """Return how many runs beat each run (columns) in each draw (rows). One whose score is undefined comes last."""
    count = merits.shape[1]
    margins = np.nan_to_num(tolerances(merits))
    merits = np.nan_to_num(merits, nan=-np.inf)
    # Each run's mark to beat is sorted in among the merits, after any that equal it. Those that follow it are better.
    order = np.argsort(np.hstack([merits, merits + margins]), axis=1, kind="stable")
    merits_passed = np.cumsum(order < count, axis=1)
    better = np.empty_like(order)
    np.put_along_axis(better, order, count - merits_passed, axis=1)
    return better[:, count:]
