"""Treats several runs as one, by summing their counts."""

from collections.abc import Sequence

from scoring.evaluation.counts import Counts, require_comparable
from scoring.evaluation.metrics import Metrics

#: The counts of one run, or of several that are to be summed.
Runs = Counts | Sequence[Counts]


def comparable_runs(runs: Runs) -> list[Counts]:
    """Return one run or several as a list. Raises UsageError if their counts cannot be summed."""
    all_runs = [runs] if isinstance(runs, Counts) else list(runs)
    require_comparable(all_runs)
    return all_runs


def overall(runs: Runs, criterion: str | None = None) -> Metrics:
    """Return the metrics of the runs' summed counts."""
    all_runs = comparable_runs(runs)
    # By name, since each run numbers its labels in its own way.
    totals: dict[str, list[int]] = {}
    for counts in all_runs:
        for index, (gold, predicted, correct) in counts.totals(criterion).items():
            total = totals.setdefault(counts.label_name(index), [0, 0, 0])
            total[0] += gold
            total[1] += predicted
            total[2] += correct
    return Metrics.over(totals.values(), all_runs[0].average)
