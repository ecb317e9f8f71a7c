"""New versions of a dataset, and the gold corrections that they start."""

from dataclasses import dataclass
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from challenge.admin import datasets
from challenge.admin.base import ScopedAdmin
from challenge.admin.forms import PlainForm, reason_field
from challenge.admin.lists import column, status_column
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.scope import admin_url
from challenge.models import Dataset, Job, Task
from challenge.policy.setup_items import can_edit_setup
from challenge.policy.timeline import warnings
from submissions.models import Rescore, RescoreItem, Run
from submissions.policy.ranking import Standing, rank_task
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
    challenge = request.challenge
    request.warn(list(warnings(list(challenge.tasks.with_parts()), list(challenge.releases.with_parts()))))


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
        rescore = upload_version(
            request.actor, dataset, request["file"].name, request["file"].file, request.now, request.reason
        )
        if rescore is None:
            _warn_of_overlap(request)
            return f"The new version of “{dataset}” is in use."
        return request.done("The runs are being rescored.", admin_url("rescore", request.challenge, rescore.pk))


@dataclass(frozen=True)
class Change:
    """A team's place, with its best run, against the old gold and the new."""

    before: Standing
    after: Standing

    @property
    def difference(self) -> float:
        return self.after.evaluation.f1 - self.before.evaluation.f1

    @property
    def places(self) -> int:
        return self.before.rank - self.after.rank


def _changes(task: Task, items: list[RescoreItem]) -> dict[str, list[Change]]:
    before = rank_task(task, {item.run_id: item.before for item in items if item.before})
    after = rank_task(task, {item.run_id: item.after for item in items if item.after})
    old = {(track, each.run.team_id): each for track, standings in before.items() for each in standings}
    return {
        Run.Track(track).label: [Change(old.get((track, each.run.team_id), each), each) for each in standings]
        for track, standings in after.items()
        if standings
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
        related = row.items.select_related("run__team", "run__task", "before", "after")
        items = list(related.defer("before__counts", "after__counts", "run__problems"))
        waiting = sum(item.work in (Job.Work.QUEUED, Job.Work.RUNNING) for item in items) if _is_open(row) else 0
        tasks = []
        for task in row.dataset.tasks.none() if waiting else row.dataset.tasks.exclude(first_run_at=None):
            own = [item for item in items if item.run.task_id == task.pk]
            changed = [item for item in own if item.before and item.after and item.before.f1 != item.after.f1]
            published = task.editions.exclude(published_at=None).exists()
            tasks.append(
                {
                    "task": task,
                    "items": own,
                    "changed": len(changed),
                    "tracks": _changes(task, own),
                    "published": published,
                }
            )
        failed = [item for item in items if item.work == Job.Work.FAILED]
        return {
            "status": status_column()(row),
            "total": len(items),
            "waiting": waiting,
            "failed": failed,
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
