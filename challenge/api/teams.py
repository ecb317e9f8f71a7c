"""Routes for teams, their members and invitations."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import SignedInView
from challenge.api.questions import answers_as_form_data, require_valid
from challenge.api.team_serializers import (
    InvitationLinkSerializer,
    NewInvitationSerializer,
    NewTeamSerializer,
    OfferedInvitationSerializer,
    TeamDetailsSerializer,
    TeamSerializer,
)
from challenge.models import Invitation, Membership, Team
from challenge.policy import teams as policy
from challenge.policy.users import Person
from challenge.presenters.questions import RegistrationForm, answers_from
from challenge.refusals import Refusal
from challenge.services import teams as services


@extend_schema(tags=["Teams"])
class TeamRoute(SignedInView):
    @property
    def team(self) -> Team:
        """The caller's team. Someone without one is refused."""
        if self.person.team is None:
            raise Refusal(policy.NO_TEAM.code, policy.NO_TEAM.reason)
        return self.person.team

    def member(self) -> Membership:
        """The member of the caller's team whom the URL names as `pk`."""
        return get_object_or_404(self.team.members, pk=self.kwargs["pk"])

    def invitation(self) -> Invitation:
        """The invitation that the URL names as `token`."""
        invitations = Invitation.objects.filter(team__challenge=self.person.challenge, token=self.kwargs["token"])
        invitation = invitations.first()
        if invitation is None:
            raise Http404("There is no such invitation. Copy the whole last part of its link.")
        return invitation

    def respond_with_team(self, status: int = 200) -> Response:
        """Respond with the caller's team, read afresh after a service has changed it."""
        self.person = Person.of(self.user, self.person.challenge)
        return self.respond(TeamSerializer, self.team, status)


class Teams(TeamRoute):
    @extend_schema("create_team", summary="Create a team", request=NewTeamSerializer, responses={201: TeamSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """You become its lead. Its `status` is `pending` where the organizers approve teams."""
        body = self.body(NewTeamSerializer)
        policy.can_create_team(self.person, self.now).require()  # Before any complaint about the answers.
        questions = self.person.challenge.registration_questions.all()
        form = RegistrationForm(questions, answers_as_form_data(questions, body.get("answers", {})))
        require_valid(form)
        body["answers"] = answers_from(form)
        services.create_team(self.user, self.person.challenge, now=self.now, **body)
        return self.respond_with_team(201)


class OwnTeam(TeamRoute):
    @extend_schema("get_team", summary="Your team", responses=TeamSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return self.respond(TeamSerializer, self.team)

    @extend_schema("change_team", summary="Change its details", request=TeamDetailsSerializer, responses=TeamSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """For the lead. A field that you leave out keeps its value."""
        details: dict[str, Any] = {"affiliation": self.team.affiliation, "pseudonym": self.team.pseudonym}
        details.update(self.changes(TeamDetailsSerializer))
        if "answers" in details:
            details["answers"] = self._changed_answers(details["answers"])
        services.update_team(self.user, self.team, self.now, **details)
        return self.respond_with_team()

    def _changed_answers(self, sent: dict[str, list[str]]) -> dict[str, Any]:
        """Return the team's answers, with those that were sent in place of the stored ones."""
        questions = self.person.challenge.registration_questions.all()
        data = answers_as_form_data(questions, sent)
        form = RegistrationForm(questions.filter(name__in=sent), data)
        require_valid(form)
        return form.answers_over(self.team.answers)


class Leave(TeamRoute):
    @extend_schema("leave_team", summary="Leave your team", request=None, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Its runs stay with it. A lead hands over first."""
        services.leave_team(self.user, self.person.challenge, self.now)
        return Response(status=204)


class Rejoin(TeamRoute):
    @extend_schema("rejoin_team", summary="Return to the team you left", request=None, responses=TeamSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """For the last member to have left it, who has entered no other team since."""
        services.rejoin_team(self.user, self.person.challenge, self.now)
        return self.respond_with_team()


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
        return self.respond_with_team()


class SentInvitations(TeamRoute):
    @extend_schema(
        "invite", summary="Invite someone", request=NewInvitationSerializer, responses={201: InvitationLinkSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """For the lead. Inviting an address again returns its open invitation, with the link."""
        team = self.team
        body = self.body(NewInvitationSerializer)
        invitation = services.invite(self.user, team, body["email"], self.now)
        return self.respond(InvitationLinkSerializer, invitation, 201)


class SentInvitation(TeamRoute):
    @extend_schema("cancel_invitation", summary="Cancel an invitation", responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """For the lead."""
        invitation = get_object_or_404(self.team.invitations, pk=pk)
        services.cancel_invitation(self.user, invitation, self.now)
        return Response(status=204)


class Invitations(TeamRoute):
    @extend_schema("list_invitations", summary="Invitations to you", responses=OfferedInvitationSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Empty until your address is verified. The token in the invitation's link works either way."""
        return self.paged(OfferedInvitationSerializer, policy.open_invitations(self.person))


class Accept(TeamRoute):
    @extend_schema("accept_invitation", summary="Accept an invitation", request=None, responses=TeamSerializer)
    def post(self, request: Request, slug: str, token: str) -> Response:
        invitation = self.invitation()
        if self.person.team != invitation.team:
            services.accept_invitation(self.user, invitation, self.now)
        return self.respond_with_team()
