"""The job that scores a run and records its evaluation."""

import dataclasses
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils import timezone

from challenge.models import DatasetVersion, StoredFile, Task, Team
from challenge.services.datasets import gold_versions
from challenge.services.files import local_path
from challenge.services.jobs import JobKind
from submissions.models import Evaluation, Run
from submissions.services.scorer_process import score_in_subprocess

#: Takes a request and returns an outcome, both as `submissions.scorer` describes them.
Scorer = Callable[[dict[str, Any]], dict[str, Any]]


def evaluate(
    run: Run, versions: Sequence[DatasetVersion], scorer: Scorer = score_in_subprocess
) -> Callable[[], Evaluation]:
    """Score the run against these versions of the gold, and return the function that saves the evaluation.

    Scoring is slow and needs no transaction. The job saves afterwards, and only if it still holds its lease.
    """
    with ExitStack() as stack:

        def name_and_path(stored: StoredFile) -> tuple[str, str]:
            path = stack.enter_context(local_path(stored))
            return stored.name, str(path)

        request = {
            "format": run.task.format,
            "options": run.task.options,
            "gold": {version.dataset.name: name_and_path(version.file) for version in versions},
            "run": name_and_path(run.file),
            "limits": dataclasses.asdict(settings.LIMITS),
        }
        outcome = scorer(request)

    def save_evaluation() -> Evaluation:
        evaluation = run.evaluations.create(created_at=timezone.now(), **outcome)
        evaluation.gold.set(versions)
        return evaluation

    return save_evaluation


def score_run(run: Run, scorer: Scorer = score_in_subprocess) -> Callable[[], None]:
    """Score the run against the gold in use, and return the function that makes this its current evaluation."""
    save_evaluation = evaluate(run, gold_versions(run.task), scorer)

    def make_current() -> None:
        evaluation = save_evaluation()
        Run.objects.filter(pk=run.pk).update(evaluation=evaluation)

    return make_current


# Stored queue messages hold this path, so it must not change.
SCORING = JobKind("submissions.services.evaluations.SCORING", Run, score_run)


def queue_scoring(run: Run, now: datetime) -> None:
    """Queue the run for the worker. If it is the task's first run, or the team's first official one, note when."""
    Task.objects.filter(pk=run.task_id, first_run_at=None).update(first_run_at=run.received_at)
    if run.status == Run.Status.COUNTED and not run.task.practice:
        assert run.team_id is not None
        Team.objects.filter(pk=run.team_id, first_run_at=None).update(first_run_at=run.received_at)
    SCORING.enqueue(run, now)
