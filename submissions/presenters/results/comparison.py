"""The tab Compare: the difference between two runs, and the labels behind it."""

from collections.abc import Sequence
from functools import partial

import scoring
from submissions.presenters.results import figures
from submissions.presenters.results.cells import Cell, Column, format_signed, sentence_case
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.forms import ComparisonForm
from submissions.presenters.results.sections import Block, Figure, Page, Section
from submissions.presenters.results.sheets import Sheet
from submissions.presenters.results.significance import p_cell
from submissions.services.results.board import Board
from submissions.services.results.evidence import counts_in, public_evidence
from submissions.services.results.rows import ALPHA, BoardRow

MOST_LABELS_DRAWN = 15


def comparison_page(context: ResultsContext) -> Page:
    board = context.board
    resampled = [row for row in board.listed_rows.values() if row.interval]
    if len(resampled) < 2:
        return Page([Section("difference", "Compare two runs", lead="There is only one run so far.")])
    default_a, default_b = _default_pair(board, resampled)
    form = ComparisonForm(resampled, default_a, default_b, context.query)
    if not form.is_valid():
        return Page([], form)
    a = board.listed_rows[form.cleaned_data["a"]]
    b = board.listed_rows[form.cleaned_data["b"]]
    return Page([_difference_section(board, a, b), _labels_section(board, a, b)], form)


def _default_pair(board: Board, resampled: Sequence[BoardRow]) -> list[BoardRow]:
    """Return the top two teams of the first track that has two; failing that, two runs, ranked ones first."""
    for track in board.tracks:
        if len(track.teams) > 1:
            return track.teams[:2]
    ranked_first = sorted(resampled, key=lambda row: row.rank is None)
    return ranked_first[:2]


def _difference_section(board: Board, a: BoardRow, b: BoardRow) -> Section:
    tested = board.difference(a, b)
    assert tested is not None
    interval, p = tested
    metric = sentence_case(board.metric)
    columns = [
        Column("a_f1", f"{metric} of A", "score"),
        Column("b_f1", f"{metric} of B", "score"),
        Column("difference", "A − B", "signed"),
        Column("interval", "95% interval", "signed interval"),
        Column("p", "p", "p"),
    ]
    row = [a.f1, b.f1, Cell(a.f1 - b.f1, style="primary"), interval, p_cell(p)]
    note = f"A is {a}, and B is {b}. This p is not adjusted for other comparisons."
    sheet = Sheet("difference", f"Two runs compared ({board.task})", columns, [row], key_columns=0, note=note)
    return Section("overall", "The difference", [sheet], lead=_finding(a, b, p))


def _finding(a: BoardRow, b: BoardRow, p: float) -> str:
    """Return one sentence on whether either run is ahead."""
    gap = f"{abs(a.f1 - b.f1):.4f} (p = {p:.4f})"
    if p >= ALPHA:
        return f"{a} and {b} cannot be told apart: they differ by {gap}."
    if a.f1 >= b.f1:
        return f"{a} is significantly ahead of {b}, by {gap}."
    return f"{b} is significantly ahead of {a}, by {gap}."


def _labels_section(board: Board, a: BoardRow, b: BoardRow) -> Section:
    """Show how much each label adds to the difference, those that weigh most first."""
    counts_a, counts_b = counts_in(public_evidence(board.task, [a.evaluation_id, b.evaluation_id]))
    differences = scoring.label_differences(counts_a, counts_b)
    blocks: list[Block] = []
    if drawn := differences[:MOST_LABELS_DRAWN]:
        labels = [difference.label for difference in drawn]
        contributions = [difference.contribution for difference in drawn]
        draw = partial(figures.bar_chart, labels, contributions, "← B is better · A is better →")
        blocks.append(Figure("labels-figure", f"The labels that weigh most in the difference in {board.metric}", draw))

    columns = [
        Column("label", "Label"),
        Column("part", "Part of A − B", "signed"),
        Column("gold", "Gold", "count"),
        Column("a_predicted", "Predicted", "count", group="Run A"),
        Column("a_correct", "Correct", "count", group="Run A"),
        Column("a_f1", "F1", "score", group="Run A"),
        Column("b_predicted", "Predicted", "count", group="Run B"),
        Column("b_correct", "Correct", "count", group="Run B"),
        Column("b_f1", "F1", "score", group="Run B"),
    ]
    rows = []
    for label, in_a, in_b, contribution in differences:
        gold = in_a.gold or in_b.gold
        cells_a = [in_a.predicted, in_a.correct, in_a.f1]
        cells_b = [in_b.predicted, in_b.correct, in_b.f1]
        rows.append([label, contribution, gold, *cells_a, *cells_b])
    total = format_signed(a.f1 - b.f1)
    note = f"A is {a}, and B is {b}. Each label is charged for its errors, so the parts add up to {total}."
    blocks.append(Sheet("labels", f"Labels behind the difference ({board.task})", columns, rows, note=note))
    return Section("behind", "The labels behind it", blocks)
