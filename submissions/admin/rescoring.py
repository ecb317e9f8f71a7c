"""New versions of a dataset, and the gold corrections that they start."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from challenge.admin import datasets
from challenge.admin.base import ScopedAdmin
from challenge.admin.fields import reason_field
from challenge.admin.forms import PlainForm
from challenge.admin.lists import column, status_column
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.scope import admin_url
from challenge.models import Dataset, Job, Task
from challenge.policy.setup_checks import release_warnings
from challenge.policy.setup_items import can_edit_setup
from submissions.models import Rescore, RescoreItem
from submissions.presenters.results.changes import rank_changes
from submissions.services.rescoring import apply_rescore, drop_rescore, upload_version


class VersionForm(PlainForm):
    file = datasets.dataset_field()
    reason = reason_field(
        "What is different. Teams that can download the changed kinds of file see it at once, and those who hold them "
        "are mailed it, so quote no notes and no answers."
    )

    def prepare(self) -> None:
        self.fields["reason"].label = "Change note"


def _warn_of_overlap(request: OperationRequest) -> None:
    """Show the set-up's warnings again, since a new version may share notes with another dataset."""
    tasks = list(request.challenge.tasks.with_related())
    releases = list(request.challenge.releases.with_related())
    request.warn(list(release_warnings(tasks, releases)))


class DatasetAdmin(datasets.DatasetAdmin):
    @operation(
        "Upload a new version",
        "Upload the whole dataset again, with your changes. If runs were scored on it, this starts a gold correction, "
        "and nothing changes until you have inspected and applied it. Otherwise it replaces the old version at once.",
        form=VersionForm,
        when=lambda dataset: can_edit_setup(dataset.challenge),
    )
    def version(self, request: OperationRequest, dataset: Dataset) -> HttpResponse | str:
        can_edit_setup(request.challenge).require()
        upload = request["file"]
        rescore = upload_version(request.actor, dataset, upload.name, upload.file, request.now, request.reason)
        if rescore is None:
            _warn_of_overlap(request)
            return f"The new version of “{dataset}” is in use."
        return request.done("The runs are being rescored.", admin_url("rescore", request.challenge, rescore.pk))


def _effect_on_task(task: Task, all_items: list[RescoreItem]) -> dict[str, Any]:
    """Return what a correction does to one task's scores and ranks."""
    items = [item for item in all_items if item.run.task_id == task.pk]
    changed = [item for item in items if item.before and item.after and item.before.f1 != item.after.f1]
    return {
        "task": task,
        "items": items,
        "changed": len(changed),
        "tracks": rank_changes(task, items),
        "published": task.editions.published().exists(),
    }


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
        _warn_of_overlap(request)
        return "The correction is applied."

    @operation("Drop", "The gold and the scores stay as they are.", when=_is_open, danger=True)
    def drop(self, request: OperationRequest, rescore: Rescore) -> str:
        drop_rescore(request.actor, rescore, request.now, request.reason)
        return "The correction is dropped."
