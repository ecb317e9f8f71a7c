"""Compares `sharedtask score labels` with pandas and scikit-learn's classification_report, as whole processes.

Usage: python benchmarks/scoring_labels.py [--rows 1000000] [--rounds 3]

Exits 1 unless ours is faster, needs no more memory, and finds the same accuracy.
"""

import argparse
import json
import math
import sys
import tempfile
from pathlib import Path

from scoring_support import COMMAND, side_by_side, verdict, write_tables

BASELINE = """
import sys
import pandas
from sklearn.metrics import classification_report
gold, run = (pandas.read_csv(path, dtype=str) for path in sys.argv[1:])
both = gold.merge(run, on="id")
print(classification_report(both.label_x, both.label_y, output_dict=True)["accuracy"])
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tables = write_tables(Path(folder), options.rows)
        baseline, ours = side_by_side(
            options.rounds, [sys.executable, "-c", BASELINE, *tables], [*COMMAND, "score", "labels", "--json", *tables]
        )
    for name, cost in (("pandas and scikit-learn", baseline), ("sharedtask", ours)):
        print(f"{name:<26}{cost.cpu_seconds:6.1f} s CPU {cost.wall_seconds:6.1f} s in all {cost.megabytes:6.0f} MB")
    micro_f1 = json.loads(ours.output)["overall"]["f1"]
    results = [
        verdict("the same accuracy", math.isclose(micro_f1, float(baseline.output))),
        verdict("faster", ours.cpu_seconds < baseline.cpu_seconds),
        verdict("no more memory", ours.megabytes <= baseline.megabytes),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
