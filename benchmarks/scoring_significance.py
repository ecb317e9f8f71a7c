"""All pairs of 45 runs against scipy.stats.bootstrap, pair by pair. Exits 1 if the target is missed."""

import random
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap
from scoring_support import NOTES, verdict, write_corpus
from threadpoolctl import threadpool_limits

import scoring

RUNS = 45
PAIRS = RUNS * (RUNS - 1) // 2
REPETITIONS = 10_000


def score_sample(run: str) -> scoring.Counts:
    with tempfile.TemporaryDirectory() as folder:
        gold, predictions = write_corpus(Path(folder), NOTES, run=run)
        return scoring.score("brat-events", gold, predictions).counts


def cells_under(labels: list[str], counts: scoring.Counts) -> list[list[int]]:
    """Return a run's cells with each label's index taken from `labels`, so that two runs' cells can be mixed."""
    cells: list[list[int]] = [[] for _ in counts.documents]
    for document, label, gold, predicted, correct in counts.rows():
        cells[document] += [labels.index(counts.labels[label]), gold, predicted, correct]
    return cells


def make_runs() -> dict[str, scoring.Counts]:
    """Return runs that each have the strong system's counts on a share of the notes, and the weak one's on the rest."""
    strong = score_sample("strong")
    weak = score_sample("weak")
    labels = sorted({*strong.labels, *weak.labels})
    facets_by_label = dict(zip(strong.labels + weak.labels, strong.facets + weak.facets, strict=True))
    facets = [facets_by_label[label] for label in labels]
    strong_cells = cells_under(labels, strong)
    weak_cells = cells_under(labels, weak)
    chance = random.Random(0)
    runs = {}
    for number in range(RUNS):
        cells = []
        for note in range(NOTES):
            if chance.random() < number / RUNS:
                cells.append(strong_cells[note])
            else:
                cells.append(weak_cells[note])
        runs[f"run {number}"] = replace(strong, labels=labels, facets=facets, cells={"events": cells})
    return runs


def with_scipy(one: scoring.Counts, other: scoring.Counts) -> tuple[float, tuple[float, float]]:
    """Return scipy's CPU time for one pair, and the interval of its difference."""
    columns = []
    for counts in (one, other):
        notes = counts.by_document().values()
        columns += [[2 * note.correct for note in notes], [note.gold + note.predicted for note in notes]]

    def difference(*samples: np.ndarray, axis: int) -> np.ndarray:
        hits, size, other_hits, other_size = (sample.sum(axis) for sample in samples)
        return hits / size - other_hits / other_size

    started = time.process_time()
    result = bootstrap(columns, difference, paired=True, n_resamples=REPETITIONS, batch=500, method="percentile", rng=0)
    return time.process_time() - started, result.confidence_interval


def ours(runs: dict[str, scoring.Counts], test: str) -> tuple[float, scoring.Comparison]:
    """Return the best CPU time of three comparisons of all runs, and the comparison."""
    times = []
    for _ in range(3):
        # Copies, since counts remember their totals. One thread, as scipy uses.
        fresh = {name: replace(counts) for name, counts in runs.items()}
        with threadpool_limits(1):
            started = time.process_time()
            comparison = scoring.compare_counts(fresh, test, REPETITIONS)
            times.append(time.process_time() - started)
    return min(times), comparison


def main() -> int:
    runs = make_runs()
    seconds, comparison = ours(runs, "bootstrap")
    sampled = comparison.pairs[::200]
    theirs = [with_scipy(runs[pair.a], runs[pair.b]) for pair in sampled]
    per_pair = min(seconds for seconds, _ in theirs)
    print(f"scipy, best of {len(sampled)} pairs: {per_pair:.2f} s CPU a pair, so {per_pair * PAIRS:.0f} s for {PAIRS}")
    print(f"compare_counts, {len(comparison.pairs)} pairs, bootstrap: {seconds:.2f} s CPU")
    print(f"compare_counts, {len(comparison.pairs)} pairs, randomization: {ours(runs, 'randomization')[0]:.2f} s CPU")
    agree = np.allclose([pair.interval for pair in sampled], [interval for _, interval in theirs], atol=0.001)
    ratio = per_pair * PAIRS / seconds
    results = [
        verdict("the same intervals as scipy", agree),
        verdict(f"{ratio:.0f} times faster, at least 200", ratio >= 200),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
