"""Corrections of the gold or of a scorer: what each does to scores and ranks, and applying or dropping it."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from challenge.admin.base import ScopedAdmin
from challenge.admin.forms import PlainForm
from challenge.admin.lists import column, status_column
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.rank_by import RankByField
from challenge.admin.scope import challenge_of
from challenge.models import Job, Task
from scoring.wording import clip
from submissions.admin.datasets import warn_of_overlap
from submissions.models import Evaluation, Rescore, RescoreItem
from submissions.models.rescoring import with_fields
from submissions.presenters.results.changes import rank_changes
from submissions.scores import Score, without_rank_by
from submissions.services.rescoring import apply_rescore, drop_rescore


class ApplyForm(PlainForm):
    """Only asks for a click. Attachments are checked against the corrected gold, which may be large."""

    waits_for_large_gold = True


def _effect_on_task(rescore: Rescore, task: Task, all_items: list[RescoreItem]) -> dict[str, Any]:
    """Return what a correction does to one task's scores and ranks."""
    items = [item for item in all_items if item.run.task_id == task.pk]
    old = with_fields(task, rescore.fields_before)
    new = with_fields(task, rescore.fields_after)
    runs = [(item.run, _main_score(item.before, old), _main_score(item.after, new)) for item in items]
    changed = [run for run, before, after in runs if before and after and before.value != after.value]
    return {
        "task": task,
        "measure_before": old.measure,
        "measure_after": new.measure,
        "runs": runs,
        "changed": len(changed),
        "tracks": rank_changes(old, new, items),
        "published": task.editions.published().exists(),
    }


def _main_score(evaluation: Evaluation | None, task: Task) -> Score | None:
    if evaluation is None:
        return None
    return evaluation.scores_for(task).main


def _scoring_changes(rescore: Rescore, items: list[RescoreItem]) -> list[tuple[str, str, str]]:
    """Return the name, the old value and the new value of each thing that a correction of the scorer changes."""
    if rescore.task is None:
        return []
    signatures = {without_rank_by(item.before.signature) for item in items if item.before}
    changes = [("Scorer", old, rescore.signature) for old in sorted(signatures)]
    old_rank_by, new_rank_by = (_rank_by_in_words(fields) for fields in (rescore.fields_before, rescore.fields_after))
    changes.append(("Rank by", old_rank_by, new_rank_by))
    for name, version in rescore.fields_after.get("scorer_versions", {}).items():
        old_version = rescore.fields_before["scorer_versions"][name]
        changes.append((f"Scorer of {name}", old_version or "(unnamed)", version or "(unnamed)"))
    return [(name, old, new) for name, old, new in changes if old != new]


def _rank_by_in_words(fields: dict[str, Any]) -> str:
    return RankByField().prepare_value(fields["rank_by"]) or "the first measure"


def _is_open(rescore: Rescore) -> bool:
    return rescore.status == Rescore.Status.OPEN


class RescoreAdmin(ScopedAdmin):
    route = "corrections"
    introduction = (
        "To correct the gold, open its dataset under Set-up and choose “Upload a new version”. "
        "To change how a task is scored, open the task and choose “Correct the scorer”."
    )
    row_template = "admin/rescore.html"
    list_display = [
        "correction",
        "note",
        column("created_at", "Started"),
        status_column(),
    ]
    list_select_related = ["version__dataset", "task"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Rescore]:
        return Rescore.objects.of(challenge_of(request))

    @admin.display(description="Change note")
    def note(self, rescore: Rescore) -> str:
        return clip(rescore.note, 200)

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
            tasks = [_effect_on_task(row, task, items) for task in row.tasks.exclude(first_run_at=None)]
        return {
            "status": status_column()(row),
            "total": len(items),
            "waiting": len(waiting),
            "failed": [item for item in items if item.work == Job.Work.FAILED],
            "scoring_changes": _scoring_changes(row, items),
            "tasks": tasks,
        }

    @operation(
        "Apply",
        "Each run gets its new score, and old scores are kept. New gold also goes into its releases. "
        "Published results change only when you publish a new edition.",
        form=ApplyForm,
        when=_is_open,
    )
    def apply(self, request: OperationRequest, rescore: Rescore) -> str:
        apply_rescore(request.actor, rescore, request.now)
        warn_of_overlap(request)
        return "The correction is applied."

    @operation("Drop", "The gold, the scorer and the scores stay as they are.", when=_is_open, danger=True)
    def drop(self, request: OperationRequest, rescore: Rescore) -> str:
        drop_rescore(request.actor, rescore, request.now, request.reason)
        return "The correction is dropped."
