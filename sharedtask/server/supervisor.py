"""Keeps child processes running, and takes them along when it ends, however it ends.

Each child leads a process group of its own, so that it can be killed with everything it started, and so that Ctrl-C
reaches the supervisor alone. The supervisor never waits for the database or storage.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import NoReturn

from django.conf import settings
from django.db import connections

from sharedtask.server.child import MAX_RESTART_DELAY, Child, ChildControl
from sharedtask.server.process import SiteProcess

logger = logging.getLogger(__name__)
STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
POLL_SECONDS = 0.05


class Supervisor:
    """Starts the children, restarts those that end or hang, and stops them all on a signal."""

    def __init__(self, children: Sequence[Child]) -> None:
        self.children = children
        self.stop_requests = 0
        # The lifeline is a pipe whose writing end only the supervisor holds, so it closes exactly when that dies.
        self.lifeline_reader, self.lifeline_writer = multiprocessing.Pipe(duplex=False)

    def run(self, on_started: Callable[[], None]) -> None:
        """Supervise until a signal asks for a stop. `on_started` is called once the children have been started."""
        multiprocessing.set_start_method(settings.START_METHOD, force=True)
        connections.close_all()  # A connection must not be shared across a fork.
        for stop_signal in STOP_SIGNALS:
            under_nohup = stop_signal == signal.SIGHUP and signal.getsignal(stop_signal) == signal.SIG_IGN
            if not under_nohup:
                signal.signal(stop_signal, self._request_stop)
        try:
            self._check_children()
            on_started()
            while not self.stop_requests:
                self._check_children()
                time.sleep(POLL_SECONDS)
        finally:
            self._stop_all()

    def _request_stop(self, *signal_and_frame: object) -> None:
        self.stop_requests += 1

    def _check_children(self) -> None:
        """Start each child that is due, notice each that has ended, and kill each that has hung."""
        for child in self.children:
            now = time.monotonic()
            if child.process is None:
                if now >= child.start_after:
                    self._start(child)
            elif child.has_ended():
                child.schedule_restart(now)
                logger.warning("%s has ended, and is being started again.", child.name)
            elif child.control.heartbeat.age > settings.HANG_SECONDS:
                logger.error("%s has hung for %s seconds, and is being killed.", child.name, settings.HANG_SECONDS)
                child.control.heartbeat.beat()
                child.kill()

    def _start(self, child: Child) -> None:
        """Start the child. If that fails, it is tried again after the longest delay."""
        child.control = ChildControl()
        child.started_at = time.monotonic()
        process = SiteProcess(_run_as_child, child, self.lifeline_reader, self.lifeline_writer)
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)  # Until the child has handlers of its own.
        try:
            process.start()
            child.process = process
            logger.info("%s started as process %s.", child.name, process.pid)
        except OSError as error:
            logger.error("%s could not be started: %s", child.name, error.strerror)
            child.start_after = child.started_at + MAX_RESTART_DELAY
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)

    def _stop_all(self) -> None:
        """Ask the children to stop, and kill those that take more than STOP_SECONDS. A second signal ends the wait."""
        for child in self.children:
            if child.process:
                child.process.terminate()
        deadline = time.monotonic() + settings.STOP_SECONDS + 1
        while True:
            running = [child for child in self.children if not child.has_ended()]
            if not running:
                return
            if self.stop_requests > 1 or time.monotonic() > deadline:
                for child in running:
                    child.kill()
            time.sleep(POLL_SECONDS)


def _run_as_child(child: Child, lifeline_reader: Connection, lifeline_writer: Connection) -> NoReturn:
    """A child's entry point: leave the supervisor's group, run the child's `main`, and exit."""
    status = 1
    try:
        os.setpgid(0, 0)
        lifeline_writer.close()
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # The group is in the terminal's background, and logs.
        for stop_signal in STOP_SIGNALS:
            signal.signal(stop_signal, child.control.stop)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        _watch_lifeline(lifeline_reader)
        os.register_at_fork(after_in_child=partial(_watch_lifeline, lifeline_reader))
        child.main(child.control)
        status = 0
    except BaseException:
        logger.exception("%s failed.", child.name)
    finally:
        _flush_output()
        os._exit(status)


def _watch_lifeline(lifeline_reader: Connection) -> None:
    """Start a thread that kills this process's whole group as soon as the supervisor has died."""

    def end_with_the_supervisor() -> None:
        with suppress(OSError):
            os.read(lifeline_reader.fileno(), 1)
            os.killpg(0, signal.SIGKILL)

    threading.Thread(target=end_with_the_supervisor, name="lifeline", daemon=True).start()


def _flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
