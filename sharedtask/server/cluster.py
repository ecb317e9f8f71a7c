"""The django-q2 cluster, as a child of the supervisor.

Its processes share queues whose locks a killed process keeps for ever. So after any sudden death the whole cluster
ends, and the supervisor starts a new one. Nothing is lost with it: a job's row is the truth, and the round wakes it.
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

from sharedtask.server.supervisor import Duty, Pulse

logger = logging.getLogger(__name__)
ROUND = "submissions.services.sweep.sweep"
ROUND_LIMIT = 120
LOOK_EVERY = 0.1
RECYCLED = -2  # A worker's timer, after it has retired in good order. While it works, the timer is positive.


class Broker(ORM):
    """The database's queue, with the worker's round slipped in ahead of it whenever one is due.

    The round is never stored, so it cannot pile up or wait behind a backlog, and each cluster gets its own.
    """

    def __init__(self) -> None:
        super().__init__(list_key=Conf.CLUSTER_NAME)
        self.round_ended = Pulse()
        self.round_under_way = RawValue("b", False)
        self.first_round = True
        post_execute.connect(self._note_end)

    def _note_end(self, task: dict[str, Any], **signal: object) -> None:
        if task["func"] == ROUND:
            self.round_ended.beat()
            self.round_under_way.value = False

    def dequeue(self) -> list[tuple[int | None, str]]:
        if self.first_round or (not self.round_under_way.value and self.round_ended.age >= settings.ROUND_SECONDS):
            self.first_round, self.round_under_way.value = False, True
            task = {"id": uuid.uuid4().hex, "name": "round", "func": ROUND, "args": (), "kwargs": {}}
            return [(None, SignedPackage.dumps(task | {"started": timezone.now(), "timeout": ROUND_LIMIT}))]
        try:
            return self._oldest()
        except DatabaseError:  # The round reports it.
            connections.close_all()
            time.sleep(1)
            return []

    def _oldest(self) -> list[tuple[int | None, str]]:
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
        """The heartbeat tells whether workers are alive, so the cluster need not write to the shared cache."""


class Cluster(Sentinel):
    def __init__(self, duty: Duty, workers: int) -> None:
        super().__init__(stop_event=None, start_event=None, cluster_id=uuid.uuid4(), broker=Broker(), start=False)
        self.duty = duty
        self.pool_size = workers
        signal.signal(signal.SIGTERM, duty.stop)

    def status(self) -> str:
        return str(Conf.WORKING)

    def guard(self) -> None:
        while not self.duty.stopping and self._is_whole():
            # A round passes through every part of the cluster. A busy worker is under its own time limit.
            if self._busy() or self.broker.round_ended.age < 2 * settings.ROUND_SECONDS:
                self.duty.pulse.beat()
            time.sleep(LOOK_EVERY)
        self._let_jobs_finish()

    def _is_whole(self) -> bool:
        for worker in list(self.pool):
            timer = worker.timer.get_obj()
            if not worker.is_alive() and timer.value == RECYCLED:
                self.reincarnate(worker)
            elif not worker.is_alive():
                logger.error("Worker %s ended with status %s.", worker.pid, worker.exitcode)
                return False
            elif self._overdue(worker):
                logger.error("Worker %s has overrun its time limit.", worker.pid)
                worker.kill()
                return False
        return bool(self.monitor.is_alive() and self.pusher.is_alive())

    def _overdue(self, worker: Any) -> bool:
        """Its own alarm should have ended the task by now. The timer is left negative whenever a task ends."""
        with worker.timer.get_lock():
            timer = worker.timer.get_obj()
            if timer.value > 0:
                timer.value = max(0, timer.value - LOOK_EVERY)
            return bool(timer.value == 0)

    def _busy(self) -> bool:
        return any(worker.is_alive() and worker.timer.get_obj().value > 0 for worker in self.pool)

    def _let_jobs_finish(self) -> None:
        self.event_out.set()
        deadline = time.monotonic() + settings.STOP_SECONDS
        time.sleep(2 * Conf.POLL)  # A message already on its way reaches its worker.
        while self._busy() and time.monotonic() < deadline:
            self.duty.pulse.beat()
            time.sleep(LOOK_EVERY)


def run_cluster(duty: Duty, workers: int) -> None:
    Cluster(duty, workers).start()
