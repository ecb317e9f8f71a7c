import dataclasses
import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone

from challenge.models import DatasetVersion, StoredFile
from challenge.services.datasets import gold_versions
from challenge.services.files import local_path
from challenge.services.jobs import JobFailure, JobKind
from submissions.models import Evaluation, Run

Scorer = Callable[[dict[str, Any]], dict[str, Any]]
# At a deadline, people wait for receipts and nobody waits for scores.
NICENESS = 12


def score_in_subprocess(request: dict[str, Any]) -> dict[str, Any]:
    seconds = settings.SCORER_SECONDS
    order = json.dumps({**request, "seconds": seconds, "memory_bytes": settings.SCORER_MEMORY_BYTES}).encode()
    with subprocess.Popen(
        [sys.executable, "-m", "submissions.scorer"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=Path(__file__).parents[2],
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
    ) as scorer:
        try:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, scorer.pid, NICENESS)
            output, _ = scorer.communicate(order, timeout=seconds)
        except subprocess.TimeoutExpired:
            raise JobFailure(f"Scoring took more than {seconds} seconds.") from None
        finally:
            scorer.kill()
    if scorer.returncode:
        raise JobFailure(f"The scorer ended with status {scorer.returncode}.")
    outcome: dict[str, Any] = json.loads(output)
    if "failure" in outcome:
        raise JobFailure(outcome["failure"])
    return outcome


def evaluate(
    run: Run, versions: Sequence[DatasetVersion], scorer: Scorer = score_in_subprocess
) -> Callable[[], Evaluation]:
    """Score the run now, and return the function that records the evaluation."""
    with ExitStack() as stack:

        def on_disk(stored: StoredFile) -> tuple[str, str]:
            return stored.name, str(stack.enter_context(local_path(stored)))

        request = {
            "format": run.task.format,
            "options": run.task.options,
            "gold": {version.dataset.name: on_disk(version.file) for version in versions},
            "run": on_disk(run.file),
            "limits": dataclasses.asdict(settings.LIMITS),
        }
        outcome = scorer(request)

    def save() -> Evaluation:
        evaluation = run.evaluations.create(created_at=timezone.now(), **outcome)
        evaluation.gold.set(versions)
        return evaluation

    return save


def score_run(run: Run, scorer: Scorer = score_in_subprocess) -> Callable[[], None]:
    save = evaluate(run, gold_versions(run.task), scorer)

    def make_current() -> None:
        Run.objects.filter(pk=run.pk).update(evaluation=save())

    return make_current


SCORING = JobKind("submissions.services.evaluations.SCORING", Run, score_run)
