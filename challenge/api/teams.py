from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import SignedInView
from challenge.api.serializers import Serializer, Text, VerdictSerializer
from challenge.models import Invitation, Membership, Team
from challenge.policy import teams as policy
from challenge.policy.agreements import signature_state
from challenge.policy.teams import open_invitations
from challenge.policy.users import Person
from challenge.refusals import Refusal
from challenge.services import teams as services


class NewTeamSerializer(Serializer):
    name = Text(max_length=services.NAME_LENGTH, help_text="It appears in the published results.")
    affiliation = Text(max_length=200, required=False, allow_blank=True)


class TeamDetailsSerializer(Serializer):
    affiliation = Text(max_length=200, required=False, allow_blank=True)
    pseudonym = Text(
        max_length=services.NAME_LENGTH,
        required=False,
        allow_blank=True,
        help_text="Public results show this instead of the team's name.",
    )


class NewInvitationSerializer(Serializer):
    email = serializers.EmailField(max_length=254)


class InvitationSerializer(Serializer):
    id = serializers.IntegerField()
    team = serializers.CharField()
    email = serializers.CharField()
    invited_by = serializers.CharField()
    created_at = serializers.DateTimeField()


class InvitationLinkSerializer(InvitationSerializer):
    """For the lead and the invited person only."""

    token = serializers.CharField(help_text="The last part of the link. It works only for the invited address.")
    page = serializers.CharField(source="get_absolute_url")


class OfferedInvitationSerializer(InvitationLinkSerializer):
    can_accept = serializers.SerializerMethodField()

    @extend_schema_field(VerdictSerializer)
    def get_can_accept(self, invitation: Invitation) -> Any:
        view = self.context["view"]
        return VerdictSerializer(policy.can_accept(view.person, invitation, view.now)).data


class MemberSerializer(Serializer):
    id = serializers.IntegerField()
    email = serializers.CharField(source="user.email")
    is_lead = serializers.BooleanField()
    joined_at = serializers.DateTimeField()
    agreements = serializers.SerializerMethodField(help_text="By agreement: `held`, or a code such as `unsigned`.")

    def get_agreements(self, member: Membership) -> dict[str, str]:
        person = self.context["view"].person
        agreements = person.challenge.agreements.all()
        return {
            each.name: signature_state(person.signatures, each, member.user_id).code or "held" for each in agreements
        }


class TeamSerializer(Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    affiliation = serializers.CharField()
    pseudonym = serializers.CharField()
    status = serializers.ChoiceField(Team.Status.values)
    status_reason = serializers.CharField()
    members = MemberSerializer(many=True)
    invitations = serializers.SerializerMethodField(help_text="Those still open.")

    @extend_schema_field(InvitationSerializer(many=True))
    def get_invitations(self, team: Team) -> Any:
        return InvitationSerializer(team.invitations.filter(closed_at=None), many=True).data


@extend_schema(tags=["Teams"])
class TeamRoute(SignedInView):
    @property
    def team(self) -> Team:
        if self.person.team is None:
            raise Refusal(policy.NO_TEAM.code, policy.NO_TEAM.reason)
        return self.person.team

    def member(self) -> Membership:
        return get_object_or_404(self.team.members, pk=self.kwargs["pk"])

    def invitation(self) -> Invitation:
        invitations = Invitation.objects.filter(team__challenge=self.person.challenge, token=self.kwargs["token"])
        if (invitation := invitations.first()) is None:
            raise Http404("There is no such invitation. Copy the whole last part of its link.")
        return invitation

    def changed_team(self, status: int = 200) -> Response:
        self.person = Person.of(self.user, self.person.challenge)
        return self.answer(TeamSerializer, self.team, status)


class Teams(TeamRoute):
    @extend_schema("create_team", summary="Create a team", request=NewTeamSerializer, responses={201: TeamSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """You become its lead. Its `status` is `pending` where the organizers approve teams."""
        services.create_team(self.user, self.person.challenge, now=self.now, **self.body(NewTeamSerializer))
        return self.changed_team(201)


class OwnTeam(TeamRoute):
    @extend_schema("get_team", summary="Your team", responses=TeamSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return self.answer(TeamSerializer, self.team)

    @extend_schema("change_team", summary="Change its details", request=TeamDetailsSerializer, responses=TeamSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """For the lead. A field that you leave out keeps its value."""
        details = {"affiliation": self.team.affiliation, "pseudonym": self.team.pseudonym}
        services.update_team(self.user, self.team, self.now, **details | self.changes(TeamDetailsSerializer))
        return self.changed_team()


class Leave(TeamRoute):
    @extend_schema("leave_team", summary="Leave your team", request=None, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Its runs stay with it. A lead hands over first."""
        services.leave_team(self.user, self.person.challenge, self.now)
        return Response(status=204)


class Member(TeamRoute):
    @extend_schema("remove_member", summary="Remove a member", responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """For the lead."""
        services.remove_member(self.user, self.member(), self.now)
        return Response(status=204)


class HandOver(TeamRoute):
    @extend_schema("hand_over_lead", summary="Make a member the lead", request=None, responses=TeamSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """For the lead."""
        services.hand_over_lead(self.user, self.member(), self.now)
        return self.changed_team()


class SentInvitations(TeamRoute):
    @extend_schema(
        "invite", summary="Invite someone", request=NewInvitationSerializer, responses={201: InvitationLinkSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """For the lead. Inviting an address again returns its open invitation, with the link."""
        invitation = services.invite(self.user, self.team, self.body(NewInvitationSerializer)["email"], self.now)
        return self.answer(InvitationLinkSerializer, invitation, 201)


class SentInvitation(TeamRoute):
    @extend_schema("cancel_invitation", summary="Cancel an invitation", responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """For the lead."""
        services.cancel_invitation(self.user, get_object_or_404(self.team.invitations, pk=pk), self.now)
        return Response(status=204)


class Invitations(TeamRoute):
    @extend_schema("list_invitations", summary="Invitations to you", responses=OfferedInvitationSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Empty until your address is verified. The token in the invitation's link works either way."""
        return self.paged(OfferedInvitationSerializer, open_invitations(self.person))


class Accept(TeamRoute):
    @extend_schema("accept_invitation", summary="Accept an invitation", request=None, responses=TeamSerializer)
    def post(self, request: Request, slug: str, token: str) -> Response:
        invitation = self.invitation()
        if self.person.team != invitation.team:
            services.accept_invitation(self.user, invitation, self.now)
        return self.changed_team()
