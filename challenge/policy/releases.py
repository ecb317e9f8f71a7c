"""Who may download a release, and when."""

from datetime import datetime

from challenge.models import Challenge, Release, Task
from challenge.policy.agreements import holds_all
from challenge.policy.answers import revealed_tasks
from challenge.policy.challenges import can_take_part
from challenge.policy.tasks import deadline
from challenge.policy.teams import in_approved_team
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict

PURGED = Verdict("purged", "This challenge's files were erased when it was archived.")


def is_out(release: Release, challenge: Challenge, now: datetime) -> Verdict:
    """Whether the release is on offer at all: not retracted, erased, closed or yet to open. The same for everyone."""
    if challenge.purged_at:
        return PURGED
    if release.retracted_at:
        return Verdict("retracted", f"The organizers have retracted this release: {release.retraction_reason}")
    if now < release.at.at:
        return Verdict("not_yet", f"Opens {challenge.local(release.at.at)}.")
    if release.until and now >= release.until.at:
        return Verdict("closed", f"This release closed {challenge.local(release.until.at)}.")
    return ALLOWED


def can_be_built(release: Release) -> Verdict:
    """Whether the release's zip can be made: its files are not erased, and its datasets allow its kinds of file."""
    if release.challenge.purged_at:
        return PURGED
    for version in release.versions:
        if version.faults_of(release.files):
            return Verdict("held", "The organizers must correct this release before it can be downloaded.")
    return ALLOWED


def can_download(person: Person, release: Release, now: datetime) -> Verdict:
    """Whether the person may download the release now.

    It must be out, their team approved and its agreements held, and it must not reveal a task that is open to them.
    """
    challenge = person.challenge
    if challenge.status == Challenge.Status.DRAFT:
        return can_take_part(person)
    return (
        is_out(release, challenge, now)
        and in_approved_team(person)
        and holds_all(person, [*release.datasets.all(), release])
        and _reveals_no_open_task(person, release, now)
    )


def _reveals_no_open_task(person: Person, release: Release, now: datetime) -> Verdict:
    """Refuse a release with the answers to a task to which one of the person's teams can still submit.

    Former teams count too, or a member could step out of an extended team to fetch its answers.
    """
    deadlines = {}
    for task in person.tasks:
        deadlines[task] = max(deadline(task, team) for team in person.teams_ever)
    unfinished = [task for task in person.tasks if now < deadlines[task]]
    revealed = revealed_tasks(release, unfinished)
    if not revealed:
        return ALLOWED

    last_task = max(revealed, key=lambda task: deadlines[task])
    held_until = deadlines[last_task]
    whose = "your team" if held_until == deadline(last_task, person.team) else "your former team"
    outlook = f"It opens for you {person.challenge.local(held_until)}."
    if release.until and release.until.at <= held_until:
        outlook = "It closes before that ends, so ask the organizers if you need it."
    return Verdict("held", f"This holds the answers to “{last_task}”, to which {whose} can still submit. {outlook}")


def can_read_datasets(person: Person, task: Task, kinds: frozenset[str], now: datetime) -> Verdict:
    """Whether, for each of the task's datasets, the person may download a release with one of these kinds of file."""
    releases = [release for release in person.releases if kinds.intersection(release.files)]
    for dataset in task.datasets.all():
        offering = [release for release in releases if dataset in release.datasets.all()]
        if not offering:
            return Verdict("not_released", "The organizers have not released these files.")
        verdicts = [can_download(person, release, now) for release in offering]
        if not any(verdicts):
            return verdicts[0]
    return ALLOWED


def can_read_texts(person: Person, task: Task, now: datetime) -> Verdict:
    """Whether the person may download the texts that the task is scored on, and so may be shown them."""
    return can_read_datasets(person, task, frozenset({"txt"}), now)
