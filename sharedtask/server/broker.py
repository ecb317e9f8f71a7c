"""Takes django-q2's messages from the database, each only when its lane has room, and adds the sweep."""

import multiprocessing
import time
import uuid
from multiprocessing.sharedctypes import RawValue
from multiprocessing.synchronize import Semaphore
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, connections
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.conf import Conf
from django_q.queues import Queue
from django_q.signing import SignedPackage

from challenge.services.lanes import Lane
from sharedtask.server.child import Heartbeat

SWEEP_FUNCTION = "submissions.services.sweep.sweep"
SWEEP_TIMEOUT_SECONDS = 120
SWEEP_ID = -1  # No stored message has it.


class LaneQueue(Queue):
    """The tasks that wait for one lane's workers. Taking one releases `room_made`."""

    def __init__(self, room_made: Semaphore) -> None:
        super().__init__(maxsize=Conf.QUEUE_LIMIT)
        self.room_made = room_made

    def __getstate__(self) -> tuple[Any, ...]:
        return super().__getstate__(), self.room_made

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        inherited, self.room_made = state
        super().__setstate__(inherited)

    def get(self) -> Any:
        task = super().get()
        self.room_made.release()
        return task


class LaneQueues:
    """A queue for each lane's workers, with room for one task. To django-q2's pusher they look like one queue."""

    def __init__(self) -> None:
        self.room_made = multiprocessing.Semaphore(0)
        self.by_lane = {lane: LaneQueue(self.room_made) for lane in Lane}

    def put(self, task: dict[str, Any]) -> None:
        lane = Lane(task.get("group", Lane.MAIN.value))
        self.by_lane[lane].put(task)

    def keys_with_room(self) -> list[str]:
        return [lane.value for lane, queue in self.by_lane.items() if not queue.full()]

    def wait_for_room(self, seconds: float) -> None:
        """Wait until a worker has taken a task, but no longer than this. Each task that is taken ends one wait."""
        self.room_made.acquire(timeout=seconds)


def _sweep_message() -> str:
    """A message in django-q2's own form that has a worker run the sweep."""
    task = {
        "id": uuid.uuid4().hex,
        "name": "round",
        "func": SWEEP_FUNCTION,
        "args": (),
        "kwargs": {},
        "group": Lane.SWEEP.value,
        "ack_failure": True,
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
        self.queues = LaneQueues()
        self.sweep_ended = Heartbeat()
        self.sweep_running = RawValue("b", False)
        self.is_first_sweep = True

    def __getstate__(self) -> tuple[Any, ...]:
        return super().__getstate__(), self.queues, self.sweep_ended, self.sweep_running, self.is_first_sweep

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        inherited, self.queues, self.sweep_ended, self.sweep_running, self.is_first_sweep = state
        super().__setstate__(inherited)

    def dequeue(self) -> list[tuple[int, str]]:
        """The next message as [(id, payload)], or [] if none waits for a lane that has room."""
        if self._sweep_is_due():
            self.is_first_sweep = False
            self.sweep_running.value = True
            return [(SWEEP_ID, _sweep_message())]
        self.queues.wait_for_room(Conf.POLL)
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

    def _claim_oldest(self) -> list[tuple[int, str]]:
        """Remove and return the oldest message whose lane has room, unless another cluster takes it first.

        It need not be kept until its task has ended. If that is lost, the sweep finds the job's row and wakes it.
        """
        keys = self.queues.keys_with_room()
        if not keys:
            return []
        # In plain SQL, since the ORM would take several times as long, for every job and ten times a second.
        places = ", ".join(["%s"] * len(keys))
        waiting = f'SELECT id, payload FROM django_q_ormq WHERE "key" IN ({places}) AND "lock" < %s'
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        connection.close_if_unusable_or_obsolete()
        with connection.cursor() as cursor:
            cursor.execute(f"{waiting} ORDER BY id LIMIT 1", [*keys, now])
            oldest: list[tuple[int, str]] = cursor.fetchall()
            if not oldest:
                return []
            [(pk, _payload)] = oldest
            cursor.execute("DELETE FROM django_q_ormq WHERE id = %s", [pk])
            is_ours = cursor.rowcount > 0
        if not is_ours:
            self.queues.room_made.release()  # The room is still there.
            return []
        return oldest

    def acknowledge(self, task_id: int) -> None:
        """Note that a message's task has ended, well or not."""
        if task_id == SWEEP_ID:
            self.sweep_ended.beat()
            self.sweep_running.value = False

    def set_stat(self, *status: object) -> None:
        """Do nothing. django-q2 would write its status to the cache, but the heartbeat already shows that it lives."""
