"""Starts a correction of how a task is scored: of its options, of what ranks it, or to a scorer's new version."""

from datetime import datetime
from typing import Any

from django.db import transaction

import scoring
from challenge.models import Challenge, Task, User
from challenge.policy.setup_items import can_edit_setup
from challenge.refusals import Conflict, Invalid, required_reason
from challenge.services.datasets import gold_versions
from challenge.services.gold_checks import check_gold
from challenge.services.locks import lock_as_organizer, lock_challenge
from submissions.models import Rescore
from submissions.models.rescoring import with_fields
from submissions.policy.scorers import (
    has_scores_of_another_scorer,
    installed_scorer,
    new_scorer_versions,
    runs_lacking_versions,
)
from submissions.services.rescoring import refuse_second_correction, start_rescoring

#: The fields of a task that a correction may change.
SCORING_FIELDS = ("options", "rank_by", "mean_over")


def correct_scorer(actor: User | None, task: Task, changes: dict[str, Any], now: datetime, note: str) -> Rescore:
    """Score every run again with these values for the task's fields, and return the correction to inspect.

    With no changes, the runs are scored by the format's installed version.
    """
    note = required_reason(note)
    can_edit_setup(task.challenge).require()
    _require_usable(with_fields(task, changes))  # This reads the gold, so it comes before the lock.
    with transaction.atomic():
        challenge = lock_as_organizer(actor, task.challenge)
        can_edit_setup(challenge).require()
        task = challenge.tasks.get(pk=task.pk)
        if task.first_run_at is None:
            raise Conflict("no_runs", "This task has no runs yet, so you can make the change in its own form.")
        refuse_second_correction(challenge)
        proposed = with_fields(task, changes)
        is_changed = any(getattr(task, name) != getattr(proposed, name) for name in changes)
        if not is_changed and not has_scores_of_another_scorer(task):
            raise Invalid(
                "Every run is already scored in this way. Change an option or the measure. "
                "If you have mended the format's code, raise its version first."
            )
        return _start(actor, task, changes, now, note)


def _require_usable(proposed: Task) -> None:
    """Raise `Invalid` unless the format takes the task's options, and can read the gold with them."""
    try:
        installed_scorer(proposed)
        proposed.measure  # noqa: B018  An outside measure's name is checked here.
    except scoring.UsageError as error:
        raise Invalid(str(error)) from None
    if faults := check_gold({proposed: gold_versions(proposed)}).faults:
        raise Invalid(*faults)


def correct_mixed_scores(task: Task, now: datetime) -> None:
    """Start the correction that gives all runs the installed scorer's scores. Call with the challenge locked.

    It waits while another correction is open.
    """
    is_busy = Rescore.objects.of(task.challenge).open().exists()
    if is_busy or not task.has_usable_format or not can_edit_setup(task.challenge):
        return
    note = f"The format “{task.format}” is now version {task.scoring_format.version}, and has scored only some runs."
    _start(None, task, {}, now, note)


def _start(actor: User | None, task: Task, changes: dict[str, Any], now: datetime, note: str) -> Rescore:
    before = {name: getattr(task, name) for name in [*SCORING_FIELDS, *changes]}
    rescore = Rescore.objects.create(
        task=task,
        fields_before=before,
        fields_after=before | changes,
        signature=installed_scorer(with_fields(task, changes)),
        reason=note,
        created_at=now,
    )
    start_rescoring(actor, rescore, now)
    return rescore


def awaits_new_scorer(task: Task) -> bool:
    """Whether the task's format has a new version about which the organizers have not yet been asked."""
    if not can_edit_setup(task.challenge) or not has_scores_of_another_scorer(task):
        return False
    return not task.rescores.filter(signature=installed_scorer(task)).exclude(status=Rescore.Status.APPLIED).exists()


def correct_to_new_scorer_versions(now: datetime) -> None:
    """Start a correction wherever a judge has scored all runs with a new version. This is a step of the sweep."""
    tasks = Task.objects.exclude(scorer_versions={}).exclude(challenge__status=Challenge.Status.ARCHIVED)
    for task in tasks.select_related("challenge"):
        if not _versions_to_ask_about(task):
            continue
        with transaction.atomic():
            lock_challenge(task.challenge)
            task.refresh_from_db()
            versions = _versions_to_ask_about(task)
            if versions and not Rescore.objects.of(task.challenge).open().exists():
                note = " ".join(f"A judge has given {name} with version “{new}”." for name, new in versions.items())
                _start(None, task, {"scorer_versions": versions}, now, note)


def _versions_to_ask_about(task: Task) -> dict[str, str]:
    """Return the new scorer versions, by measure, once they have scored every run that the present ones have."""
    versions = new_scorer_versions(task)
    if versions and not runs_lacking_versions(task, versions).exists():
        return versions
    return {}
