"""Precision, recall and F1 from counts."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from math import fsum
from typing import Any

from scoring.format import Average


@dataclass(frozen=True)
class Metrics:
    """A ratio whose denominator is 0 is 0."""

    gold: int
    predicted: int
    correct: int
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, gold: int, predicted: int, correct: int) -> "Metrics":
        precision = correct / predicted if predicted else 0.0
        recall = correct / gold if gold else 0.0
        # One division, so that runs with equal F1 get the very same number and share a rank.
        f1 = 2 * correct / (gold + predicted) if correct else 0.0
        return cls(gold, predicted, correct, precision, recall, f1)

    @classmethod
    def over(cls, labels: Iterable[Sequence[int]], average: Average = "micro") -> "Metrics":
        """Over the gold, predicted and correct counts of several labels. Macro leaves out labels that never occur."""
        present = [counts for counts in labels if any(counts)]
        gold, predicted, correct = (sum(counts[column] for counts in present) for column in range(3))
        if average == "micro" or not present:
            return cls.of(gold, predicted, correct)
        each = [cls.of(*counts) for counts in present]
        means = (fsum(getattr(one, name) for one in each) / len(each) for name in ("precision", "recall", "f1"))
        return cls(gold, predicted, correct, *means)

    @property
    def errors(self) -> int:
        """Missed and spurious items together."""
        return self.gold + self.predicted - 2 * self.correct

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)
