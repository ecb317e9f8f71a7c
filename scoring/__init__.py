"""Scores shared-task runs against gold annotations. See docs/python.md."""

from scoring.alignment import Alignment, Mark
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
from scoring.sources import NamedFile, Source
from scoring.tasks import Gold, Texts, load_gold, load_texts

__all__ = [
    "Alignment",
    "Annotation",
    "Breakdown",
    "Check",
    "Counts",
    "Criterion",
    "DatasetDescription",
    "DocumentDescription",
    "Format",
    "Gold",
    "InputError",
    "Limits",
    "Mark",
    "Metrics",
    "NamedFile",
    "OneFileFormat",
    "Option",
    "Problem",
    "Reading",
    "Sample",
    "Score",
    "Source",
    "StandoffFormat",
    "Texts",
    "Units",
    "UsageError",
    "available_formats",
    "describe_dataset",
    "get_format",
    "load_gold",
    "load_texts",
    "release_files",
]
