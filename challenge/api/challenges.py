"""Routes for the caller's account, the list of challenges, announcements and the calendar."""

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import ApiView, SignedInView
from challenge.api.serializers import Serializer, Text
from challenge.models import Challenge
from challenge.policy.announcements import posted_announcements
from challenge.policy.challenges import visible_challenges
from challenge.presenters.timeline import calendar_response
from challenge.services.users import update_profile


class ChallengeSerializer(Serializer):
    slug = serializers.CharField()
    title = serializers.CharField()
    description = serializers.CharField(help_text="Markdown.")
    status = serializers.ChoiceField(Challenge.Status.values)
    archive_offers_data = serializers.BooleanField(
        help_text="Whether, once archived, it offers its data to new signers."
    )
    timezone = serializers.CharField(help_text="The zone of the times in reasons. All other times are in UTC.")
    page = serializers.CharField(source="get_absolute_url")


class AnnouncementSerializer(Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    body = serializers.CharField(help_text="Markdown.")
    created_at = serializers.DateTimeField()


class MembershipSerializer(Serializer):
    challenge = serializers.CharField(source="challenge.slug")
    team = serializers.CharField()
    is_lead = serializers.BooleanField()


class ProfileSerializer(Serializer):
    name = Text(max_length=150, required=False, allow_blank=True)
    affiliation = Text(max_length=200, required=False, allow_blank=True)


class AccountSerializer(Serializer):
    email = serializers.CharField()
    name = serializers.CharField()
    affiliation = serializers.CharField()
    teams = MembershipSerializer(many=True)


@extend_schema(tags=["Challenges"])
class Account(SignedInView):
    @extend_schema("get_account", summary="Who you are", responses=AccountSerializer)
    def get(self, request: Request) -> Response:
        """A quick way to try a token."""
        teams = self.user.memberships.filter(left_at=None).select_related("team", "challenge")
        return self.respond(AccountSerializer, {"email": self.user.email, "teams": teams} | self._profile())

    @extend_schema(
        "change_account",
        summary="Change your name or affiliation",
        request=ProfileSerializer,
        responses=AccountSerializer,
    )
    def patch(self, request: Request) -> Response:
        """A field that you leave out keeps its value."""
        profile = self._profile() | self.changes(ProfileSerializer)
        update_profile(self.user, self.now, **profile)
        return self.get(request)

    def _profile(self) -> dict[str, str]:
        return {"name": self.user.name, "affiliation": self.user.affiliation}


@extend_schema(tags=["Challenges"])
class Challenges(ApiView):
    @extend_schema("list_challenges", summary="The challenges", responses=ChallengeSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Newest first."""
        return self.paged(ChallengeSerializer, visible_challenges(request.user))


@extend_schema(tags=["Challenges"])
class Announcements(ApiView):
    @extend_schema("list_announcements", summary="The announcements", responses=AnnouncementSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Newest first. Some are for participants only."""
        return self.paged(AnnouncementSerializer, posted_announcements(self.person, self.now))


@extend_schema(tags=["Challenges"])
class Calendar(ApiView):
    @extend_schema(
        "get_calendar",
        summary="The timeline as a calendar",
        responses={(200, "text/calendar"): OpenApiResponse(OpenApiTypes.STR, "One event for each milestone.")},
    )
    def get(self, request: Request, slug: str) -> HttpResponse:
        """Subscribe to it: an event moves when its milestone does."""
        return calendar_response(self.person.challenge, self.now)
