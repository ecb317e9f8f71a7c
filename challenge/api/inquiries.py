"""Routes for asking the organizers, and for their answers."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import SignedInView
from challenge.api.serializers import Serializer, Text
from challenge.models import Inquiry
from challenge.policy.challenges import can_organize
from challenge.policy.inquiries import LONGEST_TEXT, published_inquiries, readable_inquiries
from challenge.policy.pages import can_read_as_participant
from challenge.services import inquiries


class NewInquirySerializer(Serializer):
    text = Text(max_length=LONGEST_TEXT, help_text="Plain text. It may quote the data.")


class PrivateAnswerSerializer(Serializer):
    answer = Text(max_length=LONGEST_TEXT, help_text="Markdown.")


class PublicationSerializer(Serializer):
    question = Text(max_length=LONGEST_TEXT, help_text="Plain text, with no notes and nothing that names the asker.")
    answer = Text(max_length=LONGEST_TEXT, help_text="Markdown, with no notes.")


class UnpublishingSerializer(Serializer):
    reason = Text(max_length=2000, help_text="It is mailed to the teams, so quote no notes.")


class PublishedAnswerSerializer(Serializer):
    id = serializers.IntegerField()
    question = serializers.CharField(source="published_question")
    answer = serializers.CharField(source="published_answer", help_text="Markdown.")
    published_at = serializers.DateTimeField()
    corrected_at = serializers.DateTimeField(allow_null=True)


class InquirySerializer(Serializer):
    id = serializers.IntegerField()
    status = serializers.CharField(help_text="`waiting`, `answered` in private, `published`, or `closed` by the asker.")
    team = serializers.CharField()
    asked_by = serializers.CharField(source="asked_by.email")
    asked_at = serializers.DateTimeField()
    text = serializers.CharField()
    answer = serializers.CharField(help_text="The private answer, in Markdown. Empty if there is none.")
    answered_at = serializers.DateTimeField(allow_null=True)
    published = PublishedAnswerSerializer(source="as_published", allow_null=True, help_text="What all teams read.")


@extend_schema(tags=["Inquiries"])
class PublishedAnswers(SignedInView):
    @extend_schema("list_answers", summary="The published answers", responses=PublishedAnswerSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """For participants. The latest first."""
        can_read_as_participant(self.person).require()
        return self.paged(PublishedAnswerSerializer, published_inquiries(self.person))


@extend_schema(tags=["Inquiries"])
class Inquiries(SignedInView):
    @extend_schema("list_inquiries", summary="Your inquiries", responses=InquirySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Newest first. Organizers get everyone's."""
        return self.paged(InquirySerializer, readable_inquiries(self.person).select_related("team", "asked_by"))

    @extend_schema(
        "ask", summary="Ask the organizers", request=NewInquirySerializer, responses={201: InquirySerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Only you and they see it. Sending a waiting question again returns that one."""
        text = self.body(NewInquirySerializer)["text"]
        return self.respond(InquirySerializer, inquiries.ask(self.user, self.person.challenge, text, self.now), 201)


class InquiryView(SignedInView):
    def inquiry(self) -> Inquiry:
        """The inquiry that the URL names as `pk`, if the caller may read it."""
        return get_object_or_404(readable_inquiries(self.person), pk=self.kwargs["pk"])

    def inquiry_to_answer(self) -> Inquiry:
        can_organize(self.person).require()
        return self.inquiry()


@extend_schema(tags=["Inquiries"])
class OneInquiry(InquiryView):
    @extend_schema("get_inquiry", summary="One inquiry", responses=InquirySerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """For the person who asked, and for organizers."""
        return self.respond(InquirySerializer, self.inquiry())


@extend_schema(tags=["Inquiries"])
class Withdraw(InquiryView):
    @extend_schema("withdraw_inquiry", summary="Withdraw your question", request=None, responses=InquirySerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Until it is answered."""
        inquiry = self.inquiry()
        inquiries.withdraw_inquiry(self.user, inquiry, self.now)
        return self.respond(InquirySerializer, inquiry)


@extend_schema(tags=["Inquiries"])
class Answer(InquiryView):
    @extend_schema(
        "answer_inquiry", summary="Answer in private", request=PrivateAnswerSerializer, responses=InquirySerializer
    )
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """For organizers. It replaces any earlier private answer, and the asker is told."""
        inquiry = self.inquiry_to_answer()
        inquiries.answer_in_private(self.user, inquiry, now=self.now, **self.body(PrivateAnswerSerializer))
        return self.respond(InquirySerializer, inquiry)


@extend_schema(tags=["Inquiries"])
class Publish(InquiryView):
    @extend_schema(
        "publish_answer", summary="Answer for all teams", request=PublicationSerializer, responses=InquirySerializer
    )
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """For organizers. It corrects an answer that is published already. All teams are told."""
        inquiry = self.inquiry_to_answer()
        inquiries.publish_answer(self.user, inquiry, now=self.now, **self.body(PublicationSerializer))
        return self.respond(InquirySerializer, inquiry)


@extend_schema(tags=["Inquiries"])
class Unpublish(InquiryView):
    @extend_schema(
        "unpublish_answer", summary="Unpublish an answer", request=UnpublishingSerializer, responses=InquirySerializer
    )
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """For organizers. All teams are told the reason."""
        inquiry = self.inquiry_to_answer()
        inquiries.unpublish_answer(self.user, inquiry, now=self.now, **self.body(UnpublishingSerializer))
        return self.respond(InquirySerializer, inquiry)
