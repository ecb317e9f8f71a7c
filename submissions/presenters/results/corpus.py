"""The tab Corpus: the overview paper's tables of notes and of gold annotations."""

from collections import Counter
from typing import Any

from submissions.presenters.results.cells import Column, sentence_case
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.sections import Page, Section
from submissions.presenters.results.sheets import Sheet


def corpus_page(context: ResultsContext) -> Page:
    """Show what `describe_corpus` stored with the edition."""
    board = context.board
    assert board.edition is not None
    corpus = board.edition.analysis["corpus"]
    title = f"{sentence_case(board.noun.plural)} by source and part"
    sections = [Section("sources", title, [_notes_sheet(corpus["notes"], f"{title} ({board.task.challenge})")])]
    if board.has_counts:
        scheme = _scheme_sheet(corpus, f"Gold annotations by label ({board.task})")
        sections.append(Section("labels", "The annotation scheme", [scheme]))
    return Page(sections)


def _notes_sheet(datasets: list[list[Any]], title: str) -> Sheet:
    """Return the number of notes, with a row for each source and a column for each part."""
    note_counts: Counter[tuple[str, str]] = Counter()
    sources = []
    parts = []
    for source, part, count in datasets:
        note_counts[source, part] += count
        if source not in sources:
            sources.append(source)
        if part not in parts:
            parts.append(part)
    columns = [Column("source", "Source")]
    columns += [Column(part, sentence_case(part), "count") for part in parts]
    rows = []
    for source in sources:
        counts = [note_counts.get((source, part)) for part in parts]
        rows.append([source, *counts])
    return _sheet_with_totals("notes", title, columns, rows, key_columns=1)


def _scheme_sheet(corpus: dict[str, Any], title: str) -> Sheet:
    """Return the number of gold annotations, with a row for each label and a column for each dataset."""
    columns = [Column(name, sentence_case(name)) for name in corpus["columns"]]
    columns += [Column(name, name, "count") for name in corpus["datasets"]]
    sheet = _sheet_with_totals("scheme", title, columns, corpus["rows"], key_columns=len(corpus["columns"]))
    sheet.note = (
        "Counted in the datasets that this task is scored on, and in the gold that teams had before its deadline."
    )
    return sheet


def _sheet_with_totals(name: str, title: str, columns: list[Column], rows: list[list[Any]], key_columns: int) -> Sheet:
    """Return a table of counts with a row of totals, and a column of totals if it has several columns of counts."""
    count_indexes = range(key_columns, len(columns))
    total: list[Any] = ["Total"]
    total += ["" for _ in range(1, key_columns)]
    for index in count_indexes:
        total.append(sum(row[index] or 0 for row in rows))
    if len(count_indexes) > 1:
        columns = [*columns, Column("total", "Total", "count")]
        rows = [_with_row_total(row, key_columns) for row in rows]
        total = _with_row_total(total, key_columns)
    return Sheet(name, title, columns, rows, total, key_columns)


def _with_row_total(row: list[Any], key_columns: int) -> list[Any]:
    counts = row[key_columns:]
    return [*row, sum(count or 0 for count in counts)]
