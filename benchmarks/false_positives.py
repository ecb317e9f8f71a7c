"""Simulates equally good systems, and counts how often the results would still call a difference significant.

Usage: python benchmarks/false_positives.py [--pairs 2000] [--tasks 100] [--teams 100] [--notes 373]

First for two systems on few notes, by raw p under either test. Then for a whole task: how often any of its pairs has a
Holm-adjusted p below .05, with the repetitions that an edition takes. Both should be 5% or less. It is seeded.
"""

import argparse
import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

import scoring
from scoring.analysis.choice_of_test import repetitions_for_holm
from scoring.analysis.significance import REPETITIONS, TESTS

ALPHA = 0.05


def equal_systems(chance: np.random.Generator, systems: int, notes: int) -> dict[str, scoring.Evidence]:
    """Return systems that each find 80% of about 8 items in a note, and add about one wrong item."""
    gold = chance.poisson(8, notes)
    names = [str(note) for note in range(notes)]
    runs = {}
    for system in range(systems):
        correct = chance.binomial(gold, 0.8)
        cells = np.column_stack([np.zeros_like(gold), gold, correct + chance.poisson(1, notes), correct]).tolist()
        counts = scoring.Counts(
            "invented|v1", "micro", names, [""] * notes, ["a"], [{"label": "a"}], ["label"], {"exact": cells}, None, []
        )
        runs[str(system)] = scoring.Evidence.of_counts(counts)
    return runs


def simulate_pairs(pairs: int) -> None:
    print(f"Two equal systems, {pairs:,} times. Raw p below {ALPHA}:")
    for notes in (3, 5, 10, 20, 50):
        chance = np.random.default_rng(notes)
        significant = dict.fromkeys(TESTS, 0)
        for seed in range(pairs):
            runs = equal_systems(chance, 2, notes)
            for test in TESTS:
                significant[test] += scoring.compare_evidence(runs, test, 999, seed).pairs[0].p < ALPHA
        print(f"{notes:>5} notes", *(f"{test} {times / pairs:6.1%}" for test, times in significant.items()), sep="   ")


def simulate_tasks(tasks: int, teams: int, notes: int) -> None:
    chance = np.random.default_rng(0)
    with_false_positive = 0
    for seed in range(tasks):
        runs = equal_systems(chance, teams, notes)
        repetitions = repetitions_for_holm(list(runs.values()), REPETITIONS)
        # The intervals are not looked at, so they get a single draw.
        comparison = scoring.compare_evidence(runs, "auto", 1, seed, p_repetitions=repetitions)
        with_false_positive += any(pair.p_holm < ALPHA for pair in comparison.pairs)
    print(f"{teams} equal teams on {notes:,} notes, with {repetitions:,} repetitions of the {comparison.method} test:")
    print(f"{with_false_positive} of {tasks} tasks have a Holm-adjusted p below {ALPHA}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pairs", type=int, default=2000)
    parser.add_argument("--tasks", type=int, default=100)
    parser.add_argument("--teams", type=int, default=100)
    parser.add_argument("--notes", type=int, default=373)
    options = parser.parse_args()
    if options.pairs:
        simulate_pairs(options.pairs)
    if options.tasks:
        simulate_tasks(options.tasks, options.teams, options.notes)


if __name__ == "__main__":
    main()
