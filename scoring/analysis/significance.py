"""Ranks runs and tests every pair of them, from their evidence. See docs/significance.md."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

from scoring.analysis.comparisons import Comparison, Pair, RankedRun
from scoring.analysis.shared_documents import uneven_groups
from scoring.evaluation.counts import Counts, require_comparable
from scoring.evaluation.evidence import Evidence
from scoring.measures import Measure
from scoring.problems import Problem, UsageError
from scoring.progress import Progress
from scoring.ranking import merit, rank_of

if TYPE_CHECKING:
    from scoring.analysis.scorers import Floats

__all__ = ["REPETITIONS", "SEED", "TESTS", "Comparison", "Pair", "RankedRun", "compare_counts", "compare_evidence"]

TESTS = ("bootstrap", "randomization")
REPETITIONS = 10_000
SEED = 2010

_MOST_REPETITIONS = 1_000_000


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
    """Compare runs by the primary F1 of their counts. `compare_evidence` takes any measure."""
    evidence = {name: Evidence.of_counts(counts) for name, counts in runs.items()}
    return compare_evidence(evidence, test, repetitions, seed, progress=progress)


def compare_evidence(
    runs: Mapping[str, Evidence],
    test: str = "bootstrap",
    repetitions: int = REPETITIONS,
    seed: int = SEED,
    *,
    progress: Progress | None = None,
) -> Comparison:
    """Rank runs by their score, and test the difference of every pair.

    Intervals always come from the bootstrap, and `test` chooses where p comes from. A run's interval and a pair's
    raw p do not depend on which other runs are compared. Two runs that have values for different documents are
    tested on those that both have.
    """
    check_settings(test, repetitions, seed)
    _require_one_ranking(list(runs.values()))
    first = next(iter(runs.values()))
    # Only its description is kept, so that a comparison can be stored without the measure's code.
    measure = Measure(first.measure.name, first.measure.title, first.measure.higher_is_better, first.measure.scale)
    unranked = [name for name, run in runs.items() if run.score is None]
    message = f"Its {measure.title} is undefined, so it is not ranked."
    comparison = Comparison(
        runs=_ranked_runs(runs, measure),
        pairs=[],
        method=test,
        repetitions=repetitions,
        seed=seed,
        signature=first.signature,
        metric=measure.title,
        problems=[Problem("warning", name, None, message, "unranked") for name in unranked],
        measure=measure,
        unranked=unranked,
    )
    best_first = [runs[run.name] for run in comparison.runs]
    if not best_first or not all(run.supports_tests for run in best_first):
        return comparison
    comparison = _with_tests(comparison, best_first, progress)
    return _retested_on_shared_documents(comparison, best_first)


def _require_one_ranking(runs: list[Evidence]) -> None:
    """Raise UsageError unless the runs have the same documents, in the same groups, and one measure ranks them."""
    require_comparable(runs)
    first = runs[0]
    for other in runs[1:]:
        if other.rank_by != first.rank_by:
            raise UsageError(f"These runs are ranked differently: by {first.measure.title} and {other.measure.title}.")
        if other.groups != first.groups:
            raise UsageError("These runs have different groups of documents. Score them against the same gold.")


def _ranked_runs(runs: Mapping[str, Evidence], measure: Measure) -> list[RankedRun]:
    """Return the runs that have a score, best first, as yet without intervals."""
    scores = [run.score for run in runs.values()]
    ranked = []
    for name, run in runs.items():
        if run.score is None:
            continue
        f1 = run.counts.overall().f1 if run.counts else None
        rank = rank_of(run.score, scores, measure.higher_is_better)
        ranked.append(RankedRun(name, rank, f1, None, [], run.score, dict(run.scores)))
    return sorted(ranked, key=lambda run: -merit(run.score, measure.higher_is_better))


def _with_tests(comparison: Comparison, runs: Sequence[Evidence], progress: Progress | None) -> Comparison:
    """Return the comparison with its intervals and pairs. `runs` has the evidence of each of its runs."""
    # numpy is slow to import, and scoring one run may not need it.
    import numpy as np

    from scoring.analysis.resampling import Resampler

    observed = np.array([run.score for run in comparison.runs])
    resampler = Resampler(runs, comparison.repetitions, comparison.seed, progress)
    draws = resampler.bootstrap()

    # The indices of the two runs of each pair, in the order (0, 1), (0, 2), … (1, 2), …
    first, second = np.triu_indices(len(runs), 1)
    differences = observed[first] - observed[second]
    intervals, p_values = _bootstrap_pairs(observed, draws)
    if comparison.method == "randomization" and len(runs) > 1:
        extreme_counts = resampler.randomization(first, second, differences).tolist()
        p_values = [(1 + times) / (comparison.repetitions + 1) for times in extreme_counts]
    adjusted = holm(p_values)

    pairs = []
    for at, difference in enumerate(differences.tolist()):
        a = comparison.runs[first[at]].name
        b = comparison.runs[second[at]].name
        # With no draw in which both scores are defined, only the difference itself is known.
        low, high = intervals[at] or (difference, difference)
        pairs.append(Pair(a, b, difference, (low, high), p_values[at], adjusted[at]))
    return replace(comparison, runs=_with_intervals(comparison, draws), pairs=pairs)


def _retested_on_shared_documents(comparison: Comparison, runs: Sequence[Evidence]) -> Comparison:
    """Return the comparison with a new test for each pair whose runs have values for different documents."""
    names = [run.name for run in comparison.runs]
    retested = {}
    for one, other in uneven_groups(runs):
        shared = {names[index]: run for index, run in (one | other).items()}
        on_shared = compare_evidence(shared, comparison.method, comparison.repetitions, comparison.seed)
        for indices in product(one, other):
            a, b = (names[index] for index in sorted(indices))
            if on_shared.pairs:
                retested[a, b] = on_shared.pair(a, b)
            else:  # They share no document, so nothing tells them apart.
                difference = comparison.pair(a, b).difference
                retested[a, b] = Pair(a, b, difference, (difference, difference), p=1.0, p_holm=1.0)
    if not retested:
        return comparison
    pairs = [retested.get((pair.a, pair.b), pair) for pair in comparison.pairs]
    adjusted = holm([pair.p for pair in pairs])
    return replace(comparison, pairs=[replace(pair, p_holm=p) for pair, p in zip(pairs, adjusted, strict=True)])


def _with_intervals(comparison: Comparison, draws: "Floats") -> list[RankedRun]:
    """Return the runs with their intervals and rank distributions. `draws` has a row of resampled scores for each."""
    import numpy as np

    from scoring.analysis.resampling import percentile_intervals, tolerances

    intervals = percentile_intervals(draws)
    merits = draws if comparison.measure.higher_is_better else -draws
    margins = np.nan_to_num(tolerances(merits))
    # In a draw in which its score is undefined, a run comes last.
    merits = np.nan_to_num(merits, nan=-np.inf)
    completed = []
    for at, run in enumerate(comparison.runs):
        better_runs_by_draw = (merits > merits[at] + margins[at]).sum(axis=0)
        rank_shares = np.bincount(better_runs_by_draw, minlength=len(draws)) / comparison.repetitions
        interval = (intervals[at][0], intervals[at][1]) if intervals[at] else None
        completed.append(replace(run, interval=interval, rank_distribution=rank_shares.tolist()))
    return completed


def _bootstrap_pairs(observed: "Floats", draws: "Floats") -> tuple[list[list[float]], list[float]]:
    """Return, for each pair of runs, the interval of their difference and its p.

    A draw is extreme if it lies at least as far from the real difference as 0 does. One in which either score is
    undefined is left out.
    """
    import numpy as np

    from scoring.analysis.resampling import percentile_intervals, tolerances

    intervals = []
    p_values = []
    # One run at a time against all those below it, since the draws of every pair at once might not fit in memory.
    for at in range(len(observed) - 1):
        resampled = draws[at] - draws[at + 1 :]
        real = (observed[at] - observed[at + 1 :])[:, None]
        intervals += percentile_intervals(resampled)
        extreme = (abs(resampled - real) >= abs(real) - tolerances(observed[at])).sum(axis=1)
        defined = np.isfinite(resampled).sum(axis=1)
        p_values += ((1 + extreme) / (1 + defined)).tolist()
    return intervals, p_values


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
