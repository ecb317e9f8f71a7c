"""The tab Significance: how sure the ranking is."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from submissions.presenters.results import figures
from submissions.presenters.results.cells import Cell, Column
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.leaderboard import headline
from submissions.presenters.results.sections import Figure, Page, Section
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.board import Board
from submissions.services.results.rows import ALPHA, TeamPair, Track

MATRIX_LEGEND = "Raw p above the diagonal, and Holm-adjusted p below it. A star marks p < .05."
MOST_PAIRS_SHOWN = 300


def significance_page(context: ResultsContext) -> Page:
    """Show, for each track, the test of every two teams and how stable the ranks are."""
    board = context.board
    sections = []
    for track in board.tracks:
        title = context.section_title("Pairwise significance", track)
        lead = headline(board, track)
        pairs = board.pairs(track)
        if not board.supports_tests:
            lead += f" {no_test_possible(board)}"
        elif track.teams and not track.is_tested:
            lead += " With so many teams, the tests of their differences come with the final results."
        if not pairs:
            sections.append(Section(track.name, title, lead=lead))
            continue
        hints = []
        if len(pairs) > MOST_PAIRS_SHOWN:
            hints.append(MATRIX_LEGEND)  # Below so long a matrix it would be out of sight.
        hints.append(_holm_warning(board, track))
        sheets = [_matrix_sheet(context, track, pairs), _pairs_sheet(context, track, pairs)]
        sections.append(Section(track.name, title, sheets, lead, hints))
        sections.append(_stability_section(context, track))
    return Page(sections)


def no_test_possible(board: Board) -> str:
    """Return the sentence for a score that cannot be resampled."""
    return f"No test is possible, since {board.metric} is known only as a total, not for each {board.noun.singular}."


def p_cell(p: float) -> Cell:
    """Return a cell for a p-value, with a star if it is significant."""
    if p < ALPHA:
        return Cell(p, style="starred", mark="*")
    return Cell(p, style="plain")


def _matrix_sheet(context: ResultsContext, track: Track, pairs: Sequence[TeamPair]) -> Sheet:
    """Return the table of teams against teams, with raw p above the diagonal and adjusted p below it."""
    pair_of = {}
    for pair in pairs:
        pair_of[pair.a.key, pair.b.key] = pair
        pair_of[pair.b.key, pair.a.key] = pair

    teams = track.teams
    columns = [Column("team", "Team")]
    rows = []
    for row_number, team in enumerate(teams, 1):
        numbered_name = f"{row_number}. {team.team}"
        columns.append(Column(numbered_name, str(row_number), "p"))
        cells: list[Any] = [numbered_name]
        for column_number, rival in enumerate(teams, 1):
            if row_number == column_number:
                cells.append(None)
            elif row_number < column_number:
                cells.append(p_cell(pair_of[team.key, rival.key].p))
            else:
                cells.append(p_cell(pair_of[team.key, rival.key].p_holm))
        rows.append(cells)
    title = context.table_title("P-values", track)
    note = f"{MATRIX_LEGEND} Columns are numbered like the rows."
    return Sheet(f"matrix-{track.name}", title, columns, rows, note=note, style="matrix")


def _pairs_sheet(context: ResultsContext, track: Track, pairs: Sequence[TeamPair]) -> Sheet:
    """Return the table with a row for every two teams."""
    measure = context.board.measure
    columns = [
        Column("a", "Team"),
        Column("b", "Against"),
        Column("difference", "Difference", "signed", decimals=measure.decimals),
        Column("interval", "95% interval", "signed interval", decimals=measure.decimals),
        Column("p", "p", "p"),
        Column("p_holm", "Holm p", "p"),
    ]
    rows = []
    for pair in pairs:
        rows.append([pair.a.team, pair.b.team, pair.difference, pair.interval, p_cell(pair.p), p_cell(pair.p_holm)])
    title = context.table_title("Every pair with its difference", track)
    too_long = len(rows) > MOST_PAIRS_SHOWN
    sheet = Sheet(f"pairs-{track.name}", title, columns, rows, key_columns=2, folded=True, download_only=too_long)
    if not measure.higher_is_better:
        sheet.note = f"Lower {measure.title} is better, so a team that is ahead has a negative difference."
    return sheet


def _holm_warning(board: Board, track: Track) -> str:
    """Return a warning if there are so many pairs that no adjusted p can be significant, and "" otherwise."""
    teams = track.summary["teams"]
    repetitions = board.stored["repetitions"]
    pairs = teams * (teams - 1) // 2
    lowest_p = min(1, pairs / (repetitions + 1))
    if lowest_p < ALPHA:
        return ""
    return (
        f"With {pairs:,} pairs and {repetitions:,} repetitions, no Holm-adjusted p can fall below "
        f"{lowest_p:.4f}, however large the difference. Read the raw p and the intervals."
    )


def _stability_section(context: ResultsContext, track: Track) -> Section:
    """Show how often each team took each rank, down to the last rank that a listed team ever took."""
    all_shares = [context.board.rank_shares(row) for row in track.teams]
    last_rank = max(_last_rank_taken(team_shares) for team_shares in all_shares)
    shares = [team_shares[:last_rank] for team_shares in all_shares]
    ranks = [str(rank) for rank in range(1, last_rank + 1)]
    team_names = [row.team for row in track.teams]

    name = f"stability-{track.name}"
    title = "Percentage of resamples at each rank"
    columns = [Column("team", "Team")]
    columns += [Column(f"rank_{rank}", rank, "share") for rank in ranks]
    rows = [[team, *team_shares] for team, team_shares in zip(team_names, shares, strict=True)]
    sheet = Sheet(name, context.table_title(title, track), columns, rows, style="matrix", folded=True)
    figure = Figure(f"{name}-figure", title, partial(figures.heat_map, team_names, ranks, shares, "Rank"))
    return Section(
        f"{track.name}-stability",
        context.section_title("Rank stability", track),
        [figure, sheet],
        hints=[f"How often each team takes each rank when the {context.board.noun.plural} are drawn again."],
    )


def _last_rank_taken(shares: Sequence[float]) -> int:
    return max(rank for rank, share in enumerate(shares, 1) if share)
