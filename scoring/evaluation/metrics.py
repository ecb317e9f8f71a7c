"""Precision, recall and F1 from counts."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from math import fsum
from typing import Any

from scoring.format import Average


@dataclass(frozen=True)
class Metrics:
    """Three counts, and the precision, recall and F1 that they give. A ratio whose denominator is 0 is 0."""

    gold: int
    predicted: int
    correct: int
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, gold: int, predicted: int, correct: int) -> "Metrics":
        """Return the metrics of one set of counts."""
        precision = correct / predicted if predicted else 0.0
        recall = correct / gold if gold else 0.0
        # One division, so that runs with equal F1 get the very same number and share a rank.
        f1 = 2 * correct / (gold + predicted) if correct else 0.0
        return cls(gold, predicted, correct, precision, recall, f1)

    @classmethod
    def over(cls, labels: Iterable[Sequence[int]], average: Average = "micro") -> "Metrics":
        """Return the metrics over several labels, each given as its gold, predicted and correct counts.

        Micro takes the ratios of the summed counts. Macro takes the mean of each ratio over the labels that occur.
        """
        occurring = [counts for counts in labels if any(counts)]
        gold = sum(counts[0] for counts in occurring)
        predicted = sum(counts[1] for counts in occurring)
        correct = sum(counts[2] for counts in occurring)
        if average == "micro" or not occurring:
            return cls.of(gold, predicted, correct)
        by_label = [cls.of(*counts) for counts in occurring]
        precision = fsum(metrics.precision for metrics in by_label) / len(by_label)
        recall = fsum(metrics.recall for metrics in by_label) / len(by_label)
        f1 = fsum(metrics.f1 for metrics in by_label) / len(by_label)
        return cls(gold, predicted, correct, precision, recall, f1)

    @property
    def errors(self) -> int:
        """Missed and spurious items together."""
        return self.gold + self.predicted - 2 * self.correct

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)
