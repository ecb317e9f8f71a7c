"""Teams: approving them, and changing their members and details."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse

from challenge.admin.base import Button, ScopedAdmin, dangerous_last
from challenge.admin.forms import EmailForm, PlainForm, ReasonForm, ToldReasonForm
from challenge.admin.lists import choice_filter, column, sortable, status_column
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.scope import admin_url
from challenge.models import Challenge, Membership, Team
from challenge.policy.agreements import signature_state
from challenge.policy.users import Person
from challenge.presenters.files import csv_response
from challenge.presenters.requests import now_of, signed_in
from challenge.services import rosters, teams
from challenge.services.account_admin import account_of, verify_account

Status = Team.Status
BARRED = (Status.REJECTED, Status.DISQUALIFIED)


def _member_label(member: Membership) -> str:
    if member.is_lead:
        return f"{member.user} (lead)"
    return str(member.user)


class MemberForm(ReasonForm):
    """Asks for one of the team's members, and a reason."""

    member = forms.ModelChoiceField(Membership.objects.none(), widget=forms.RadioSelect)

    def prepare(self) -> None:
        field: Any = self.fields["member"]
        field.queryset = self.row.members
        field.label_from_instance = _member_label


class DetailsForm(PlainForm):
    affiliation = forms.CharField(max_length=200, required=False)
    pseudonym = forms.CharField(max_length=80, required=False, help_text="Shown in public results instead of the name.")

    def prepare(self) -> None:
        self.initial = {"affiliation": self.row.affiliation, "pseudonym": self.row.pseudonym}


class ExportForm(PlainForm):
    rows = forms.ChoiceField(
        label="A row for each",
        choices=[("teams", "Team, with its lead and its answers"), ("members", "Present or former member")],
        initial="teams",
        widget=forms.RadioSelect,
    )


class TeamAdmin(ScopedAdmin):
    route = "teams"
    introduction = "Participants create their teams and invite members themselves. A team gets data once approved."
    row_template = "admin/team.html"
    list_display = [
        sortable("name", "Team"),
        column("affiliation", "Affiliation"),
        sortable("size", "Members"),
        sortable("created_at", "Registered"),
        status_column(),
    ]
    list_filter = [choice_filter("status", "status", lambda challenge: Status.choices)]
    search_fields = ["name", "pseudonym", "affiliation", "memberships__user__email"]
    ordering = ["name"]
    actions = ["approve_selected"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        """The teams, each with `size`: the number of its present members."""
        size = Count("memberships", filter=Q(memberships__left_at=None), distinct=True)
        return super().get_queryset(request).annotate(size=size)

    def row_context(self, request: HttpRequest, row: Team) -> dict[str, Any]:
        """Each present or former member, with whether they hold each agreement, and the team's answers."""
        agreements = list(row.challenge.agreements.all())
        members = []
        for member in row.memberships.select_related("user"):
            person = Person(member.user, row.challenge)
            states = {}
            for agreement in agreements:
                states[agreement] = signature_state(person.signatures, agreement, member.user_id)
            members.append((member, states))
        answers = {}
        for question in row.challenge.registration_questions.all():
            answers[question] = rosters.answer_text(row.answers.get(question.name, ""))
        return {"members": members, "answers": answers}

    def buttons(self, challenge: Challenge | None, row: Any = None) -> list[Button]:
        buttons = super().buttons(challenge, row)
        if row is not None and row.status == Status.APPROVED and row.challenge.status != Challenge.Status.ARCHIVED:
            url = admin_url("extension-grant", challenge)
            buttons.insert(0, Button("Extend", f"{url}?team={row.pk}"))
        if row is None:
            buttons.append(Button("Registration questions", admin_url("registrationquestion-list", challenge)))
        return dangerous_last(buttons)

    @admin.action(description="Approve selected teams")
    def approve_selected(self, request: HttpRequest, rows: QuerySet[Team]) -> None:
        def approve(team: Team) -> None:
            teams.set_team_status(signed_in(request), team, Status.APPROVED, now_of(request), was=[Status.PENDING])

        self.for_each(request, rows.filter(status=Status.PENDING), approve, "Waiting teams approved")

    @operation("Approve", "Its members are mailed.", form=PlainForm, when=lambda team: team.status == Status.PENDING)
    def approve(self, request: OperationRequest, team: Team) -> str:
        return _set_status(request, team, Status.APPROVED, was=[Status.PENDING])

    @operation(
        "Reject",
        "The team gets no data and submits no runs.",
        form=ToldReasonForm,
        when=lambda team: team.status == Status.PENDING,
        danger=True,
    )
    def reject(self, request: OperationRequest, team: Team) -> str:
        return _set_status(request, team, Status.REJECTED, was=[Status.PENDING])

    @operation(
        "Disqualify",
        "The team gets no more data, and its runs no longer rank. Published results change only with a new edition.",
        form=ToldReasonForm,
        when=lambda team: team.status == Status.APPROVED,
        danger=True,
    )
    def disqualify(self, request: OperationRequest, team: Team) -> str:
        return _set_status(request, team, Status.DISQUALIFIED, was=[Status.APPROVED])

    @operation(
        "Reinstate",
        "The team is approved, and its counted runs rank.",
        form=ToldReasonForm,
        when=lambda team: team.status in BARRED,
    )
    def reinstate(self, request: OperationRequest, team: Team) -> str:
        return _set_status(request, team, Status.APPROVED, was=BARRED)

    @operation("Add a member", "This works after registration has closed, too.", form=EmailForm)
    def add_member(self, request: OperationRequest, team: Team) -> str:
        user = account_of(request["email"])
        teams.add_member(request.actor, team, user, request.now, request.reason)
        return f"{user} is in {team}."

    @operation(
        "Hand over the lead", "The lead invites and removes members.", form=MemberForm, when=lambda team: team.size > 1
    )
    def hand_over(self, request: OperationRequest, team: Team) -> str:
        teams.hand_over_lead(request.actor, request["member"], request.now, request.reason)
        return f"{request['member'].user} leads {team}."

    @operation(
        "Remove a member",
        "Their runs stay with the team. They come back only by invitation, or if you add them.",
        form=MemberForm,
        when=lambda team: team.size > 0,
        danger=True,
    )
    def remove_member(self, request: OperationRequest, team: Team) -> str:
        teams.remove_member(request.actor, request["member"], request.now, request.reason)
        return f"{request['member'].user} has left {team}."

    @operation("Change details", "The team's lead can change these too.", form=DetailsForm)
    def details(self, request: OperationRequest, team: Team) -> str:
        teams.update_team(
            request.actor, team, request.now, affiliation=request["affiliation"], pseudonym=request["pseudonym"]
        )
        return "Saved."

    @operation(
        "Export as CSV", "The file holds names and addresses. The export is logged.", form=ExportForm, on_list=True
    )
    def export(self, request: OperationRequest, challenge: Challenge) -> HttpResponse:
        rows = request["rows"]
        write = rosters.export_teams if rows == "teams" else rosters.export_members
        return csv_response(write(request.actor, challenge, request.now), f"{challenge.slug}-{rows}.csv")

    @operation(
        "Verify an account",
        "For someone who signed up and never got our mail. Anyone can sign up with any address, so first make sure "
        "that its owner did, such as by a mail from that address to you.",
        form=EmailForm,
        on_list=True,
    )
    def verify(self, request: OperationRequest, challenge: Challenge) -> str:
        user = account_of(request["email"])
        verify_account(request.actor, challenge, user, request.now, request.reason)
        return f"{user} is verified and can sign in."


def _set_status(request: OperationRequest, team: Team, status: str, *, was: Collection[str]) -> str:
    teams.set_team_status(request.actor, team, status, request.now, request.reason, was=was)
    return f"{team} is {status}."
