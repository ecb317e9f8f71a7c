"""The agreements that people sign before they get data."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from challenge.admin.fields import TextField
from challenge.admin.forms import ReasonForm
from challenge.admin.lists import column
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.setup import SetupItemAdmin
from challenge.admin.setup_forms import SetupForm
from challenge.models import Agreement
from challenge.policy.attestations import attestation_states, yet_to_attest
from challenge.presenters.requests import now_of
from challenge.services.agreements import accept_earlier_version, set_text


class AgreementForm(SetupForm):
    text = TextField(widget=forms.Textarea({"rows": 14}), help_text="Markdown. A changed text becomes a new version.")
    sign_again = forms.BooleanField(
        label="If the text changes, everyone must sign again",
        required=False,
        initial=True,
        help_text="Until then they cannot download or submit. Untick this for a correction that changes no duty.",
    )

    def prepare(self) -> None:
        super().prepare()
        self.fields["text"].label = "Text"
        if self.row:
            self.initial["text"] = self.row.current.text
        else:
            del self.fields["sign_again"]

    def write(self, request: OperationRequest) -> None:
        super().write(request)
        sign_again = self.cleaned_data.get("sign_again", True)
        set_text(self.instance, request["text"], request.now, sign_again=sign_again)


class EarlierVersionForm(ReasonForm):
    version = forms.TypedChoiceField(label="Oldest version that counts", coerce=int, widget=forms.RadioSelect)

    def prepare(self) -> None:
        outdated = self.row.versions.filter(number__lt=self.row.oldest_valid_version).reverse()
        field: Any = self.fields["version"]
        field.choices = [
            (version.number, f"Version {version.number}, of {self.challenge.local(version.created_at)}")
            for version in outdated
        ]


class AgreementAdmin(SetupItemAdmin):
    route = "agreements"
    introduction = "Each person signs by typing their name. On a dataset's page you choose the agreements it needs."
    list_display = ["agreement", "version", column("evidence", "Needs evidence"), column("datasets", "Needed for")]
    form = AgreementForm
    fieldsets = [(None, {"fields": ["name", "title", "text", "sign_again", "evidence", "destroy_by"]})]
    row_template = "admin/agreement.html"

    def row_context(self, request: HttpRequest, row: Agreement) -> dict[str, Any]:
        """Once the agreement has ended, who has yet to attest."""
        if row.destroy_by is None or now_of(request) < row.destroy_by.at:
            return {}
        return {"has_ended": True, "downloaders": len(attestation_states(row)), "yet_to_attest": yet_to_attest(row)}

    @admin.display
    def agreement(self, agreement: Agreement) -> str:
        return str(agreement)

    @admin.display
    def version(self, agreement: Agreement) -> int:
        return agreement.current.number

    @operation(
        "Accept earlier signatures",
        "Those who signed an earlier text hold the agreement again, without signing the present one. "
        "This is for a change that altered no duty.",
        form=EarlierVersionForm,
        when=lambda agreement: agreement.oldest_valid_version > 1,
    )
    def accept_earlier(self, request: OperationRequest, agreement: Agreement) -> str:
        accept_earlier_version(request.actor, agreement, request["version"], request.now, request.reason)
        return f"Signatures of “{agreement}” count from version {request['version']} on."
