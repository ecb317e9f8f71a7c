"""Turns an analysis into sections: each breakdown with its figure, and the confusion matrix."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import scoring
from challenge.models import Task
from submissions.presenters.results import figures
from submissions.presenters.results.cells import Cell, Column, sentence_case
from submissions.presenters.results.sections import Block, Figure, Section
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.analysis import Analysis

#: One of an analysis's "tables". Its "columns" name what it groups by, and each of its "rows" is a dict.
Breakdown = Mapping[str, Any]
#: What a row of a breakdown is about, such as ("Drug", "Status").
RowKey = tuple[str, ...]

SCORE_COLUMNS = (
    Column("precision", "Precision", "score"),
    Column("recall", "Recall", "score"),
    Column("f1", "F1", "score"),
)
MOST_LABELS_DRAWN = 80
MOST_ROWS_OPEN = 40


def breakdown_sections(
    task: Task, subject: str, analysis: Analysis, analysis_by_task: Mapping[Task, Analysis] | None = None
) -> list[Section]:
    """Return a section for each breakdown, and one for the confusion matrix. `subject` says whose they are.

    `analysis_by_task` has the same analysis for each task that stands side by side, this one included.
    """
    noun = task.document_noun
    sections = []
    for breakdown in analysis["tables"]:
        sheet = _breakdown_sheet(breakdown, f"{breakdown['title']} ({task}, {subject})", noun)
        if analysis["average"] == "macro":
            sheet.note = f"Where a row has several labels, its scores are their means. {sheet.note}".strip()
        by_task = _same_breakdown_by_task(breakdown, analysis_by_task or {})
        row_keys = _merged_row_keys([breakdown, *by_task.values()])
        blocks: list[Block] = [sheet]
        if 0 < len(row_keys) <= MOST_LABELS_DRAWN:
            blocks.append(_breakdown_figure(breakdown, row_keys, by_task))
        if len(by_task) > 1:
            blocks.append(_side_by_side_sheet(breakdown, row_keys, by_task, subject, noun))
        sections.append(Section(f"by-{breakdown['name']}", breakdown["title"], blocks))
    confusion = analysis["confusion"]
    if confusion and confusion["labels"]:
        sections.append(_confusion_section(confusion, f"Confusion matrix ({task}, {subject})"))
    return sections


def _same_breakdown_by_task(breakdown: Breakdown, analysis_by_task: Mapping[Task, Analysis]) -> dict[Task, Breakdown]:
    """Find this breakdown in each task's analysis. The one by dataset is never set side by side."""
    if breakdown["name"] == "dataset":
        return {}
    by_task = {}
    for task, analysis in analysis_by_task.items():
        for other in analysis["tables"]:
            if other["name"] == breakdown["name"] and other["columns"] == breakdown["columns"]:
                by_task[task] = other
    return by_task


def _row_key(breakdown: Breakdown, row: Mapping[str, Any]) -> RowKey:
    return tuple(row[column] for column in breakdown["columns"])


def _merged_row_keys(breakdowns: Iterable[Breakdown]) -> list[RowKey]:
    """Return the keys of all these breakdowns' rows. One that only a later one has goes after its neighbour there."""
    merged: list[RowKey] = []
    for breakdown in breakdowns:
        position = 0
        for row in breakdown["rows"]:
            key = _row_key(breakdown, row)
            if key not in merged:
                merged.insert(position, key)
            position = merged.index(key) + 1
    return merged


def _column_values(breakdown: Breakdown, row_keys: Sequence[RowKey], column: str) -> list[Any]:
    """Return one column's value in each of these rows, with None for a row that the breakdown lacks."""
    value_by_key = {_row_key(breakdown, row): row[column] for row in breakdown["rows"]}
    return [value_by_key.get(key) for key in row_keys]


def _key_columns(breakdown: Breakdown, noun: scoring.Noun) -> list[Column]:
    headings = {"density": f"{breakdown['units']} in the {noun.singular}"}
    return [Column(name, sentence_case(headings.get(name, name))) for name in breakdown["columns"]]


def _breakdown_sheet(breakdown: Breakdown, title: str, noun: scoring.Noun) -> Sheet:
    columns = _key_columns(breakdown, noun)
    note_counts = {row["documents"] for row in [*breakdown["rows"], breakdown["overall"]]}
    if len(note_counts) > 1:
        columns.append(Column("documents", sentence_case(noun.plural), "count"))
    if units := breakdown["units"]:
        columns.append(Column("units", f"Gold {units}", "count"))
        columns.append(Column("units_per_document", f"{sentence_case(units)} per {noun.singular}", "decimal"))
    columns += [
        Column("gold", "Gold", "count"),
        Column("predicted", "Predicted", "count", minor=True),
        Column("correct", "Correct", "count", minor=True),
        *SCORE_COLUMNS,
    ]
    rows = []
    for row in breakdown["rows"]:
        *others, f1 = [row[column.key] for column in columns]
        rows.append([*others, Cell(f1, style="primary")])
    total = [breakdown["overall"][column.key] for column in columns]
    sheet = Sheet(
        breakdown["name"],
        title,
        columns,
        rows,
        total,
        key_columns=len(breakdown["columns"]),
        folded=len(rows) > MOST_ROWS_OPEN,
    )
    if "density" in breakdown["columns"]:
        sheet.note = f"Rows for 0 hold what was predicted in {noun.plural} that have none in the gold."
    return sheet


def _breakdown_figure(breakdown: Breakdown, row_keys: list[RowKey], by_task: Mapping[Task, Breakdown]) -> Figure:
    """Plot each task's F1 if several stand side by side, and otherwise this task's precision, recall and F1."""
    if len(by_task) > 1:
        measure = "F1"
        series = {str(task): _column_values(other, row_keys, "f1") for task, other in by_task.items()}
    else:
        measure = "precision, recall and F1"
        series = {column.heading: _column_values(breakdown, row_keys, column.key) for column in SCORE_COLUMNS}
    labels = [" · ".join(filter(None, key)) for key in row_keys]
    draw = partial(figures.dot_plot, labels, series, sentence_case(measure))
    return Figure(f"{breakdown['name']}-figure", f"{breakdown['title']}: {measure}", draw)


def _side_by_side_sheet(
    breakdown: Breakdown, row_keys: list[RowKey], by_task: Mapping[Task, Breakdown], subject: str, noun: scoring.Noun
) -> Sheet:
    """Return the breakdown with a group of columns for each task."""
    measures = list(SCORE_COLUMNS)
    if breakdown["units"]:
        measures.insert(0, Column("units", sentence_case(breakdown["units"]), "count"))
    columns = _key_columns(breakdown, noun)
    rows = [list(key) for key in row_keys]
    total = list(_row_key(breakdown, breakdown["overall"]))
    for task, other in by_task.items():
        for measure in measures:
            columns.append(measure._replace(key=f"{task.name}_{measure.key}", group=str(task)))
            for row, value in zip(rows, _column_values(other, row_keys, measure.key), strict=True):
                row.append(value)
            total.append(other["overall"][measure.key])
    name = f"{breakdown['name']}-side-by-side"
    title = f"{breakdown['title']}, tasks side by side ({subject})"
    return Sheet(name, title, columns, rows, total, key_columns=len(breakdown["columns"]), folded=True)


def _confusion_section(matrix: Mapping[str, Any], title: str) -> Section:
    """Show gold labels against predicted ones, with a column for missed items and a row for spurious ones."""
    gold_labels = matrix["labels"]
    predicted_labels = [*gold_labels, "(missed)"]
    counts = [[*row, missed] for row, missed in zip(matrix["cells"], matrix["missed"], strict=True)]

    columns = [Column("gold", "Gold")]
    columns += [Column(label, label, "count", group="Predicted") for label in predicted_labels]
    rows = []
    for diagonal, label in enumerate(gold_labels):
        cells = list(counts[diagonal])
        cells[diagonal] = Cell(cells[diagonal], style="primary")
        rows.append([label, *cells])
    rows.append(["(spurious)", *matrix["spurious"], None])
    note = "Off the diagonal, another label was predicted in the gold item’s place."

    blocks: list[Block] = [Sheet("confusion", title, columns, rows, note=note)]
    if len(predicted_labels) <= figures.MOST_NUMBERED_COLUMNS:
        shares = [_shares(row) for row in counts]
        draw = partial(figures.heat_map, gold_labels, predicted_labels, shares, "Predicted", "Gold")
        blocks.append(Figure("confusion-figure", "Percentage of each gold label, by what was predicted", draw))
    return Section("confusions", "Confusion matrix", blocks)


def _shares(counts: Sequence[int]) -> list[float]:
    """Return each count's share of their sum, or zeros if that is 0."""
    total = sum(counts) or 1
    return [count / total for count in counts]
