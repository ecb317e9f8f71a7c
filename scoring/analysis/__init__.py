"""What is computed from stored counts, without the files or the format: tables, significance and bundles."""

from scoring.analysis.confusions import Confusion, confusion
from scoring.analysis.errors import LabelDifference, hardest_documents, label_differences
from scoring.analysis.runs import overall
from scoring.analysis.tables import Row, Table, breakdowns

__all__ = [
    "Confusion",
    "LabelDifference",
    "Row",
    "Table",
    "breakdowns",
    "confusion",
    "hardest_documents",
    "label_differences",
    "overall",
]
