"""Routes for reading and signing agreements."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import ApiView, SignedInView, get_by_name
from challenge.api.serializers import Attachment, Serializer, SetupItemSerializer, Text, VerdictSerializer
from challenge.models import Agreement, Signature
from challenge.policy import agreements as policy
from challenge.services.agreements import sign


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


class AgreementSerializer(SetupItemSerializer):
    version = serializers.IntegerField(source="current.number")
    text = serializers.CharField(source="current.text", help_text="Markdown.")
    needs_evidence = serializers.BooleanField(source="evidence")
    standing = serializers.SerializerMethodField(help_text="Allowed if you hold the agreement.")
    can_sign = serializers.SerializerMethodField()
    signatures = serializers.SerializerMethodField(help_text="Your own, oldest first.")

    @extend_schema_field(VerdictSerializer)
    def get_standing(self, agreement: Agreement) -> Any:
        person = self.context["view"].person
        return VerdictSerializer(policy.holds(person, agreement)).data

    @extend_schema_field(VerdictSerializer)
    def get_can_sign(self, agreement: Agreement) -> Any:
        person = self.context["view"].person
        return VerdictSerializer(policy.can_sign(person, agreement)).data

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
