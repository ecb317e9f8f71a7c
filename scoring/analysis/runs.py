"""Treats several runs as one, by summing their counts."""

from collections.abc import Sequence

from scoring.evaluation.counts import Counts, require_comparable
from scoring.evaluation.metrics import Metrics

Runs = Counts | Sequence[Counts]


def comparable_runs(runs: Runs) -> list[Counts]:
    every = [runs] if isinstance(runs, Counts) else list(runs)
    require_comparable(every)
    return every


def overall(runs: Runs, criterion: str | None = None) -> Metrics:
    """The metrics of the runs' summed counts."""
    every = comparable_runs(runs)
    labels: dict[str, list[int]] = {}
    for counts in every:
        for index, numbers in counts.totals(criterion).items():
            label = counts.labels[index] if index >= 0 else ""
            labels[label] = [a + b for a, b in zip(labels.get(label, (0, 0, 0)), numbers, strict=True)]
    return Metrics.over(labels.values(), every[0].average)
