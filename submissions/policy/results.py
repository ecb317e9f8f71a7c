"""When scores and results may be seen, and when organizers may publish them."""

from datetime import datetime

from challenge.models import Task
from challenge.policy.tasks import last_deadline
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict
from submissions.models import Edition
from submissions.policy.ranking import Inputs, obstacles


def results_time(task: Task) -> datetime | None:
    """When the first edition goes out by itself. An extension holds it back for everyone."""
    return max(task.results.at, last_deadline(task)) if task.results else None


def results_are_due(task: Task, now: datetime) -> bool:
    return (instant := results_time(task)) is not None and instant <= now


def ready_draft(inputs: Inputs) -> Edition | None:
    """The draft, if it is complete and nothing has changed since it was built."""
    drafts = inputs.task.editions.without_content().filter(number=None, fingerprint=inputs.fingerprint)
    return drafts.first() if inputs.final else None


def results_are_public(task: Task, now: datetime) -> Verdict:
    """Whether anyone may see the task's leaderboard."""
    if task.is_live or _is_published(task, now):
        return ALLOWED
    if not results_are_due(task, now):
        instant = results_time(task)
        when = f"They are due {task.challenge.local(instant)}." if instant else "The organizers will publish them."
        return Verdict("not_published", f"The results are not published yet. {when}")
    inputs = Inputs.of(task, now)
    # The draft may have become an edition since the first look.
    if (inputs.final and not inputs.scored) or ready_draft(inputs) or _is_published(task, now):
        return ALLOWED
    return Verdict("not_published", "The results are not published yet. They appear once every run is scored.")


def _is_published(task: Task, now: datetime) -> bool:
    return task.editions.filter(published_at__lte=now).exists()


def can_see_own_scores(person: Person, task: Task, now: datetime) -> Verdict:
    """Whether the person may see the scores of their team's runs."""
    if person.is_organizer or (task.scores_shown_at is not None and task.scores_shown_at <= now):
        return ALLOWED
    return results_are_public(task, now)


def can_see_breakdowns(person: Person, task: Task, now: datetime) -> Verdict:
    """Counts by label describe the gold, so even a live task shows only overall scores while it is open."""
    if person.is_organizer or task.practice or now >= last_deadline(task):
        return ALLOWED
    until = task.challenge.local(last_deadline(task))
    return Verdict("held", f"Figures by label would say too much about the gold, so they are held until {until}.")


def can_download_bundle(person: Person, edition: Edition, now: datetime) -> Verdict:
    """Counts for each document say much about its gold, so they wait for every task on those documents."""
    if not edition.board.get("final") or (edition.number is None and not person.is_organizer):
        return Verdict("not_final", "The bundle comes with the first published edition.")
    datasets = set(edition.task.datasets.all())
    for task in [] if person.is_organizer else person.tasks:
        if not task.practice and now < last_deadline(task) and datasets.intersection(task.datasets.all()):
            until = task.challenge.local(last_deadline(task))
            return Verdict("held", f"“{task}” is scored on the same notes, so the bundle is held until {until}.")
    return ALLOWED


def can_show_scores(task: Task, now: datetime) -> Verdict:
    """Whether teams may be shown their own scores ahead of the results."""
    if task.scores_shown_at or results_are_public(task, now):
        return Verdict("already_shown", "Teams can already see their own scores.")
    if now < last_deadline(task):
        return Verdict("still_open", obstacles(task, now)[0])
    return ALLOWED


def can_publish(task: Task, now: datetime) -> Verdict:
    """Whether an organizer may publish the draft: as a correction, or as the first edition if no milestone will."""
    if waiting := obstacles(task, now):
        return Verdict("not_ready", "\n".join(waiting))
    latest = task.editions.without_content().exclude(number=None).last()
    if latest is None and (instant := results_time(task)):
        return Verdict(
            "has_milestone",
            f"These results go out by themselves, from {task.challenge.local(instant)}. "
            "To publish at another time, move the task’s results milestone, or take it away.",
        )
    if task.first_run_at is None:
        return Verdict("no_runs", "No run was submitted, so there is nothing to publish.")
    inputs = Inputs.of(task, now)
    if latest and latest.fingerprint == inputs.fingerprint:
        return Verdict("unchanged", f"Nothing has changed since edition {latest.number}.")
    if not ready_draft(inputs):
        return Verdict("not_built", "The worker has not yet prepared the draft. Look again in a moment.")
    return ALLOWED
