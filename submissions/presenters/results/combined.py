"""The page of a combined ranking: a table for each track, and the rules by which it is made."""

from collections.abc import Sequence
from typing import Any

from challenge.models import Team
from scoring.wording import listing
from submissions.models import Run
from submissions.presenters.results.cells import Cell, Column, sentence_case
from submissions.presenters.results.paper_marks import PaperMarks
from submissions.presenters.results.scopes import Scope
from submissions.presenters.results.sections import Page, Section
from submissions.presenters.results.sheets import Sheet
from submissions.services.results.combined import CombinedResults, CombinedRow

ABSENT_RULE = "A team that is absent from any of the tasks gets no rank and no mean, and stands below all that do."
NOBODY_RANKED = "No team is listed in every one of the tasks, so none has a rank."


def combined_page(results: CombinedResults, papers: PaperMarks, own_team: Team | None) -> Page:
    """Show each track's ranking. The visitor's own team stands out."""
    sections = []
    for track_name, rows in results.tracks.items():
        blocks = []
        if rows:
            blocks.append(_sheet(results, track_name, papers, own_team))
        title = track_title(results, track_name)
        sections.append(Section(track_name, title, blocks, lead=combined_headline(results, rows, papers)))
    return Page(sections)


def track_title(results: CombinedResults, track_name: str) -> str:
    """Return a track's heading, or "" if it is the only track."""
    if len(results.tracks) == 1:
        return ""
    return str(Run.Track(track_name).label)


def combined_file_prefix(results: CombinedResults) -> str:
    """Return how the names of the ranking's downloads begin, such as "n2c2-2022-overall-editions-1-1-2-"."""
    ranking = results.ranking
    numbers = "-".join(str(part.board.number) for part in results.parts)
    return f"{ranking.challenge.slug}-{ranking.name}-editions-{numbers}-"


def combined_headline(results: CombinedResults, rows: Sequence[CombinedRow], papers: PaperMarks) -> str:
    """Say who is first. Nothing is tested, so it does not say by how much."""
    winners = [row for row in rows if row.rank == 1]
    if not winners:
        return NOBODY_RANKED
    column = _mean_column(results)
    mean = f"a {column.heading.lower()} of {winners[0].mean:.{column.decimals}f}"
    names = listing(row.team + papers.team_mark(row.team_id) for row in winners)
    if len(winners) == 1:
        return f"{names} is first, with {mean}."
    return f"The first rank is shared by {names}, with {mean}."


def ranking_rule(results: CombinedResults) -> str:
    """Say what is averaged, and which way it points."""
    mean = "weighted mean" if _is_weighted(results) else "mean"
    if results.ranking.averages_ranks:
        return f"Teams are ranked by the {mean} of their ranks on the tasks’ leaderboards (lower is better)."
    direction = results.parts[0].board.measure.direction
    return f"Teams are ranked by the {mean} of their unrounded scores on the tasks’ leaderboards ({direction})."


def absence_rule(results: CombinedResults) -> str:
    """Say what happens to an absent team, and who counts as absent."""
    sentences = [ABSENT_RULE]
    if any(part.board.task.above_mean_only for part in results.parts):
        sentences.append("A team counts as absent from a task that does not list it, such as for being below the mean.")
    if len(results.tracks) > 1:
        sentences.append("Each track is combined on its own, so a team needs a run of that track in every task.")
    return " ".join(sentences)


def _sheet(results: CombinedResults, track_name: str, papers: PaperMarks, own_team: Team | None) -> Sheet:
    """Return a table of the track's teams, with their score and rank in each task."""
    rows = results.tracks[track_name]
    columns = [Column("rank", "Rank", "count"), Column("team", "Team"), _mean_column(results)]
    for part in results.parts:
        board = part.board
        name = board.task.name
        group = str(board.task)
        metric = sentence_case(board.metric)
        columns.append(Column(f"{name}_score", metric, "score", group, decimals=board.measure.decimals))
        columns.append(Column(f"{name}_rank", "Rank", "count", group))
    table_rows = [_cells(results, row, papers, own_team) for row in rows]

    title = str(results.ranking)
    if track := track_title(results, track_name):
        title += f" ({track.lower()})"
    note_on_papers = papers.note([row.team_id for row in rows])
    note = f"{ranking_rule(results)} {absence_rule(results)} {note_on_papers}".strip()
    scope = [Scope("", _sources(results))]
    name = f"ranking-{track_name}"
    return Sheet(name, title, columns, table_rows, key_columns=2, note=note, style="ranking", scope=scope)


def _mean_column(results: CombinedResults) -> Column:
    if results.ranking.averages_ranks:
        return Column("mean_rank", "Mean rank", "score", decimals=2)
    decimals = max(part.board.measure.decimals for part in results.parts)
    return Column("mean_score", "Mean score", "score", decimals=decimals)


def _cells(results: CombinedResults, row: CombinedRow, papers: PaperMarks, own_team: Team | None) -> list[Any]:
    is_own = own_team is not None and row.team_id == own_team.pk
    team = Cell(row.team, style="own" if is_own else "", mark=papers.team_mark(row.team_id))
    cells = [row.rank, team, row.mean]
    for part in results.parts:
        run = row.runs.get(part.board.task.name)
        if run:
            cells += [run.score, run.rank]
        else:
            cells += [None, None]
    return cells


def _is_weighted(results: CombinedResults) -> bool:
    return len({part.weight for part in results.parts}) > 1


def _sources(results: CombinedResults) -> str:
    """Name the edition of each task, and its weight if they differ."""
    sources = []
    for board, weight in results.parts:
        source = f"{board.task}, edition {board.number}"
        if _is_weighted(results):
            source += f", weight {weight:g}"
        sources.append(source)
    return f"{results.ranking.challenge}, from {'; '.join(sources)}."
