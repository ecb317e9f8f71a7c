"""Ranks runs and tests every pair of them, from their counts. See docs/significance.md."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from scoring.evaluation.counts import Counts, require_comparable
from scoring.evaluation.results import Rows
from scoring.problems import Problem, UsageError
from scoring.progress import Progress

if TYPE_CHECKING:
    import pandas

TESTS = ("bootstrap", "randomization")
REPETITIONS = 10_000
SEED = 2010

_MOST_REPETITIONS = 1_000_000


@dataclass(frozen=True)
class RankedRun:
    name: str
    rank: int
    f1: float
    interval: tuple[float, float]
    #: The share of bootstrap draws in which it took rank 1, 2 and so on.
    rank_distribution: list[float]


@dataclass(frozen=True)
class Pair:
    """`difference` is a's metric less b's, and `interval` is that difference's."""

    a: str
    b: str
    difference: float
    interval: tuple[float, float]
    p: float
    p_holm: float


@dataclass(frozen=True)
class Comparison:
    """`runs` are best first, and in each of `pairs` a ranks no lower than b. Intervals are 95%."""

    runs: list[RankedRun]
    pairs: list[Pair]
    method: str
    repetitions: int
    seed: int
    signature: str
    metric: str
    problems: list[Problem] = field(default_factory=list)

    def pair(self, a: str, b: str) -> Pair:
        """The pair of two runs, turned round if b ranks higher."""
        for pair in self.pairs:
            if (pair.a, pair.b) == (a, b):
                return pair
            if (pair.a, pair.b) == (b, a):
                return Pair(a, b, -pair.difference, (-pair.interval[1], -pair.interval[0]), pair.p, pair.p_holm)
        raise UsageError(f"{a!r} and {b!r} are not two of the runs that were compared.")

    def as_dict(self) -> dict[str, Any]:
        return {
            **vars(self),
            "runs": [{**vars(run), "interval": list(run.interval)} for run in self.runs],
            "pairs": [{**vars(pair), "interval": list(pair.interval)} for pair in self.pairs],
            "problems": [problem.as_dict() for problem in self.problems],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Comparison":
        rebuilt: dict[str, Any] = {
            "runs": [RankedRun(**{**run, "interval": tuple(run["interval"])}) for run in data["runs"]],
            "pairs": [Pair(**{**pair, "interval": tuple(pair["interval"])}) for pair in data["pairs"]],
            "problems": [Problem(**problem) for problem in data["problems"]],
        }
        return cls(**(dict(data) | rebuilt))

    def table(self) -> "pandas.DataFrame":
        """A row for each run."""
        rows = ((run.name, run.rank, run.f1, *run.interval) for run in self.runs)
        return Rows(["name", "rank", "f1", "low", "high"], rows).as_frame()

    def pair_table(self) -> "pandas.DataFrame":
        rows = ((pair.a, pair.b, pair.difference, *pair.interval, pair.p, pair.p_holm) for pair in self.pairs)
        return Rows(["a", "b", "difference", "low", "high", "p", "p_holm"], rows).as_frame()


def check_settings(test: str, repetitions: int, seed: int) -> None:
    if test not in TESTS:
        raise UsageError(f"The test must be {' or '.join(TESTS)}, not {test!r}.")
    if not isinstance(repetitions, int) or not 1 <= repetitions <= _MOST_REPETITIONS:
        raise UsageError(f"Repetitions must be a whole number from 1 to {_MOST_REPETITIONS:,}, not {repetitions!r}.")
    if not isinstance(seed, int) or seed < 0:
        raise UsageError(f"The seed must be a whole number, 0 or more, not {seed!r}.")


def compare_counts(
    runs: Mapping[str, Counts],
    test: str = "bootstrap",
    repetitions: int = REPETITIONS,
    seed: int = SEED,
    *,
    progress: Progress | None = None,
) -> Comparison:
    """A run's interval and a pair's raw p do not depend on which other runs are compared."""
    import numpy as np

    from scoring.analysis.resampling import TOLERANCE, Resampler, percentile_intervals

    check_settings(test, repetitions, seed)
    require_comparable(list(runs.values()))
    scores = {name: counts.overall().f1 for name, counts in runs.items()}
    names = sorted(runs, key=lambda name: -scores[name])
    observed = np.array([scores[name] for name in names])
    resampler = Resampler([runs[name] for name in names], repetitions, seed, progress)
    draws = resampler.bootstrap()

    ranked = []
    for name, own, (low, high) in zip(names, draws, percentile_intervals(draws), strict=True):
        places = np.bincount((draws > own + TOLERANCE).sum(axis=0), minlength=len(names)) / repetitions
        rank = 1 + int((observed > scores[name] + TOLERANCE).sum())
        ranked.append(RankedRun(name, rank, scores[name], (low, high), places.tolist()))

    first, second = np.triu_indices(len(names), 1)
    differences = observed[first] - observed[second]
    intervals, extreme = [], []
    for at in range(len(names) - 1):
        resampled = draws[at] - draws[at + 1 :]
        actual = (observed[at] - observed[at + 1 :])[:, None]
        intervals += percentile_intervals(resampled)
        extreme += (abs(resampled - actual) >= abs(actual) - TOLERANCE).sum(axis=1).tolist()
    if test == "randomization":
        extreme = resampler.randomization(first, second, differences).tolist()
    raw = [(1 + times) / (repetitions + 1) for times in extreme]
    pairs = [
        Pair(names[a], names[b], difference, (low, high), p, adjusted)
        for a, b, difference, (low, high), p, adjusted in zip(
            first, second, differences.tolist(), intervals, raw, holm(raw), strict=True
        )
    ]
    best = runs[names[0]]
    return Comparison(ranked, pairs, test, repetitions, seed, best.signature, best.metric_name)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    adjusted = [0.0] * len(p_values)
    highest = 0.0
    for step, at in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = adjusted[at] = max(highest, min(1.0, (len(p_values) - step) * p_values[at]))
    return adjusted
