"""The challenge's page as someone would find it at some moment. Nothing is written."""

from copy import copy
from datetime import datetime
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from challenge.admin.forms import LocalTimeField, PlainForm
from challenge.admin.scope import challenge_of
from challenge.admin.site import OrganizerSite
from challenge.models import Challenge, Membership, Milestone, Signature, Team, User
from challenge.policy.users import Person
from challenge.presenters.requests import now_of
from submissions.views.overview import overview_context

MODEL_TEAM, VISITOR = "model", "visitor"


class PreviewForm(PlainForm):
    viewer = forms.ChoiceField(label="As")
    milestone = forms.ModelChoiceField(Milestone.objects.all(), label="At a milestone", required=False)
    moment = LocalTimeField(label="Or at a time", required=False, help_text="With neither: now.")

    def prepare(self) -> None:
        members = self.challenge.memberships.filter(left_at=None).order_by("team__name", "-is_lead", "pk")
        field: Any = self.fields["viewer"]
        field.choices = [
            (MODEL_TEAM, "An approved team that has signed everything"),
            (VISITOR, "A visitor who is not signed in"),
            *((pk, f"{team}: {email}") for pk, team, email in members.values_list("pk", "team__name", "user__email")),
        ]

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("milestone") and self.cleaned_data.get("moment"):
            self.add_error("moment", "Choose a milestone or a time, not both. Empty one of them.")
        return self.cleaned_data


def _person(viewer: str, challenge: Challenge) -> Person:
    if challenge.status == Challenge.Status.DRAFT:
        challenge = copy(challenge)
        challenge.status = Challenge.Status.PUBLIC
    if viewer == MODEL_TEAM:
        return _model_member(challenge)
    return Person.of(None if viewer == VISITOR else challenge.memberships.get(pk=viewer).user, challenge)


def _model_member(challenge: Challenge) -> Person:
    """Someone who exists only in memory, since a draft has no teams yet. No row has the id 0."""
    user = User(pk=0)
    person = Person(user, challenge)
    team = Team(pk=0, challenge=challenge, name="a team", status=Team.Status.APPROVED)
    person.membership, person.teammates = Membership(team=team, user=user, is_lead=True), [user]
    person.teams_ever = [team]
    person.signatures = [
        Signature(version=agreement.current, user=user, status=Signature.Status.ACCEPTED)
        for agreement in challenge.agreements.all()
    ]
    return person


def preview(site: OrganizerSite, request: HttpRequest) -> HttpResponse:
    challenge = challenge_of(request)
    form = PreviewForm({"viewer": MODEL_TEAM, **request.GET.dict()}, challenge=challenge)
    context: dict[str, Any] = {"title": "Preview", "form": form, "preview": True}
    if form.is_valid():
        data = form.cleaned_data
        moment: datetime = data["milestone"].at if data["milestone"] else data["moment"] or now_of(request)
        context |= overview_context(_person(data["viewer"], challenge), moment)
        # The frame shows the challenge as it is, and the page must not reload when the chosen moment's clock runs on.
        context |= {"challenge": challenge, "next_change": None}
    return site.page(request, "admin/preview.html", context, 400 if form.errors else 200)
