"""Works out a combined ranking from its tasks' latest published editions.

It reads only the rows that those editions list, under the names that they show. So nothing that a leaderboard hides can
be worked out from a combined ranking, not even from a gap in its ranks.
"""

import statistics
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from challenge.models import Ranking
from challenge.refusals import Refusal
from scoring.ranking import merit, rank_of
from submissions.services.results.board import Board
from submissions.services.results.rows import BoardRow
from submissions.services.results.systems import published_boards


class WeightedBoard(NamedTuple):
    """One task's part in a combined ranking."""

    board: Board
    weight: float


class PublicTeam(NamedTuple):
    """A team as the public can recognize it. Under its name and under a pseudonym, it is two."""

    team_id: int | None
    pseudonym: str


@dataclass
class CombinedRow:
    """A team in one track of a combined ranking. If a task does not list it, it has no mean and no rank."""

    team_id: int | None
    #: Its public name.
    team: str = ""
    #: Its ranked run in each task that lists it, by the task's name.
    runs: dict[str, BoardRow] = field(default_factory=dict)
    mean: float | None = None
    rank: int | None = None


class CombinedResults:
    """A ranking's outcome. `tracks` has each track's rows by its name: the ranked teams, and then the others."""

    def __init__(self, ranking: Ranking, parts: list[WeightedBoard]) -> None:
        self.ranking = ranking
        self.parts = parts
        self.higher_is_better = not ranking.averages_ranks and parts[0].board.measure.higher_is_better
        self.tracks: dict[str, list[CombinedRow]] = {}
        for track_name, rows in self._rows_by_track().items():
            self.tracks[track_name] = self._ranked(list(rows.values()))

    def _rows_by_track(self) -> dict[str, dict[PublicTeam, CombinedRow]]:
        """Gather each team's ranked runs. A team that was renamed gets the name in the newest of its editions."""
        rows_by_track: dict[str, dict[PublicTeam, CombinedRow]] = {}
        boards = [part.board for part in self.parts]
        for board in sorted(boards, key=_published_at):
            for track in board.tracks:
                rows = rows_by_track.setdefault(track.name, {})
                for run in track.teams:
                    public_team = PublicTeam(run.team_id, run.team if run.pseudonymous else "")
                    row = rows.setdefault(public_team, CombinedRow(run.team_id))
                    row.team = run.team
                    row.runs[board.task.name] = run
        return rows_by_track

    def _ranked(self, rows: list[CombinedRow]) -> list[CombinedRow]:
        """Give a mean and a rank to the rows that have every task, and return all rows in order."""
        complete = [row for row in rows if len(row.runs) == len(self.parts)]
        for row in complete:
            row.mean = self._mean_of(row)
        complete.sort(key=lambda row: -merit(row.mean, self.higher_is_better))
        above = None
        for place, row in enumerate(complete, 1):
            assert row.mean is not None
            if above and rank_of(row.mean, [above.mean], self.higher_is_better) == 1:
                row.rank = above.rank  # A tie.
            else:
                row.rank = place
            above = row
        return sorted(rows, key=lambda row: (-len(row.runs), row.rank or 0, row.team.casefold()))

    def _mean_of(self, row: CombinedRow) -> float:
        values = []
        for part in self.parts:
            run = row.runs[part.board.task.name]
            value = run.rank if self.ranking.averages_ranks else run.score
            assert value is not None
            values.append(value)
        return statistics.fmean(values, weights=[part.weight for part in self.parts])

    def count_split_teams(self) -> int:
        """Return how many teams stand under several names, since a pseudonym has reached only some of the editions.

        This is for organizers alone.
        """
        split_team_ids = set()
        for rows in self.tracks.values():
            row_counts = Counter(row.team_id for row in rows)
            split_team_ids |= {team_id for team_id, count in row_counts.items() if count > 1}
        return len(split_team_ids)


def _published_at(board: Board) -> datetime:
    assert board.edition is not None and board.edition.published_at is not None
    return board.edition.published_at


def open_ranking(ranking: Ranking, now: datetime) -> CombinedResults:
    """Return the ranking's outcome, which is the same for everyone. Raises Refusal while it has to wait for a task."""
    boards = {board.task: board for board in published_boards(ranking.challenge, now)}
    parts = []
    unpublished = []
    for task, weight in ranking.weights.items():
        if task in boards:
            parts.append(WeightedBoard(boards[task], weight))
        else:
            unpublished.append(f"“{task}”")
    if unpublished:
        raise Refusal("not_published", f"This ranking waits for the published results of {', '.join(unpublished)}.")
    # The set-up is checked for this too, but an edition keeps its measure until a correction is published.
    directions = {part.board.measure.higher_is_better for part in parts}
    if len(directions) > 1 and not ranking.averages_ranks:
        cause = "Higher is better in some of its tasks' editions, and lower in others, so they have no mean."
        raise Refusal("not_published", f"This ranking waits for a correction. {cause}")
    return CombinedResults(ranking, parts)
