"""Work that survives repeated messages, lost messages and killed workers."""

import logging
import socket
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

from challenge.models import Heartbeat, Job
from challenge.outages import outage_behind

logger = logging.getLogger(__name__)
J = TypeVar("J", bound=Job)
HEARTBEAT_INTERVAL = timedelta(seconds=2)
OUTAGE_PAUSE = timedelta(seconds=2)
RECOVERED_AT_ONCE = 50


class JobFailure(Exception):
    """A failure whose message is fit for organizers to read."""


class Lease(Generic[J]):
    """A worker's hold on one job. It is short and renewed during the work, so a killed worker's job is soon free.

    The instant at which it ends is also its proof: whoever takes or requeues the job writes another.
    """

    def __init__(self, job: QuerySet[J]) -> None:
        self.job = job
        self.until = self._next_end()

    @staticmethod
    def _next_end() -> datetime:
        return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)

    @property
    def held(self) -> QuerySet[J]:
        return self.job.filter(work=Job.Work.RUNNING, held_until=self.until)

    def take(self) -> bool:
        waiting = self.job.filter(work=Job.Work.QUEUED, held_until__lte=timezone.now())
        # The attempt is counted before the work, so a job that kills its worker still runs out of tries.
        return bool(waiting.update(work=Job.Work.RUNNING, held_until=self.until, attempts=F("attempts") + 1))

    @contextmanager
    def kept(self) -> Iterator[None]:
        if connection.in_atomic_block:  # No other connection can see the job, to renew its lease or to take it.
            yield
            return
        done = threading.Event()
        keeper = threading.Thread(target=self._renew_until, args=[done], daemon=True)
        keeper.start()
        try:
            yield
        finally:
            done.set()
            keeper.join()

    def _renew_until(self, done: threading.Event) -> None:
        while not done.wait(settings.JOB_LEASE_SECONDS / 4):
            with suppress(DatabaseError):
                until = self._next_end()
                if self.held.update(held_until=until):
                    self.until = until
                beat(timezone.now())
            connection.close()


@dataclass(frozen=True)
class JobKind(Generic[J]):
    """One kind of work. `path` is where this object can be imported from, which is all that a message carries.

    `perform` does the slow part outside any transaction and returns what to write. That is called in the
    transaction that marks the job done, and only if this worker still holds the job.
    """

    path: str
    model: type[J]
    perform: Callable[[J], Callable[[], None]]
    tries: int = 3
    first_pause: timedelta = timedelta(seconds=2)

    @property
    def rows(self) -> QuerySet[J]:
        return self.model._default_manager.all()

    def enqueue(self, job: J, now: datetime) -> None:
        """Call inside the transaction that makes the work necessary."""
        job.work, job.attempts, job.held_until, job.error = Job.Work.QUEUED, 0, now, ""
        job.save(update_fields=["work", "attempts", "held_until", "error"])
        self._wake(job.pk)

    def run(self, pk: int) -> None:
        lease = Lease(self.rows.filter(pk=pk))
        if not lease.take():
            return
        job = self.rows.get(pk=pk)
        try:
            with lease.kept():
                write = self.perform(job)
            with transaction.atomic():
                if lease.held.update(work=Job.Work.DONE, held_until=None, error=""):
                    write()
        except Exception as error:
            self._failed(job, lease.held, error)

    def _failed(self, job: J, held: QuerySet[J], error: Exception) -> None:
        name = f"{self.model.__name__} {job.pk}"
        if not connection.in_atomic_block:
            connection.close_if_unusable_or_obsolete()
        if outage := outage_behind(error):
            logger.warning("%s has to wait. %s", name, outage.cause)
            retry_at = timezone.now() + OUTAGE_PAUSE
            held.update(work=Job.Work.QUEUED, attempts=F("attempts") - 1, held_until=retry_at, error=outage.cause)
            return
        # Other messages may quote a note, so only their type is kept.
        expected = isinstance(error, JobFailure)
        cause = str(error) if expected else f"Unexpected {type(error).__name__}."
        logger.warning("%s failed on try %s of %s.", name, job.attempts, self.tries, exc_info=not expected)
        self._release(held, cause, timezone.now() + self.first_pause * 2 ** (job.attempts - 1))

    def recover(self, now: datetime) -> None:
        """Take back expired leases, and wake jobs that wait for a retry or whose message was lost."""
        expired = self.rows.filter(work=Job.Work.RUNNING, held_until__lt=now)
        if expired.exists():
            self._release(expired, "The worker stopped before it had finished.", now)
        due = self.rows.filter(work=Job.Work.QUEUED, held_until__lte=now).order_by("attempts", "pk")
        if OrmQ.objects.filter(lock__lte=now).count() > 1:
            return  # Behind a backlog, more messages would only repeat those that are waiting.
        for pk in due.values_list("pk", flat=True)[:RECOVERED_AT_ONCE]:
            self._wake(pk)

    def _release(self, jobs: QuerySet[J], cause: str, retry_at: datetime) -> None:
        jobs.filter(attempts__gte=self.tries).update(work=Job.Work.FAILED, held_until=None, error=cause)
        jobs.update(work=Job.Work.QUEUED, held_until=retry_at, error=cause)

    def _wake(self, pk: int) -> None:
        async_task("challenge.services.jobs.run_job", self.path, pk)


def run_job(path: str, pk: int) -> None:
    kind: JobKind[Any] = import_string(path)
    beat(timezone.now())
    kind.run(pk)


def beat(now: datetime) -> None:
    host = socket.gethostname()
    if not Heartbeat.objects.filter(host=host, at__range=(now - HEARTBEAT_INTERVAL, now)).exists():
        Heartbeat.objects.update_or_create(host=host, defaults={"at": now})


def worker_is_alive(now: datetime) -> bool:
    return Heartbeat.objects.filter(at__gte=now - timedelta(seconds=settings.WORKER_SILENCE_SECONDS)).exists()
