"""Runs background work so that it survives repeated messages, lost messages and killed workers.

A job is a row (`challenge.models.Job`). `JobKind.enqueue` marks it as queued and sends a message. The worker that gets
the message takes a `Lease` on the row, does the work, and marks it done. `JobKind.recover` picks up the rest.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.models import OrmQ
from django_q.tasks import async_task

from challenge.models import Job
from challenge.outages import outage_behind
from challenge.services.heartbeats import record_heartbeat
from challenge.services.lanes import Lane

logger = logging.getLogger(__name__)
J = TypeVar("J", bound=Job)
OUTAGE_PAUSE = timedelta(seconds=2)  # How long a job waits after an outage has stopped it.
RECOVERED_AT_ONCE = 50  # The most jobs that one call of `recover` wakes.


class JobFailure(Exception):
    """A failure whose message is fit for organizers to read."""


class PermanentFailure(JobFailure):
    """A failure that another try would only repeat, so the job gets none."""


class Lease(Generic[J]):
    """A worker's hold on one job. It is short and renewed during the work, so a killed worker's job is soon free.

    The worker holds the job for as long as the row's `held_until` equals this lease's `until`. Whoever takes over or
    requeues the job writes another instant there.
    """

    def __init__(self, job: QuerySet[J]) -> None:
        self.job = job
        self.until = self._next_end()

    @staticmethod
    def _next_end() -> datetime:
        return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)

    @property
    def held(self) -> QuerySet[J]:
        """The job if this lease still holds it, or else no rows. Updating through this cannot undo a takeover."""
        return self.job.filter(work=Job.Work.RUNNING, held_until=self.until)

    def take(self) -> bool:
        """Mark the job as running under this lease, and return whether that worked. It must be queued and due."""
        waiting = self.job.filter(work=Job.Work.QUEUED, held_until__lte=timezone.now())
        # The attempt is counted before the work, so a job that kills its worker still runs out of tries.
        return bool(waiting.update(work=Job.Work.RUNNING, held_until=self.until, attempts=F("attempts") + 1))

    @contextmanager
    def renewing(self) -> Iterator[None]:
        """Keep renewing the lease, from another thread, for the length of the block."""
        if connection.in_atomic_block:  # No other connection can see the job, to renew its lease or to take it.
            yield
            return
        done = threading.Event()
        renewer = threading.Thread(target=self._renew_until, args=[done], daemon=True)
        renewer.start()
        try:
            yield
        finally:
            done.set()
            renewer.join()

    def _renew_until(self, done: threading.Event) -> None:
        while not done.wait(settings.JOB_LEASE_SECONDS / 4):
            with suppress(DatabaseError):
                until = self._next_end()
                if self.held.update(held_until=until):
                    self.until = until
                record_heartbeat(timezone.now())
            connection.close()


@dataclass(frozen=True)
class JobKind(Generic[J]):
    """One kind of background work, such as sending mail, on the rows of one model.

    `path` is where this object can be imported from. Stored messages hold it, so it must never change.

    `perform` does the slow part outside any transaction, and returns a function that writes the result. That is called
    in the transaction that marks the job done, and only if this worker still holds the job.

    A job that fails is tried up to `tries` times in all, after pauses that double from `first_pause`. A try may
    take `seconds`, or else JOB_SECONDS. The rows that `related` names are read in one query with the job's.
    """

    path: str
    model: type[J]
    perform: Callable[[J], Callable[[], None]]
    tries: int = 3
    first_pause: timedelta = timedelta(seconds=2)
    lane: Lane = Lane.MAIN
    seconds: int | None = None
    related: tuple[str, ...] = ()

    @property
    def rows(self) -> QuerySet[J]:
        return self.model._default_manager.all()

    def enqueue(self, job: J, now: datetime) -> None:
        """Queue the job afresh and wake a worker. Call inside the transaction that makes the work necessary."""
        job.work = Job.Work.QUEUED
        job.attempts = 0
        job.held_until = now
        job.error = ""
        job.save(update_fields=["work", "attempts", "held_until", "error"])
        self.wake(job.pk)

    def run(self, pk: int) -> None:
        """Do one job, unless it is not due or another worker has it. A failure is stored on the row, not raised."""
        lease = Lease(self.rows.filter(pk=pk))
        if not lease.take():
            return
        rows = self.rows.select_related(*self.related) if self.related else self.rows
        job = rows.get(pk=pk)
        try:
            with lease.renewing():
                write = self.perform(job)
            with transaction.atomic():
                still_held = lease.held.update(work=Job.Work.DONE, held_until=None, error="")
                if still_held:
                    write()
        except Exception as error:
            self._handle_failure(job, lease.held, error)

    def _handle_failure(self, job: J, held: QuerySet[J], error: Exception) -> None:
        """Log a failed try, and queue the job again or give it up. A passing outage does not use up a try."""
        name = f"{self.model.__name__} {job.pk}"
        if not connection.in_atomic_block:
            connection.close_if_unusable_or_obsolete()
        outage = outage_behind(error)
        if outage and outage.passes:
            logger.warning("%s has to wait. %s", name, outage.cause)
            retry_at = timezone.now() + OUTAGE_PAUSE
            held.update(work=Job.Work.QUEUED, attempts=F("attempts") - 1, held_until=retry_at, error=outage.cause)
            return
        # Other messages may quote a note, so only their type is stored.
        expected = isinstance(error, JobFailure)
        cause = str(error) if expected else f"Unexpected {type(error).__name__}."
        if outage:
            cause = outage.cause
        logger.warning("%s failed on try %s of %s.", name, job.attempts, self.tries, exc_info=not expected)
        if isinstance(error, PermanentFailure):
            held.update(work=Job.Work.FAILED, held_until=None, error=cause)
            return
        pause = self.first_pause * 2 ** (job.attempts - 1)
        self._retry_or_fail(held, cause, timezone.now() + pause)

    def recover(self, now: datetime) -> None:
        """Take back expired leases, and wake jobs that wait for a retry or whose message was lost."""
        overdue = self.rows.filter(work__in=[Job.Work.QUEUED, Job.Work.RUNNING], held_until__lte=now)
        if not overdue.exists():
            return
        expired = self.rows.filter(work=Job.Work.RUNNING, held_until__lt=now)
        if expired.exists():
            self._retry_or_fail(expired, "The worker stopped before it had finished.", now)
        due = self.rows.filter(work=Job.Work.QUEUED, held_until__lte=now).order_by("attempts", "pk")
        waiting_messages = OrmQ.objects.filter(key=self.lane.value, lock__lte=now).count()
        if waiting_messages > 1:
            return  # Behind a backlog, more messages would only repeat those that are waiting.
        for pk in due.values_list("pk", flat=True)[:RECOVERED_AT_ONCE]:
            self.wake(pk)

    def _retry_or_fail(self, jobs: QuerySet[J], cause: str, retry_at: datetime) -> None:
        """Mark those of the running jobs that have had all their tries as failed, and queue the others again."""
        jobs.filter(attempts__gte=self.tries).update(work=Job.Work.FAILED, held_until=None, error=cause)
        # `jobs` selects running jobs, so it no longer includes those that have just failed.
        jobs.update(work=Job.Work.QUEUED, held_until=retry_at, error=cause)

    def wake(self, pk: int) -> None:
        """Send a worker the message that a queued job waits."""
        # `cluster` becomes the stored message's key, and `group` stays with the task once it has been read.
        options = {
            "cluster": self.lane.value,
            "group": self.lane.value,
            "timeout": self.seconds or settings.JOB_SECONDS,
        }
        async_task("challenge.services.jobs.run_job", self.path, pk, q_options=options)


def run_job(path: str, pk: int) -> None:
    """Run one job of the `JobKind` at `path`. Stored queue messages name this function, so it must stay here."""
    kind: JobKind[Any] = import_string(path)
    kind.run(pk)
