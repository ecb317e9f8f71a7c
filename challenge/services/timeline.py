"""Edits to a challenge's set-up. The admin and the definition file both go through `editing`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from graphlib import CycleError, TopologicalSorter

from django.db import transaction
from django.db.models import F

from challenge.models import Challenge, Milestone, Task, User
from challenge.policy.leaks import early_answers, feedback_leaks
from challenge.policy.setup_checks import release_warnings, setup_faults
from challenge.policy.task_edits import TaskFacts, forbidden_edits
from challenge.refusals import Invalid
from challenge.services.audit import record
from challenge.services.datasets import load_gold
from challenge.services.locks import lock_as_organizer
from challenge.services.mail import participant_emails, queue_mail
from challenge.services.releases import build_packages
from challenge.times import shifted

# Lets the apps above this one record what the timeline has already caused, before an edit changes it.
BEFORE_EDIT: list[Callable[[Challenge, datetime], None]] = []


@dataclass(frozen=True)
class Move:
    milestone: Milestone
    before: datetime
    after: datetime


@dataclass
class Edit:
    """`moves` and `warnings` are filled when the block ends. `subject` says what changed, for the audit log."""

    subject: str
    moves: list[Move] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@contextmanager
def editing(
    actor: User | None,
    challenge: Challenge,
    now: datetime,
    action: str,
    reason: str = "",
    *,
    preview: bool = False,
    rescored: bool = False,
) -> Iterator[Edit]:
    """Write any changes in the block. Offsets are then worked out and the whole set-up is checked: all or nothing.

    `preview` checks and reports, then undoes. `rescored` says that the block also replaces the runs' evaluations.
    """
    with transaction.atomic():
        locked = lock_as_organizer(actor, challenge)
        list(locked.teams.select_for_update(no_key=True))  # No run is counted while what it rests on changes.
        for step in BEFORE_EDIT:
            step(locked, now)
        instants = dict(locked.milestones.values_list("pk", "at"))
        before = {task.pk: TaskFacts.of(task, now) for task in locked.tasks.with_parts()}
        edit = Edit(subject=locked.slug)
        yield edit
        edited = Challenge.objects.get(pk=challenge.pk)
        edit.moves = [
            Move(milestone, instants[milestone.pk], milestone.at)
            for milestone in _resolve_offsets(edited)
            if instants.get(milestone.pk, milestone.at) != milestone.at
        ]
        tasks = list(edited.tasks.with_parts())
        edit.warnings = _check(edited, tasks, before, now, rescored)
        if preview:
            transaction.set_rollback(True)
            return
        edited.milestones.filter(pk__in=[move.milestone.pk for move in edit.moves]).update(moves=F("moves") + 1)
        moved = [f"{m.milestone.name}: {edited.local(m.before)} → {edited.local(m.after)}" for m in edit.moves]
        record(edited, actor, action, "\n".join([edit.subject, *moved]), now, reason)
        _announce_deadlines(edited, tasks, before, now, reason)
        transaction.on_commit(lambda: build_packages(edited), robust=True)


def _resolve_offsets(challenge: Challenge) -> list[Milestone]:
    milestones = {milestone.pk: milestone for milestone in challenge.milestones.all()}
    bases = {pk: [milestone.base_id] if milestone.base_id else [] for pk, milestone in milestones.items()}
    try:
        order = [milestones[pk] for pk in TopologicalSorter(bases).static_order()]
    except CycleError as error:
        circle = " → ".join(milestones[pk].name for pk in error.args[1])
        raise Invalid(f"Milestones follow each other in a circle ({circle}). Give one of them a date.") from None
    for milestone in order:
        if milestone.base_id:
            try:
                at = shifted(milestones[milestone.base_id].at, milestone.offset or "+0h", challenge.zone)
            except Invalid as error:
                raise Invalid(f"Milestone “{milestone.name}”: {error.detail}") from None
            if at != milestone.at:
                milestone.at = at
                milestone.save(update_fields=["at"])
    return sorted(order, key=lambda milestone: milestone.at)


def _check(
    challenge: Challenge, tasks: list[Task], before: dict[int, TaskFacts], now: datetime, rescored: bool
) -> list[str]:
    releases = list(challenge.releases.with_parts())
    if faults := list(setup_faults(tasks, releases, challenge)):
        raise Invalid(*faults)
    faults = list(early_answers(tasks, releases, challenge))
    warnings = [*release_warnings(tasks, releases), *feedback_leaks(tasks)]
    for task in tasks:
        old, new = before.get(task.pk), TaskFacts.of(task, now)
        faults += forbidden_edits(task, old, now, rescored=rescored)
        if old is None or (old.scoring, old.versions) != (new.scoring, new.versions):
            try:
                if problems := load_gold(task).problems:
                    warnings.append(f"The gold of task “{task.name}” has warnings ({len(problems)}); see readiness.")
            except Invalid as error:
                faults += error.causes
    if faults:
        raise Invalid(*faults)
    return warnings


def _announce_deadlines(
    challenge: Challenge, tasks: list[Task], before: dict[int, TaskFacts], now: datetime, reason: str
) -> None:
    changes = [
        {"task": task, "before": challenge.local(old.due), "after": challenge.local(task.due.at)}
        for task in tasks
        if (old := before.get(task.pk)) and old.due != task.due.at
    ]
    if changes and challenge.status == Challenge.Status.PUBLIC:
        key = f"deadlines:{challenge.pk}:{challenge.audit.latest('pk').pk}"
        recipients = participant_emails(challenge)
        queue_mail(challenge, key, recipients, "deadline_changed", now, changes=changes, reason=reason)
