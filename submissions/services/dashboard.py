"""Where every team stands on one task, in a number of queries that does not grow with the teams."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import TextField
from django.db.models.functions import MD5, Cast

from challenge.models import Agreement, Download, Job, Release, Signature, Task, Team
from challenge.policy.agreements import needed_agreements, signature_state
from challenge.policy.answers import release_exposure
from submissions.models import Run

Status = Run.Status
_COMPARED = [Status.COUNTED, Status.LATE, Status.WITHDRAWN, Status.DISQUALIFIED]


@dataclass(frozen=True)
class Twins:
    """Runs of several teams that are the same in this way."""

    likeness: str
    runs: list[tuple[int, Team]]


@dataclass
class TeamState:
    team: Team
    #: Each member, agreement and policy's code for why they do not hold it.
    unsigned: list[tuple[str, Agreement, str]] = field(default_factory=list)
    blocked: bool = False
    downloads: list[tuple[Release, bool]] = field(default_factory=list)
    statuses: Counter[str] = field(default_factory=Counter)
    work: Counter[str] = field(default_factory=Counter)
    extended_until: datetime | None = None
    twins: list[Twins] = field(default_factory=list)

    @property
    def lacks_input(self) -> bool:
        """Of the releases that opened last, since in a chain of tasks each holds what the earlier ones did."""
        latest = max((release.at.at for release, _ in self.downloads), default=None)
        return any(not fetched for release, fetched in self.downloads if release.at.at == latest)

    @property
    def in_queue(self) -> int:
        return self.work[Job.Work.QUEUED] + self.work[Job.Work.RUNNING]


def team_states(task: Task, now: datetime) -> list[TeamState]:
    """Approved teams and those that await approval, by name."""
    teams = task.challenge.teams.filter(status__in=[Team.Status.APPROVED, Team.Status.PENDING])
    states = {team.pk: TeamState(team) for team in teams}
    _add_agreements(states, task)
    _add_downloads(states, task, now)
    for team, status, work in task.runs.filter(team__in=teams).order_by().values_list("team", "status", "work"):
        if state := states.get(team):
            state.statuses[status] += 1
            state.work[work] += 1
    for extension in task.extensions.all():
        if state := states.get(extension.team_id):
            state.extended_until = extension.until
    for twins in identical_runs(task):
        for pk in {team.pk for _, team in twins.runs} & states.keys():
            states[pk].twins.append(twins)
    return list(states.values())


def _add_agreements(states: dict[int, TeamState], task: Task) -> None:
    challenge, agreements = task.challenge, needed_agreements(task.datasets.all())
    signatures = defaultdict(list)
    found = Signature.objects.filter(version__agreement__in=agreements).select_related("version")
    for signature in found.only("user", "status", "reason", "version__number", "version__agreement"):
        signatures[signature.user_id].append(signature)
    able = set()
    for team, user, email in challenge.memberships.filter(left_at=None).values_list("team", "user", "user__email"):
        verdicts = [(agreement, signature_state(signatures[user], agreement, user)) for agreement in agreements]
        if state := states.get(team):
            state.unsigned += [(email, agreement, verdict.code) for agreement, verdict in verdicts if not verdict]
        if all(verdict for _, verdict in verdicts):
            able.add(team)
    for pk, state in states.items():
        unsigned = pk not in able or (challenge.whole_team_signs and bool(state.unsigned))
        state.blocked = unsigned or state.team.status != Team.Status.APPROVED


def _add_downloads(states: dict[int, TeamState], task: Task, now: datetime) -> None:
    out = task.challenge.releases.with_parts().filter(retracted_at=None, at__at__lte=now, at__at__lt=task.due.at)
    related = out.filter(datasets__in=task.datasets.all()).distinct().order_by("at__at", "pk")
    inputs = [release for release in related if not release_exposure(release, task).reveals]
    downloads = Download.objects.filter(package__release__in=inputs).order_by()
    fetched = set(downloads.values_list("team", "package__release").distinct())
    for pk, state in states.items():
        state.downloads = [(release, (pk, release.pk) in fetched) for release in inputs]


def identical_runs(task: Task) -> list[Twins]:
    """The same bytes; or, which also finds a copy that was zipped anew, the same counts on every document."""
    runs = task.runs.filter(status__in=_COMPARED).exclude(team=None)
    rows = list(runs.values_list("pk", "team", "file__sha256", "evaluation__precision", "evaluation__recall"))
    team_of = {row[0]: row[1] for row in rows}

    def across_teams(keyed: Iterable[tuple[int, Hashable]]) -> list[list[int]]:
        groups = defaultdict(list)
        for pk, key in keyed:
            groups[key].append(pk)
        return [group for group in groups.values() if len({team_of[pk] for pk in group}) > 1]

    same_file = across_teams((row[0], row[2]) for row in rows)
    # Counts are large, so only those of runs with equal scores are compared. Runs with nothing right are alike anyway.
    suspects = [pk for group in across_teams((row[0], row[3:]) for row in rows if row[3]) for pk in group]
    digests: Any = runs.filter(pk__in=suspects).values_list("pk", MD5(Cast("evaluation__counts", TextField())))
    known = {tuple(group) for group in same_file}
    same_counts = [group for group in across_teams(digests) if tuple(group) not in known]
    teams = task.challenge.teams.in_bulk() if same_file or same_counts else {}
    return [
        Twins(likeness, [(pk, teams[team_of[pk]]) for pk in group])
        for likeness, groups in [("The same file", same_file), ("The same counts on every document", same_counts)]
        for group in groups
    ]
