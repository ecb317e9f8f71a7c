"""Imports of scores for outside measures, and the download of the runs that raters need."""

from typing import Any

from django import forms
from django.http import FileResponse, HttpRequest, HttpResponse

from challenge.admin.base import ScopedAdmin
from challenge.admin.forms import PlainForm
from challenge.admin.lists import column, status_column
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.scope import admin_url
from challenge.models import Challenge, Task
from submissions.models import ScoreImport
from submissions.presenters.score_imports import ImportPreview
from submissions.services.run_archives import pack_runs
from submissions.services.score_imports import apply_import, drop_import, preview_import


class ImportForm(PlainForm):
    task = forms.ModelChoiceField(Task.objects.all(), help_text="It must have an outside measure.")
    file = forms.FileField(
        label="Table",
        help_text="CSV, TSV, JSON or xlsx, with the columns run (a run's id, name or blind code), optionally id "
        "(a document), and one for each measure. It may cover only some runs, and only some documents.",
    )


class RunsForm(PlainForm):
    task = forms.ModelChoiceField(Task.objects.all())
    blind = forms.BooleanField(
        label="Under blind codes, for raters",
        required=False,
        help_text="Each run is unpacked into a folder named by a random code, which an import accepts. What a team "
        "wrote inside its files stays. The manifest of the other zip says which run has which code.",
    )


def _is_open(score_import: ScoreImport) -> bool:
    return score_import.is_open


class ScoreImportAdmin(ScopedAdmin):
    route = "imports"
    heading = "Imported scores"
    introduction = (
        "Scores that were given outside the site, such as clinicians' ratings, for a task's outside measures."
    )
    challenge_path = "task__challenge"
    row_template = "admin/score_import.html"
    list_display = [column("file_name", "Table"), column("task", "Task"), column("created_at", "Sent"), status_column()]
    list_select_related = ["task"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).defer("values", "problems")

    def row_context(self, request: HttpRequest, row: ScoreImport) -> dict[str, Any]:
        return {
            "status": status_column()(row),
            "preview": ImportPreview(row),
            "published": row.task.editions.published().exists(),
        }

    @operation(
        "Import scores", "You see a preview first. Nothing changes until you apply it.", form=ImportForm, on_list=True
    )
    def add(self, request: OperationRequest, challenge: Challenge) -> HttpResponse:
        upload = request["file"]
        score_import = preview_import(request.actor, request["task"], upload.name, upload.file, request.now)
        return request.done("The table is read.", admin_url("scoreimport", challenge, score_import.pk))

    @operation(
        "Download all runs",
        "One zip with a task's counted runs, its baselines and a manifest. Runs may quote the notes, so give it only "
        "to people who may read those. Each run's download goes into the export for the data's owner.",
        form=RunsForm,
        on_list=True,
    )
    def runs(self, request: OperationRequest, challenge: Challenge) -> FileResponse:
        task = request["task"]
        packed = pack_runs(request.actor, task, request.now, blind=request["blind"])
        contents = "blind-runs" if request["blind"] else "runs"
        return FileResponse(packed, as_attachment=True, filename=f"{challenge.slug}-{task.name}-{contents}.zip")

    @operation(
        "Apply",
        "Each run in the table gets its scores, in place of all that it had for those measures. Published results "
        "change only when you publish a new edition.",
        form=PlainForm,
        when=_is_open,
    )
    def apply(self, request: OperationRequest, score_import: ScoreImport) -> str:
        apply_import(request.actor, score_import, request.now)
        return "The scores are imported."

    @operation("Drop", "The scores stay as they are.", form=PlainForm, when=_is_open, danger=True)
    def drop(self, request: OperationRequest, score_import: ScoreImport) -> str:
        drop_import(request.actor, score_import, request.now)
        return "The import is dropped."
