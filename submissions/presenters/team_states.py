"""Where every team stands on one task, in a number of queries that does not grow with the teams."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from challenge.models import Agreement, Download, Job, Release, Signature, Task, Team
from challenge.policy.agreements import needed_agreements, signature_state
from challenge.policy.answers import release_exposure
from submissions.policy.identical_runs import IdenticalRuns, find_identical_runs


class MissingSignature(NamedTuple):
    """An agreement that a member does not hold."""

    email: str
    agreement: Agreement
    #: The code of policy's verdict, which says why.
    code: str


class InputRelease(NamedTuple):
    """A release that holds input for the task, and whether the team has downloaded it."""

    release: Release
    downloaded: bool


@dataclass
class TeamState:
    """One team's row on the organizers' dashboard."""

    team: Team
    missing_signatures: list[MissingSignature] = field(default_factory=list)
    #: Whether a lack of approval or of signatures keeps the whole team from the data.
    blocked: bool = False
    inputs: list[InputRelease] = field(default_factory=list)
    runs_by_status: Counter[str] = field(default_factory=Counter)
    #: By the state of their scoring, a `Job.Work`.
    runs_by_work: Counter[str] = field(default_factory=Counter)
    extended_until: datetime | None = None
    identical_runs: list[IdenticalRuns] = field(default_factory=list)

    @property
    def lacks_input(self) -> bool:
        """Whether the team has not downloaded one of the releases that opened last.

        Earlier ones do not matter: in a chain of tasks, each release holds what the earlier ones did.
        """
        if not self.inputs:
            return False
        latest = max(release.at.at for release, _ in self.inputs)
        return any(release.at.at == latest and not downloaded for release, downloaded in self.inputs)

    @property
    def in_queue(self) -> int:
        """How many of its runs wait for a score or are being scored."""
        return self.runs_by_work[Job.Work.QUEUED] + self.runs_by_work[Job.Work.RUNNING]


def team_states(task: Task, now: datetime) -> list[TeamState]:
    """Return the state of each team that is approved or awaits approval, by name."""
    teams = task.challenge.teams.filter(status__in=[Team.Status.APPROVED, Team.Status.PENDING])
    states = {team.pk: TeamState(team) for team in teams}
    _add_access(states, task)
    _add_inputs(states, task, now)
    _add_run_counts(states, task)
    _add_extensions(states, task)
    _add_identical_runs(states, task)
    return list(states.values())


def _add_access(states: dict[int, TeamState], task: Task) -> None:
    """Fill in whose signatures are missing, and which teams are blocked."""
    challenge = task.challenge
    agreements = needed_agreements(task.datasets.all())
    signatures = Signature.objects.filter(version__agreement__in=agreements).select_related("version")
    signatures_by_user = defaultdict(list)
    for signature in signatures.only("user", "status", "reason", "version__number", "version__agreement"):
        signatures_by_user[signature.user_id].append(signature)

    teams_with_a_signed_member = set()
    members = challenge.memberships.filter(left_at=None).values_list("team", "user", "user__email")
    for team_id, user_id, email in members:
        if team_id not in states:
            continue
        missing = []
        for agreement in agreements:
            verdict = signature_state(signatures_by_user[user_id], agreement, user_id)
            if not verdict:
                missing.append(MissingSignature(email, agreement, verdict.code))
        states[team_id].missing_signatures.extend(missing)
        if not missing:
            teams_with_a_signed_member.add(team_id)

    for team_id, state in states.items():
        has_signed = team_id in teams_with_a_signed_member
        if challenge.whole_team_signs and state.missing_signatures:
            has_signed = False
        state.blocked = not has_signed or state.team.status != Team.Status.APPROVED


def _add_inputs(states: dict[int, TeamState], task: Task, now: datetime) -> None:
    releases = _input_releases(task, now)
    downloads = Download.objects.filter(package__release__in=releases).order_by()
    team_and_release_ids = set(downloads.values_list("team", "package__release").distinct())
    for team_id, state in states.items():
        for release in releases:
            downloaded = (team_id, release.pk) in team_and_release_ids
            state.inputs.append(InputRelease(release, downloaded))


def _input_releases(task: Task, now: datetime) -> list[Release]:
    """Return the releases that are out, opened before the task is due, and hold its data but not its answers."""
    releases = task.challenge.releases.with_related()
    releases = releases.filter(retracted_at=None, at__at__lte=now, at__at__lt=task.due.at)
    releases = releases.filter(datasets__in=task.datasets.all()).distinct().order_by("at__at", "pk")
    return [release for release in releases if not release_exposure(release, task).reveals]


def _add_run_counts(states: dict[int, TeamState], task: Task) -> None:
    for team_id, status, work in task.runs.order_by().values_list("team", "status", "work"):
        if state := states.get(team_id):
            state.runs_by_status[status] += 1
            state.runs_by_work[work] += 1


def _add_extensions(states: dict[int, TeamState], task: Task) -> None:
    for extension in task.extensions.all():
        if state := states.get(extension.team_id):
            state.extended_until = extension.until


def _add_identical_runs(states: dict[int, TeamState], task: Task) -> None:
    for group in find_identical_runs(task):
        for team in set(group.team_by_run.values()):
            if state := states.get(team.pk):
                state.identical_runs.append(group)
