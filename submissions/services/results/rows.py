"""What a leaderboard is made of: rows, tracks, and tested pairs of teams."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from submissions.models import Run

#: A difference is significant if its p is below this.
ALPHA = 0.05


@dataclass(frozen=True)
class BoardRow:
    """A run in an edition. Editions store these fields by name, so none may be renamed."""

    #: Stands for the run in this edition, as its place among the runs. The ids never leave the server.
    key: str
    run_id: int
    evaluation_id: int
    team_id: int | None
    #: The team's public name, or a baseline's own.
    team: str
    pseudonymous: bool
    #: The run's name, if it may be shown.
    name: str
    slot: int | None
    track: str
    #: Only the run that its team ranks by in the track has one.
    rank: int | None
    #: Whether the public sees this row.
    listed: bool
    #: These three are None in a format that matches no items.
    precision: float | None
    recall: float | None
    f1: float | None
    #: The score that ranks. It is None if it is undefined, and then the run has no rank.
    score: float | None
    #: Its score under each measure, by name.
    scores: dict[str, float | None]
    #: The ends of the 95% interval, if the run was resampled.
    interval: list[float] | None = None
    #: Its scores under each of the format's other criteria.
    secondary: list[dict[str, Any]] = field(default_factory=list)
    #: In the row of a majority vote, how many runs voted. Such a row has no run, so its ids are 0.
    voters: int = 0

    @property
    def is_baseline(self) -> bool:
        return self.team_id is None and not self.voters

    @property
    def is_bundled(self) -> bool:
        """Whether the edition's bundle has this run.

        The ranked run of a team that is not listed is in it, without a name, since the mean and the ranks rest on it.
        """
        return self.listed or self.rank is not None

    @property
    def run(self) -> str:
        """What the run is called beside its team: "run 2", "run 2: ensemble", "baseline" or "vote"."""
        if self.voters:
            return "vote"
        if self.is_baseline:
            return "baseline"
        numbered = f"run {self.slot}"
        if self.name.casefold() in ("", numbered):
            return numbered
        return f"{numbered}: {self.name}"

    @property
    def short_name(self) -> str:
        """What the row is called where each team has only one: the team's name. A baseline says that it is one."""
        return str(self) if self.is_baseline else self.team

    def __str__(self) -> str:
        if self.voters or (self.is_baseline and "baseline" in self.team.casefold()):
            return self.team
        return f"{self.team} ({self.run})"


class TeamPair(NamedTuple):
    """The test of two teams' ranked runs. `a` ranks no lower than `b`, and `difference` is a's score less b's."""

    a: BoardRow
    b: BoardRow
    difference: float
    interval: list[float]
    p: float
    p_holm: float


@dataclass(frozen=True)
class Track:
    """One track's listed rows, best first. Its `summary` and its ranks also count the teams that are not listed."""

    name: str
    rows: list[BoardRow]
    summary: dict[str, Any]
    #: The majority vote of its top teams, if the task has one. It is not among `rows`.
    votes: list[BoardRow] = field(default_factory=list)

    @property
    def title(self) -> str:
        return str(Run.Track(self.name).label)

    @property
    def is_tested(self) -> bool:
        """Whether every two of its teams were tested. On a live leaderboard with very many, they are not."""
        return "close_to_winner" in self.summary

    @property
    def teams(self) -> list[BoardRow]:
        """Each listed team's ranked run."""
        return [row for row in self.rows if row.rank]

    @property
    def baselines(self) -> list[BoardRow]:
        return [row for row in self.rows if row.is_baseline]

    @property
    def teams_and_baselines(self) -> list[BoardRow]:
        return self.teams + self.baselines
