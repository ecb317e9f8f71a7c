from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Case, QuerySet, When
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import URLPattern

from challenge.admin.base import ScopedAdmin
from challenge.admin.forms import PlainForm, TextField, ToldReasonForm
from challenge.admin.lists import choice_filter, column, related_filter, sortable, status_column
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.scope import admin_url
from challenge.admin.setup import PartAdmin, SetupForm
from challenge.models import Agreement, Role, Signature
from challenge.policy.agreements import history
from challenge.presenters.files import file_response
from challenge.presenters.requests import now_of, signed_in
from challenge.services.agreements import decide, set_text
from challenge.services.exports import fetch_evidence

Status = Signature.Status


class AgreementForm(SetupForm):
    text = TextField(widget=forms.Textarea({"rows": 14}), help_text="Markdown. A changed text becomes a new version.")
    sign_again = forms.BooleanField(
        label="If the text changes, everyone must sign again",
        required=False,
        initial=True,
        help_text="They get no data until they have. Untick this for a correction that changes no duty.",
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
        set_text(self.instance, request["text"], request.now, sign_again=self.cleaned_data.get("sign_again", True))


class AgreementAdmin(PartAdmin):
    route = "agreements"
    introduction = "Each person signs by typing their name. On a dataset's page you choose the agreements it needs."
    list_display = ["agreement", "version", column("evidence", "Needs evidence"), column("datasets", "Needed for")]
    form = AgreementForm
    fieldsets = [(None, {"fields": ["name", "title", "text", "sign_again", "evidence"]})]
    row_template = "admin/agreement.html"

    @admin.display
    def agreement(self, agreement: Agreement) -> str:
        return str(agreement)

    @admin.display
    def version(self, agreement: Agreement) -> int:
        return agreement.current.number


def _is_pending(signature: Signature) -> bool:
    return signature.status == Status.PENDING


class SignatureAdmin(ScopedAdmin):
    route = "signatures"
    introduction = "Those that await review come first, oldest on top. Open one to see its evidence and decide."
    challenge_path = "version__agreement__challenge"
    roles = tuple(Role.Kind.values)
    row_template = "admin/signature.html"
    list_display = [
        sortable("user__email", "Account"),
        column("name", "Typed name"),
        column("version", "Agreement"),
        sortable("signed_at", "Signed"),
        status_column(),
    ]
    list_filter = [
        choice_filter("status", "status", lambda challenge: Status.choices),
        related_filter("agreement", "version__agreement"),
    ]
    search_fields = ["user__email", "name"]

    def get_ordering(self, request: HttpRequest) -> Any:
        return [Case(When(status=Status.PENDING, then=0), default=1), "pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).select_related("user", "version__agreement")

    def get_urls(self) -> list[URLPattern]:
        return [*super().get_urls(), self.url("<int:pk>/evidence/", self.evidence, "evidence")]

    def row_context(self, request: HttpRequest, row: Signature) -> dict[str, Any]:
        own = history(
            self.get_queryset(request).filter(user=row.user).order_by("pk"), row.version.agreement, row.user_id
        )
        return {"others": [each for each in own if each != row]}

    def evidence(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        signature = self.row(request, pk)
        if signature.evidence is None:
            raise Http404("This signature has no evidence.")
        return file_response(request, fetch_evidence(signed_in(request), signature, now_of(request)))

    @operation("Accept", "The signer is mailed, and holds the agreement from now on.", form=PlainForm, when=_is_pending)
    def accept(self, request: OperationRequest, signature: Signature) -> HttpResponse:
        return self._decide(request, signature, Status.ACCEPTED)

    @operation("Reject", "The signer is mailed and can sign again.", form=ToldReasonForm, when=_is_pending, danger=True)
    def reject(self, request: OperationRequest, signature: Signature) -> HttpResponse:
        return self._decide(request, signature, Status.REJECTED)

    @operation(
        "Revoke",
        "From their next request, this person gets no data and submits no runs that need the agreement.",
        form=ToldReasonForm,
        when=lambda signature: signature.status == Status.ACCEPTED,
        danger=True,
    )
    def revoke(self, request: OperationRequest, signature: Signature) -> HttpResponse:
        return self._decide(request, signature, Status.REVOKED)

    def _decide(self, request: OperationRequest, signature: Signature, status: str) -> HttpResponse:
        decide(request.actor, signature, status, request.now, request.reason)
        return request.done(
            f"The signature of {signature.user} is {status}.", admin_url("signature-list", request.challenge)
        )
