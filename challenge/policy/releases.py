"""Who may download a release, and when."""

from datetime import datetime

from challenge.models import Challenge, Dataset, Release, Task
from challenge.policy.agreements import all_in_force, holds_all, needed_agreements
from challenge.policy.answers import INPUTS, carries_gold, revealed_tasks
from challenge.policy.background import shows_background
from challenge.policy.challenges import can_take_part
from challenge.policy.contact import with_contact
from challenge.policy.new_signers import is_new_signer
from challenge.policy.release_faults import is_empty
from challenge.policy.tasks import deadline, last_deadline
from challenge.policy.teams import in_approved_team, needs_approval
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict

PURGED = Verdict("purged", "This challenge's files were erased when it was archived.")
HELD = Verdict("held", "This release is held until the organizers have looked into it.")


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
    if is_empty(release):
        return HELD
    for version in release.versions:
        if not version.is_read or version.faults_of(release.files):
            return HELD
    return ALLOWED


def can_download(person: Person, release: Release, now: datetime) -> Verdict:
    """Whether the person may download the release now.

    It must be out, they admitted, its agreements held and in force, and it must not reveal a task that is open to them.
    """
    challenge = person.challenge
    if challenge.status == Challenge.Status.DRAFT:
        return can_take_part(person)
    protected: list[Dataset | Release] = [*release.datasets.all(), release]
    return (
        is_out(release, challenge, now)
        and all_in_force(person, protected, now)
        and _is_admitted(person, protected)
        and holds_all(person, protected)
        and can_be_built(release)
        and _reveals_no_open_task(person, release, now)
    )


def _is_admitted(person: Person, protected: list[Dataset | Release]) -> Verdict:
    """Whether the person is in an approved team, or is a new signer in an archive.

    Where a team would need approval, the review of a new signer's signature stands in for it. So there must be one.
    """
    if not is_new_signer(person):
        return in_approved_team(person)
    if needs_approval(person) and not needed_agreements(protected):
        return Verdict("teams_only", "This has no agreement that you could sign, so it is only for approved teams.")
    return ALLOWED


def _reveals_no_open_task(person: Person, release: Release, now: datetime) -> Verdict:
    """Refuse a release with the answers or background of a task to which one of the person's teams can still submit.

    Former teams count too, or a member could step out of an extended team to fetch its answers. A new signer
    waits for every team, since the archive may be reopened.
    """
    deadlines = {}
    for task in person.tasks:
        if is_new_signer(person):
            deadlines[task] = last_deadline(task)
        else:
            deadlines[task] = max(deadline(task, team) for team in person.teams_ever)
    unfinished = [task for task in person.tasks if now < deadlines[task]]
    for task in unfinished:
        if not all(dataset.version.is_read for dataset in task.datasets.all()):
            return HELD  # Nobody knows yet what would reveal it.
    revealed = revealed_tasks(release, unfinished)
    waiting_for = revealed or [task for task in unfinished if shows_background(release, task)]
    if not waiting_for:
        return ALLOWED

    last_task = max(waiting_for, key=lambda task: deadlines[task])
    cause = "holds the answers to" if revealed else "shows which documents are scored in"
    held_until = deadlines[last_task]
    whose = "your team" if held_until == deadline(last_task, person.team) else "your former team"
    if is_new_signer(person):
        whose = "teams"
    outlook = f"It opens for you {person.challenge.local(held_until)}."
    if release.until and release.until.at <= held_until:
        outlook = with_contact("It closes before that ends, so ask the organizers if you need it.", person.challenge)
    return Verdict("held", f"This {cause} “{last_task}”, to which {whose} can still submit. {outlook}")


def gold_releases(person: Person, task: Task, dataset: Dataset) -> list[Release]:
    """Return the releases that hold one dataset's whole gold for the task."""
    offering = [release for release in person.releases if dataset in release.datasets.all()]
    return [release for release in offering if carries_gold(dataset.version, release.files, task)]


def can_read_gold(person: Person, task: Task, now: datetime) -> Verdict:
    """Whether the person may download the task's gold, and so may be shown it."""
    for dataset in task.datasets.all():
        verdict = _can_download_one(person, gold_releases(person, task, dataset), now)
        if not verdict:
            return verdict
    return ALLOWED


def can_read_texts(person: Person, task: Task, now: datetime) -> Verdict:
    """Whether the person may download the texts that the task is scored on, and so may be shown them."""
    text_releases = [release for release in person.releases if INPUTS in release.files]
    for dataset in task.datasets.all():
        offering = [release for release in text_releases if dataset in release.datasets.all()]
        verdict = _can_download_one(person, offering, now)
        if not verdict:
            return verdict
    return ALLOWED


def _can_download_one(person: Person, releases: list[Release], now: datetime) -> Verdict:
    """Whether the person may download any of the releases. If not, the first one says why."""
    if not releases:
        return Verdict("not_released", "The organizers have not released these files.")
    verdicts = [can_download(person, release, now) for release in releases]
    return ALLOWED if any(verdicts) else verdicts[0]
