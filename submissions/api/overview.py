"""The API's view of one challenge: the next step, the timeline and the tasks."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import ApiView
from challenge.api.challenges import AnnouncementSerializer, ChallengeSerializer
from challenge.api.pages import CitationSerializer
from challenge.api.serializers import Serializer
from submissions.api.tasks import TaskSerializer
from submissions.presenters.overview import overview_context

# What `OverviewSerializer` reads from the challenge itself.
CHALLENGE_ATTRIBUTES = [
    "slug",
    "title",
    "description",
    "status",
    "archive_offers_data",
    "timezone",
    "rules",
    "contact",
    "take_inquiries",
    "logo_url",
    "citation",
    "has_tracks",
    "max_team_size",
    "papers_required",
    "get_absolute_url",
]


class MomentSerializer(Serializer):
    name = serializers.CharField(source="milestone.name")
    title = serializers.CharField(source="milestone")
    at = serializers.DateTimeField(source="milestone.at")
    happenings = serializers.ListField(child=serializers.CharField())


class StepSerializer(Serializer):
    title = serializers.CharField()
    text = serializers.CharField()
    page = serializers.CharField(source="url", help_text="Where to do it in a browser. Empty if you can only wait.")


class OverviewSerializer(ChallengeSerializer):
    rules = serializers.CharField(help_text="Markdown.")
    contact = serializers.CharField(help_text="The organizers' email address. Empty if they have given none.")
    take_inquiries = serializers.BooleanField(help_text="Whether teams can ask the organizers at `inquiries/`.")
    logo = serializers.CharField(source="logo_url", allow_null=True, help_text="Its URL.")
    citation = CitationSerializer(allow_null=True)
    has_tracks = serializers.BooleanField()
    max_team_size = serializers.IntegerField(allow_null=True)
    papers_due_at = serializers.DateTimeField(allow_null=True, help_text="Null if the challenge asks for no papers.")
    papers_required = serializers.BooleanField()
    now = serializers.DateTimeField(help_text="The server's clock, which decides every deadline.")
    next_change = serializers.DateTimeField(allow_null=True, help_text="The next milestone or deadline.")
    team = serializers.CharField(allow_null=True, help_text="Your team's name.")
    next_step = StepSerializer(source="step")
    timeline = MomentSerializer(many=True)
    tasks = TaskSerializer(many=True)
    announcements = AnnouncementSerializer(many=True, help_text="Newest first.")


@extend_schema(tags=["Challenges"])
class Overview(ApiView):
    @extend_schema("get_challenge", summary="One challenge", responses=OverviewSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """What to do now, and by when: your next step, the timeline, the tasks and the announcements."""
        challenge = self.person.challenge
        overview = overview_context(self.person, self.now)
        overview["team"] = self.person.team
        overview["papers_due_at"] = challenge.papers_due.at if challenge.papers_due else None
        for attribute in CHALLENGE_ATTRIBUTES:
            overview[attribute] = getattr(challenge, attribute)
        return self.respond(OverviewSerializer, overview)
