"""Signatures: reviewing their evidence, and accepting, rejecting or revoking them."""

from typing import Any

from django.db.models import Case, QuerySet, When
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import URLPattern

from challenge.admin.base import ScopedAdmin
from challenge.admin.forms import PlainForm, ToldReasonForm
from challenge.admin.lists import choice_filter, column, related_filter, sortable, status_column
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.scope import admin_url
from challenge.models import Role, Signature
from challenge.policy.agreements import signature_history
from challenge.presenters.files import file_response, will_send
from challenge.presenters.requests import now_of, signed_in
from challenge.services.agreements import decide
from challenge.services.exports import fetch_evidence

Status = Signature.Status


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
        """Pending signatures first, and then the oldest."""
        return [Case(When(status=Status.PENDING, then=0), default=1), "pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).select_related("user", "version__agreement")

    def get_urls(self) -> list[URLPattern]:
        return [*super().get_urls(), self.url("<int:pk>/evidence/", self.evidence, "evidence")]

    def row_context(self, request: HttpRequest, row: Signature) -> dict[str, Any]:
        """The signer's other signatures of the same agreement."""
        by_signer = self.get_queryset(request).filter(user=row.user).order_by("pk")
        of_agreement = signature_history(by_signer, row.version.agreement, row.user_id)
        return {"others": [signature for signature in of_agreement if signature != row]}

    def evidence(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        """Send the PDF that came with a signature. The download is logged."""
        signature = self.row(request, pk)
        if signature.evidence is None:
            raise Http404("This signature has no evidence.")
        stored = fetch_evidence(signed_in(request), signature, now_of(request), will_send(request))
        return file_response(request, stored)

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
        """Give a signature its status, and go back to the list, where the next one waits."""
        decide(request.actor, signature, status, request.now, request.reason)
        return request.done(
            f"The signature of {signature.user} is {status}.", admin_url("signature-list", request.challenge)
        )
