"""Datasets and their versions. `submissions.admin` adds the upload of a new version, which may rescore runs."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import URLPattern

from challenge.admin.dataset_jobs import hand_to_worker
from challenge.admin.declarations import DeclarationForm
from challenge.admin.lists import column
from challenge.admin.operations import OperationRequest
from challenge.admin.scope import admin_url, challenge_of
from challenge.admin.setup import SetupItemAdmin
from challenge.admin.setup_forms import SetupForm
from challenge.models import Dataset
from challenge.presenters.files import file_response, will_send
from challenge.presenters.requests import now_of, signed_in
from challenge.services.declarations import NOTHING_DECLARED, declared_parts, in_words
from challenge.services.exports import fetch_dataset
from challenge.services.large_datasets import is_long_reading
from challenge.services.new_datasets import add_dataset


def dataset_field() -> forms.FileField:
    """The field for uploading a dataset."""
    return forms.FileField(
        label="File",
        max_length=255,
        help_text="A zip with each text and its annotation files, or the one file that holds them all. "
        "It is checked now, and you then see what counts as input and as answer.",
    )


class DatasetForm(DeclarationForm, SetupForm):
    """A new dataset comes with its first file. Later files are new versions, so changing one has no such field."""

    runs_use_the_name = True
    file = dataset_field()

    def prepare(self) -> None:
        super().prepare()
        self.fields["agreements"].help_text = "What a person must hold to get these documents or submit on them."
        if self.row:
            del self.fields["file"]
        else:
            self.add_declaration_fields(NOTHING_DECLARED)

    def sections(self) -> Sequence[tuple[str, Sequence[str]]]:
        first, *others = super().sections()
        return [first, *self.declaration_sections(), *others]


class DatasetAdmin(SetupItemAdmin):
    route = "datasets"
    introduction = "Documents with their annotations. Participants get none of it until a release hands it out."
    list_display = [
        "dataset",
        column("current__number", "Version"),
        column("current__document_count", "Documents"),
        column("current__kinds", "Kinds of file"),
        column("agreements", "Agreements"),
    ]
    list_select_related = ["current"]
    form = DatasetForm
    fieldsets = [
        (None, {"fields": ["name", "title", "file", "agreements"]}),
        ("For corpus tables", {"fields": ["source", "part"]}),
    ]
    row_template = "admin/dataset.html"
    change_list_template = "admin/dataset_list.html"

    @admin.display
    def dataset(self, dataset: Dataset) -> str:
        return str(dataset)

    def get_urls(self) -> list[URLPattern]:
        return [
            *super().get_urls(),
            self.url("<int:pk>/versions/<int:number>/", self.file, "file"),
            self.url("jobs/<int:pk>/", self.job, "job"),
        ]

    def save(self, request: OperationRequest) -> HttpResponse:
        """Save the form. After an upload, go on to show how its parts were understood, or to the worker's progress."""
        form = request.form
        assert isinstance(form, DatasetForm)
        if form.row is not None:
            return super().save(request)
        dataset = form.instance
        upload = request["file"]
        if is_long_reading(upload.size):
            arguments = {
                "fields": {name: request[name] for name in ("name", "title", "source", "part")},
                "agreements": [agreement.pk for agreement in request["agreements"]],
                "declaration": form.declaration().to_json(),
                "reason": request.reason,
                "changes": form.changes(),
            }
            action = "challenge.services.new_datasets.add_in_worker"
            title = f"New dataset “{dataset}”"
            return hand_to_worker(request, request.challenge, title, action, arguments, (upload.name, upload.file))
        with form.showing_samples_if_refused():
            edit = add_dataset(
                request.actor,
                dataset,
                request["agreements"],
                upload.name,
                upload.file,
                form.declaration(),
                request.now,
                request.reason,
                form.changes(),
            )
        request.warn(edit.warnings)
        return request.done(f"Saved “{dataset}”.", admin_url("dataset-parts", request.challenge, dataset.pk))

    def job(self, request: HttpRequest, pk: int) -> HttpResponse:
        """Show how far the worker is with a large upload or copy, or what came of it."""
        job = get_object_or_404(challenge_of(request).dataset_jobs, pk=pk)
        return self.admin_site.page(request, "admin/dataset_job.html", {"title": str(job), "job": job})

    def row_context(self, request: HttpRequest, row: Dataset) -> dict[str, Any]:
        versions: list[Any] = list(row.versions.select_related("file").order_by("-number"))
        for version in versions:
            version.parts = in_words(declared_parts(version))
        return {"versions": versions}

    def file(self, request: HttpRequest, pk: int, number: int) -> HttpResponseBase:
        """Send one version's file as it was uploaded. The download is logged."""
        version = get_object_or_404(self.row(request, pk).versions, number=number)
        stored = fetch_dataset(signed_in(request), version, now_of(request), will_send(request))
        return file_response(request, stored)
