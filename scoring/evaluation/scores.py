"""Applies one measure to one run's counts or statistics. What is undefined comes out as None."""

from collections.abc import Mapping, Sequence
from math import isfinite

from scoring.evaluation.counts import Counts
from scoring.measures import CountMeasure, DocumentMeasure, Measure, SumMeasure
from scoring.measures.base import Floats

#: By name, a number or None for each document.
Statistics = Mapping[str, Sequence[float | None]]


def pooled_score(measure: Measure, counts: Counts | None, statistics: Statistics) -> float | None:
    """Return the score of all documents together."""
    if isinstance(measure, CountMeasure):
        assert counts is not None
        return _defined(measure.of_labels(counts.totals(measure.criterion).values()))
    import numpy as np

    assert isinstance(measure, DocumentMeasure)
    columns = statistics_array(measure, statistics)
    documents = columns.shape[1]
    if not documents:
        return None
    # Sums are rounded differently in another order, and the order of documents must change no score.
    columns = columns[:, np.lexsort(columns)]
    with np.errstate(all="ignore"):
        scores = measure.weighted_scores(columns[None], np.ones((documents, 1)))
    return _defined(scores.item())


def document_scores(measure: Measure, counts: Counts | None, statistics: Statistics) -> list[float | None]:
    """Return the score of each document by itself."""
    if isinstance(measure, CountMeasure):
        assert counts is not None
        by_document: list[list[Sequence[int]]] = [[] for _ in counts.documents]
        for document, _label, *numbers in counts.rows(measure.criterion):
            by_document[document].append(numbers)
        return [_defined(measure.of_labels(labels)) if labels else None for labels in by_document]
    import numpy as np

    assert isinstance(measure, SumMeasure)
    with np.errstate(all="ignore"):
        scores = measure.from_sums(measure.terms(statistics_array(measure, statistics)))
    return [_defined(score) for score in scores.tolist()]


def statistics_array(measure: DocumentMeasure, statistics: Statistics) -> Floats:
    """Return a row for each statistic that the measure reads, with NaN for None."""
    import numpy as np

    return np.array([statistics[name] for name in measure.columns], dtype=float)


def _defined(score: float) -> float | None:
    if not isfinite(score):
        return None
    return score
