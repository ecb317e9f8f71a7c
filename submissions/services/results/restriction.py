"""A run's evidence on one subset of the test set."""

from collections import Counter
from dataclasses import replace

import scoring
from scoring.measures import ALL_LABELS
from submissions.policy.subsets import Subset, members_of_subsets


def restricted(evidence: scoring.Evidence, subset: Subset) -> scoring.Evidence:
    """Return the evidence of the subset's documents. It keeps its confusions if those can be told for each document."""
    narrowed = evidence.select(members_of_subsets(evidence)[subset])
    whole = evidence.counts
    if whole is None or narrowed.counts is None or whole.confusions is None:
        return narrowed
    if _lone_confusions(whole) != sorted(whole.confusions):
        return narrowed
    return replace(narrowed, counts=replace(narrowed.counts, confusions=_lone_confusions(narrowed.counts)))


def _lone_confusions(counts: scoring.Counts) -> list[list[int]]:
    """Return, as `Counts.confusions` has them, the documents' pairs of one missed and one spurious label.

    Where each document has one label, these are all the confusions.
    """
    criterion = ALL_LABELS if ALL_LABELS in counts.criteria else None
    missed: dict[int, list[int]] = {}
    spurious: dict[int, list[int]] = {}
    for document, label, gold, predicted, correct in counts.rows(criterion):
        if gold > correct:
            missed.setdefault(document, []).extend([label] * (gold - correct))
        if predicted > correct:
            spurious.setdefault(document, []).extend([label] * (predicted - correct))
    pairs: Counter[tuple[int, int]] = Counter()
    for document, gold_labels in missed.items():
        predicted_labels = spurious.get(document, [])
        if len(gold_labels) == len(predicted_labels) == 1:
            pairs[gold_labels[0], predicted_labels[0]] += 1
    return sorted([gold, predicted, times] for (gold, predicted), times in pairs.items())
