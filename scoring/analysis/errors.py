"""Where the errors are: the labels that set two runs apart, and the documents that runs get most wrong."""

from typing import NamedTuple

from scoring.analysis.runs import Runs, comparable_runs
from scoring.evaluation.counts import Counts, require_comparable
from scoring.evaluation.metrics import Metrics
from scoring.format import Average


class LabelDifference(NamedTuple):
    """One label's metrics in two runs, a and b.

    `contribution` is its part of the difference in the primary metric, a less b. The parts sum to the whole.
    """

    label: str
    a: Metrics
    b: Metrics
    contribution: float


def label_differences(a: Counts, b: Counts) -> list[LabelDifference]:
    """Return the labels behind the difference between two runs, the one that contributes most first."""
    require_comparable([a, b])
    metrics_a = a.by_label()
    metrics_b = b.by_label()
    # Each label is charged for its errors, so that false positives of a label with no gold show where they arise.
    losses_a = _losses(metrics_a, a.average)
    losses_b = _losses(metrics_b, b.average)
    absent = Metrics.of(0, 0, 0)
    differences = []
    for label in sorted({*metrics_a, *metrics_b}):
        contribution = losses_b.get(label, 0) - losses_a.get(label, 0)
        differences.append(
            LabelDifference(label, metrics_a.get(label, absent), metrics_b.get(label, absent), contribution)
        )
    return sorted(differences, key=lambda difference: -abs(difference.contribution))


def _losses(by_label: dict[str, Metrics], average: Average) -> dict[str, float]:
    """Return each label's part of what a run falls short of a perfect score, 1 − F1."""
    if average == "macro":
        return {label: (1 - metrics.f1) / len(by_label) for label, metrics in by_label.items()}
    items = sum(metrics.gold + metrics.predicted for metrics in by_label.values())
    return {label: metrics.errors / items for label, metrics in by_label.items()}


def hardest_documents(runs: Runs, label: str | None = None) -> list[tuple[str, Metrics]]:
    """Return the name and metrics of each document with errors, the one with most missed and spurious items first.

    With `label`, only that label's items count.
    """
    all_runs = comparable_runs(runs)
    by_document: dict[int, list[tuple[int, int, int]]] = {}
    for counts in all_runs:
        for document, label_index, gold, predicted, correct in counts.rows():
            if label is None or counts.labels[label_index] == label:
                by_document.setdefault(document, []).append((gold, predicted, correct))
    with_errors = {}
    for document, numbers in by_document.items():
        metrics = Metrics.over(numbers)
        if metrics.errors:
            with_errors[document] = metrics
    names = all_runs[0].documents
    order = sorted(with_errors, key=lambda document: (-with_errors[document].errors, names[document]))
    return [(names[document], with_errors[document]) for document in order]
