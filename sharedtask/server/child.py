"""A process that the supervisor keeps running, and what the two share."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.process import BaseProcess
from multiprocessing.sharedctypes import RawValue

MIN_RESTART_DELAY = 0.25
MAX_RESTART_DELAY = 10


class Heartbeat:
    """The time of the latest sign of life, in memory that processes share.

    It has no lock, since a killed process would hold that for ever.
    """

    def __init__(self) -> None:
        self._last_beat = RawValue("d", time.monotonic())

    def beat(self) -> None:
        self._last_beat.value = time.monotonic()

    @property
    def age(self) -> float:
        """The seconds since the last beat."""
        return time.monotonic() - float(self._last_beat.value)


class ChildControl:
    """A child's link to the supervisor. It beats `heartbeat` while it is well, and finishes once `stopping` is true."""

    def __init__(self) -> None:
        self.heartbeat = Heartbeat()
        self.stopping = False

    def stop(self, *signal_and_frame: object) -> None:
        """Ask the child to finish. This is its signal handler."""
        self.stopping = True


@dataclass
class Child:
    """One supervised process: the function that it runs, and its state. Times are from `time.monotonic`."""

    name: str
    main: Callable[[ChildControl], None]
    process: BaseProcess | None = None  # None while it is not running.
    control: ChildControl = field(default_factory=ChildControl)
    started_at: float = 0
    start_after: float = 0
    restart_delay: float = 0

    def has_ended(self) -> bool:
        """Whether the process is gone. If it has just ended, reap it, and kill any processes that it left behind."""
        if self.process is None:
            return True
        if self.process.is_alive():
            return False
        self.kill()
        self.process.close()
        self.process = None
        return True

    def kill(self) -> None:
        """Kill the process and everything that it started."""
        assert self.process and self.process.pid
        self.process.kill()  # It may not lead its group yet.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def schedule_restart(self, now: float) -> None:
        """Set when this child, which has ended, starts again. One that keeps ending early waits ever longer."""
        ended_early = now - self.started_at < MAX_RESTART_DELAY
        if not ended_early:
            self.start_after = now
            self.restart_delay = 0
            return
        self.start_after = now + self.restart_delay
        doubled = max(MIN_RESTART_DELAY, 2 * self.restart_delay)
        self.restart_delay = min(MAX_RESTART_DELAY, doubled)
