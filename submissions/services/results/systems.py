"""The systems of a whole challenge, as its published editions show them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from challenge.models import Challenge, Task
from submissions.models import Run
from submissions.services.results.board import Board
from submissions.services.results.publishing import publish_if_due


class TaskEntry(NamedTuple):
    """The run that stands for a team in one track of a task."""

    task: Task
    track: str
    run: Run


@dataclass
class System:
    """A team under one public name, with the tasks whose editions list it under that name."""

    team_id: int
    name: str
    pseudonymous: bool
    #: Empty if the team has a pseudonym, here or in results to come.
    affiliation: str = ""
    entries: list[TaskEntry] = field(default_factory=list)

    def has_entered(self, task: Task) -> bool:
        return any(entry.task == task for entry in self.entries)


def published_boards(challenge: Challenge, now: datetime) -> list[Board]:
    """Return the latest edition of each task that has one. A live leaderboard is no edition."""
    boards = []
    for task in challenge.tasks.with_related():
        publish_if_due(task, now)
        edition = task.editions.without_details().filter(published_at__lte=now).last()
        if edition:
            boards.append(Board(task, edition))
    return boards


def systems_of(boards: Sequence[Board]) -> list[System]:
    """Return the teams that these boards list, in the order of their public names.

    This joins nothing that the boards keep apart. A team that has its name in one task and a pseudonym in another is
    two systems, and a task that does not list a team is as one that the team never entered.
    """
    systems: dict[tuple[int, str], System] = {}
    for board in boards:
        rows = []
        for track in board.tracks:
            ranked_teams = {row.team_id for row in track.teams}
            # A team whose scores are all undefined has no rank, but it has entered.
            unranked = {row.team_id: row for row in track.rows if row.team_id not in ranked_teams}
            rows += [row for row in [*track.teams, *unranked.values()] if row.team_id is not None]
        runs = Run.objects.select_related("team").in_bulk([row.run_id for row in rows])
        for row in rows:
            run = runs[row.run_id]
            assert run.team is not None
            new = System(run.team.pk, row.team, row.pseudonymous)
            if not row.pseudonymous and not run.team.pseudonym:
                new.affiliation = run.team.affiliation
            system = systems.setdefault((run.team.pk, row.team), new)
            system.entries.append(TaskEntry(board.task, row.track, run))
    return sorted(systems.values(), key=lambda system: system.name.casefold())
