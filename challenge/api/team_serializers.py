"""What the routes for teams take and give."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from challenge.api.questions import AnswersField
from challenge.api.serializers import Serializer, Text, VerdictSerializer
from challenge.models import Invitation, Membership, Team
from challenge.policy import teams as policy
from challenge.policy.agreements import signature_state
from challenge.services import teams as services


class NewTeamSerializer(Serializer):
    name = Text(max_length=services.NAME_LENGTH, help_text="It appears in the published results.")
    affiliation = Text(max_length=200, required=False, allow_blank=True)
    answers = AnswersField(required=False, help_text="To the registration questions, by name. In a form, as JSON text.")


class TeamDetailsSerializer(Serializer):
    affiliation = Text(max_length=200, required=False, allow_blank=True)
    pseudonym = Text(
        max_length=services.NAME_LENGTH,
        required=False,
        allow_blank=True,
        help_text="Public results show this instead of the team's name.",
    )
    answers = AnswersField(required=False, help_text="A question that you leave out keeps its answer.")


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
    name = serializers.CharField(source="user.name")
    affiliation = serializers.CharField(source="user.affiliation")
    is_lead = serializers.BooleanField()
    joined_at = serializers.DateTimeField()
    agreements = serializers.SerializerMethodField(help_text="By agreement: `held`, or a code such as `unsigned`.")

    def get_agreements(self, member: Membership) -> dict[str, str]:
        person = self.context["view"].person
        states = {}
        for agreement in person.challenge.agreements.all():
            verdict = signature_state(person.signatures, agreement, member.user_id)
            states[agreement.name] = verdict.code or "held"
        return states


class TeamSerializer(Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    affiliation = serializers.CharField()
    pseudonym = serializers.CharField()
    answers = serializers.DictField(help_text="By registration question: text, or a list of choices.")
    status = serializers.ChoiceField(Team.Status.values)
    status_reason = serializers.CharField()
    members = MemberSerializer(many=True)
    invitations = serializers.SerializerMethodField(help_text="Those still open.")

    @extend_schema_field(InvitationSerializer(many=True))
    def get_invitations(self, team: Team) -> Any:
        return InvitationSerializer(team.invitations.filter(closed_at=None), many=True).data
