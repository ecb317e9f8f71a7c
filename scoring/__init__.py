"""Scores shared-task runs against gold annotations. See docs/python.md.

At this level are `api` and what the rest shares with a format's author. Each folder builds on those listed before it:

    measures/     how a score follows from counts or statistics
    formats/      one file for each format, and readers for the syntaxes that several share
    inputs/       folders and archives, which file answers which text, and datasets
    evaluation/   scoring a run against the gold: counts, statistics and results
    analysis/     what is computed from evidence: tables, significance and bundles
    cli/          the commands
"""

from importlib import import_module
from typing import TYPE_CHECKING

from scoring import aliases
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
from scoring.analysis.significance import Comparison, Pair, RankedRun, compare_counts, compare_evidence
from scoring.api import compare, score, validate
from scoring.evaluation.alignment import Alignment, Mark
from scoring.evaluation.counts import Counts
from scoring.evaluation.evidence import Evidence
from scoring.evaluation.metrics import Metrics
from scoring.evaluation.results import Check, Score
from scoring.evaluation.tasks import Gold, Texts, load_gold, load_texts
from scoring.format import (
    Annotation,
    Breakdown,
    Criterion,
    Format,
    Noun,
    OneFileFormat,
    Sample,
    StandoffFormat,
    Units,
    Value,
)
from scoring.formats import available_formats, get_format
from scoring.inputs.declarations import Declaration
from scoring.inputs.sources import Declared, NamedFile, Source
from scoring.limits import Limits
from scoring.measures import DocumentMeasure, Mean, Measure, SumMeasure
from scoring.options import Option
from scoring.problems import InputError, Problem, UsageError
from scoring.ranking import merit, rank_of
from scoring.reading import Reading

if TYPE_CHECKING:
    from scoring.inputs.datasets import (
        DatasetDescription,
        DocumentDescription,
        LeftOutFile,
        ReleasedFile,
        ReleaseListing,
        Revealed,
        TableSample,
        attachment_problems,
        carried_items,
        counted_items,
        describe_dataset,
        frozen_declaration,
        list_release,
        release_files,
        revealed_documents,
    )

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
    "Declaration",
    "Declared",
    "DocumentDescription",
    "DocumentMeasure",
    "Evidence",
    "Format",
    "Gold",
    "InputError",
    "LabelDifference",
    "LeftOutFile",
    "Limits",
    "Mark",
    "Mean",
    "Measure",
    "Metrics",
    "NamedFile",
    "Noun",
    "OneFileFormat",
    "Option",
    "Pair",
    "Problem",
    "RankedRun",
    "Reading",
    "ReleaseListing",
    "ReleasedFile",
    "Revealed",
    "Row",
    "Sample",
    "Score",
    "Source",
    "StandoffFormat",
    "SumMeasure",
    "Table",
    "TableSample",
    "Texts",
    "Units",
    "UsageError",
    "Value",
    "attachment_problems",
    "available_formats",
    "breakdowns",
    "carried_items",
    "compare",
    "compare_counts",
    "compare_evidence",
    "confusion",
    "counted_items",
    "describe_dataset",
    "frozen_declaration",
    "get_format",
    "hardest_documents",
    "label_differences",
    "list_release",
    "load_gold",
    "load_texts",
    "merit",
    "overall",
    "rank_of",
    "release_files",
    "revealed_documents",
    "score",
    "validate",
]

aliases.install()
# Type checkers would accept any misspelt name of a module that has a `__getattr__`.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Return a moved submodule, or a name about datasets. Those load on first use, as scoring needs none."""
        if name in __all__:
            return getattr(import_module("scoring.inputs.datasets"), name)
        return aliases.moved_submodule(__name__, name)

    def __dir__() -> list[str]:
        """List the package's names, with those that are not loaded yet."""
        return sorted({*globals(), *__all__})
