"""The job that scores a run and records its evaluation."""

from collections.abc import Callable, Sequence
from datetime import datetime

from django.db.models import JSONField, Value
from django.db.models.functions import Cast
from django.utils import timezone

from challenge.models import Dataset, DatasetVersion, Task, Team
from challenge.services.files import local_path
from challenge.services.jobs import JobKind
from submissions.models import Evaluation, Run
from submissions.services.outdated_scores import runs_with_outdated_scores
from submissions.services.outside_results import with_outside_results
from submissions.services.scorer_pool import SCORERS, TaskData
from submissions.services.scoring_limits import scorer_seconds


def evaluate(run: Run, versions: Sequence[DatasetVersion]) -> Callable[[], Evaluation]:
    """Score the run against these versions of the gold, and return the function that saves the evaluation.

    Scoring is slow and needs no transaction. The job saves afterwards, and only if it still holds its lease.
    """
    with local_path(run.file) as path:
        outcome = SCORERS.run(TaskData(run.task, versions), run.file.name, path, seconds=scorer_seconds(versions))

    def save_evaluation() -> Evaluation:
        fields = outcome | {"counts": Cast(Value(outcome["counts"]), JSONField())}
        evaluation = run.evaluations.create(created_at=timezone.now(), **fields)
        del evaluation.counts  # Django reads them back if they are ever needed.
        evaluation.gold.add(*versions)
        if not run.task.outside_measures:
            return evaluation
        # Outside results may have arrived while it was scored.
        scorer_versions = Task.objects.values_list("scorer_versions", flat=True).get(pk=run.task_id)
        return with_outside_results(evaluation, scorer_versions, timezone.now())

    return save_evaluation


def score_run(run: Run) -> Callable[[], None]:
    """Score the run against the gold in use, and return the function that makes this its current evaluation."""
    datasets = Dataset.objects.filter(tasks=run.task_id).select_related("current__file")
    gold = [dataset.version for dataset in datasets]
    save_evaluation = evaluate(run, gold)

    def make_current() -> None:
        evaluation = save_evaluation()
        Run.objects.filter(pk=run.pk).update(evaluation=evaluation)
        for outdated in runs_with_outdated_scores(evaluation, gold):
            Run.objects.filter(pk=outdated.pk).update(evaluation=None)
            SCORING.enqueue(outdated, timezone.now())

    return make_current


# Stored queue messages hold this path, so it must not change.
SCORING = JobKind("submissions.services.evaluations.SCORING", Run, score_run, related=("task", "file"))


def queue_scoring(run: Run, now: datetime) -> None:
    """Queue the run for the worker. If it is the task's first run, or the team's first official one, note when."""
    Task.objects.filter(pk=run.task_id, first_run_at=None).update(first_run_at=run.received_at)
    if run.status == Run.Status.COUNTED and not run.task.practice:
        assert run.team_id is not None
        Team.objects.filter(pk=run.team_id, first_run_at=None).update(first_run_at=run.received_at)
    SCORING.enqueue(run, now)
