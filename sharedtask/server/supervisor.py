"""Keeps child processes running, and takes them along when it ends, however it ends.

Each child leads a process group of its own, so that it can be killed with everything it started, and so that Ctrl-C
reaches the supervisor alone. The supervisor never waits for the database or storage.
"""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.sharedctypes import RawValue
from typing import NoReturn

from django.conf import settings
from django.db import connections

logger = logging.getLogger(__name__)
STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
LOOK_EVERY = 0.05
LONGEST_PAUSE = 10


class Pulse:
    """When something last happened, shared between processes without a lock that a killed one could keep."""

    def __init__(self) -> None:
        self._at = RawValue("d", time.monotonic())

    def beat(self) -> None:
        self._at.value = time.monotonic()

    @property
    def age(self) -> float:
        return time.monotonic() - float(self._at.value)


class Duty:
    """What a child is handed: it beats `pulse` while it is well, and finishes up once `stopping` is true."""

    def __init__(self) -> None:
        self.pulse = Pulse()
        self.stopping = False

    def stop(self, *signal_and_frame: object) -> None:
        self.stopping = True


@dataclass
class Child:
    name: str
    main: Callable[[Duty], None]
    pid: int = 0
    duty: Duty = field(default_factory=Duty)
    started_at: float = 0
    start_after: float = 0
    pause: float = 0

    def has_ended(self) -> bool:
        if self.pid and os.waitpid(self.pid, os.WNOHANG)[0]:
            self.kill()  # Whatever it left behind.
            self.pid = 0
        return not self.pid

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)


class Supervisor:
    def __init__(self, children: Sequence[Child]) -> None:
        self.children = children
        self.stop_requests = 0
        # Only the supervisor holds the writing end, so the pipe closes exactly when it dies.
        self.lifeline, self.lifeline_held = os.pipe()

    def run(self, announce: Callable[[], None]) -> None:
        connections.close_all()  # A connection must not be shared across a fork.
        for number in STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                signal.signal(number, self._request_stop)
        try:
            self._look_after_all()
            announce()
            while not self.stop_requests:
                self._look_after_all()
                time.sleep(LOOK_EVERY)
        finally:
            self._stop_all()

    def _request_stop(self, *signal_and_frame: object) -> None:
        self.stop_requests += 1

    def _look_after_all(self) -> None:
        for child in self.children:
            now = time.monotonic()
            if not child.pid:
                if now >= child.start_after:
                    self._start(child)
            elif child.has_ended():
                # One that keeps dying young is started ever more slowly.
                young = now - child.started_at < LONGEST_PAUSE
                child.start_after = now + (child.pause if young else 0)
                child.pause = min(LONGEST_PAUSE, child.pause * 2 or 0.25) if young else 0
                logger.warning("%s has ended, and is being started again.", child.name)
            elif child.duty.pulse.age > settings.HANG_SECONDS:
                logger.error("%s has hung for %s seconds, and is being killed.", child.name, settings.HANG_SECONDS)
                child.duty.pulse.beat()
                child.kill()

    def _start(self, child: Child) -> None:
        child.duty, child.started_at = Duty(), time.monotonic()
        _flush_output()
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)  # Until the child has handlers of its own.
        try:
            child.pid = os.fork()
            if not child.pid:
                self._become(child)
            with suppress(OSError):
                os.setpgid(child.pid, child.pid)  # Both sides do it, so that it holds whichever runs first.
            logger.info("%s started as process %s.", child.name, child.pid)
        except OSError as error:
            logger.error("%s could not be started: %s", child.name, error.strerror)
            child.start_after = child.started_at + LONGEST_PAUSE
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)

    def _become(self, child: Child) -> NoReturn:
        status = 1
        try:
            os.setpgid(0, 0)
            os.close(self.lifeline_held)
            signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # The group is in the terminal's background, and logs.
            for number in STOP_SIGNALS:
                signal.signal(number, child.duty.stop)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
            self._hold_lifeline()
            os.register_at_fork(after_in_child=self._hold_lifeline)
            child.main(child.duty)
            status = 0
        except BaseException:
            logger.exception("%s failed.", child.name)
        finally:
            _flush_output()
            os._exit(status)

    def _hold_lifeline(self) -> None:
        def end_with_the_supervisor() -> None:
            with suppress(OSError):
                os.read(self.lifeline, 1)
                os.killpg(0, signal.SIGKILL)

        threading.Thread(target=end_with_the_supervisor, name="lifeline", daemon=True).start()

    def _stop_all(self) -> None:
        """Children get STOP_SECONDS to finish what they are doing. A second signal ends the wait."""
        for child in self.children:
            if child.pid:
                os.kill(child.pid, signal.SIGTERM)
        deadline = time.monotonic() + settings.STOP_SECONDS + 1
        while running := [child for child in self.children if not child.has_ended()]:
            if self.stop_requests > 1 or time.monotonic() > deadline:
                for child in running:
                    child.kill()
            time.sleep(LOOK_EVERY)


def _flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
