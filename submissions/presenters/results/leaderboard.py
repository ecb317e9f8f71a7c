"""The leaderboard, all runs, and how sure the ranking is."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from submissions.presenters.results import figures
from submissions.presenters.results.sheets import Cell, Column, Figure, Page, Section, Sheet, sentence_case
from submissions.presenters.results.visit import Visit
from submissions.services.results.board import ALPHA, Board, Entry, TeamPair, Track

NO_TEAMS = "No team has a scored run here."
MATRIX_KEY = "Raw p above the diagonal, and Holm-adjusted p below it. A star marks p < .05."
MOST_PAIRS_SHOWN = 300


def leaderboard(visit: Visit) -> Page:
    sections = []
    for track in visit.board.tracks:
        entries = track.teams + track.baselines
        name, title = f"leaderboard-{track.name}", visit.titled("Each team’s best run", track)
        blocks: list[Sheet | Figure] = []
        if entries:
            draw = partial(_intervals, visit.board, entries)
            blocks = [
                ranking(visit, name, title, entries),
                Figure(f"{name}-figure", f"{sentence_case(visit.board.metric)} with its 95% interval", draw),
            ]
        lead, text = verdict(visit.board, track), [spread(visit.board, track)]
        sections.append(Section(track.name, visit.heading("Leaderboard", track), blocks, lead, text))
    everyone = [entry for track in visit.board.tracks for entry in track.teams + track.baselines]
    return Page(sections, extra=[ranking(visit, "leaderboard", str(visit.board.task), everyone, tracks=True)])


def all_runs(visit: Visit) -> Page:
    sections = []
    for track in visit.board.tracks:
        sheet = ranking(visit, f"runs-{track.name}", visit.titled("All runs", track), track.runs)
        sheet.note = "Only a team’s best run has a rank."
        title = visit.heading("All runs", track)
        sections.append(
            Section(track.name, title, [sheet]) if track.runs else Section(track.name, title, lead=NO_TEAMS)
        )
    return Page(sections)


def ranking(visit: Visit, name: str, title: str, entries: Sequence[Entry], *, tracks: bool = False) -> Sheet:
    board, analysis, own = visit.board, visit.url("results-analysis"), visit.person.team
    columns = [
        *([Column("track", "Track")] if tracks else []),
        Column("rank", "Rank", "count"),
        Column("team", "Team"),
        Column("run", "Run", minor=name.startswith("leaderboard")),
        Column("precision", "Precision", "score", minor=True),
        Column("recall", "Recall", "score", minor=True),
        Column("f1", sentence_case(board.metric), "score"),
        Column("interval", "95% interval", "interval"),
        *(
            Column(f"{each}_f1", f"{sentence_case(each.replace('-', ' '))} {board.metric}", "score")
            for each in board.secondary
        ),
    ]
    rows = [
        [
            *([entry.track] if tracks else []),
            entry.rank,
            Cell(entry.team, f"{analysis}?run={entry.key}", "own" if own and entry.team_id == own.pk else ""),
            entry.run,
            entry.precision,
            entry.recall,
            Cell(entry.f1, style="primary"),
            entry.interval,
            *([each["f1"] for each in entry.secondary] or [None] * len(board.secondary)),
        ]
        for entry in entries
    ]
    note = "Baselines are not ranked." if any(entry.is_baseline for entry in entries) else ""
    return Sheet(name, title, columns, rows, keys=2 + tracks, note=note, style="ranking")


def _intervals(board: Board, entries: Sequence[Entry]) -> dict[str, Any]:
    names = [str(entry) if entry.is_baseline else entry.team for entry in entries]
    intervals = [entry.interval or [entry.f1] * 2 for entry in entries]
    return figures.dots(names, {"": [entry.f1 for entry in entries]}, sentence_case(board.metric), intervals)


def verdict(board: Board, track: Track) -> str:
    """One sentence on who won, and who cannot be told apart from them."""
    winners = [entry.team for entry in track.teams if entry.rank == 1]
    if not winners:
        return NO_TEAMS
    if track.summary["teams"] == 1:
        return f"{winners[0]} is the only team ranked here."
    first = f"{get_text_list([*winners], 'and')} {'ranks first' if len(winners) == 1 else 'share first place'}"
    if len(winners) == track.summary["teams"]:
        return f"{first}."
    keys = track.summary["close_to_winner"]
    close = [board.entries[key].team for key in keys if key in board.entries]
    if unlisted := len(keys) - len(close):
        close.append(f"{unlisted} team{pluralize(unlisted)} that {pluralize(unlisted, 'is,are')} not listed")
    if not close:
        return f"{first}, significantly ahead of every other team (P < .05)."
    them = "it" if len(winners) == 1 else "them"
    return f"{first}, but {get_text_list([*close], 'and')} cannot be told apart from {them} (P ≥ .05)."


def spread(board: Board, track: Track) -> str:
    summary = track.summary
    if summary["teams"] < 2:
        return ""
    text = (
        f"Over all {summary['teams']} teams, {board.metric} has mean {summary['mean']:.4f}, "
        f"median {summary['median']:.4f} and standard deviation {summary['deviation']:.4f}."
    )
    unlisted = summary["teams"] - len(track.teams)
    return text + (f" The {unlisted} below the mean {pluralize(unlisted, 'is,are')} not listed." if unlisted else "")


def significance(visit: Visit) -> Page:
    board, sections = visit.board, []
    for track in board.tracks:
        title = visit.heading("Pairwise significance", track)
        if not (pairs := board.pairs(track)):
            sections.append(Section(track.name, title, lead=verdict(board, track)))
            continue
        blocks = [_matrix(visit, track, pairs), _pair_list(visit, track, pairs)]
        # A long matrix would leave its key out of sight.
        text = [MATRIX_KEY * (len(pairs) > MOST_PAIRS_SHOWN), _holm_floor(board, track)]
        sections.append(Section(track.name, title, blocks, verdict(board, track), text))
        sections.append(_stability(visit, track))
    return Page(sections)


def p_cell(p: float) -> Cell:
    return Cell(p, style="starred", mark="*") if p < ALPHA else Cell(p, style="plain")


def _matrix(visit: Visit, track: Track, pairs: Sequence[TeamPair]) -> Sheet:
    cells = {(pair.a.key, pair.b.key): pair for pair in pairs}
    cells |= {(pair.b.key, pair.a.key): pair for pair in pairs}
    teams = list(enumerate(track.teams, 1))
    rows = [
        [f"{row}. {a.team}"]
        + [
            None if a is b else p_cell(cells[a.key, b.key].p if row < column else cells[a.key, b.key].p_holm)
            for column, b in teams
        ]
        for row, a in teams
    ]
    columns = [Column("team", "Team"), *(Column(f"{at}. {entry.team}", str(at), "p") for at, entry in teams)]
    note = f"{MATRIX_KEY} Columns are numbered like the rows."
    return Sheet(f"matrix-{track.name}", visit.titled("P-values", track), columns, rows, note=note, style="matrix")


def _pair_list(visit: Visit, track: Track, pairs: Sequence[TeamPair]) -> Sheet:
    columns = [
        Column("a", "Team"),
        Column("b", "Against"),
        Column("difference", "Difference", "signed"),
        Column("interval", "95% interval", "signed interval"),
        Column("p", "p", "p"),
        Column("p_holm", "Holm p", "p"),
    ]
    rows = [
        [a.team, b.team, difference, interval, p_cell(p), p_cell(holm)] for a, b, difference, interval, p, holm in pairs
    ]
    title, many = visit.titled("Every pair with its difference", track), len(rows) > MOST_PAIRS_SHOWN
    return Sheet(f"pairs-{track.name}", title, columns, rows, keys=2, folded=True, download_only=many)


def _holm_floor(board: Board, track: Track) -> str:
    pairs = track.summary["teams"] * (track.summary["teams"] - 1) // 2
    floor = min(1, pairs / (board.facts["repetitions"] + 1))
    if floor < ALPHA:
        return ""
    return (
        f"With {pairs:,} pairs and {board.facts['repetitions']:,} repetitions, no Holm-adjusted p can fall below "
        f"{floor:.4f}, however large the difference. Read the raw p and the intervals."
    )


def _stability(visit: Visit, track: Track) -> Section:
    shares = [visit.board.rank_shares(entry) for entry in track.teams]
    taken = max(at for row in shares for at, share in enumerate(row, 1) if share)
    shares, ranks = [row[:taken] for row in shares], [str(at) for at in range(1, taken + 1)]
    names, name = [entry.team for entry in track.teams], f"stability-{track.name}"
    sheet = Sheet(
        name,
        visit.titled("Percentage of resamples at each rank", track),
        [Column("team", "Team"), *(Column(f"rank_{rank}", rank, "share") for rank in ranks)],
        [[team, *row] for team, row in zip(names, shares, strict=True)],
        style="matrix",
        folded=True,
    )
    figure = Figure(
        f"{name}-figure", "Percentage of resamples at each rank", partial(figures.shares, names, ranks, shares, "Rank")
    )
    text = ["How often each team takes each rank when the notes are drawn again."]
    return Section(f"{track.name}-stability", visit.heading("Rank stability", track), [figure, sheet], text=text)
