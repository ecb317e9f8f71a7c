"""Threads that work for many teams, so that one team delays only itself."""

import heapq
import itertools
import logging
import threading
from collections import deque
from collections.abc import Callable, Hashable

logger = logging.getLogger(__name__)
Work = Callable[[], None]


class FairPool:
    """Threads that take work in the order in which it was added, but only one piece of each owner's at a time."""

    def __init__(self, name: str, threads: int) -> None:
        self._changed = threading.Condition()
        self._numbers = itertools.count()
        # An owner is listed while any of its work waits or runs. The piece that runs stays first in its queue.
        self._queues: dict[Hashable, deque[tuple[int, Work]]] = {}
        self._ready: list[tuple[int, Hashable]] = []  # A heap of the owners that have nothing running.
        #: Set while no work waits for a thread. Work that waits for its owner's earlier work does not count.
        self.caught_up = threading.Event()
        self.caught_up.set()
        for _ in range(threads):
            threading.Thread(target=self._run, name=name, daemon=True).start()

    def add(self, owner: Hashable, work: Work) -> None:
        with self._changed:
            queue = self._queues.setdefault(owner, deque())
            queue.append((next(self._numbers), work))
            if len(queue) == 1:
                self._offer(owner)

    def _offer(self, owner: Hashable) -> None:
        number, _ = self._queues[owner][0]
        heapq.heappush(self._ready, (number, owner))
        self.caught_up.clear()
        self._changed.notify()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._ready)
                _, owner = heapq.heappop(self._ready)
                if not self._ready:
                    self.caught_up.set()
                _, work = self._queues[owner][0]
            try:
                work()
            except Exception:
                logger.exception("A piece of work in the pool “%s” failed.", threading.current_thread().name)
            with self._changed:
                self._queues[owner].popleft()
                if self._queues[owner]:
                    self._offer(owner)
                else:
                    del self._queues[owner]
