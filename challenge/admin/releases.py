from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from challenge.admin.base import ScopedAdmin
from challenge.admin.forms import PlainForm, ToldReasonForm
from challenge.admin.lists import badge, column, related_filter, sortable, time_text
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.setup import PartAdmin, SetupForm
from challenge.models import Agreement, Challenge, Download, Release
from challenge.services.exports import access_report
from challenge.services.setup_items import restore_release, retract_release


class ReleaseForm(SetupForm):
    def prepare(self) -> None:
        super().prepare()
        held = {kind for kinds in self.challenge.datasets.values_list("current__kinds", flat=True) for kind in kinds}
        kinds = ["txt", *sorted((held | set(self.instance.files)) - {"txt"})]
        self.fields["files"] = forms.MultipleChoiceField(
            label="Kinds of file",
            choices=[(kind, "txt (the texts)" if kind == "txt" else kind) for kind in kinds],
            widget=forms.CheckboxSelectMultiple,
            help_text="The zip holds only these. With txt alone, it holds no answers.",
        )


class ReleaseAdmin(PartAdmin):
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
        return badge("revoked", "Retracted") if release.retracted_at else time_text(release.at.at)

    def row_context(self, request: HttpRequest, row: Release) -> dict[str, Any]:
        return {"notice": f"Retracted: {row.retraction_reason}"} if row.retracted_at else {}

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
        request.warn(restore_release(request.actor, release, request.now, request.reason))
        return f"Restored “{release}”."


class ExportForm(PlainForm):
    agreement = forms.ModelChoiceField(
        Agreement.objects.all(),
        required=False,
        empty_label="All agreements and datasets",
        help_text="With several owners, choose one's agreement: they get its signatures and its datasets' downloads.",
    )


class DownloadAdmin(ScopedAdmin):
    route = "downloads"
    introduction = "Every download of a release. Organizers' downloads of datasets and runs are in the audit log."
    challenge_path = "team__challenge"
    list_display = [
        sortable("at", "When"),
        sortable("user__email", "Account"),
        sortable("team__name", "Team"),
        column("package__release", "Release"),
        "versions",
        column("address", "IP address"),
    ]
    list_select_related = ["user", "team", "package__release"]
    list_filter = [related_filter("release", "package__release"), related_filter("team", "team")]
    search_fields = ["user__email", "team__name"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("package__versions__dataset")

    @admin.display
    def versions(self, download: Download) -> str:
        return ", ".join(map(str, download.package.versions.all()))

    @operation(
        "Export for the data's owner",
        "One CSV file: who signed which version of which agreement, and who downloaded what and when.",
        form=ExportForm,
        on_list=True,
    )
    def export(self, request: OperationRequest, challenge: Challenge) -> HttpResponse:
        report = access_report(request.actor, challenge, request["agreement"], request.now)
        disposition = f'attachment; filename="{challenge.slug}-access.csv"'
        # The mark makes spreadsheets read names as UTF-8.
        return HttpResponse(
            report.encode("utf-8-sig"), "text/csv; charset=utf-8", headers={"Content-Disposition": disposition}
        )
