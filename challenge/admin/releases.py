"""Releases: which files teams get and when, what each holds, and retracting one."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.urls import URLPattern

from challenge.admin.fields import FilesField
from challenge.admin.forms import ToldReasonForm
from challenge.admin.lists import badge, column, time_text
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.setup import SetupItemAdmin
from challenge.admin.setup_forms import SetupForm
from challenge.models import Release
from challenge.policy.answers import ANSWERS, INPUTS
from challenge.policy.release_faults import stored_faults
from challenge.presenters.files import file_response, will_send
from challenge.presenters.release_preview import release_preview
from challenge.presenters.requests import now_of, signed_in
from challenge.refusals import Invalid, Refusal
from challenge.services.attachments import attach
from challenge.services.audit import record_preview
from challenge.services.releases import fetch_release, restore_release, retract_release
from challenge.services.setup_items import delete_unused_files

FILES_PER_PAGE = 1000
KIND_LABELS = {
    INPUTS: "txt (the inputs)",
    ANSWERS: "answers (all of them)",
    "ann:entities": "ann:entities (only the entities, as input to a relation task)",
}


class ReleaseForm(SetupForm):
    waits_for_large_gold = True
    attach = FilesField(
        label="Attach files",
        required=False,
        max_length=255,
        help_text="Such as guidelines, or a starter kit as a zip. A file replaces an attachment of the same name.",
    )
    detach = forms.MultipleChoiceField(label="Remove attachments", required=False, widget=forms.CheckboxSelectMultiple)

    def prepare(self) -> None:
        super().prepare()
        self.fields["files"] = forms.MultipleChoiceField(
            label="Kinds of file",
            choices=self._kind_choices(),
            required=False,
            widget=forms.CheckboxSelectMultiple,
            help_text="Of its datasets, the zip holds only these. With txt alone, it holds no answers.",
        )
        attachments = list(self.row.attachments.all()) if self.row else []
        if attachments:
            detach: Any = self.fields["detach"]
            detach.choices = [(attachment.name, str(attachment)) for attachment in attachments]
        else:
            del self.fields["detach"]

    def _kind_choices(self) -> list[tuple[str, str]]:
        """The inputs, and then every other kind of file that a dataset has or the release already names."""
        kinds = set(self.instance.files)
        for dataset_kinds in self.challenge.datasets.values_list("current__release_kinds", flat=True):
            kinds.update(dataset_kinds)
        kinds.discard(INPUTS)
        return [(kind, KIND_LABELS.get(kind, kind)) for kind in [INPUTS, *sorted(kinds)]]

    def write(self, request: OperationRequest) -> None:
        super().write(request)
        self.instance.attachments.filter(name__in=self.cleaned_data.get("detach", [])).delete()
        names = [upload.name for upload in request["attach"]]
        if len(set(names)) < len(names):
            raise Invalid("Two of the files to attach have the same name. Rename one.")
        for upload in request["attach"]:
            attach(self.instance, upload.name, upload.file)
        delete_unused_files(self.challenge)


class ReleaseAdmin(SetupItemAdmin):
    route = "releases"
    introduction = (
        "A release hands out some kinds of file from some datasets, and any attachments, from a milestone on. "
        "One that would give a task's answers away before its deadline is refused."
    )
    list_display = [
        "release",
        "opens",
        column("datasets", "Datasets"),
        column("files", "Kinds of file"),
        column("attachments", "Attachments"),
    ]
    list_select_related = ["at"]
    ordering = ["at__at", "pk"]
    form = ReleaseForm
    fieldsets = [
        (None, {"fields": ["name", "title", "description", "datasets", "files", "attach", "detach", "at"]}),
        ("Limits", {"fields": ["until", "agreements"]}),
    ]
    row_template = "admin/release.html"

    @admin.display
    def release(self, release: Release) -> str:
        return str(release)

    @admin.display
    def opens(self, release: Release) -> str:
        if release.retracted_at:
            return badge("revoked", "Retracted")
        return time_text(release.at.at)

    def get_urls(self) -> list[URLPattern]:
        return [*super().get_urls(), self.url("<int:pk>/zip/", self.file, "file")]

    def row_context(self, request: HttpRequest, row: Release) -> dict[str, Any]:
        context: dict[str, Any] = {}
        if row.retracted_at:
            context["notice"] = f"Retracted: {row.retraction_reason}"
        if row.challenge.purged_at:
            return context
        try:
            contents = release_preview(row)
        except OSError:
            return context | {"notice": "Its files cannot be read from storage. Tell the site's host."}
        tasks = row.challenge.tasks.with_related()
        faults = [fault for fault in stored_faults(row.challenge, tasks) if row in fault.releases]
        context["faults"] = [fault.held_text for fault in faults if fault.holds_at(now_of(request))]
        shown_datasets = {excerpt.dataset for excerpt in contents.excerpts}
        for version in row.versions:
            if version.dataset.name in shown_datasets and request.method != "HEAD":
                record_preview(signed_in(request), version, now_of(request))
        context["contents"] = contents
        context["page"] = Paginator(contents.entries, FILES_PER_PAGE).get_page(request.GET.get("page"))
        return context

    def file(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        """Send the very zip that teams get, also before it opens. The download is logged."""
        try:
            stored = fetch_release(signed_in(request), self.row(request, pk), now_of(request), will_send(request))
        except Refusal as refusal:
            raise Http404(refusal.detail) from None
        return file_response(request, stored)

    @operation(
        "Retract",
        "Nobody can download it until you restore it. Copies already downloaded stay where they are: "
        "those who have one are mailed, and Downloads lists them.",
        form=ToldReasonForm,
        when=lambda release: not release.retracted_at,
        danger=True,
    )
    def retract(self, request: OperationRequest, release: Release) -> str:
        retract_release(request.actor, release, request.now, request.reason)
        return f"Retracted “{release}”."

    @operation(
        "Restore", "It can be downloaded again, from its milestone on.", when=lambda release: release.retracted_at
    )
    def restore(self, request: OperationRequest, release: Release) -> str:
        warnings = restore_release(request.actor, release, request.now, request.reason)
        request.warn(warnings)
        return f"Restored “{release}”."
