"""The challenge's page as someone would find it at some moment. Nothing is written."""

from copy import copy
from datetime import datetime
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from challenge.admin.fields import LocalTimeField
from challenge.admin.forms import PlainForm
from challenge.admin.scope import challenge_of
from challenge.admin.site import OrganizerSite
from challenge.models import Challenge, Membership, Milestone, Signature, Team, User
from challenge.policy.users import Person
from challenge.presenters.requests import now_of
from submissions.presenters.overview import overview_context

# The viewers on offer besides real members, who are named by their membership's id.
IMAGINED_MEMBER = "model"
VISITOR = "visitor"


class PreviewForm(PlainForm):
    viewer = forms.ChoiceField(label="As")
    milestone = forms.ModelChoiceField(Milestone.objects.all(), label="At a milestone", required=False)
    moment = LocalTimeField(label="Or at a time", required=False, help_text="With neither: now.")

    def prepare(self) -> None:
        members = self.challenge.memberships.filter(left_at=None).order_by("team__name", "-is_lead", "pk")
        choices: list[tuple[str | int, str]] = [
            (IMAGINED_MEMBER, "An approved team that has signed everything"),
            (VISITOR, "A visitor who is not signed in"),
        ]
        for membership_id, team, email in members.values_list("pk", "team__name", "user__email"):
            choices.append((membership_id, f"{team}: {email}"))
        field: Any = self.fields["viewer"]
        field.choices = choices

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("milestone") and self.cleaned_data.get("moment"):
            self.add_error("moment", "Choose a milestone or a time, not both. Empty one of them.")
        return self.cleaned_data

    def chosen_moment(self, now: datetime) -> datetime:
        """Return the time of the chosen milestone, or the typed time, or else `now`."""
        if milestone := self.cleaned_data["milestone"]:
            return milestone.at
        return self.cleaned_data["moment"] or now


def _viewer_as_person(viewer: str, challenge: Challenge) -> Person:
    """Return the person whom the form's choice names. For them, a draft challenge is public."""
    if challenge.status == Challenge.Status.DRAFT:
        challenge = copy(challenge)
        challenge.status = Challenge.Status.PUBLIC
    if viewer == IMAGINED_MEMBER:
        return _imagined_member(challenge)
    if viewer == VISITOR:
        return Person.of(None, challenge)
    membership = challenge.memberships.get(pk=viewer)
    return Person.of(membership.user, challenge)


def _imagined_member(challenge: Challenge) -> Person:
    """Return the lead of an approved team who has signed everything.

    They exist only in memory, since a draft has no teams yet. No row has the id 0, so queries about them find nothing.
    """
    user = User(pk=0)
    person = Person(user, challenge)
    team = Team(pk=0, challenge=challenge, name="a team", status=Team.Status.APPROVED)
    person.membership = Membership(team=team, user=user, is_lead=True)
    person.teammates = [user]
    person.teams_ever = [team]
    person.signatures = [
        Signature(version=agreement.current, user=user, status=Signature.Status.ACCEPTED)
        for agreement in challenge.agreements.all()
    ]
    return person


def preview(site: OrganizerSite, request: HttpRequest) -> HttpResponse:
    challenge = challenge_of(request)
    form = PreviewForm({"viewer": IMAGINED_MEMBER, **request.GET.dict()}, challenge=challenge)
    context: dict[str, Any] = {"title": "Preview", "form": form, "preview": True}
    if form.is_valid():
        person = _viewer_as_person(form.cleaned_data["viewer"], challenge)
        moment = form.chosen_moment(now_of(request))
        context |= overview_context(person, moment)
        # The frame shows the challenge as it is, and the page must not reload when the chosen moment's clock runs on.
        context |= {"challenge": challenge, "next_change": None}
    status = 400 if form.errors else 200
    return site.page(request, "admin/preview.html", context, status)
