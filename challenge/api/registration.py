"""Routes for what teams are asked as they register, and for the organizers' lists of who has registered."""

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import ApiView, SignedInView
from challenge.api.questions import QuestionSerializer
from challenge.presenters.files import csv_response
from challenge.services.rosters import export_members, export_teams

CSV_FILE = {(200, "text/csv"): OpenApiResponse(OpenApiTypes.STR, "In UTF-8, with a byte order mark.")}


class RegistrationQuestionSerializer(QuestionSerializer):
    is_required = serializers.BooleanField(source="required", help_text="No team can be created without an answer.")


@extend_schema(tags=["Teams"])
class RegistrationQuestions(ApiView):
    @extend_schema(
        "list_registration_questions",
        summary="What a new team is asked",
        responses=RegistrationQuestionSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        """Send the `answers` when you create a team."""
        return self.paged(RegistrationQuestionSerializer, self.person.challenge.registration_questions.all())


@extend_schema(tags=["Teams"])
class TeamsCsv(SignedInView):
    @extend_schema("export_teams", summary="All teams as CSV", responses=CSV_FILE)
    def get(self, request: Request, slug: str) -> HttpResponse:
        """For organizers. A row for each team, with its answers to the registration questions."""
        return csv_response(export_teams(self.user, self.person.challenge, self.now), f"{slug}-teams.csv")


@extend_schema(tags=["Teams"])
class MembersCsv(SignedInView):
    @extend_schema("export_members", summary="All members as CSV", responses=CSV_FILE)
    def get(self, request: Request, slug: str) -> HttpResponse:
        """For organizers. A row for each present or former member of a team."""
        return csv_response(export_members(self.user, self.person.challenge, self.now), f"{slug}-members.csv")
