"""Runs an organizer's script with a time limit and without the token, and keeps the end of what it prints."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from scoring import UsageError
from sharedtask.client.judge.scores import NotScored

KEPT_OUTPUT_BYTES = 20_000
TOKEN = "SHAREDTASK_TOKEN"


def run_script(command: Sequence[str], log: Path, seconds: float, each_second: Callable[[], None]) -> None:
    """Run the command to its end, with its output in `log`. Raise `NotScored` if it fails or takes too long.

    However this ends, neither the command nor what it started is left running.
    """
    with log.open("wb") as output:
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env=_environment(),
                start_new_session=True,
            )
        except OSError as error:
            raise UsageError(f"{command[0]} cannot be started: {error.strerror}. Check what follows “--”.") from None
    deadline = time.monotonic() + seconds
    try:
        while process.poll() is None:
            if time.monotonic() > deadline:
                raise NotScored(f"The script took longer than {seconds:g} s. --timeout gives it more time.")
            each_second()
            with suppress(subprocess.TimeoutExpired):
                process.wait(min(1, seconds))
    finally:
        _kill(process)
    if process.returncode < 0:
        raise NotScored(f"The script was ended by signal {-process.returncode}. It may have run out of memory.")
    if process.returncode:
        raise NotScored(f"The script ended with status {process.returncode}.")


def _environment() -> dict[str, str]:
    """Return this process's environment without any variable that holds the token."""
    token = os.environ[TOKEN].strip()
    return {name: value for name, value in os.environ.items() if token not in value}


def _kill(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def end_of_output(log: Path) -> str:
    """Return the last of what the script printed, as text that any database can store."""
    if not log.exists():
        return ""
    with log.open("rb") as output:
        output.seek(max(0, log.stat().st_size - KEPT_OUTPUT_BYTES))
        text = output.read(KEPT_OUTPUT_BYTES).decode(errors="replace")
    return text.replace("\0", "").strip()
