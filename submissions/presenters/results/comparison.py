"""Two runs: their difference, and the labels behind it."""

from functools import partial

from django import forms

import scoring
from submissions.presenters.results import figures
from submissions.presenters.results.analysis import NO_SUCH_RUN, run_choices
from submissions.presenters.results.leaderboard import p_cell
from submissions.presenters.results.sheets import SHOWN_AS, Cell, Column, Figure, Page, Section, Sheet, sentence_case
from submissions.presenters.results.visit import Visit
from submissions.services.results.analysis import public_counts
from submissions.services.results.board import ALPHA, Board, Entry

LABELS_DRAWN = 15


def compare(visit: Visit) -> Page:
    board = visit.board
    entries = [entry for entry in board.entries.values() if entry.interval]
    if len(entries) < 2:
        return Page([Section("difference", "Compare two runs", lead="There is only one run so far.")])
    rivals = next((track.teams for track in board.tracks if len(track.teams) > 1), None)
    first, second, *_ = rivals or sorted(entries, key=lambda entry: entry.rank is None)
    form = forms.Form({"a": first.key, "b": second.key, **visit.query.dict()})
    for name in "ab":
        label, choices = f"Run {name.upper()}", run_choices(entries)
        form.fields[name] = forms.ChoiceField(label=label, choices=choices, error_messages=NO_SUCH_RUN)
    if form.is_valid() and form.cleaned_data["a"] == form.cleaned_data["b"]:
        form.add_error("b", "This is run A too. Choose another.")
    if form.errors:
        return Page([], form)
    a, b = (board.entries[form.cleaned_data[name]] for name in "ab")
    return Page([_difference(board, a, b), _labels(board, a, b)], form)


def _difference(board: Board, a: Entry, b: Entry) -> Section:
    tested = board.difference(a, b)
    assert tested is not None
    (interval, p), metric = tested, sentence_case(board.metric)
    ahead, behind = (a, b) if a.f1 >= b.f1 else (b, a)
    if p < ALPHA:
        lead = f"{ahead} is significantly ahead of {behind}, by {ahead.f1 - behind.f1:.4f} (p = {p:.4f})."
    else:
        lead = f"{a} and {b} cannot be told apart: they differ by {ahead.f1 - behind.f1:.4f} (p = {p:.4f})."
    columns = [
        Column("a_f1", f"{metric} of A", "score"),
        Column("b_f1", f"{metric} of B", "score"),
        Column("difference", "A − B", "signed"),
        Column("interval", "95% interval", "signed interval"),
        Column("p", "p", "p"),
    ]
    row = [a.f1, b.f1, Cell(a.f1 - b.f1, style="primary"), interval, p_cell(p)]
    note = f"A is {a}, and B is {b}. This p is not adjusted for other comparisons."
    sheet = Sheet("difference", f"Two runs compared ({board.task})", columns, [row], keys=0, note=note)
    return Section("overall", "The difference", [sheet], lead)


def _labels(board: Board, a: Entry, b: Entry) -> Section:
    differences = scoring.label_differences(*public_counts(board.task, [a.evaluation_id, b.evaluation_id]))
    measures = [("predicted", "Predicted", "count"), ("correct", "Correct", "count"), ("f1", "F1", "score")]
    columns = [Column("label", "Label"), Column("part", "Part of A − B", "signed"), Column("gold", "Gold", "count")]
    columns += [
        Column(f"{side}_{name}", heading, kind, f"Run {side.upper()}")
        for side in "ab"
        for name, heading, kind in measures
    ]
    rows = [
        [label, part, one.gold or other.gold, *(getattr(side, name) for side in (one, other) for name, *_ in measures)]
        for label, one, other, part in differences
    ]
    total = SHOWN_AS["signed"](a.f1 - b.f1)
    note = f"A is {a}, and B is {b}. Each label is charged for its errors, so the parts add up to {total}."
    blocks: list[Sheet | Figure] = [
        Sheet("labels", f"Labels behind the difference ({board.task})", columns, rows, note=note)
    ]
    if drawn := differences[:LABELS_DRAWN]:
        labels, parts = [each.label for each in drawn], [each.contribution for each in drawn]
        draw = partial(figures.bars, labels, parts, "← B is better · A is better →")
        blocks.insert(
            0, Figure("labels-figure", f"The labels that weigh most in the difference in {board.metric}", draw)
        )
    return Section("behind", "The labels behind it", blocks)
