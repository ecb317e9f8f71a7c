"""A run's own tables: its breakdowns, and its hardest notes. They are for its team and the organizers."""

from collections.abc import Iterable

import scoring
from challenge.refusals import Conflict
from submissions.models import Run
from submissions.presenters.results.breakdowns import breakdown_sections
from submissions.presenters.results.cells import Cell, Column
from submissions.presenters.results.sections import Page
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.analysis import analyse
from submissions.services.results.error_viewer import ERROR_KINDS, Note


def counts_of(run: Run) -> scoring.Counts:
    """Return the run's counts, names of notes included. Raises Conflict if it has no score."""
    if run.evaluation is None:
        raise Conflict("not_scored", "This run has no score. Its receipt says why.")
    return scoring.Counts.from_json(run.evaluation.counts)


def run_breakdowns_page(run: Run) -> Page:
    analysis = analyse([scoring.Evidence.of_counts(counts_of(run))])
    return Page(breakdown_sections(run.task, run.label, analysis))


def hardest_notes_sheet(run: Run, notes: Iterable[Note], filter_query: str) -> Sheet:
    """Return a table of these notes' errors. Each links to its note, with `filter_query` as the query string."""
    columns = [Column("note", "Note")]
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
    return Sheet("hardest", f"The hardest notes ({run.task}, {run.label})", columns, rows)
