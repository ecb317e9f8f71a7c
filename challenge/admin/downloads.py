"""The log of downloads, and its export for the data's owner."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from challenge.admin.base import ScopedAdmin
from challenge.admin.forms import PlainForm
from challenge.admin.lists import column, related_filter, sortable
from challenge.admin.operations import OperationRequest, operation
from challenge.models import Agreement, Challenge, Download
from challenge.presenters.files import csv_response
from challenge.services.access_report import access_report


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
    challenge_path = "package__release__challenge"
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
        "One CSV file: who signed which version of which agreement, who downloaded what and when, "
        "and who has attested that their copies are destroyed.",
        form=ExportForm,
        on_list=True,
    )
    def export(self, request: OperationRequest, challenge: Challenge) -> HttpResponse:
        report = access_report(request.actor, challenge, request["agreement"], request.now)
        return csv_response(report, f"{challenge.slug}-access.csv")
