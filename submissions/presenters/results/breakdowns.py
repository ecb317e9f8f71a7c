"""Turns an analysis into sections: each breakdown with its figure, and the confusion matrix."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import scoring
from challenge.models import Task
from submissions.policy.subsets import Subset
from submissions.presenters.results import figures
from submissions.presenters.results.cells import NO_VALUE, Cell, Column, readable_label, sentence_case
from submissions.presenters.results.sections import Block, Figure, Section
from submissions.presenters.results.sheets import Sheet
from submissions.presenters.results.side_by_side import Pool, scope_of_pools
from submissions.services.results.analysis import Analysis
from submissions.services.results.stray_labels import RARER_LABELS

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


def subset_hint(task: Task, subset: Subset | None, analysis: Analysis) -> str:
    """Return what a page says of the subset that it is narrowed to, or "" if there is none."""
    if subset is None:
        return ""
    hint = f"Only {subset.title} is counted here."
    if analysis["tables"]:
        documents = task.document_noun.counted(analysis["tables"][0]["overall"]["documents"])
        hint = f"Only {subset.title} is counted here: {documents}."
    if task.has_usable_format and task.scoring_format.has_confusions and not analysis["confusion"]:
        hint += " The confusion matrix is known only for the whole test set."
    return hint


def breakdown_sections(task: Task, subject: str, analysis: Analysis, pools: Sequence[Pool] = ()) -> list[Section]:
    """Return a section for each breakdown, and one for the confusion matrix. `subject` says whose they are.

    `pools` are those of the tasks that stand side by side, this one included.
    """
    noun = task.document_noun
    sections = []
    for breakdown in analysis["tables"]:
        sheet = _breakdown_sheet(breakdown, f"{breakdown['title']} ({task}, {subject})", noun)
        if analysis["average"] == "macro":
            sheet.note = f"{_note_on_macro(breakdown, analysis)} {sheet.note}".strip()
        blocks = [sheet, *_figure_and_side_by_side(breakdown, pools, subject, noun)]
        sections.append(Section(f"by-{breakdown['name']}", breakdown["title"], blocks))
    confusion = analysis["confusion"]
    if confusion and confusion["labels"]:
        sections.append(_confusion_section(confusion, f"Confusion matrix ({task}, {subject})"))
    return sections


def _note_on_macro(breakdown: Breakdown, analysis: Analysis) -> str:
    note = "Where a row has several labels, its scores are their means."
    if analysis["runs"] > 1 and any(not row["gold"] for row in breakdown["rows"]):
        note += " A label that is not in the gold counts only in the share of the runs that have it."
    return note


def _figure_and_side_by_side(
    breakdown: Breakdown, pools: Sequence[Pool], subject: str, noun: scoring.Noun
) -> list[Block]:
    """Return the figure of the rows that have gold, and the table of tasks side by side if there are several."""
    by_task = _same_breakdown_by_task(breakdown, pools)
    tables = [breakdown, *by_task.values()]
    row_keys = merged_row_keys(tables)
    with_gold: set[RowKey] = set()
    for table in tables:
        with_gold.update(key for key, row in rows_by_key(table).items() if row["gold"])
    blocks: list[Block] = []
    if 0 < len(with_gold) <= MOST_LABELS_DRAWN:
        blocks.append(_breakdown_figure(breakdown, [key for key in row_keys if key in with_gold], by_task))
    if len(by_task) > 1:
        blocks.append(_side_by_side_sheet(breakdown, row_keys, by_task, subject, noun))
        for block in blocks:
            block.scope = [scope_of_pools([pool for pool in pools if pool.board.task in by_task])]
    return blocks


def _same_breakdown_by_task(breakdown: Breakdown, pools: Sequence[Pool]) -> dict[Task, Breakdown]:
    """Find this breakdown in each task's analysis. The one by dataset is never set side by side."""
    if breakdown["name"] == "dataset":
        return {}
    by_task = {}
    for pool in pools:
        for other in pool.analysis["tables"]:
            if other["name"] == breakdown["name"] and other["columns"] == breakdown["columns"]:
                by_task[pool.board.task] = other
    return by_task


def _row_key(breakdown: Breakdown, row: Mapping[str, Any]) -> RowKey:
    return tuple(row[column] for column in breakdown["columns"])


def rows_by_key(breakdown: Breakdown) -> dict[RowKey, Mapping[str, Any]]:
    return {_row_key(breakdown, row): row for row in breakdown["rows"]}


def merged_row_keys(breakdowns: Iterable[Breakdown]) -> list[RowKey]:
    """Return the keys of all these breakdowns' rows. One that only a later one has goes after its neighbour there."""
    merged: list[RowKey] = []
    for breakdown in breakdowns:
        # The new keys that follow each known one. Those that come first follow None.
        followers: dict[RowKey | None, list[RowKey]] = {key: [] for key in [None, *merged]}
        neighbour = None
        for key in rows_by_key(breakdown):
            if key in followers:
                neighbour = key
            else:
                followers[neighbour].append(key)
        merged = []
        for known, new_keys in followers.items():
            if known is not None:
                merged.append(known)
            merged += new_keys
    return merged


def _column_values(breakdown: Breakdown, row_keys: Sequence[RowKey], column: str) -> list[Any]:
    """Return one column's value in each of these rows, with None for a row that the breakdown lacks."""
    value_by_key = {_row_key(breakdown, row): row[column] for row in breakdown["rows"]}
    return [value_by_key.get(key) for key in row_keys]


def key_columns(breakdown: Breakdown, noun: scoring.Noun) -> list[Column]:
    headings = {"density": f"{breakdown['units']} in the {noun.singular}"}
    return [Column(name, sentence_case(headings.get(name, name))) for name in breakdown["columns"]]


def _breakdown_sheet(breakdown: Breakdown, title: str, noun: scoring.Noun) -> Sheet:
    columns = key_columns(breakdown, noun)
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
    labels = []
    for key in row_keys:
        words = [word for word in key if word not in ("", NO_VALUE)]
        labels.append(" · ".join(words) or key[0])
    draw = partial(figures.dot_plot, labels, series, sentence_case(measure))
    return Figure(f"{breakdown['name']}-figure", f"{breakdown['title']}: {measure}", draw)


def _side_by_side_sheet(
    breakdown: Breakdown, row_keys: list[RowKey], by_task: Mapping[Task, Breakdown], subject: str, noun: scoring.Noun
) -> Sheet:
    """Return the breakdown with a group of columns for each task."""
    measures = list(SCORE_COLUMNS)
    if breakdown["units"]:
        measures.insert(0, Column("units", sentence_case(breakdown["units"]), "count"))
    columns = key_columns(breakdown, noun)
    rows = [list(key) for key in row_keys]
    total = list(_row_key(breakdown, breakdown["overall"]))
    for task, other in by_task.items():
        for measure in measures:
            columns.append(measure._replace(key=f"{task.name}_{measure.key}", group=str(task)))
            for row, value in zip(rows, _column_values(other, row_keys, measure.key), strict=True):
                row.append(value)
            total.append(other["overall"][measure.key])
    name = f"{breakdown['name']}-side-by-side"
    title = f"{breakdown['title']}, tasks side by side (each task’s own {subject})"
    return Sheet(name, title, columns, rows, total, key_columns=len(breakdown["columns"]), folded=True)


def _confusion_section(matrix: Mapping[str, Any], title: str) -> Section:
    """Show gold labels against predicted ones, with a column for missed items and a row for spurious ones."""
    gold_labels = matrix["labels"]
    predicted_labels = [*gold_labels, "(missed)"]
    counts = [[*row, missed] for row, missed in zip(matrix["cells"], matrix["missed"], strict=True)]

    columns = [Column("gold", "Gold", "label")]
    columns += [Column(label, readable_label(label), "count", group="Predicted") for label in predicted_labels]
    rows = []
    for diagonal, label in enumerate(gold_labels):
        cells = list(counts[diagonal])
        cells[diagonal] = Cell(cells[diagonal], style="primary")
        rows.append([label, *cells])
    rows.append(["(spurious)", *matrix["spurious"], None])
    note = "Off the diagonal, another label was predicted in the gold item’s place."
    if RARER_LABELS in gold_labels:
        note += f" Mix-ups among the {RARER_LABELS} are on the diagonal too."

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
