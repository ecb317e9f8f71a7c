"""One running `submissions.scorer`: starting it, asking it within limits, and ending it."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings

from challenge.services.jobs import JobFailure

IMPORT_ROOT = Path(__file__).parents[2]


class OutOfTime(JobFailure):
    """The scorer used up the processor time that a request allowed."""


class OutOfMemory(JobFailure):
    """The scorer used up SCORER_MEMORY_BYTES."""


class ScorerProcess:
    """A scorer, for one thread at a time. After any failure it must be stopped.

    `niceness` is added to that of the process that starts it.
    """

    def __init__(self, niceness: int) -> None:
        #: When each gold or set of texts that it keeps was last used, by key, on the clock of `time.monotonic`.
        self.last_used: dict[str, float] = {}
        self.peak_bytes = 0
        # A socket, since a pipe has no timeout.
        self._socket, far_end = socket.socketpair()
        self._answers = self._socket.makefile("rb")
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "submissions.scorer"],
                stdin=far_end.fileno(),
                stdout=far_end.fileno(),
                stderr=subprocess.DEVNULL,
                cwd=IMPORT_ROOT,
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            )
        with suppress(OSError):
            own_niceness = os.getpriority(os.PRIO_PROCESS, 0)
            os.setpriority(os.PRIO_PROCESS, self._process.pid, own_niceness + niceness)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: dict[str, Any], seconds: float, cpu_seconds: float = 0) -> Any:
        """Return the result of a request. Raise `JobFailure` if the scorer fails, dies or passes a limit.

        `seconds` are by the clock. `cpu_seconds` count only the scorer's own work, and 0 sets no such limit.
        """
        limits = {"seconds": seconds, "cpu_seconds": cpu_seconds, "memory_bytes": settings.SCORER_MEMORY_BYTES}
        self._socket.settimeout(seconds)
        try:
            self._socket.sendall(json.dumps(request | limits).encode() + b"\n")
            line = self._answers.readline()
        except TimeoutError:
            raise JobFailure(f"The scorer took more than {seconds:g} seconds.") from None
        except ConnectionError:
            line = b""
        if not line.endswith(b"\n"):
            status = self._process.wait()
            if status == -signal.SIGPROF:
                raise OutOfTime(f"The scorer worked for more than {cpu_seconds:g} seconds.")
            raise JobFailure(f"The scorer ended with status {status}.")

        answer = json.loads(line)
        self.peak_bytes = answer["peak_bytes"]
        if answer.get("out_of_memory"):
            raise OutOfMemory(answer["failure"])
        if "failure" in answer:
            raise JobFailure(answer["failure"])
        return answer["result"]

    def stop(self) -> None:
        """End the process, and with it all that it keeps."""
        self._process.kill()
        self._process.wait()
        self._answers.close()
        self._socket.close()
