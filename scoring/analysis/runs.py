"""Treats several runs as one, by summing their counts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from scoring.evaluation.counts import Counts, require_comparable
from scoring.evaluation.metrics import Metrics
from scoring.format import Average

#: The counts of one run, or of several that are to be summed.
Runs = Counts | Sequence[Counts]
#: One run's gold, predicted and correct items. They go by the label's name, since each run has its own indices.
LabelCounts = Mapping[str, Sequence[int]]


def comparable_runs(runs: Runs) -> list[Counts]:
    """Return one run or several as a list. Raises UsageError if their counts cannot be summed."""
    all_runs = [runs] if isinstance(runs, Counts) else list(runs)
    require_comparable(all_runs)
    return all_runs


def overall(runs: Runs, criterion: str | None = None) -> Metrics:
    """Return the metrics of the runs' summed counts. See `pooled_metrics` for a macro average."""
    all_runs = comparable_runs(runs)
    by_run = []
    for counts in all_runs:
        by_run.append({counts.label_name(index): total for index, total in counts.totals(criterion).items()})
    return pooled_metrics(by_run, all_runs[0].average)


def pooled_metrics(runs: Sequence[LabelCounts], average: Average) -> Metrics:
    """Return the metrics of these runs together, from each label's summed counts.

    A macro average is taken over each run's own labels, and then over the runs. So a label that is not in the gold
    lowers only the share of the run that predicted it.
    """
    totals: dict[str, list[int]] = {}
    for by_label in runs:
        for label, (gold, predicted, correct) in by_label.items():
            total = totals.setdefault(label, [0, 0, 0])
            total[0] += gold
            total[1] += predicted
            total[2] += correct
    together = Metrics.over(totals.values(), average)
    have_same_labels = all(len(by_label) == len(totals) for by_label in runs)
    if average == "micro" or have_same_labels:
        return together
    shares = []
    for by_label in runs:
        shares.append(Metrics.over([totals[label] for label in by_label], average))
    return replace(
        together,
        precision=sum(share.precision for share in shares) / len(shares),
        recall=sum(share.recall for share in shares) / len(shares),
        f1=sum(share.f1 for share in shares) / len(shares),
    )
