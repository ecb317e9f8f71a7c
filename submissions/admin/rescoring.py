"""Gold corrections: what each does to scores and ranks, and applying or dropping it."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from challenge.admin.base import ScopedAdmin
from challenge.admin.forms import PlainForm
from challenge.admin.lists import column, status_column
from challenge.admin.operations import OperationRequest, operation
from challenge.models import Job, Task
from submissions.admin.datasets import warn_of_overlap
from submissions.models import Evaluation, Rescore, RescoreItem
from submissions.presenters.results.changes import rank_changes
from submissions.scores import Score
from submissions.services.rescoring import apply_rescore, drop_rescore


def _effect_on_task(task: Task, all_items: list[RescoreItem]) -> dict[str, Any]:
    """Return what a correction does to one task's scores and ranks."""
    items = [item for item in all_items if item.run.task_id == task.pk]
    runs = [(item.run, _main_score(item.before, task), _main_score(item.after, task)) for item in items]
    changed = [run for run, before, after in runs if before and after and before.value != after.value]
    return {
        "task": task,
        "measure": task.scoring_format.measure,
        "runs": runs,
        "changed": len(changed),
        "tracks": rank_changes(task, items),
        "published": task.editions.published().exists(),
    }


def _main_score(evaluation: Evaluation | None, task: Task) -> Score | None:
    if evaluation is None:
        return None
    return evaluation.scores_for(task).main


def _is_open(rescore: Rescore) -> bool:
    return rescore.status == Rescore.Status.OPEN


class RescoreAdmin(ScopedAdmin):
    route = "corrections"
    introduction = "To correct the gold, open its dataset under Set-up and choose “Upload a new version”."
    challenge_path = "dataset__challenge"
    row_template = "admin/rescore.html"
    list_display = [
        "correction",
        column("version__note", "Change note"),
        column("created_at", "Started"),
        status_column(),
    ]
    list_select_related = ["version__dataset"]

    @admin.display
    def correction(self, rescore: Rescore) -> str:
        return str(rescore)

    def row_context(self, request: HttpRequest, row: Rescore) -> dict[str, Any]:
        """Return the correction's progress and, once no run is waiting, its effect on each task."""
        related = row.items.select_related("run__team", "run__task", "before", "after")
        items = list(related.defer("before__counts", "after__counts", "run__problems"))
        waiting = []
        if _is_open(row):
            waiting = [item for item in items if item.work in (Job.Work.QUEUED, Job.Work.RUNNING)]
        tasks = []
        if not waiting:
            tasks = [_effect_on_task(task, items) for task in row.dataset.tasks.exclude(first_run_at=None)]
        return {
            "status": status_column()(row),
            "total": len(items),
            "waiting": len(waiting),
            "failed": [item for item in items if item.work == Job.Work.FAILED],
            "tasks": tasks,
        }

    @operation(
        "Apply",
        "The new version becomes the gold and goes into its releases, and each run gets its new score. Old scores "
        "are kept. Published results change only when you publish a new edition.",
        form=PlainForm,
        when=_is_open,
    )
    def apply(self, request: OperationRequest, rescore: Rescore) -> str:
        apply_rescore(request.actor, rescore, request.now)
        warn_of_overlap(request)
        return "The correction is applied."

    @operation("Drop", "The gold and the scores stay as they are.", when=_is_open, danger=True)
    def drop(self, request: OperationRequest, rescore: Rescore) -> str:
        drop_rescore(request.actor, rescore, request.now, request.reason)
        return "The correction is dropped."
