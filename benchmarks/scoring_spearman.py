"""Spearman's correlation for 20 runs of 2,000 documents, against scipy.stats.bootstrap. Exits 1 if too slow."""

import sys
import time

import numpy as np
from numpy.typing import NDArray
from scipy.stats import bootstrap, pearsonr, rankdata
from scoring_support import verdict
from threadpoolctl import threadpool_limits

import scoring
from scoring.contract import zipped

RUNS = 20
DOCUMENTS = 2_000
REPETITIONS = 10_000
# SciPy takes as long for each run, so it is timed on this many.
RUNS_FOR_SCIPY = 2

Floats = NDArray[np.float64]


def table(values: Floats) -> scoring.NamedFile:
    rows = [f"{number},{value}\n" for number, value in enumerate(values)]
    return zipped({"test.csv": "id,score\n" + "".join(rows)})


def spearman(gold: Floats, predicted: Floats, axis: int) -> Floats:
    """SciPy's quickest form of it: all resamples of a batch at once."""
    return pearsonr(rankdata(gold, axis=axis), rankdata(predicted, axis=axis), axis=axis).statistic


def main() -> int:
    chance = np.random.default_rng(0)
    # Ratings from 0 to 5 in steps of 0.25, as in semantic similarity, and systems of falling skill.
    gold = chance.integers(21, size=DOCUMENTS) / 4
    runs = [gold + chance.normal(0, 1 + number / 20, DOCUMENTS) for number in range(RUNS)]
    loaded = scoring.load_gold("numbers", table(gold), {"rank-by": "spearman"})
    evidence = {str(number): loaded.score(table(run)).evidence for number, run in enumerate(runs)}

    start = time.process_time()
    comparison = scoring.compare_evidence(evidence, repetitions=REPETITIONS)
    ours = time.process_time() - start
    intervals = {run.name: run.interval for run in comparison.runs}

    start = time.process_time()
    for number, run in enumerate(runs[:RUNS_FOR_SCIPY]):
        result = bootstrap((gold, run), spearman, paired=True, n_resamples=REPETITIONS, batch=500, method="percentile")
        assert np.allclose(np.array(result.confidence_interval), np.array(intervals[str(number)]), atol=0.003)
    theirs = (time.process_time() - start) * RUNS / RUNS_FOR_SCIPY

    print(f"{RUNS} runs of {DOCUMENTS:,} documents, {REPETITIONS:,} repetitions, in CPU seconds")
    print(f"  sharedtask, every interval and all {len(comparison.pairs)} pairs: {ours:.1f}")
    print(f"  scipy.stats.bootstrap, intervals only, from {RUNS_FOR_SCIPY} runs: {theirs:.1f}")
    return 0 if verdict(f"at least 10 times faster ({theirs / ours:.1f})", theirs >= 10 * ours) else 1


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
