"""Where the errors are: the labels that set two runs apart, and the documents that runs get most wrong."""

from collections.abc import Sequence
from typing import NamedTuple

from scoring.analysis.runs import Runs, comparable_runs
from scoring.evaluation.counts import Counts, require_comparable
from scoring.evaluation.metrics import Metrics


class LabelDifference(NamedTuple):
    """`contribution` is this label's part of the difference in the primary metric; the parts sum to the whole."""

    label: str
    a: Metrics
    b: Metrics
    contribution: float


def label_differences(a: Counts, b: Counts) -> list[LabelDifference]:
    """The labels behind the difference between two runs, the weightiest first."""
    require_comparable([a, b])
    one, other = a.by_label(), b.by_label()
    # Each label is charged for its errors, so that false positives of a label with no gold show where they arise.
    losses_a, losses_b = _losses(a, one), _losses(b, other)
    nothing = Metrics.of(0, 0, 0)
    differences = [
        LabelDifference(
            label, one.get(label, nothing), other.get(label, nothing), losses_b.get(label, 0) - losses_a.get(label, 0)
        )
        for label in sorted({*one, *other})
    ]
    return sorted(differences, key=lambda each: -abs(each.contribution))


def _losses(counts: Counts, labels: dict[str, Metrics]) -> dict[str, float]:
    """Each label's part of 1 − F1."""
    if counts.average == "macro":
        return {label: (1 - metrics.f1) / len(labels) for label, metrics in labels.items()}
    size = sum(metrics.gold + metrics.predicted for metrics in labels.values())
    return {label: metrics.errors / size for label, metrics in labels.items()}


def hardest_documents(runs: Runs, label: str | None = None) -> list[tuple[str, Metrics]]:
    """The documents with errors, those with the most missed and spurious items first; for one label if it is given."""
    every = comparable_runs(runs)
    found: dict[int, list[Sequence[int]]] = {}
    for counts in every:
        for document, index, *numbers in counts.rows():
            if label is None or counts.labels[index] == label:
                found.setdefault(document, []).append(numbers)
    documents = [(every[0].documents[at], Metrics.over(numbers)) for at, numbers in found.items()]
    return sorted((each for each in documents if each[1].errors), key=lambda each: (-each[1].errors, each[0]))
