"""The measures that follow from each label's gold, predicted and correct counts.

Each formula is written once, in plain arithmetic. It takes whole numbers for one run's score, and numpy arrays for
many resamples at once.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import fsum, nan
from typing import Any, ClassVar

from scoring.measures.base import Measure

#: The name of the criterion that counts every label, in a task whose primary criterion leaves some out.
ALL_LABELS = "all-classes"

#: One number, or an array of them.
Number = Any


def _ratio(numerator: Number, denominator: Number) -> Number:
    """Divide. Where the denominator is 0 the numerator is too, and the ratio is 0."""
    return numerator / (denominator + (denominator == 0))


@dataclass(frozen=True)
class CountMeasure(Measure):
    """A measure of counts: each label gives some terms, and the score follows from their sums over the labels."""

    #: The criterion whose counts it reads. None is the primary one.
    criterion: str | None = None

    @property
    def pools_labels(self) -> bool:
        """Whether all labels are added up first, and then treated as one."""
        return False

    def label_terms(self, gold: Number, predicted: Number, correct: Number) -> Sequence[Number]:
        """Return what one label adds to the sums."""
        raise NotImplementedError

    def from_sums(self, sums: Sequence[Number]) -> Number:
        """Return the score, or NaN where it is undefined."""
        raise NotImplementedError

    def of_labels(self, labels: Iterable[Sequence[int]]) -> float:
        """Return the score of these labels, each given as its gold, predicted and correct counts."""
        counts: list[Sequence[int]] = [(0, 0, 0), *labels]
        if self.pools_labels:
            counts = [[sum(column) for column in zip(*counts, strict=True)]]
        terms = [self.label_terms(*label) for label in counts]
        sums = [fsum(column) for column in zip(*terms, strict=True)]
        try:
            return self.from_sums(sums)
        except ZeroDivisionError:
            return nan


@dataclass(frozen=True)
class MatchRatio(CountMeasure):
    """Precision, recall or F1. `average` is micro, macro (over the labels that occur) or weighted (by the gold)."""

    formula: ClassVar[str] = "match-ratio"
    per_document: ClassVar[bool] = True

    ratio: str = "f1"
    average: str = "micro"

    @property
    def pools_labels(self) -> bool:
        return self.average == "micro"

    def label_terms(self, gold: Number, predicted: Number, correct: Number) -> Sequence[Number]:
        items = gold + predicted
        if self.ratio == "precision":
            value = _ratio(correct, predicted)
        elif self.ratio == "recall":
            value = _ratio(correct, gold)
        else:
            value = _ratio(2 * correct, items)
        if self.average == "weighted":
            return value * gold, gold
        return value, items > 0

    def from_sums(self, sums: Sequence[Number]) -> Number:
        return _ratio(*sums)


class Kappa(CountMeasure):
    """Cohen's kappa, for one label in each document."""

    formula: ClassVar[str] = "kappa"

    def label_terms(self, gold: Number, predicted: Number, correct: Number) -> Sequence[Number]:
        return gold, correct, gold * predicted

    def from_sums(self, sums: Sequence[Number]) -> Number:
        documents, correct, by_chance = sums
        return (correct * documents - by_chance) / (documents**2 - by_chance)


class Matthews(CountMeasure):
    """Matthews' correlation, for one label in each document. Unanswered documents form a predicted class."""

    formula: ClassVar[str] = "mcc"

    def label_terms(self, gold: Number, predicted: Number, correct: Number) -> Sequence[Number]:
        return gold, predicted, correct, gold * predicted, gold**2, predicted**2

    def from_sums(self, sums: Sequence[Number]) -> Number:
        documents, answered, correct, by_chance, gold_squares, predicted_squares = sums
        gold_spread = documents**2 - gold_squares
        predicted_spread = documents**2 - predicted_squares - (documents - answered) ** 2
        # The covariance is 0 wherever one side is constant.
        covariance = correct * documents - by_chance
        return _ratio(covariance, (gold_spread * predicted_spread) ** 0.5)


def matching_measures(criteria: Sequence[str], average: str) -> list[Measure]:
    """Return F1, precision and recall under the first of these criteria, then F1 under each other one."""
    prefix = "macro " if average == "macro" else ""
    measures: list[Measure] = [
        MatchRatio("f1", f"{prefix}F1", average=average),
        MatchRatio("precision", f"{prefix}precision", ratio="precision", average=average),
        MatchRatio("recall", f"{prefix}recall", ratio="recall", average=average),
    ]
    for criterion in criteria[1:]:
        measures.append(MatchRatio(criterion, f"{criterion} {prefix}F1", criterion=criterion, average=average))
    return measures


def class_measures(average: str, *, one_label: bool = True, all_classes: str | None = None) -> list[Measure]:
    """Return the measures of classification, with the F1 of this average first.

    Some need exactly `one_label` in each document's gold. Those read the criterion named by `all_classes`, since the
    primary one may leave classes out.
    """
    # Leaderboards call the micro average plain F1.
    measures: list[Measure] = [
        MatchRatio("micro-f1", "F1"),
        MatchRatio("macro-f1", "macro F1", average="macro"),
    ]
    if average == "macro":
        measures.reverse()
    measures.append(MatchRatio("weighted-f1", "weighted F1", average="weighted"))
    measures.append(MatchRatio("macro-recall", "macro recall", ratio="recall", average="macro"))
    if one_label:
        measures.append(MatchRatio("accuracy", "accuracy", criterion=all_classes, ratio="recall"))
        measures.append(Matthews("mcc", "MCC", scale=(-1, 1), criterion=all_classes))
        measures.append(Kappa("kappa", "Cohen's kappa", scale=(-1, 1), criterion=all_classes))
    return measures
