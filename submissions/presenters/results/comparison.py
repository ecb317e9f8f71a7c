"""The tab Compare: the difference between two runs, and the labels or documents behind it."""

from collections.abc import Sequence
from functools import partial

import scoring
from scoring.analysis.shared_documents import uneven_groups
from scoring.format import metric_name
from scoring.ranking import TOLERANCE
from submissions.presenters.results import figures, scopes
from submissions.presenters.results.cells import (
    SMALLEST_P_SHOWN,
    Cell,
    Column,
    format_signed,
    readable_label,
    sentence_case,
)
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.forms import ComparisonForm
from submissions.presenters.results.headlines import few_documents, no_test_possible
from submissions.presenters.results.measures import NamedScores, measures_section, score_column, with_direction
from submissions.presenters.results.sections import Block, Figure, Page, Section
from submissions.presenters.results.sheets import Sheet
from submissions.presenters.results.significance import p_cell
from submissions.services.results.board import Board
from submissions.services.results.evidence import counts_in, public_evidence
from submissions.services.results.rows import ALPHA, BoardRow
from submissions.services.results.stray_labels import bounded_differences

MOST_LABELS_DRAWN = 15


def comparison_page(context: ResultsContext) -> Page:
    board = context.board
    if not board.supports_tests:
        return Page([Section("difference", "Compare two runs", lead=no_test_possible(board))])
    resampled = [row for row in board.listed_rows.values() if row.interval]
    if len(resampled) < 2:
        return Page([Section("difference", "Compare two runs", lead="There is only one run so far.")])
    form = ComparisonForm(board, resampled, _default_pair(board, resampled), context.query)
    if not form.is_valid():
        return Page([], form)
    a = board.rows_by_stable_key[form.cleaned_data["a"]]
    b = board.rows_by_stable_key[form.cleaned_data["b"]]
    evidence = public_evidence(board.task, [a.evaluation_id, b.evaluation_id])
    sections = [_difference_section(board, a, b)]
    if not board.ranks_by_f1:
        runs = [NamedScores(f"A: {a}", a.scores), NamedScores(f"B: {b}", b.scores)]
        sections.append(measures_section(board.task, board.measures, runs))
    if board.has_counts:
        sections.append(_labels_section(board, a, b, counts_in(evidence)))
    elif evidence[0].document_measure:
        sections.append(_documents_section(board, *evidence))
    page = Page(sections, form)
    page.describe(scopes.of_runs([a, b]))
    return page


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
    assert a.score is not None and b.score is not None
    shared_difference = _difference_on_shared_documents(board, a, b)
    difference = a.score - b.score if shared_difference is None else shared_difference
    score = score_column(board)
    columns = [
        score._replace(key=f"a_{score.key}", heading=f"{score.heading} of A"),
        score._replace(key=f"b_{score.key}", heading=f"{score.heading} of B"),
        Column("difference", "A − B", "signed", decimals=score.decimals),
        Column("interval", "95% interval", "signed interval", decimals=score.decimals),
        Column("p", "p", "p"),
    ]
    row = [a.score, b.score, Cell(difference, style="primary"), interval, p_cell(p)]
    note = f"A is {a}, and B is {b}. This p is not adjusted for other comparisons."
    if shared_difference is not None:
        note += f" The difference is over the {board.noun.plural} that both runs have."
    if not board.measure.higher_is_better:
        note += " Lower is better, so a negative difference favours A."
    sheet = Sheet("difference", f"Two runs compared ({board.task})", columns, [row], key_columns=0, note=note)
    are_teams_of_one_track = a.rank and b.rank and a.track == b.track
    sheet.scope = [scopes.of_p(board, scopes.RAW, board.track_named(a.track) if are_teams_of_one_track else None)]
    lead = _finding(board, a, b, difference, p)
    return Section("overall", "The difference", [sheet], lead=lead, hints=[few_documents(board)])


def _difference_on_shared_documents(board: Board, a: BoardRow, b: BoardRow) -> float | None:
    """Return the difference that was tested, if the two runs were judged on samples that overlap only in part."""
    if not board.task.outside_ranking:
        return None
    for one, other in uneven_groups(public_evidence(board.task, [a.evaluation_id, b.evaluation_id])):
        score_a = one[0].score
        score_b = other[1].score
        if score_a is not None and score_b is not None:
            return score_a - score_b
    return None


def _finding(board: Board, a: BoardRow, b: BoardRow, difference: float, p: float) -> str:
    """Return one sentence on whether either run is ahead. `difference` is a's score less b's."""
    measure = board.measure
    stated_p = f"= {p:.4f}" if p >= SMALLEST_P_SHOWN else "< 0.0001"
    gap = f"{measure.show(abs(difference))} (raw p {stated_p}, {board.method} test)"
    if p >= ALPHA:
        return f"{a} and {b} cannot be told apart: they differ by {gap}."
    if scoring.merit(difference, measure.higher_is_better) >= 0:
        return f"{a} is significantly ahead of {b}, by {gap}."
    return f"{b} is significantly ahead of {a}, by {gap}."


def _documents_section(board: Board, a: scoring.Evidence, b: scoring.Evidence) -> Section:
    """Show on how many documents each run is the better one."""
    measure = a.document_measure
    assert measure is not None
    wins = {"A": 0, "B": 0, "Neither": 0}
    for in_a, in_b in zip(a.document_scores().values(), b.document_scores().values(), strict=True):
        merit_a = scoring.merit(in_a, measure.higher_is_better)
        merit_b = scoring.merit(in_b, measure.higher_is_better)
        if merit_a > merit_b + TOLERANCE:
            wins["A"] += 1
        elif merit_b > merit_a + TOLERANCE:
            wins["B"] += 1
        else:
            wins["Neither"] += 1
    title = f"{sentence_case(board.noun.singular)} by {board.noun.singular}"
    columns = [Column("better", "Better run"), Column("documents", sentence_case(board.noun.plural), "count")]
    note = f"By each {board.noun.singular}’s own {with_direction(measure)}."
    sheet = Sheet("wins", f"{title} ({board.task})", columns, list(wins.items()), note=note)
    return Section("behind", title, [sheet])


def _labels_section(board: Board, a: BoardRow, b: BoardRow, counts: Sequence[scoring.Counts]) -> Section:
    """Show how much each label adds to the difference in the primary F1, those that weigh most first."""
    counts_a, counts_b = counts
    f1_name = metric_name(counts_a.average)
    differences = bounded_differences(counts_a, counts_b)
    blocks: list[Block] = []
    if drawn := differences[:MOST_LABELS_DRAWN]:
        labels = [readable_label(difference.label) for difference in drawn]
        contributions = [difference.contribution for difference in drawn]
        draw = partial(figures.bar_chart, labels, contributions, "← B is better · A is better →")
        blocks.append(Figure("labels-figure", f"The labels that weigh most in the difference in {f1_name}", draw))

    columns = [
        Column("label", "Label", "label"),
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
    total = format_signed(counts_a.overall().f1 - counts_b.overall().f1)
    note = f"A is {a}, and B is {b}. Each label is charged for its errors, so the parts add up to {total}."
    if not board.ranks_by_f1:
        note += f" That is the difference in {f1_name} over all items, which is not what ranks here."
    blocks.append(Sheet("labels", f"Labels behind the difference ({board.task})", columns, rows, note=note))
    return Section("behind", "The labels behind it", blocks)
