"""Routes for reading and signing agreements, and for attesting once they have ended."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import ApiView, SignedInView, get_by_name
from challenge.api.serializers import Attachment, Serializer, SetupItemSerializer, Text, VerdictSerializer
from challenge.models import Agreement, Signature
from challenge.policy import agreements as policy
from challenge.policy.attestations import can_attest
from challenge.services.agreements import sign
from challenge.services.attestations import attest


class NewSignatureSerializer(Serializer):
    name = Text(max_length=150, help_text="Your full name. Sending it is your signature.")
    evidence = Attachment(required=False, help_text="A PDF, where the agreement needs evidence.")
    version = serializers.IntegerField(
        required=False, min_value=1, help_text="The version that you read. If there is a newer one, the answer is 409."
    )


class SignatureSerializer(Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    version = serializers.IntegerField(source="version.number")
    signed_at = serializers.DateTimeField()
    status = serializers.ChoiceField(Signature.Status.values)
    reason = serializers.CharField(help_text="Why it was rejected or revoked.")


class NewAttestationSerializer(Serializer):
    name = Text(max_length=150, help_text="Your full name. Sending it attests that all your copies are destroyed.")


class AttestationSerializer(Serializer):
    name = serializers.CharField(source="person_name")
    attested_at = serializers.DateTimeField(source="at")


class AgreementSerializer(SetupItemSerializer):
    version = serializers.IntegerField(source="current.number")
    text = serializers.CharField(source="current.text", help_text="Markdown.")
    needs_evidence = serializers.BooleanField(source="evidence")
    standing = serializers.SerializerMethodField(help_text="Allowed if you hold the agreement.")
    can_sign = serializers.SerializerMethodField()
    signatures = serializers.SerializerMethodField(help_text="Your own, oldest first.")
    destroy_by = serializers.DateTimeField(source="destroy_by.at", allow_null=True, help_text="When it ends, if ever.")
    can_attest = serializers.SerializerMethodField(help_text="Allowed if you are asked to attest.")

    @extend_schema_field(VerdictSerializer)
    def get_can_attest(self, agreement: Agreement) -> Any:
        view = self.context["view"]
        return VerdictSerializer(can_attest(view.person, agreement, view.now)).data

    @extend_schema_field(VerdictSerializer)
    def get_standing(self, agreement: Agreement) -> Any:
        person = self.context["view"].person
        return VerdictSerializer(policy.holds(person, agreement)).data

    @extend_schema_field(VerdictSerializer)
    def get_can_sign(self, agreement: Agreement) -> Any:
        person = self.context["view"].person
        return VerdictSerializer(policy.can_sign(person, agreement, self.context["view"].now)).data

    @extend_schema_field(SignatureSerializer(many=True))
    def get_signatures(self, agreement: Agreement) -> Any:
        person = self.context["view"].person
        if person.user is None:
            return []
        own = policy.signature_history(person.signatures, agreement, person.user.pk)
        return SignatureSerializer(own, many=True).data


@extend_schema(tags=["Agreements"])
class Agreements(ApiView):
    @extend_schema("list_agreements", summary="The agreements", responses=AgreementSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Each with its text and your standing."""
        return self.paged(AgreementSerializer, self.person.challenge.agreements.all())


@extend_schema(tags=["Agreements"])
class OneAgreement(ApiView):
    @extend_schema("get_agreement", summary="One agreement", responses=AgreementSerializer)
    def get(self, request: Request, slug: str, name: str) -> Response:
        agreement = get_by_name(self.person.challenge.agreements.all(), name)
        return self.respond(AgreementSerializer, agreement)


@extend_schema(tags=["Agreements"])
class Signatures(SignedInView):
    @extend_schema(
        "sign", summary="Sign an agreement", request=NewSignatureSerializer, responses={201: SignatureSerializer}
    )
    def post(self, request: Request, slug: str, name: str) -> Response:
        """Each person signs for themselves. With evidence, the signature is `pending` until a reviewer accepts it."""
        agreement = get_by_name(self.person.challenge.agreements.all(), name)
        body = self.body(NewSignatureSerializer)
        signature = sign(self.user, agreement, body["name"], self.now, body.get("evidence"), body.get("version"))
        return self.respond(SignatureSerializer, signature, 201)


@extend_schema(tags=["Agreements"])
class Attestations(SignedInView):
    @extend_schema(
        "attest",
        summary="Attest that your copies are destroyed",
        request=NewAttestationSerializer,
        responses={201: AttestationSerializer},
    )
    def post(self, request: Request, slug: str, name: str) -> Response:
        """For everyone who has downloaded the agreement's data, from its `destroy_by` on."""
        agreement = get_by_name(self.person.challenge.agreements.all(), name)
        body = self.body(NewAttestationSerializer)
        attestation = attest(self.user, agreement, body["name"], self.now)
        return self.respond(AttestationSerializer, attestation, 201)
