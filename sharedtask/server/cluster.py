"""The django-q2 cluster, as a child of the supervisor.

Its processes share queues whose locks a killed process keeps for ever. So after any sudden death the whole cluster
ends, and the supervisor starts a new one. Nothing is lost with it: a job's row is the truth, and the sweep wakes it.
"""

import logging
import multiprocessing
import signal
import time
import uuid
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import connections
from django_q.cluster import Sentinel
from django_q.conf import Conf
from django_q.worker import worker as run_worker

from challenge.services.lanes import Lane
from sharedtask.server.broker import SweepingBroker
from sharedtask.server.child import ChildControl
from sharedtask.server.priority import lower_priority
from sharedtask.server.process import SiteProcess

logger = logging.getLogger(__name__)
POLL_SECONDS = 0.1
IDLE = -1  # A worker's timer. While it works, the timer is positive.
RECYCLED = -2  # Its timer after it has retired in good order.
# The other lanes keep their priority, since a live leaderboard must keep up with whatever is scored.
YIELDING_LANES = (Lane.MAIN, Lane.MAIL)


class Worker(SiteProcess):
    """One of django-q2's workers, which takes the tasks of one lane."""

    def __init__(self, lane: Lane, tasks: Any, results: Any) -> None:
        self.lane = lane
        self.timer = multiprocessing.Value("f", IDLE)
        super().__init__(run_worker, tasks, results, self.timer, Conf.TIMEOUT)

    def run(self) -> None:
        if self.lane in YIELDING_LANES:
            lower_priority()
        super().run()


class Cluster(Sentinel):
    """django-q2's sentinel, changed to keep lanes, to report to the supervisor and to end on any death.

    The main lane has `workers` workers, and each other lane has one.
    """

    def __init__(self, control: ChildControl, workers: int) -> None:
        broker = SweepingBroker()
        super().__init__(stop_event=None, start_event=None, cluster_id=uuid.uuid4(), broker=broker, start=False)
        self.control = control
        self.pool_size = workers
        self.task_queue = broker.queues
        signal.signal(signal.SIGTERM, control.stop)

    def spawn_cluster(self) -> None:
        """Start the workers, the monitor that takes their results, and the pusher that feeds them."""
        for lane in Lane:
            workers = self.pool_size if lane == Lane.MAIN else 1
            for _ in range(workers):
                self._start_worker(lane)
        self.monitor = self.spawn_monitor()
        self.pusher = self.spawn_pusher()

    def spawn_process(self, target: Callable[..., object], *args: Any) -> SiteProcess:
        process = SiteProcess(target, *args)
        process.start()
        return process

    def _start_worker(self, lane: Lane) -> None:
        connections.close_all()  # A connection must not be shared across a fork.
        worker = Worker(lane, self.task_queue.by_lane[lane], self.result_queue)
        worker.start()
        self.pool.append(worker)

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
                self.pool.remove(worker)
                self._start_worker(worker.lane)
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
