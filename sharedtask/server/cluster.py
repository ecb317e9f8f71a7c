"""The django-q2 cluster, as a child of the supervisor.

Its processes share queues whose locks a killed process keeps for ever. So after any sudden death the whole cluster
ends, and the supervisor starts a new one. Nothing is lost with it: a job's row is the truth, and the sweep wakes it.
"""

import logging
import signal
import time
import uuid
from contextlib import suppress
from multiprocessing.sharedctypes import RawValue
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connections
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.cluster import Sentinel
from django_q.conf import Conf
from django_q.signals import post_execute
from django_q.signing import SignedPackage

from sharedtask.server.child import ChildControl, Heartbeat

logger = logging.getLogger(__name__)
SWEEP_FUNCTION = "submissions.services.sweep.sweep"
SWEEP_TIMEOUT_SECONDS = 120
POLL_SECONDS = 0.1
RECYCLED = -2  # A worker's timer, after it has retired in good order. While it works, the timer is positive.


def _sweep_message() -> str:
    """A message in django-q2's own form that has a worker run the sweep."""
    task = {
        "id": uuid.uuid4().hex,
        "name": "round",
        "func": SWEEP_FUNCTION,
        "args": (),
        "kwargs": {},
        "started": timezone.now(),
        "timeout": SWEEP_TIMEOUT_SECONDS,
    }
    return str(SignedPackage.dumps(task))


class SweepingBroker(ORM):
    """django-q2's database queue, with the sweep slipped in ahead of it whenever one is due.

    The sweep is never stored, so it cannot pile up or wait behind a backlog, and each cluster gets its own.
    """

    def __init__(self) -> None:
        super().__init__(list_key=Conf.CLUSTER_NAME)
        self.sweep_ended = Heartbeat()
        self.sweep_running = RawValue("b", False)
        self.is_first_sweep = True
        post_execute.connect(self._on_task_end)

    def _on_task_end(self, task: dict[str, Any], **signal: object) -> None:
        if task["func"] == SWEEP_FUNCTION:
            self.sweep_ended.beat()
            self.sweep_running.value = False

    def dequeue(self) -> list[tuple[int | None, str]]:
        """The next message as [(id, payload)], or [] if none waits. The sweep's message has no id."""
        if self._sweep_is_due():
            self.is_first_sweep = False
            self.sweep_running.value = True
            return [(None, _sweep_message())]
        try:
            return self._claim_oldest()
        except DatabaseError:  # The sweep reports it.
            connections.close_all()
            time.sleep(1)
            return []

    def _sweep_is_due(self) -> bool:
        if self.is_first_sweep:
            return True
        return not self.sweep_running.value and self.sweep_ended.age >= settings.ROUND_SECONDS

    def _claim_oldest(self) -> list[tuple[int | None, str]]:
        """Lock and return the oldest waiting message, unless another cluster takes it first."""
        waiting = self.get_connection().filter(key=self.list_key, lock__lt=timezone.now())
        message = waiting.order_by("pk").first()
        if message is None:
            time.sleep(Conf.POLL)
        elif waiting.filter(pk=message.pk).update(lock=self.timeout(message)):
            return [(message.pk, message.payload)]
        return []

    def acknowledge(self, task_id: int) -> None:
        with suppress(DatabaseError):  # The message comes again, and finds its job done.
            super().acknowledge(task_id)

    def set_stat(self, *status: object) -> None:
        """Do nothing. django-q2 would write its status to the cache, but the heartbeat already shows that it lives."""


class Cluster(Sentinel):
    """django-q2's sentinel, which starts the workers, changed to report to the supervisor and to end on any death."""

    def __init__(self, control: ChildControl, workers: int) -> None:
        broker = SweepingBroker()
        super().__init__(stop_event=None, start_event=None, cluster_id=uuid.uuid4(), broker=broker, start=False)
        self.control = control
        self.pool_size = workers
        signal.signal(signal.SIGTERM, control.stop)

    def status(self) -> str:
        return str(Conf.WORKING)

    def guard(self) -> None:
        """Watch the processes until one fails or a stop is requested. django-q2 calls this once they have started."""
        while not self.control.stopping and self._check_processes():
            # A sweep passes through every part of the cluster. A busy worker is under its own time limit.
            swept_lately = self.broker.sweep_ended.age < 2 * settings.ROUND_SECONDS
            if self._any_worker_busy() or swept_lately:
                self.control.heartbeat.beat()
            time.sleep(POLL_SECONDS)
        self._let_jobs_finish()

    def _check_processes(self) -> bool:
        """Replace the workers that have retired, and return whether every process of the cluster is well."""
        for worker in list(self.pool):
            timer = worker.timer.get_obj()
            if not worker.is_alive() and timer.value == RECYCLED:
                self.reincarnate(worker)
            elif not worker.is_alive():
                logger.error("Worker %s ended with status %s.", worker.pid, worker.exitcode)
                return False
            elif self._count_down(worker) == 0:
                logger.error("Worker %s has overrun its time limit.", worker.pid)
                worker.kill()
                return False
        return bool(self.monitor.is_alive() and self.pusher.is_alive())

    def _count_down(self, worker: Any) -> float:
        """Take one poll's time off a busy worker's timer, and return the seconds left.

        At 0 its own alarm has failed to end the task. An idle worker's timer is negative, and stays as it is.
        """
        with worker.timer.get_lock():
            timer = worker.timer.get_obj()
            if timer.value > 0:
                timer.value = max(0, timer.value - POLL_SECONDS)
            return float(timer.value)

    def _any_worker_busy(self) -> bool:
        return any(worker.is_alive() and worker.timer.get_obj().value > 0 for worker in self.pool)

    def _let_jobs_finish(self) -> None:
        """Stop taking messages, and give the jobs under way up to STOP_SECONDS."""
        self.event_out.set()
        deadline = time.monotonic() + settings.STOP_SECONDS
        time.sleep(2 * Conf.POLL)  # A message already on its way reaches its worker.
        while self._any_worker_busy() and time.monotonic() < deadline:
            self.control.heartbeat.beat()
            time.sleep(POLL_SECONDS)


def run_cluster(control: ChildControl, workers: int) -> None:
    """The main function of the cluster's process."""
    Cluster(control, workers).start()
