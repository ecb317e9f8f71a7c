"""The measures: how a score follows from what was recorded of each document. See docs/measures.md.

Importing this package does not load numpy, which scoring by counts does not need.
"""

from scoring.measures.base import UNANSWERED, DocumentMeasure, Mean, Measure, SumMeasure
from scoring.measures.counted import ALL_LABELS, CountMeasure, class_measures, matching_measures
from scoring.measures.numeric import Auroc, Pearson, RootMean, Spearman

__all__ = [
    "ALL_LABELS",
    "UNANSWERED",
    "Auroc",
    "CountMeasure",
    "DocumentMeasure",
    "Mean",
    "Measure",
    "Pearson",
    "RootMean",
    "Spearman",
    "SumMeasure",
    "class_measures",
    "matching_measures",
]
