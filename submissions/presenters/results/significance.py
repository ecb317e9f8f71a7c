"""The tab Significance: how sure the ranking is."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from submissions.presenters.results import figures, scopes
from submissions.presenters.results.cells import Cell, Column
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.headlines import few_documents, headline, no_test_possible
from submissions.presenters.results.lazy_rows import LazyRows
from submissions.presenters.results.sections import Figure, Page, Section
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.board import Board
from submissions.services.results.rows import ALPHA, TeamPair, Track

MATRIX_LEGEND = "Raw p above the diagonal, and Holm-adjusted p below it. A star marks p < .05."
MOST_PAIRS_SHOWN = 300
MOST_TEAMS_DRAWN = 100
MOST_RANKS_DRAWN = 120


def significance_page(context: ResultsContext) -> Page:
    """Show, for each track, the test of every two teams and how stable the ranks are."""
    board = context.board
    sections = []
    for track in board.tracks:
        title = context.section_title("Pairwise significance", track)
        lead = headline(board, track)
        if not board.supports_tests:
            lead += f" {no_test_possible(board)}"
        elif track.teams and not track.is_tested:
            lead += " With so many teams, the tests of their differences come with the final results."
        if not track.is_tested or len(track.teams) < 2:
            sections.append(Section(track.name, title, lead=lead))
            continue
        hints = [few_documents(board)]
        if _pair_count(len(track.teams)) > MOST_PAIRS_SHOWN:
            hints.append(MATRIX_LEGEND)  # Below so long a matrix it would be out of sight.
        hints.append(_note_on_holm(board, track))
        sheets = [_matrix_sheet(context, track), _pairs_sheet(context, track)]
        for sheet in sheets:
            sheet.scope = [scopes.of_p(board, scopes.BOTH, track)]
        sections.append(Section(track.name, title, sheets, lead, hints))
        sections.append(_stability_section(context, track))
    return Page(sections)


def _pair_count(teams: int) -> int:
    return teams * (teams - 1) // 2


def p_cell(p: float) -> Cell:
    """Return a cell for a p-value, with a star if it is significant."""
    if p < ALPHA:
        return Cell(p, style="starred", mark="*")
    return Cell(p, style="plain")


def _matrix_sheet(context: ResultsContext, track: Track) -> Sheet:
    """Return the table of teams against teams, with raw p above the diagonal and adjusted p below it."""
    teams = track.teams
    numbered_names = [f"{number}. {team.team}" for number, team in enumerate(teams, 1)]
    columns = [Column("team", "Team")]
    columns += [Column(name, str(number), "p") for number, name in enumerate(numbered_names, 1)]

    def row_at(index: int) -> list[Any]:
        cells: list[Any] = [numbered_names[index]]
        for rival_index, p_values in enumerate(context.board.p_values(teams[index], teams)):
            if p_values is None:
                cells.append(None)
                continue
            p, p_holm = p_values
            cells.append(p_cell(p if index < rival_index else p_holm))
        return cells

    title = context.table_title("P-values", track)
    note = f"{MATRIX_LEGEND} Columns are numbered like the rows."
    return Sheet(f"matrix-{track.name}", title, columns, LazyRows(len(teams), row_at), note=note, style="matrix")


def _pairs_sheet(context: ResultsContext, track: Track) -> Sheet:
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

    @cache
    def pairs() -> list[TeamPair]:
        return context.board.pairs(track)

    def row_at(index: int) -> list[Any]:
        pair = pairs()[index]
        return [pair.a.team, pair.b.team, pair.difference, pair.interval, p_cell(pair.p), p_cell(pair.p_holm)]

    rows = LazyRows(_pair_count(len(track.teams)), row_at)
    title = context.table_title("Every pair with its difference", track)
    too_long = len(rows) > MOST_PAIRS_SHOWN
    sheet = Sheet(f"pairs-{track.name}", title, columns, rows, key_columns=2, folded=True, download_only=too_long)
    if not measure.higher_is_better:
        sheet.note = f"Lower {measure.title} is better, so a team that is ahead has a negative difference."
    return sheet


def _note_on_holm(board: Board, track: Track) -> str:
    """Return what so many pairs mean for the adjusted p, or "" if they are few."""
    repetitions = board.repetitions_of(track)
    pairs = _pair_count(track.summary["teams"])
    lowest_p = min(1, pairs / (repetitions + 1))
    opening = f"With {pairs:,} pairs and {repetitions:,} repetitions"
    if lowest_p >= ALPHA:
        return (
            f"{opening}, no Holm-adjusted p can fall below {lowest_p:.4f}, however large the difference. "
            "Read the raw p and the intervals."
        )
    if repetitions > board.stored["repetitions"]:
        return f"{opening}, the smallest possible Holm-adjusted p is {lowest_p:.4f}."
    return ""


def _stability_section(context: ResultsContext, track: Track) -> Section:
    """Show how often each team took each rank, down to the last rank that a listed team ever took."""
    all_shares = [context.board.rank_shares(row) for row in track.teams]
    last_rank = _last_rank_taken(all_shares)
    team_names = [row.team for row in track.teams]

    name = f"stability-{track.name}"
    title = "Percentage of resamples at each rank"
    columns = [Column("team", "Team")]
    columns += [Column(f"rank_{rank}", str(rank), "share") for rank in range(1, last_rank + 1)]
    rows = LazyRows(len(team_names), lambda index: [team_names[index], *all_shares[index][:last_rank]])
    sheet = Sheet(name, context.table_title(title, track), columns, rows, style="matrix", folded=True)
    return Section(
        f"{track.name}-stability",
        context.section_title("Rank stability", track),
        [_stability_figure(f"{name}-figure", title, team_names, all_shares), sheet],
        hints=[f"How often each team takes each rank when the {context.board.noun.plural} are drawn again."],
    )


def _stability_figure(name: str, title: str, team_names: Sequence[str], all_shares: Sequence[list[float]]) -> Figure:
    """Draw the shares of the first teams at the first ranks."""
    drawn = all_shares[:MOST_TEAMS_DRAWN]
    last_rank = min(_last_rank_taken(drawn), MOST_RANKS_DRAWN)
    if len(drawn) < len(all_shares):
        title += f", for the first {len(drawn)} teams and {last_rank} ranks"
    shares = [team_shares[:last_rank] for team_shares in drawn]
    ranks = [str(rank) for rank in range(1, last_rank + 1)]
    return Figure(name, title, partial(figures.heat_map, team_names[:MOST_TEAMS_DRAWN], ranks, shares, "Rank"))


def _last_rank_taken(all_shares: Sequence[Sequence[float]]) -> int:
    """Return the worst rank that any of these teams took in any resample."""
    last_rank = len(all_shares[0])
    while not any(shares[last_rank - 1] for shares in all_shares):
        last_rank -= 1
    return last_rank
