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
    """The part of the answer that is the same for everyone."""
    if challenge.purged_at:
        return PURGED
    if release.retracted_at:
        return Verdict("retracted", f"The organizers have retracted this release: {release.retraction_reason}")
    if now < release.at.at:
        return Verdict("not_yet", f"Opens {challenge.local(release.at.at)}.")
    return ALLOWED


def can_download(person: Person, release: Release, now: datetime) -> Verdict:
    challenge = person.challenge
    if challenge.status == Challenge.Status.DRAFT:
        return can_take_part(person)
    verdict = is_out(release, challenge, now) and in_approved_team(person) and holds_all(person, release.datasets.all())
    if not verdict:
        return verdict
    # Former teams count too, or a member could step out of an extended team to fetch its answers.
    closing = {task: max(deadline(task, team) for team in person.teams_ever) for task in person.tasks}
    if revealed := revealed_tasks(release, [task for task in person.tasks if now < closing[task]]):
        task = max(revealed, key=closing.__getitem__)
        whose = "your team" if closing[task] == deadline(task, person.team) else "your former team"
        return Verdict(
            "held",
            f"This holds the answers to “{task}”, to which {whose} can still submit. "
            f"It opens for you {challenge.local(closing[task])}.",
        )
    return ALLOWED


def can_read_datasets(person: Person, task: Task, kinds: frozenset[str], now: datetime) -> Verdict:
    """Whether, for each of the task's datasets, the person may download a release with one of these kinds of file."""
    releases = [release for release in person.releases if kinds.intersection(release.files)]
    for dataset in task.datasets.all():
        verdicts = [can_download(person, release, now) for release in releases if dataset in release.datasets.all()]
        if not any(verdicts):
            return verdicts[0] if verdicts else Verdict("not_released", "The organizers have not released these files.")
    return ALLOWED


def can_read_texts(person: Person, task: Task, now: datetime) -> Verdict:
    return can_read_datasets(person, task, frozenset({"txt"}), now)
