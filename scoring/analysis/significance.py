"""Ranks runs and tests every pair of them, from their evidence. See docs/significance.md."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from scoring.analysis.choice_of_test import AUTO, BOOTSTRAP, NO_TEST, RANDOMIZATION, count_units, suitable_test
from scoring.analysis.comparisons import Comparison, Pair, RankedRun
from scoring.evaluation.counts import Counts, require_comparable
from scoring.evaluation.evidence import Evidence
from scoring.measures import Measure
from scoring.measures.base import without_formula
from scoring.problems import Problem, UsageError
from scoring.progress import Progress
from scoring.ranking import merit, rank_of

__all__ = ["REPETITIONS", "SEED", "TESTS", "Comparison", "Pair", "RankedRun", "compare_counts", "compare_evidence"]

TESTS = (BOOTSTRAP, RANDOMIZATION)
REPETITIONS = 10_000
SEED = 2010

_MOST_REPETITIONS = 1_000_000


def check_settings(test: str, repetitions: int, seed: int) -> None:
    """Raise UsageError unless a comparison can be made with these settings."""
    if test not in (*TESTS, AUTO):
        raise UsageError(f"The test must be {', '.join(TESTS)} or {AUTO}, not {test!r}.")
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
    p_repetitions: int | None = None,
) -> Comparison:
    """Rank runs by their score, and test the difference of every pair.

    Intervals always come from the bootstrap, and `test` chooses where p comes from. A run's interval and a pair's
    raw p do not depend on which other runs are compared. Two runs that have values for different documents are
    tested on those that both have. `p_repetitions` gives the p-values more repetitions than the intervals.
    """
    check_settings(test, repetitions, seed)
    check_settings(test, p_repetitions or repetitions, seed)
    require_one_ranking(list(runs.values()))
    units = count_units(list(runs.values()))
    method = suitable_test(units) if test == AUTO else test
    first = next(iter(runs.values()))
    measure = without_formula(first.measure)
    unranked = [name for name, run in runs.items() if run.score is None]
    message = f"Its {measure.title} is undefined, so it is not ranked."
    comparison = Comparison(
        runs=_ranked_runs(runs, measure),
        pairs=[],
        method=method,
        repetitions=repetitions,
        seed=seed,
        signature=first.signature,
        metric=measure.title,
        problems=[Problem("warning", name, None, message, "unranked") for name in unranked],
        measure=measure,
        unranked=unranked,
        units=units,
    )
    best_first = [runs[run.name] for run in comparison.runs]
    if method == NO_TEST or not best_first or not all(run.supports_tests for run in best_first):
        return comparison
    return _with_tests(comparison, best_first, p_repetitions or repetitions, progress)


def require_one_ranking(runs: list[Evidence]) -> None:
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


def _with_tests(
    comparison: Comparison, runs: Sequence[Evidence], p_repetitions: int, progress: Progress | None
) -> Comparison:
    """Return the comparison with its intervals and pairs. `runs` has the evidence of each of its runs."""
    # numpy is slow to import, and scoring one run may not need it.
    from scoring.analysis.pair_tests import Resampled

    everyone = list(range(len(runs)))
    resampled = Resampled(runs, comparison.method, comparison.repetitions, comparison.seed, progress)
    resampled.repeat_tests(everyone, p_repetitions)

    completed = []
    for run, ends, shares in zip(comparison.runs, resampled.intervals, resampled.rank_shares(everyone), strict=True):
        interval = (ends[0], ends[1]) if ends else None
        completed.append(replace(run, interval=interval, rank_distribution=shares))

    places = list(combinations(everyone, 2))
    p_values = [resampled.p.item(place) for place in places]
    pairs = []
    for place, p, p_holm in zip(places, p_values, holm(p_values), strict=True):
        a, b = (comparison.runs[index].name for index in place)
        ends_of_difference = (resampled.low.item(place), resampled.high.item(place))
        pairs.append(Pair(a, b, resampled.difference.item(place), ends_of_difference, p, p_holm))
    return replace(comparison, runs=completed, pairs=pairs)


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
