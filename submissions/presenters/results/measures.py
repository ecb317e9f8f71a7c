"""Columns, words and tables for any measure, whether or not a run has counts by label."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import scoring
from challenge.models import Task
from submissions.presenters.results.cells import Cell, Column, sentence_case
from submissions.presenters.results.sections import Section
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.analysis import Analysis
from submissions.services.results.board import Board
from submissions.services.results.rows import BoardRow


class NamedScores(NamedTuple):
    """What a run is called in a table, and its score under each measure by name."""

    name: str
    scores: Mapping[str, float | None]


def with_direction(measure: scoring.Measure) -> str:
    """Return a measure's title for a sentence or an axis, such as "MAE (lower is better)"."""
    return f"{measure.title} ({measure.direction})"


def measure_column(measure: scoring.Measure, *, minor: bool = False) -> Column:
    """Return the column of a measure's scores, under its name in CSV."""
    return Column(measure.name, sentence_case(measure.title), "score", minor=minor, decimals=measure.decimals)


def score_column(board: Board) -> Column:
    """Return the column of the score that ranks. In CSV it is `f1` where that is what it is, and else `score`."""
    return measure_column(board.measure)._replace(key="f1" if board.ranks_by_f1 else "score")


def directions(measures: Sequence[scoring.Measure]) -> str:
    """Return a sentence on which way these measures point, for the note under a table."""
    lower = [measure.title for measure in measures if not measure.higher_is_better]
    if not lower:
        return "Higher is better."
    if len(lower) == len(measures):
        return "Lower is better."
    return f"Lower is better for {', '.join(lower)}, and higher for the rest."


def score_cells(measures: Sequence[scoring.Measure], scores: Mapping[str, float | None]) -> list[Any]:
    """Return a cell for each measure. The first is the one that ranks, and stands out."""
    main, *others = [scores.get(measure.name) for measure in measures]
    return [Cell(main, style="primary"), *others]


def row_score_columns(board: Board, precision: str = "Precision", recall: str = "Recall") -> list[Column]:
    """Return the columns of a run's scores: precision, recall and F1 if that ranks, and else every measure."""
    if not board.ranks_by_f1:
        return [score_column(board), *(measure_column(measure, minor=True) for measure in board.measures[1:])]
    precision_column = Column("precision", precision, "score", minor=True)
    recall_column = Column("recall", recall, "score", minor=True)
    return [precision_column, recall_column, score_column(board)]


def row_score_cells(board: Board, row: BoardRow) -> list[Any]:
    """Return a run's cells under `row_score_columns`."""
    main, *others = score_cells(board.measures, row.scores)
    if board.ranks_by_f1:
        return [row.precision, row.recall, main]
    return [main, *others]


def measures_section(task: Task, measures: Sequence[scoring.Measure], runs: Sequence[NamedScores]) -> Section:
    """Show the runs' scores under every measure."""
    columns = [Column("run", "Run")]
    columns += [measure_column(measure) for measure in measures]
    rows = [[run.name, *score_cells(measures, run.scores)] for run in runs]
    note = f"{sentence_case(measures[0].title)} ranks. {directions(measures)}"
    sheet = Sheet("measures", f"Every measure ({task})", columns, rows, note=note)
    return Section("measures", "Every measure", [sheet])


def measure_sections(
    task: Task, measures: Sequence[scoring.Measure], runs: Sequence[NamedScores], analysis: Analysis
) -> list[Section]:
    """Show the runs' scores under every measure: overall, and in each dataset if there are several.

    These sum over documents. Figures for a single one could give its gold away, and are left to the error viewer.
    """
    sections = [measures_section(task, measures, runs)]
    if not analysis.get("datasets"):
        return sections
    columns = [
        Column("run", "Run"),
        Column("dataset", "Dataset"),
        Column("documents", sentence_case(task.document_noun.plural), "count"),
    ]
    columns += [measure_column(measure) for measure in measures]
    rows = []
    for run, datasets in zip(runs, analysis["datasets"], strict=True):
        for dataset in datasets:
            rows.append([run.name, dataset["name"], dataset["documents"], *score_cells(measures, dataset["scores"])])
    title = f"Every measure by dataset ({task})"
    sheet = Sheet("measures-by-dataset", title, columns, rows, key_columns=2, note=directions(measures))
    return [*sections, Section(sheet.name, "Every measure by dataset", [sheet])]
