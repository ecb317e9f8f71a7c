"""Ranks runs and tests every pair of them, from their counts. See docs/significance.md."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from scoring.evaluation.counts import Counts, require_comparable
from scoring.evaluation.results import Rows
from scoring.problems import Problem, UsageError
from scoring.progress import Progress
from scoring.ranking import TOLERANCE, rank_of

if TYPE_CHECKING:
    import pandas

    from scoring.analysis.resampling import Floats

TESTS = ("bootstrap", "randomization")
REPETITIONS = 10_000
SEED = 2010

_MOST_REPETITIONS = 1_000_000


@dataclass(frozen=True)
class RankedRun:
    """One run in a comparison: its rank, which ties share, and its primary metric with a 95% interval."""

    name: str
    rank: int
    f1: float
    interval: tuple[float, float]
    #: The share of bootstrap draws in which it took rank 1, 2 and so on.
    rank_distribution: list[float]


@dataclass(frozen=True)
class Pair:
    """The test of two runs against each other.

    `difference` is a's metric less b's, and `interval` is that difference's. `p_holm` is `p` adjusted for the number
    of pairs in the comparison.
    """

    a: str
    b: str
    difference: float
    interval: tuple[float, float]
    p: float
    p_holm: float


@dataclass(frozen=True)
class Comparison:
    """The ranking of some runs, and the test of each pair of them.

    `runs` are best first, and in each of `pairs` a ranks no lower than b. Intervals are 95%.
    """

    runs: list[RankedRun]
    pairs: list[Pair]
    method: str
    repetitions: int
    seed: int
    signature: str
    metric: str
    problems: list[Problem] = field(default_factory=list)

    def pair(self, a: str, b: str) -> Pair:
        """Return the test of a against b, turned round if b ranks higher."""
        for pair in self.pairs:
            if (pair.a, pair.b) == (a, b):
                return pair
            if (pair.a, pair.b) == (b, a):
                low, high = pair.interval
                return Pair(a, b, -pair.difference, (-high, -low), pair.p, pair.p_holm)
        raise UsageError(f"{a!r} and {b!r} are not two of the runs that were compared.")

    def as_dict(self) -> dict[str, Any]:
        """Return the JSON that `compare --json` prints: every field, with lists for tuples."""
        return {
            **vars(self),
            "runs": [{**vars(run), "interval": list(run.interval)} for run in self.runs],
            "pairs": [{**vars(pair), "interval": list(pair.interval)} for pair in self.pairs],
            "problems": [problem.as_dict() for problem in self.problems],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Comparison":
        """Rebuild a comparison from what `as_dict` gave."""
        fields = dict(data)
        fields["runs"] = [RankedRun(**_with_interval_as_tuple(run)) for run in data["runs"]]
        fields["pairs"] = [Pair(**_with_interval_as_tuple(pair)) for pair in data["pairs"]]
        fields["problems"] = [Problem(**problem) for problem in data["problems"]]
        return cls(**fields)

    def table(self) -> "pandas.DataFrame":
        """Return a frame with a row for each run."""
        rows = ((run.name, run.rank, run.f1, *run.interval) for run in self.runs)
        return Rows(["name", "rank", "f1", "low", "high"], rows).as_frame()

    def pair_table(self) -> "pandas.DataFrame":
        """Return a frame with a row for each pair."""
        rows = ((pair.a, pair.b, pair.difference, *pair.interval, pair.p, pair.p_holm) for pair in self.pairs)
        return Rows(["a", "b", "difference", "low", "high", "p", "p_holm"], rows).as_frame()


def _with_interval_as_tuple(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {**fields, "interval": tuple(fields["interval"])}


def check_settings(test: str, repetitions: int, seed: int) -> None:
    """Raise UsageError unless a comparison can be made with these settings."""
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
    """Rank runs by their primary metric, and test the difference of every pair.

    Intervals always come from the bootstrap, and `test` chooses where p comes from. A run's interval and a pair's
    raw p do not depend on which other runs are compared.
    """
    # numpy is slow to import, and scoring one run does not need it.
    import numpy as np

    from scoring.analysis.resampling import Resampler

    check_settings(test, repetitions, seed)
    require_comparable(list(runs.values()))
    scores = {name: counts.overall().f1 for name, counts in runs.items()}
    names = sorted(runs, key=lambda name: -scores[name])
    observed = np.array([scores[name] for name in names])
    resampler = Resampler([runs[name] for name in names], repetitions, seed, progress)
    draws = resampler.bootstrap()
    ranked = _rank_runs(names, observed, draws)

    # The indices of the two runs of each pair, in the order (0, 1), (0, 2), … (1, 2), …
    first, second = np.triu_indices(len(names), 1)
    differences = observed[first] - observed[second]
    intervals, extreme_counts = _bootstrap_pairs(observed, draws)
    if test == "randomization":
        extreme_counts = resampler.randomization(first, second, differences).tolist()
    p_values = [(1 + times) / (repetitions + 1) for times in extreme_counts]
    adjusted = holm(p_values)

    pairs = []
    for at, (low, high) in enumerate(intervals):
        a = names[first[at]]
        b = names[second[at]]
        pairs.append(Pair(a, b, float(differences[at]), (low, high), p_values[at], adjusted[at]))
    best = runs[names[0]]
    return Comparison(ranked, pairs, test, repetitions, seed, best.signature, best.metric_name)


def _rank_runs(names: Sequence[str], observed: "Floats", draws: "Floats") -> list[RankedRun]:
    """Return each run's rank and interval. `observed` has each run's metric, and `draws` a row of its resamples."""
    import numpy as np

    from scoring.analysis.resampling import percentile_intervals

    intervals = percentile_intervals(draws)
    repetitions = draws.shape[1]
    scores = observed.tolist()
    ranked = []
    for at, name in enumerate(names):
        rank = rank_of(scores[at], scores)
        better_runs_by_draw = (draws > draws[at] + TOLERANCE).sum(axis=0)
        rank_shares = np.bincount(better_runs_by_draw, minlength=len(names)) / repetitions
        low, high = intervals[at]
        ranked.append(RankedRun(name, rank, scores[at], (low, high), rank_shares.tolist()))
    return ranked


def _bootstrap_pairs(observed: "Floats", draws: "Floats") -> tuple[list[list[float]], list[int]]:
    """Return, for each pair of runs, the interval of their difference and how many of its draws are extreme.

    A draw is extreme if it lies at least as far from the real difference as 0 does.
    """
    from scoring.analysis.resampling import percentile_intervals

    intervals = []
    extreme_counts = []
    # One run at a time against all those below it, since the draws of every pair at once might not fit in memory.
    for at in range(len(observed) - 1):
        resampled = draws[at] - draws[at + 1 :]
        real = (observed[at] - observed[at + 1 :])[:, None]
        intervals += percentile_intervals(resampled)
        is_extreme = abs(resampled - real) >= abs(real) - TOLERANCE
        extreme_counts += is_extreme.sum(axis=1).tolist()
    return intervals, extreme_counts


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p-values after Holm's step-down adjustment, in the order given."""
    smallest_first = sorted(range(len(p_values)), key=lambda index: p_values[index])
    adjusted = [0.0] * len(p_values)
    highest = 0.0
    for step, index in enumerate(smallest_first):
        remaining_tests = len(p_values) - step
        scaled = min(1.0, remaining_tests * p_values[index])
        highest = max(highest, scaled)
        adjusted[index] = highest
    return adjusted
