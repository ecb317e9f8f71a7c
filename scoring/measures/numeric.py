"""Measures of real numbers. The correlations and AUROC read two statistics: the gold value, then the predicted one.

Spearman's correlation and AUROC are no sums. But a resample only gives each document a weight, so the values are
sorted once, and a value's rank in a resample is the cumulative weight below it.
"""

from typing import ClassVar

from scoring.measures.base import DocumentMeasure, Floats, Mean

# A variance this small, as a share of the mean square, is what rounding leaves of none.
_NO_VARIANCE = 1e-13
# Ranks are worked out for about this many cells at a time, which stay in the processor's cache.
_CACHED_CELLS = 64_000


class RootMean(Mean):
    """The square root of the mean of one statistic, such as the squared error."""

    formula: ClassVar[str] = "root-mean"

    def from_sums(self, sums: Floats) -> Floats:
        return super().from_sums(sums) ** 0.5


class Pearson(DocumentMeasure):
    """Pearson's correlation. It is undefined if either side is constant."""

    formula: ClassVar[str] = "pearson"

    def weighted_scores(self, runs: Floats, weights: Floats) -> Floats:
        import numpy as np

        gold = _standardized(runs[:, 0])
        predicted = _standardized(runs[:, 1])
        terms = np.stack([gold, predicted, gold**2, predicted**2, gold * predicted])
        means = terms @ weights / weights.sum(axis=0)
        gold_mean, predicted_mean, gold_square, predicted_square, product = means
        gold_variance = gold_square - gold_mean**2
        predicted_variance = predicted_square - predicted_mean**2
        correlation = (product - gold_mean * predicted_mean) / np.sqrt(gold_variance * predicted_variance)
        correlation[gold_variance <= _NO_VARIANCE * gold_square] = np.nan
        correlation[predicted_variance <= _NO_VARIANCE * predicted_square] = np.nan
        return correlation.clip(-1, 1)


def _standardized(values: Floats) -> Floats:
    """Shift and scale each row to lie around 0, where sums of squares lose no digits. A correlation stays the same."""
    import numpy as np

    centred = values - np.median(values, axis=1, keepdims=True)
    largest = abs(centred).max(axis=1, keepdims=True)
    return centred / np.where(largest > 0, largest, 1)


class _Ranking:
    """Some values, sorted once, to be ranked in many resamples."""

    def __init__(self, values: Floats) -> None:
        import numpy as np

        #: The documents from the lowest value to the highest.
        self.order = np.argsort(values, kind="stable")
        _, self._first_of_tie, self._tie_of_place = np.unique(
            values[self.order], return_index=True, return_inverse=True
        )
        self._has_ties = len(self._first_of_tie) < len(values)

    def centred_ranks(self, sorted_weights: Floats) -> Floats:
        """Return each document's rank less the mean rank, doubled: the weight below it less the weight above it.

        Both arrays have a row for each resample, and their columns are in `order`. Ties share their mean rank.
        """
        import numpy as np

        weights = sorted_weights
        if self._has_ties:
            weights = np.add.reduceat(weights, self._first_of_tie, axis=1)
        # Whole numbers are added up several times faster.
        ranks = weights.astype(np.int32).cumsum(axis=1, dtype=np.int32).astype(float)
        total = ranks[:, -1:].copy()
        ranks *= 2
        ranks -= weights
        ranks -= total
        if self._has_ties:
            return ranks.take(self._tie_of_place, axis=1)
        return ranks


class _RankMeasure(DocumentMeasure):
    """A measure of the covariance between the ranks of the predictions and the gold, which all runs share."""

    def weighted_scores(self, runs: Floats, weights: Floats) -> Floats:
        import numpy as np

        documents, resamples = weights.shape
        gold = _Ranking(runs[0, 0])
        gold_places = np.argsort(gold.order)
        rankings = [_Ranking(predicted) for predicted in runs[:, 1]]
        scores = np.empty((len(runs), resamples))
        step = max(1, _CACHED_CELLS // documents)
        for start in range(0, resamples, step):
            part = np.ascontiguousarray(weights[:, start : start + step].T)
            gold_ranks = gold.centred_ranks(part.take(gold.order, axis=1)).take(gold_places, axis=1)
            weighted_gold = part * gold_ranks
            gold_spread = np.vecdot(weighted_gold, gold_ranks)
            total = part.sum(axis=1)
            for run, ranking in enumerate(rankings):
                sorted_weights = part.take(ranking.order, axis=1)
                ranks = ranking.centred_ranks(sorted_weights)
                covariance = np.vecdot(weighted_gold.take(ranking.order, axis=1), ranks)
                spread = np.vecdot(sorted_weights * ranks, ranks)
                scores[run, start : start + step] = self._from_ranks(covariance, gold_spread, spread, total)
        return scores

    def _from_ranks(self, covariance: Floats, gold_spread: Floats, spread: Floats, documents: Floats) -> Floats:
        """Return the score, given the sums of products and of squares of the centred ranks."""
        raise NotImplementedError


class Spearman(_RankMeasure):
    """Spearman's correlation. It is undefined if either side is constant."""

    formula: ClassVar[str] = "spearman"

    def _from_ranks(self, covariance: Floats, gold_spread: Floats, spread: Floats, documents: Floats) -> Floats:
        return (covariance / (gold_spread * spread) ** 0.5).clip(-1, 1)


class Auroc(_RankMeasure):
    """The area under the ROC curve, for a gold of 0 and 1. It is undefined if the gold has only one of them."""

    formula: ClassVar[str] = "auroc"

    def _from_ranks(self, covariance: Floats, gold_spread: Floats, spread: Floats, documents: Floats) -> Floats:
        # This is Somers' D. The covariance is documents × (concordant − discordant pairs), and the gold's spread is
        # documents × the pairs of a 0 and a 1.
        somers_d = covariance / gold_spread
        return (somers_d + 1) / 2
