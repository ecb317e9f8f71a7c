"""A run's evidence, and the tables of its hardest notes. They are for its team and the organizers."""

from collections.abc import Iterable, Sequence

import scoring
from challenge.refusals import Conflict
from submissions.models import Run
from submissions.presenters.results.cells import Cell, Column, sentence_case
from submissions.presenters.results.measures import (
    directions,
    measure_column,
    score_cells,
)
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.error_viewer import ERROR_KINDS, ScoredDocument
from submissions.services.results.evidence import read_evidence
from submissions.services.results.note_index import Note


def not_scored() -> Conflict:
    return Conflict("not_scored", "This run has no score. Its receipt says why.")


def evidence_of(run: Run) -> scoring.Evidence:
    """Return the run's evidence, names of documents included. Raises Conflict if it has no score."""
    if run.evaluation is None:
        raise not_scored()
    return read_evidence(run.task, run.evaluation.counts)


def hardest_notes_sheet(run: Run, notes: Iterable[Note], filter_query: str) -> Sheet:
    """Return a table of these notes' errors. Each links to its note, with `filter_query` as the query string."""
    noun = run.task.document_noun
    columns = [Column("note", sentence_case(noun.singular))]
    columns += [Column(kind, kind.title(), "count") for kind in ERROR_KINDS]
    columns += [
        Column("correct", "Correct", "count", minor=True),
        Column("gold", "Gold", "count", minor=True),
        Column("f1", "F1", "score"),
    ]
    rows = []
    for number, name, metrics in notes:
        link = Cell(name, href=f"{number}/?{filter_query}")
        errors = [count_errors(metrics) for count_errors in ERROR_KINDS.values()]
        rows.append([link, *errors, metrics.correct, metrics.gold, metrics.f1])
    return Sheet("hardest", f"The hardest {noun.plural} ({run.task}, {run.label})", columns, rows)


def worst_documents_sheet(run: Run, measures: Sequence[scoring.Measure], documents: Iterable[ScoredDocument]) -> Sheet:
    """Return a table of these documents' own scores. Each links to its document."""
    noun = run.task.document_noun
    columns = [Column("document", sentence_case(noun.singular))]
    columns += [measure_column(measure, minor=position > 1) for position, measure in enumerate(measures)]
    rows = []
    for document in documents:
        cells = [Cell(document.name, href=f"{document.number}/")]
        if measures:
            cells += score_cells(measures, document.scores)
        rows.append(cells)
    note = directions(measures) if measures else ""
    return Sheet("hardest", f"The hardest {noun.plural} ({run.task}, {run.label})", columns, rows, note=note)
