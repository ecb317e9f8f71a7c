"""Releases: which files teams get and when, and retracting one."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from challenge.admin.forms import ToldReasonForm
from challenge.admin.lists import badge, column, time_text
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.setup import SetupItemAdmin
from challenge.admin.setup_forms import SetupForm
from challenge.models import Release
from challenge.services.releases import restore_release, retract_release


class ReleaseForm(SetupForm):
    def prepare(self) -> None:
        super().prepare()
        self.fields["files"] = forms.MultipleChoiceField(
            label="Kinds of file",
            choices=self._kind_choices(),
            widget=forms.CheckboxSelectMultiple,
            help_text="The zip holds only these. With txt alone, it holds no answers.",
        )

    def _kind_choices(self) -> list[tuple[str, str]]:
        """The texts, and then every other kind of file that a dataset has or the release already names."""
        kinds = set(self.instance.files)
        for dataset_kinds in self.challenge.datasets.values_list("current__kinds", flat=True):
            kinds.update(dataset_kinds)
        kinds.discard("txt")
        return [("txt", "txt (the texts)")] + [(kind, kind) for kind in sorted(kinds)]


class ReleaseAdmin(SetupItemAdmin):
    route = "releases"
    introduction = (
        "A release hands out some kinds of file from some datasets, from a milestone on. "
        "One that would give a task's answers away before its deadline is refused."
    )
    list_display = ["release", "opens", column("datasets", "Datasets"), column("files", "Kinds of file")]
    list_select_related = ["at"]
    ordering = ["at__at", "pk"]
    form = ReleaseForm
    fieldsets = [(None, {"fields": ["name", "title", "description", "datasets", "files", "at"]})]

    @admin.display
    def release(self, release: Release) -> str:
        return str(release)

    @admin.display
    def opens(self, release: Release) -> str:
        if release.retracted_at:
            return badge("revoked", "Retracted")
        return time_text(release.at.at)

    def row_context(self, request: HttpRequest, row: Release) -> dict[str, Any]:
        if row.retracted_at:
            return {"notice": f"Retracted: {row.retraction_reason}"}
        return {}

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
