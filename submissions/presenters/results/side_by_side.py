"""The top teams of a task, and of the tasks that can stand beside it. Each task has its own top teams."""

from collections.abc import Sequence
from typing import NamedTuple

from submissions.policy.subsets import Subset
from submissions.presenters.results import scopes
from submissions.presenters.results.context import ResultsContext
from submissions.services.results.analysis import Analysis, analyse_top_teams
from submissions.services.results.board import Board
from submissions.services.results.rows import BoardRow
from submissions.services.results.viewing import boards_side_by_side

MOST_TEAMS_NAMED = 10


class Pool(NamedTuple):
    """One task's top teams, and their analysis together."""

    board: Board
    teams: Sequence[BoardRow]
    analysis: Analysis

    @property
    def description(self) -> str:
        """Such as "Subtask A, edition 2: Ash, Beech, Cherry."."""
        edition = f"edition {self.board.number}" if self.board.number else "provisional results"
        return f"{self.board.task}, {edition}: {team_names(self.teams)}."


def own_pool(board: Board, track: str, how_many: int, subset: Subset | None = None) -> Pool:
    return Pool(board, board.top_teams(track, how_many), analyse_top_teams(board, track, how_many, subset))


def pools_side_by_side(context: ResultsContext, own: Pool, track: str, how_many: int) -> list[Pool]:
    """Return this task's pool, and that of each task like it whose gold shares a label with it, in the tasks' order."""
    if not own.board.has_counts:
        return [own]
    labels = set(own.analysis["labels"])
    pools = []
    for board in boards_side_by_side(context.person, own.board, context.now, context.asked_edition):
        if board is own.board:
            pools.append(own)
        elif board.has_counts and board.top_teams(track, how_many):
            pool = own_pool(board, track, how_many)
            if pool.analysis["average"] == own.analysis["average"] and labels.intersection(pool.analysis["labels"]):
                pools.append(pool)
    return pools


def scope_of_pools(pools: Sequence[Pool]) -> scopes.Scope:
    """Name the teams of one pool, or of each of several."""
    if len(pools) == 1:
        return scopes.of_top_teams(pools[0].teams)
    largest = max(pools, key=lambda pool: len(pool.teams))
    descriptions = " ".join(pool.description for pool in pools)
    return scopes.of_top_teams(largest.teams)._replace(words=f"Each task has its own top teams. {descriptions}")


def team_names(teams: Sequence[BoardRow]) -> str:
    names = ", ".join(row.team for row in teams[:MOST_TEAMS_NAMED])
    if len(teams) > MOST_TEAMS_NAMED:
        return f"{names} and others"
    return names
