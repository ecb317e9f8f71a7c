"""BLEU and chrF from the sums of their statistics, with sacrebleu's default settings, for many resamples at once."""

from dataclasses import dataclass
from typing import ClassVar

from scoring.measures.base import Floats, SumMeasure

BLEU_ORDER = 4
CHRF_ORDER = 6
# chrF gives recall this many times the weight of precision.
_BETA = 2

BLEU_STATISTICS = (
    "words",
    "reference words",
    *(f"shared word {order}-grams" for order in range(1, BLEU_ORDER + 1)),
)
CHRF_STATISTICS = (
    *(f"character {order}-grams" for order in range(1, CHRF_ORDER + 1)),
    *(f"reference character {order}-grams" for order in range(1, CHRF_ORDER + 1)),
    *(f"shared character {order}-grams" for order in range(1, CHRF_ORDER + 1)),
)


@dataclass(frozen=True)
class Bleu(SumMeasure):
    """Corpus BLEU with exponential smoothing. Its statistics are `BLEU_STATISTICS`."""

    formula: ClassVar[str] = "bleu"
    # Alone, a segment of under four words scores 0 even if it is perfect.
    per_document: ClassVar[bool] = False

    def terms(self, statistics: Floats) -> Floats:
        """Return the statistics, followed by the answer's number of n-grams of each order."""
        import numpy as np

        words = statistics[0]
        totals = [np.maximum(words - shorter, 0) for shorter in range(BLEU_ORDER)]
        return np.concatenate([statistics, totals])

    def from_sums(self, sums: Floats) -> Floats:
        import numpy as np

        words, reference_words = sums[:2]
        shared, totals = np.split(sums[2:], 2)
        # The first order without a match counts as half a match, the next as a quarter, and so on.
        smoothed = np.where(shared > 0, shared, 0.5 ** np.cumsum(shared == 0, axis=0))
        log_precision = np.log(smoothed / np.maximum(totals, 1)).mean(axis=0)
        log_brevity_penalty = np.minimum(0, 1 - reference_words / np.maximum(words, 1))
        score = 100 * np.exp(log_brevity_penalty + log_precision)
        return np.where((shared[0] > 0) & (totals[-1] > 0), score, 0)


@dataclass(frozen=True)
class Chrf(SumMeasure):
    """Corpus chrF2, without word n-grams. Its statistics are `CHRF_STATISTICS`."""

    formula: ClassVar[str] = "chrf"

    def from_sums(self, sums: Floats) -> Floats:
        return chrf(sums)


def chrf(statistics: Floats) -> Floats:
    """Return chrF, given `CHRF_STATISTICS` along the first axis. An order that either side lacks is left out."""
    import numpy as np

    in_answer, in_reference, shared = np.split(statistics, 3)
    orders = np.maximum(((in_answer > 0) & (in_reference > 0)).sum(axis=0), 1)
    precision = (shared / np.maximum(in_answer, 1)).sum(axis=0) / orders
    recall = (shared / np.maximum(in_reference, 1)).sum(axis=0) / orders
    denominator = _BETA**2 * precision + recall
    return 100 * ((1 + _BETA**2) * precision * recall / np.where(denominator > 0, denominator, 1))
