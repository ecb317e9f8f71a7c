"""Edits to a challenge's set-up. The admin and the definition file both go through `editing`."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from graphlib import CycleError, TopologicalSorter

from django.db import transaction
from django.db.models import F

from challenge.models import Challenge, Milestone, Release, Task, User
from challenge.policy.leaks import feedback_leaks
from challenge.policy.other_challenges import leaks_across_challenges
from challenge.policy.rankings import ranking_faults, ranking_warnings
from challenge.policy.release_faults import release_faults, stored_faults
from challenge.policy.setup_checks import limit_warnings, release_warnings, setup_faults
from challenge.policy.task_edits import GoldFacts, TaskFacts, forbidden_edits
from challenge.refusals import Invalid
from challenge.services.attachment_checks import check_attachments
from challenge.services.audit import record
from challenge.services.datasets import gold_versions
from challenge.services.gold_checks import check_gold
from challenge.services.known_labels import update_known_labels
from challenge.services.locks import lock_as_organizer
from challenge.services.mail import participant_emails, queue_mail
from challenge.services.packages import build_packages
from challenge.times import shifted

# Lets the apps above this one record what the timeline has already caused, before an edit changes it.
BEFORE_EDIT: list[Callable[[Challenge, datetime], None]] = []


@dataclass(frozen=True)
class Move:
    """A milestone that an edit has moved, with its instants before and after."""

    milestone: Milestone
    before: datetime
    after: datetime


@dataclass
class Edit:
    """What `editing` gives its block.

    The block may set `subject`, which says in the audit log what changed. `moves` and `warnings` are filled when the
    block ends.
    """

    subject: str
    moves: list[Move] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@contextmanager
def editing(
    actor: User | None, challenge: Challenge, now: datetime, action: str, reason: str = "", *, rescored: bool = False
) -> Iterator[Edit]:
    """Make the changes that the block writes to a challenge's set-up one edit: all of it happens, or nothing.

    When the block ends, offsets are worked out and the whole set-up is checked. A fault raises `Invalid` and undoes
    the block. Otherwise `action` goes into the audit log, teams are told of moved deadlines, and zips are rebuilt.

    `rescored` says that the block also replaces the runs' evaluations, so a task with runs may get new gold.

    A caller that may change a gold is decorated with `reading_unlocked`, or the gold would be read under the lock.
    """
    with transaction.atomic():
        locked = lock_as_organizer(actor, challenge)
        # Lock every team too, so that no run is counted while what it rests on changes.
        list(locked.teams.select_for_update(no_key=True))
        for hook in BEFORE_EDIT:
            hook(locked, now)
        instants_before = dict(locked.milestones.values_list("pk", "at"))
        stored_tasks = list(locked.tasks.with_related())
        tasks_before = {task.pk: TaskFacts.of(task, now) for task in stored_tasks}
        papers_before = locked.papers_due.at if locked.papers_due else None
        faults_before = {fault.key for fault in stored_faults(locked, stored_tasks)}

        edit = Edit(subject=locked.slug)
        yield edit

        edited = Challenge.objects.get(pk=challenge.pk)
        milestones = _resolve_offsets(edited)
        edit.moves = _find_moves(milestones, instants_before)
        tasks = list(edited.tasks.with_related())
        releases = list(edited.releases.with_related())
        edit.warnings = _check_setup(edited, tasks, releases, tasks_before, faults_before, now, rescored)
        edit.warnings += leaks_across_challenges(edited, tasks, releases, actor, now)
        for task in tasks:
            update_known_labels(task)

        moved_ids = [move.milestone.pk for move in edit.moves]
        edited.milestones.filter(pk__in=moved_ids).update(moves=F("moves") + 1)
        record(edited, actor, action, _audit_subject(edit, edited), now, reason)
        _announce_deadlines(edited, tasks, tasks_before, papers_before, now, reason)
        transaction.on_commit(lambda: build_packages(edited), robust=True)


def _resolve_offsets(challenge: Challenge) -> list[Milestone]:
    """Work out and save the instant of each milestone that follows another. Return all milestones, by time."""
    milestones = {milestone.pk: milestone for milestone in challenge.milestones.all()}
    ordered = _bases_first(milestones)
    for milestone in ordered:
        if not milestone.base_id:
            continue
        base = milestones[milestone.base_id]
        try:
            at = shifted(base.at, milestone.offset or "+0h", challenge.zone)
        except Invalid as error:
            raise Invalid(f"Milestone “{milestone.name}”: {error.detail}") from None
        if at != milestone.at:
            milestone.at = at
            milestone.save(update_fields=["at"])
    return sorted(ordered, key=lambda milestone: milestone.at)


def _bases_first(milestones: dict[int, Milestone]) -> list[Milestone]:
    """Order the milestones so that each comes after the one that it follows. Refuse a circle."""
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for pk, milestone in milestones.items():
        if milestone.base_id:
            sorter.add(pk, milestone.base_id)
        else:
            sorter.add(pk)
    try:
        return [milestones[pk] for pk in sorter.static_order()]
    except CycleError as error:
        circle = " → ".join(milestones[pk].name for pk in error.args[1])
        raise Invalid(f"Milestones follow each other in a circle ({circle}). Give one of them a date.") from None


def _find_moves(milestones: list[Milestone], instants_before: dict[int, datetime]) -> list[Move]:
    """Return a move for each milestone whose instant has changed. A new milestone has not moved."""
    moves = []
    for milestone in milestones:
        before = instants_before.get(milestone.pk)
        if before is not None and before != milestone.at:
            moves.append(Move(milestone, before, milestone.at))
    return moves


def _audit_subject(edit: Edit, challenge: Challenge) -> str:
    """Return the edit's subject, followed by a line for each milestone that it moved."""
    lines = [edit.subject]
    for move in edit.moves:
        lines.append(f"{move.milestone.name}: {challenge.local(move.before)} → {challenge.local(move.after)}")
    return "\n".join(lines)


def _check_setup(
    challenge: Challenge,
    tasks: list[Task],
    releases: list[Release],
    before: dict[int, TaskFacts],
    faults_before: Collection[object],
    now: datetime,
    rescored: bool,
) -> list[str]:
    """Check the edited set-up. Raise `Invalid` with its faults, or return its warnings if it has none.

    A release's fault that was there before the edit is only a warning, so that a stored challenge can be mended.
    """
    faults = list(setup_faults(tasks, releases, challenge))
    if not faults:
        faults = list(ranking_faults(challenge))
    if faults:
        raise Invalid(*faults)

    new_gold = {}
    for task in tasks:
        old = before.get(task.pk)
        if old is None or old.gold != GoldFacts.of(task):
            new_gold[task] = gold_versions(task)
    findings = check_gold(new_gold)
    check_attachments(challenge, tasks)
    warnings = [
        *release_warnings(tasks, releases),
        *feedback_leaks(tasks),
        *ranking_warnings(challenge),
        *limit_warnings(tasks),
    ]
    for fault in release_faults(tasks, releases, challenge):
        if fault.key not in faults_before:
            faults.append(fault.text)
        elif fault.holds_at(now):
            warnings.append(fault.held_text)
    for task in tasks:
        faults += forbidden_edits(task, before.get(task.pk), rescored=rescored)
    faults += findings.faults
    warnings += findings.warnings
    if faults:
        raise Invalid(*faults)
    return warnings


def _announce_deadlines(
    challenge: Challenge,
    tasks: list[Task],
    before: dict[int, TaskFacts],
    papers_before: datetime | None,
    now: datetime,
    reason: str,
) -> None:
    """Mail the participants of a public challenge about the deadlines that the edit has moved."""
    changes = []
    for task in tasks:
        old = before.get(task.pk)
        if old and old.due != task.due.at:
            changes.append({"task": task, "before": challenge.local(old.due), "after": challenge.local(task.due.at)})
    if papers_before and challenge.papers_due and challenge.papers_due.at != papers_before:
        after = challenge.local(challenge.papers_due.at)
        changes.append({"task": "Each team’s paper", "before": challenge.local(papers_before), "after": after})
    if changes and challenge.status == Challenge.Status.PUBLIC:
        audit_entry = challenge.audit.latest("pk")  # This edit's own, so each edit is an occasion of its own.
        key = f"deadlines:{challenge.pk}:{audit_entry.pk}"
        recipients = participant_emails(challenge)
        queue_mail(challenge, key, recipients, "deadline_changed", now, changes=changes, reason=reason)
