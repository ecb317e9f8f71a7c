"""Keeps each task's draft in step with its runs."""

import hashlib
import logging
import secrets
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from challenge.models import AuditEntry, Job, Task, User
from challenge.policy.tasks import last_deadline
from challenge.refusals import Conflict
from challenge.services.audit import record
from challenge.services.jobs import JobKind
from challenge.services.lanes import Lane
from challenge.services.locks import lock_as_organizer, lock_challenge
from submissions.models import Edition, Evaluation, Inbox, Run
from submissions.policy.editions import EditionInputs, runs_awaiting_score
from submissions.policy.ranking import eligible_runs
from submissions.policy.results import results_are_due
from submissions.policy.scorers import mixes_scorers
from submissions.services.results.content import MOST_RUNS_LIVE, build_content
from submissions.services.results.publishing import announce, publish_if_due, reload_task, tell_organizers
from submissions.services.scorer_corrections import correct_mixed_scores

logger = logging.getLogger(__name__)
UNDER_WAY = (Job.Work.QUEUED, Job.Work.RUNNING)


def _build(draft: Edition, now: datetime | None = None) -> Callable[[], None]:
    """Work out the draft's content, and return the function that stores it."""
    inputs = EditionInputs.of(reload_task(draft.task), now or timezone.now())
    if now is None and _live_board_comes_first(draft, inputs):
        inputs = replace(inputs, final=False)  # The next sweep then queues the final build.
    content = build_content(inputs)

    def store() -> None:
        still_a_draft = Edition.objects.drafts().filter(pk=draft.pk)
        updated = still_a_draft.update(
            checked="",
            fingerprint=inputs.fingerprint,
            build=secrets.token_hex(16),
            built_at=now or timezone.now(),
            **content,
        )
        if updated:
            draft.evaluations.set([scored.evaluation for scored in inputs.scored])

    return store


def _live_board_comes_first(draft: Edition, inputs: EditionInputs) -> bool:
    """Whether a large live leaderboard lacks its last scores, which must not wait for the final results' tests."""
    task = inputs.task
    if not (inputs.final and task.is_live and len(inputs.scored) > MOST_RUNS_LIVE):
        return False
    return draft.evaluations.count() < len(inputs.scored) and not task.editions.published().exists()


# Resampling a million documents takes many minutes.
BUILD_SECONDS = 3 * settings.JOB_SECONDS
# Queued messages hold this path, so it must stay importable.
BUILDING = JobKind("submissions.services.results.BUILDING", Edition, _build, lane=Lane.RESULTS, seconds=BUILD_SECONDS)


def prepare_editions(now: datetime) -> None:
    """Bring the results of every closed or live task up to date. This is a step of the worker's sweep.

    One query gives each task's signs of change. Only a task whose signs differ from the last sweep's is looked at.
    """
    for task in _tasks_with_signs().all():
        is_closed = now >= last_deadline(task)
        if not is_closed and not task.is_live:
            continue
        # Transactions can commit out of the order of their ids, so each minute also counts as a change.
        minute = now.timestamp() // 60
        is_settled = task.settled_until is None or task.settled_until >= last_deadline(task)
        clock = (is_closed, is_settled, results_are_due(task, now), minute)
        signs = (task.last_audit_id, task.last_evaluation_id, task.pending_count, task.edition_work, clock)
        signs_hash = hashlib.sha256(repr(signs).encode()).hexdigest()
        if signs_hash == task.last_signs_hash:
            continue
        try:
            if not _follow_live_scoring(task, now):
                _prepare(task, now, signs_hash)
        except Exception:
            logger.exception("The results of task %s could not be prepared; the others go on.", task.pk)


@cache  # Putting this query together takes longer than running it.
def _tasks_with_signs() -> QuerySet[Any]:
    """Return the query for the tasks that have runs, with their signs of change. Run it with `.all()`."""
    newest_edition = Edition.objects.filter(task=OuterRef("pk")).order_by("-pk")
    newest_audit_entry = AuditEntry.objects.filter(challenge=OuterRef("challenge")).order_by("-pk")
    newest_evaluation = Evaluation.objects.filter(run__task=OuterRef("pk")).order_by("-pk")
    is_pending = Q(status=Run.Status.RECEIVED) | Q(work__in=UNDER_WAY)
    pending_runs = Run.objects.filter(is_pending, task=OuterRef("pk")).order_by()
    slowest_inbox = Inbox.objects.order_by("settled_until")
    tasks_with_runs = Task.objects.exclude(first_run_at=None).select_related("challenge", "due", "results")
    return tasks_with_runs.prefetch_related("extensions").annotate(
        last_signs_hash=Subquery(newest_edition.values("checked")[:1]),
        edition_work=Subquery(newest_edition.values("work")[:1]),
        last_audit_id=Subquery(newest_audit_entry.values("pk")[:1]),
        last_evaluation_id=Subquery(newest_evaluation.values("pk")[:1]),
        pending_count=Subquery(pending_runs.values("task").annotate(runs=Count("pk")).values("runs")),
        settled_until=Subquery(slowest_inbox.values("settled_until")[:1]),
    )


def _follow_live_scoring(task: Task, now: datetime) -> bool:
    """Have a live task's first draft built again if it lacks a score, and return whether a build is now under way.

    That is all there is to do in a rush. Unlike `_prepare`, it does not read every run while uploads wait for the lock.
    """
    if not task.is_live:
        return False
    draft = task.editions.without_content().first()
    if draft is None or draft.number is not None or draft.work == Job.Work.FAILED or mixes_scorers(task):
        return False
    if draft.work not in UNDER_WAY:
        scored = eligible_runs(task).exclude(evaluation=None)
        if not scored.exclude(evaluation__in=draft.evaluations.values("pk")).exists():
            return False
        with transaction.atomic():
            BUILDING.enqueue(draft, now)
    if results_are_due(task, now):
        _report_failures(task, draft, None, now)
    return True


def _prepare(task: Task, now: datetime, signs_hash: str = "") -> None:
    """Publish and announce what is due, update the draft, and note `signs_hash` for the next sweep."""
    publish_if_due(task, now)
    with transaction.atomic():
        lock_challenge(task.challenge)
        task = reload_task(task)
        inputs = EditionInputs.of(task, now)
        latest = task.editions.without_content().published().last()
        if latest:
            announce(latest, now)
        if mixes_scorers(task):
            correct_mixed_scores(task, now)
        draft = _update_draft(inputs, latest, now)
        if latest or results_are_due(task, now):
            _report_failures(task, draft, latest, now)
        if newest := task.editions.without_content().last():
            Edition.objects.filter(pk=newest.pk).update(checked=signs_hash)


def _update_draft(inputs: EditionInputs, latest: Edition | None, now: datetime) -> Edition | None:
    """Return the task's draft, queued for building if it is out of date; or None if `latest` is still right."""
    task = inputs.task
    drafts = task.editions.without_content().drafts()
    if latest and not inputs.call_for_correction_of(latest):
        drafts.exclude(work__in=UNDER_WAY).delete()
        return None
    draft = drafts.first() or task.editions.create(created_at=now)
    is_out_of_date = draft.fingerprint != inputs.fingerprint
    if is_out_of_date and (inputs.final or (task.is_live and not mixes_scorers(task))):
        _queue_build(draft, inputs, now)
    elif latest and inputs.final:
        tell_organizers(task, f"correction:{latest.number}", "results_changed", now)
    return draft


def _queue_build(draft: Edition, inputs: EditionInputs, now: datetime) -> None:
    """Queue the draft's build, unless one is under way or has failed on these very inputs."""
    failed_on_these_inputs = draft.work == Job.Work.FAILED and draft.wanted == inputs.fingerprint
    if draft.work in UNDER_WAY or failed_on_these_inputs:
        return
    Edition.objects.filter(pk=draft.pk).update(wanted=inputs.fingerprint)
    BUILDING.enqueue(draft, now)


def _report_failures(task: Task, draft: Edition | None, latest: Edition | None, now: datetime) -> None:
    """Tell the organizers if a failed scoring, a failed build or a mixture of scorers holds the next edition back."""
    scoring_failed = runs_awaiting_score(task).filter(work=Job.Work.FAILED).exists()
    build_failed = draft is not None and draft.work == Job.Work.FAILED
    if scoring_failed or build_failed or mixes_scorers(task):
        latest_number = latest.number if latest else 0
        tell_organizers(task, f"held:{latest_number}", "results_held", now)


def prepare_now(task: Task, now: datetime) -> None:
    """Do all that the worker would do for the task's results as of `now`, in this process."""
    _prepare(task, now)
    draft = task.editions.without_content().drafts().filter(work=Job.Work.QUEUED).first()
    if draft is None:
        return
    store = _build(draft, now)
    with transaction.atomic():
        Edition.objects.filter(pk=draft.pk).update(work=Job.Work.DONE, held_until=None)
        store()
    _prepare(task, now)


@transaction.atomic
def rebuild(actor: User | None, task: Task, now: datetime) -> None:
    """Try again to build a draft that failed."""
    lock_as_organizer(actor, task.challenge)
    draft = task.editions.without_content().drafts().filter(work=Job.Work.FAILED).first()
    if draft is None:
        raise Conflict("not_failed", "The preparation of these results has not failed.")
    BUILDING.enqueue(draft, now)
    record(task.challenge, actor, "results retried", draft, now)
