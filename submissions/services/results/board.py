"""An edition's leaderboard, as pages and the API read it."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

from django.http import Http404

from challenge.models import Task
from challenge.policy.challenges import can_organize
from challenge.policy.tasks import last_deadline
from challenge.policy.users import Person
from submissions.models import Edition, Run
from submissions.policy.ranking import COMPETING, tracks_of
from submissions.policy.results import results_are_public
from submissions.services.results.publishing import publish_if_due

ALPHA = 0.05
PREVIEW = "preview"
#: What names an edition in an address.
EDITIONS = f"[1-9][0-9]{{0,5}}|{PREVIEW}"


@dataclass(frozen=True)
class Entry:
    """A run in an edition. `key` stands for it in public; the ids never leave the server."""

    key: str
    run_id: int
    evaluation_id: int
    team_id: int | None
    team: str
    pseudonymous: bool
    name: str
    slot: int | None
    track: str
    #: Only a team's best run in the track has one.
    rank: int | None
    listed: bool
    precision: float
    recall: float
    f1: float
    interval: list[float] | None = None
    secondary: list[dict[str, Any]] = field(default_factory=list)

    @property
    def is_baseline(self) -> bool:
        return self.team_id is None

    @property
    def run(self) -> str:
        if self.is_baseline:
            return "baseline"
        plain = f"run {self.slot}"
        return plain if self.name.casefold() in ("", plain) else f"{plain}: {self.name}"

    def __str__(self) -> str:
        return self.team if self.is_baseline and "baseline" in self.team.casefold() else f"{self.team} ({self.run})"


class TeamPair(NamedTuple):
    a: Entry
    b: Entry
    difference: float
    interval: list[float]
    p: float
    p_holm: float


@dataclass(frozen=True)
class Track:
    """Holds only what may be shown. `summary` and the ranks also count the teams that are not listed."""

    name: str
    runs: list[Entry]
    summary: dict[str, Any]

    @property
    def title(self) -> str:
        return str(Run.Track(self.name).label)

    @property
    def teams(self) -> list[Entry]:
        return [entry for entry in self.runs if entry.rank]

    @property
    def baselines(self) -> list[Entry]:
        return [entry for entry in self.runs if entry.is_baseline]


class Board:
    """Without an edition it is empty: no run has been scored."""

    def __init__(self, task: Task, edition: Edition | None) -> None:
        self.task, self.edition = task, edition
        self.facts: dict[str, Any] = edition.board if edition else {}
        self.metric: str = self.facts.get("metric") or task.scoring_format.metric_name
        #: With the teams that are not listed. Never for the public.
        self.all_entries = [self._masked(Entry(**fields)) for fields in self.facts.get("entries", [])]
        self.entries = {entry.key: entry for entry in self.all_entries if entry.listed}
        summaries = self.facts.get("tracks") or [{"name": name, "teams": 0} for name in tracks_of(task.challenge)]
        self.tracks = [
            Track(each["name"], [entry for entry in self.entries.values() if entry.track == each["name"]], each)
            for each in summaries
        ]

    def _masked(self, entry: Entry) -> Entry:
        pseudonym = self.edition.pseudonyms.get(str(entry.team_id)) if self.edition else None
        return replace(entry, team=pseudonym, name="", pseudonymous=True) if pseudonym else entry

    @property
    def number(self) -> int | None:
        return self.edition.number if self.edition else None

    @property
    def secondary(self) -> list[str]:
        return list(self.facts.get("secondary", []))

    def pairs(self, track: Track) -> list[TeamPair]:
        rows = self.edition.tests[track.name]["pairs"] if self.edition and track.teams else []
        return [
            TeamPair(self.entries[a], self.entries[b], *numbers)
            for a, b, *numbers in rows
            if a in self.entries and b in self.entries
        ]

    def rank_shares(self, entry: Entry) -> list[float]:
        """How often, over the resamples, a team took rank 1, 2 and so on."""
        assert self.edition is not None
        return list(self.edition.tests[entry.track]["ranks"][entry.key])

    def difference(self, a: Entry, b: Entry) -> tuple[list[float], float] | None:
        """The interval of a's score less b's, and its p; None if the two were not resampled."""
        stored = self.edition.differences if self.edition else {}
        if found := stored.get(f"{a.key}:{b.key}"):
            return found[:2], found[2]
        if found := stored.get(f"{b.key}:{a.key}"):
            return [-found[1], -found[0]], found[2]
        return None

    def left_out(self) -> int:
        """How many runs count, but were settled or admitted after this edition was published."""
        if self.edition is None or self.number is None:
            return 0
        return self.task.runs.filter(COMPETING).exclude(evaluations__editions=self.edition).count()


def open_board(person: Person, task: Task, now: datetime, which: str | None = None) -> Board:
    """The current results; or, by `which`, an edition's number or the organizers' preview. Raises Refusal."""
    publish_if_due(task, now)
    editions = task.editions.without_details()
    drafts = editions.filter(number=None).exclude(built_at=None)
    if which == PREVIEW:
        can_organize(person).require()
        edition = drafts.first()
    else:
        published = editions.filter(published_at__lte=now)
        edition = (published.filter(number=int(which)) if which else published).last()
        if edition is None:
            results_are_public(task, now).require()
            # A draft that became ready since the first look is out as well.
            publish_if_due(task, now)
            edition = None if which else editions.exclude(number=None).last()
        # A live task whose deadline moved after an edition goes on being live.
        if not which and task.is_live and (edition is None or now < last_deadline(task)):
            edition = drafts.first() or edition
    if edition is None and which:
        raise Http404("There is no such edition.")
    return Board(task, edition)
