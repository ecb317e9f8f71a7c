from datetime import datetime

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods

from challenge.models import Invitation, Team
from challenge.policy import teams as policy
from challenge.policy.agreements import signature_state
from challenge.policy.teams import open_invitations
from challenge.policy.users import Person
from challenge.presenters.forms import Form, posted_id
from challenge.presenters.requests import now_of, person_in, signed_in
from challenge.refusals import Refusal
from challenge.services import teams as services
from challenge.views.rendering import render_page


class TeamForm(Form):
    name = forms.CharField(label="Team name", max_length=80, help_text="It appears in the published results.")
    affiliation = forms.CharField(max_length=200, required=False)


class InvitationForm(Form):
    email = forms.EmailField(label="Their email address")


class DetailsForm(Form):
    affiliation = forms.CharField(max_length=200, required=False)
    pseudonym = forms.CharField(
        max_length=80,
        required=False,
        help_text="Public results show this instead of your team's name. Choose it before they are published.",
    )


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def team(request: HttpRequest, slug: str) -> HttpResponse:
    person, now = person_in(request, slug), now_of(request)
    return _own_team(request, person, person.team, now) if person.team else _no_team(request, person, now)


def _no_team(request: HttpRequest, person: Person, now: datetime) -> HttpResponse:
    form = TeamForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with form.showing_refusals("name"):
            team = services.create_team(signed_in(request), person.challenge, now=now, **form.cleaned_data)
            messages.success(request, f"You lead team “{team}”. Invite the others under “Team”.")
            return redirect(person.challenge)
    context = {"form": form, "can_create": policy.can_create_team(person, now), "invitations": open_invitations(person)}
    return render_page(request, "challenge/new_team.html", person, context, 400 if form.errors else 200)


def _own_team(request: HttpRequest, person: Person, team: Team, now: datetime) -> HttpResponse:
    user, here = signed_in(request), redirect("team", person.challenge.slug)
    invite = InvitationForm(request.POST if "invite" in request.POST else None)
    initial = {"affiliation": team.affiliation, "pseudonym": team.pseudonym}
    details = DetailsForm(request.POST if "details" in request.POST else None, initial=initial)
    if invite.is_valid():
        with invite.showing_refusals("email"):
            invitation = services.invite(user, team, invite.cleaned_data["email"], now)
            how = "No mail server is set up, so send them the link below." if settings.MAIL_FOLDER else "We mail them."
            messages.success(request, f"{invitation.email} is invited. {how}")
            return here
    elif details.is_valid():
        with details.showing_refusals():
            services.update_team(user, team, now, **details.cleaned_data)
            later = " Results that are already out keep your former name until the organizers publish a correction."
            messages.success(request, "Saved." + (later if "pseudonym" in details.changed_data else ""))
            return here
    elif request.method == "POST" and not (invite.is_bound or details.is_bound):
        try:
            _press_button(request, person, team, now)
        except Refusal as refusal:
            messages.error(request, refusal.detail)
        return here
    agreements = list(person.challenge.agreements.all())
    context = {
        "team": team,
        "members": [
            (member, [(each, signature_state(person.signatures, each, member.user_id)) for each in agreements])
            for member in team.members
        ],
        "invitations": team.invitations.filter(closed_at=None),
        "invite": invite,
        "details": details,
        "approved": policy.is_approved(team),
        "can_lead": policy.can_lead(person, team),
        "can_invite": policy.can_invite(person, team, now),
        "can_leave": policy.can_leave(person),
    }
    return render_page(request, "challenge/team.html", person, context, 400 if invite.errors or details.errors else 200)


def _press_button(request: HttpRequest, person: Person, team: Team, now: datetime) -> None:
    user = signed_in(request)
    if "leave" in request.POST:
        services.leave_team(user, person.challenge, now)
        messages.success(request, f"You left team “{team}”. Its runs stay with it.")
    elif "remove" in request.POST:
        member = get_object_or_404(team.members, pk=posted_id(request, "remove"))
        services.remove_member(user, member, now)
        messages.success(request, f"{member.user} is no longer in the team.")
    elif "lead" in request.POST:
        member = get_object_or_404(team.members, pk=posted_id(request, "lead"))
        services.hand_over_lead(user, member, now)
        messages.success(request, f"{member.user} now leads the team.")
    elif "cancel" in request.POST:
        services.cancel_invitation(user, get_object_or_404(team.invitations, pk=posted_id(request, "cancel")), now)
        messages.success(request, "The invitation is cancelled.")


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def invitation(request: HttpRequest, slug: str, token: str) -> HttpResponse:
    person, now = person_in(request, slug), now_of(request)
    invitation = get_object_or_404(Invitation, team__challenge=person.challenge, token=token)
    if person.team == invitation.team:
        return redirect("team", slug)
    form = Form(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with form.showing_refusals():
            services.accept_invitation(signed_in(request), invitation, now)
            messages.success(request, f"You are in team “{invitation.team}”.")
            return redirect(person.challenge)
    context = {"invitation": invitation, "can_accept": policy.can_accept(person, invitation, now)}
    return render_page(request, "challenge/invitation.html", person, context, 403 if form.errors else 200)
