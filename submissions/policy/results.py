"""When scores and results may be seen, and when organizers may publish them."""

from datetime import datetime

from challenge.models import Task
from challenge.policy.releases import can_read_gold
from challenge.policy.tasks import last_deadline
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict
from submissions.models import Edition
from submissions.policy.editions import EditionInputs, obstacles
from submissions.policy.inboxes import uploads_may_wait


def results_time(task: Task) -> datetime | None:
    """Return when the first edition goes out by itself, or None if the task has no results milestone.

    An extension holds it back for everyone.
    """
    if task.results is None:
        return None
    return max(task.results.at, last_deadline(task))


def results_are_due(task: Task, now: datetime) -> bool:
    """Whether the time has come for the first edition to go out by itself."""
    due_at = results_time(task)
    return due_at is not None and due_at <= now


def ready_draft(inputs: EditionInputs) -> Edition | None:
    """Return the draft, if it is complete and nothing has changed since it was built."""
    if not inputs.final:
        return None
    return inputs.task.editions.without_content().drafts().filter(fingerprint=inputs.fingerprint).first()


def results_are_public(task: Task, now: datetime) -> Verdict:
    """Whether anyone may see the task's leaderboard."""
    if task.is_live or _is_published(task, now):
        return ALLOWED
    if not results_are_due(task, now):
        when = "The organizers will publish them."
        if due_at := results_time(task):
            when = f"They are due {task.challenge.local(due_at)}."
        return Verdict("not_published", f"The results are not published yet. {when}")
    inputs = EditionInputs.of(task, now)
    nothing_to_rank = inputs.final and not inputs.scored
    # The draft may have become an edition since the first look.
    if nothing_to_rank or ready_draft(inputs) or _is_published(task, now):
        return ALLOWED
    return Verdict("not_published", "The results are not published yet. They appear once every run is scored.")


def _is_published(task: Task, now: datetime) -> bool:
    return task.editions.filter(published_at__lte=now).exists()


def can_see_own_scores(person: Person, task: Task, now: datetime) -> Verdict:
    """Whether the person may see the scores of their team's runs."""
    scores_are_shown = task.scores_shown_at is not None and task.scores_shown_at <= now
    if person.is_organizer or scores_are_shown:
        return ALLOWED
    return results_are_public(task, now)


def can_see_breakdowns(person: Person, task: Task, now: datetime) -> Verdict:
    """Whether the person may see the task's figures by label.

    They describe the gold, so even a live task shows only overall scores while it is open.
    """
    if person.is_organizer or task.practice or now >= last_deadline(task):
        return ALLOWED
    until = task.challenge.local(last_deadline(task))
    return Verdict("held", f"Figures by label would say too much about the gold, so they are held until {until}.")


def can_filter(person: Person, task: Task, now: datetime) -> Verdict:
    """Whether the person may see the task's results on one dataset or slice.

    They say more about the gold than the whole does, so they wait for every task that is scored on those documents.
    """
    if person.is_organizer:
        return ALLOWED
    return _is_uncontested(person, task, now, "the filter")


def _is_uncontested(person: Person, task: Task, now: datetime, what_waits: str) -> Verdict:
    """Whether every task on any of this task's datasets has closed, practice aside."""
    datasets = set(task.datasets.all())
    for other in person.tasks:
        is_contested = not other.practice and now < last_deadline(other)
        if is_contested and datasets.intersection(other.datasets.all()):
            until = other.challenge.local(last_deadline(other))
            documents = other.document_noun.plural
            cause = f"“{other}” is scored on the same {documents}"
            return Verdict("held", f"{cause}, so {what_waits} is held until {until}.")
    return ALLOWED


def tasks_side_by_side(person: Person, task: Task, now: datetime) -> list[Task]:
    """Return the tasks whose breakdowns the person may see in one table with this task's, which is among them.

    They share its format, and practice tasks stand only beside each other.
    """
    tasks = []
    for other in person.tasks:
        is_alike = other.format == task.format and other.practice == task.practice
        if is_alike and can_see_breakdowns(person, other, now):
            tasks.append(other)
    return tasks


def can_download_bundle(person: Person, edition: Edition, now: datetime) -> Verdict:
    """Whether the person may download the edition's counts for each document.

    They say much about a document's gold, so they wait for every task that is scored on those documents.
    Statistics from which the gold can be worked out go only to those who may download the gold itself.
    """
    is_hidden_draft = edition.number is None and not person.is_organizer
    if not edition.board.get("final") or is_hidden_draft:
        return Verdict("not_final", "The bundle comes with the first published edition.")
    if person.is_organizer:
        return ALLOWED
    uncontested = _is_uncontested(person, edition.task, now, "the bundle")
    if not uncontested:
        return uncontested
    if edition.board.get("reveals_gold"):
        reads_gold = can_read_gold(person, edition.task, now)
        if not reads_gold:
            cause = "This bundle would give the gold away, so it is for those who may download the gold."
            return Verdict("holds_gold", f"{cause} {reads_gold.reason}")
    return ALLOWED


def can_show_scores(task: Task, now: datetime) -> Verdict:
    """Whether teams may be shown their own scores ahead of the results."""
    if task.scores_shown_at or results_are_public(task, now):
        return Verdict("already_shown", "Teams can already see their own scores.")
    if now < last_deadline(task):
        return Verdict("still_open", obstacles(task, now)[0])
    if waiting := uploads_may_wait(last_deadline(task), now):
        return Verdict("not_ready", "\n".join(waiting))
    return ALLOWED


def can_publish(task: Task, now: datetime) -> Verdict:
    """Whether an organizer may publish the draft: as a correction, or as the first edition if no milestone will."""
    if waiting := obstacles(task, now):
        return Verdict("not_ready", "\n".join(waiting))
    latest = task.editions.without_content().published().last()
    due_at = results_time(task)
    if latest is None and due_at:
        return Verdict(
            "has_milestone",
            f"These results go out by themselves, from {task.challenge.local(due_at)}. "
            "To publish at another time, move the task’s results milestone, or take it away.",
        )
    if task.first_run_at is None:
        return Verdict("no_runs", "No run was submitted, so there is nothing to publish.")
    inputs = EditionInputs.of(task, now)
    if latest and not inputs.call_for_correction_of(latest):
        return Verdict("unchanged", f"Nothing has changed since edition {latest.number}.")
    if not ready_draft(inputs):
        return Verdict("not_built", "The worker has not yet prepared the draft. Look again in a moment.")
    return ALLOWED
