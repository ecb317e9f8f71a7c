"""Starts `submissions.scorer` in a process of its own, and reads its answer."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings

from challenge.services.jobs import JobFailure

# The scorer gets a low priority: at a deadline, people wait for receipts and nobody waits for scores.
NICENESS = 12
IMPORT_ROOT = Path(__file__).parents[2]


def score_in_subprocess(request: dict[str, Any]) -> dict[str, Any]:
    """Return the scorer's outcome for a request. Raise `JobFailure` if it fails, dies or takes too long."""
    seconds = settings.SCORER_SECONDS
    limited_request = {**request, "seconds": seconds, "memory_bytes": settings.SCORER_MEMORY_BYTES}
    request_json = json.dumps(limited_request).encode()
    with subprocess.Popen(
        [sys.executable, "-m", "submissions.scorer"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=IMPORT_ROOT,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
    ) as process:
        try:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, process.pid, NICENESS)
            output, _ = process.communicate(request_json, timeout=seconds)
        except subprocess.TimeoutExpired:
            raise JobFailure(f"Scoring took more than {seconds} seconds.") from None
        finally:
            process.kill()
    if process.returncode:
        raise JobFailure(f"The scorer ended with status {process.returncode}.")
    outcome: dict[str, Any] = json.loads(output)
    if "failure" in outcome:
        raise JobFailure(outcome["failure"])
    return outcome
