"""Keeps each task's draft in step with its runs."""

import hashlib
import logging
import secrets
from collections.abc import Callable
from datetime import datetime

from django.db import transaction
from django.db.models import Count, OuterRef, Q, Subquery
from django.utils import timezone

from challenge.models import AuditEntry, Job, Task, User
from challenge.policy.tasks import last_deadline
from challenge.refusals import Conflict
from challenge.services.audit import record
from challenge.services.jobs import JobKind
from challenge.services.locks import lock_as_organizer, lock_challenge
from submissions.models import Edition, Evaluation, Run
from submissions.policy.ranking import Inputs, unsettled_runs
from submissions.policy.results import results_are_due
from submissions.services.results.content import build_content
from submissions.services.results.publishing import announce, fresh, publish_if_due, tell_organizers

logger = logging.getLogger(__name__)
UNDER_WAY = (Job.Work.QUEUED, Job.Work.RUNNING)


def _build(draft: Edition, now: datetime | None = None) -> Callable[[], None]:
    inputs = Inputs.of(fresh(draft.task), now or timezone.now())
    content = build_content(inputs)

    def write() -> None:
        built = {"fingerprint": inputs.fingerprint, "build": secrets.token_hex(16), "built_at": now or timezone.now()}
        if Edition.objects.filter(pk=draft.pk, number=None).update(checked="", **built, **content):
            draft.evaluations.set([each.evaluation for each in inputs.scored])

    return write


BUILDING = JobKind("submissions.services.results.BUILDING", Edition, _build)


def prepare_editions(now: datetime) -> None:
    """The worker's step. It looks closely only at tasks where something has happened."""
    newest = Edition.objects.filter(task=OuterRef("pk")).order_by("-pk")
    pending = Run.objects.filter(Q(status=Run.Status.RECEIVED) | Q(work__in=UNDER_WAY), task=OuterRef("pk")).order_by()
    tasks = Task.objects.exclude(first_run_at=None).select_related("challenge", "due", "results")
    for task in tasks.prefetch_related("extensions").annotate(
        checked=Subquery(newest.values("checked")[:1]),
        work=Subquery(newest.values("work")[:1]),
        change=Subquery(AuditEntry.objects.filter(challenge=OuterRef("challenge")).order_by("-pk").values("pk")[:1]),
        pending=Subquery(pending.values("task").annotate(runs=Count("pk")).values("runs")),
        score=Subquery(Evaluation.objects.filter(run__task=OuterRef("pk")).order_by("-pk").values("pk")[:1]),
    ):
        closed = now >= last_deadline(task)
        # Transactions can commit out of the order of their ids, so each minute also counts as a change.
        clock = (closed, results_are_due(task, now), now.timestamp() // 60)
        signs = (task.change, task.score, task.pending, task.work, clock)
        seen = hashlib.sha256(repr(signs).encode()).hexdigest()
        if (closed or task.is_live) and seen != task.checked:
            try:
                _prepare(task, now, seen)
            except Exception:
                logger.exception("The results of task %s could not be prepared; the others go on.", task.pk)


def _prepare(task: Task, now: datetime, seen: str = "") -> None:
    publish_if_due(task, now)
    with transaction.atomic():
        lock_challenge(task.challenge)
        inputs = Inputs.of(task := fresh(task), now)
        latest = task.editions.without_content().exclude(number=None).last()
        draft = task.editions.without_content().filter(number=None).first()
        if latest:
            announce(latest, now)
        if latest and latest.fingerprint == inputs.fingerprint:
            task.editions.without_content().filter(number=None).exclude(work__in=UNDER_WAY).delete()
            draft = None
        else:
            draft = draft or task.editions.create(created_at=now)
            if draft.fingerprint != inputs.fingerprint and (inputs.final or task.is_live):
                _queue(draft, inputs, now)
            elif latest and inputs.final:
                tell_organizers(task, f"correction:{latest.number}", "results_changed", now)
        if latest or results_are_due(task, now):
            stuck = unsettled_runs(task).filter(work=Job.Work.FAILED).exists()
            if stuck or (draft and draft.work == Job.Work.FAILED):
                tell_organizers(task, f"held:{latest.number if latest else 0}", "results_held", now)
        if newest := task.editions.without_content().last():
            Edition.objects.filter(pk=newest.pk).update(checked=seen)


def _queue(draft: Edition, inputs: Inputs, now: datetime) -> None:
    failed_alike = draft.work == Job.Work.FAILED and draft.wanted == inputs.fingerprint
    if draft.work not in UNDER_WAY and not failed_alike:
        Edition.objects.filter(pk=draft.pk).update(wanted=inputs.fingerprint)
        BUILDING.enqueue(draft, now)


def prepare_now(task: Task, now: datetime) -> None:
    """All that the worker would do for the task as of `now`, in this process."""
    _prepare(task, now)
    if draft := task.editions.without_content().filter(number=None, work=Job.Work.QUEUED).first():
        write = _build(draft, now)
        with transaction.atomic():
            Edition.objects.filter(pk=draft.pk).update(work=Job.Work.DONE, held_until=None)
            write()
        _prepare(task, now)


@transaction.atomic
def rebuild(actor: User | None, task: Task, now: datetime) -> None:
    """Try again to build a draft that failed."""
    lock_as_organizer(actor, task.challenge)
    draft = task.editions.without_content().filter(number=None, work=Job.Work.FAILED).first()
    if draft is None:
        raise Conflict("not_failed", "The preparation of these results has not failed.")
    BUILDING.enqueue(draft, now)
    record(task.challenge, actor, "results retried", draft, now)
