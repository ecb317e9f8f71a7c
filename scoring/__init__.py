"""Scores shared-task runs against gold annotations. See docs/python.md."""

from scoring.alignment import Alignment, Mark
from scoring.analysis import (
    Confusion,
    LabelDifference,
    Row,
    Table,
    breakdowns,
    confusion,
    hardest_documents,
    label_differences,
    overall,
)
from scoring.api import compare, score, validate
from scoring.counts import Counts
from scoring.datasets import DatasetDescription, DocumentDescription, describe_dataset, release_files
from scoring.format import Annotation, Breakdown, Criterion, Format, OneFileFormat, Sample, StandoffFormat, Units
from scoring.formats import available_formats, get_format
from scoring.limits import Limits
from scoring.metrics import Metrics
from scoring.options import Option
from scoring.problems import InputError, Problem, UsageError
from scoring.reading import Reading
from scoring.results import Check, Score
from scoring.significance import Comparison, Pair, RankedRun, compare_counts
from scoring.sources import NamedFile, Source
from scoring.tasks import Gold, Texts, load_gold, load_texts

__all__ = [
    "Alignment",
    "Annotation",
    "Breakdown",
    "Check",
    "Comparison",
    "Confusion",
    "Counts",
    "Criterion",
    "DatasetDescription",
    "DocumentDescription",
    "Format",
    "Gold",
    "InputError",
    "LabelDifference",
    "Limits",
    "Mark",
    "Metrics",
    "NamedFile",
    "OneFileFormat",
    "Option",
    "Pair",
    "Problem",
    "RankedRun",
    "Reading",
    "Row",
    "Sample",
    "Score",
    "Source",
    "StandoffFormat",
    "Table",
    "Texts",
    "Units",
    "UsageError",
    "available_formats",
    "breakdowns",
    "compare",
    "compare_counts",
    "confusion",
    "describe_dataset",
    "get_format",
    "hardest_documents",
    "label_differences",
    "load_gold",
    "load_texts",
    "overall",
    "release_files",
    "score",
    "validate",
]
