"""A participant's team pages: creating a team, managing it, and accepting an invitation."""

from datetime import datetime

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods

from challenge.models import Agreement, Invitation, Membership, Team
from challenge.policy import teams as policy
from challenge.policy.agreements import signature_state
from challenge.policy.users import Person
from challenge.presenters.forms import Form, form_status, post_data, posted_id
from challenge.presenters.questions import RegistrationForm, answers_from, initial_answers
from challenge.presenters.requests import now_of, person_in, signed_in
from challenge.refusals import Refusal, Verdict
from challenge.services import teams as services
from challenge.views.rendering import render_page

AFFILIATION_HELP = "It appears in the published table of systems, unless your team has a pseudonym."


class TeamForm(RegistrationForm):
    name = forms.CharField(label="Team name", max_length=80, help_text="It appears in the published results.")
    affiliation = forms.CharField(max_length=200, required=False, help_text=AFFILIATION_HELP)


class InvitationForm(Form):
    email = forms.EmailField(label="Their email address")


class DetailsForm(RegistrationForm):
    affiliation = forms.CharField(max_length=200, required=False, help_text=AFFILIATION_HELP)
    pseudonym = forms.CharField(
        max_length=80,
        required=False,
        help_text="Public results show this instead of your team's name. Choose it before they are published.",
    )


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def team(request: HttpRequest, slug: str) -> HttpResponse:
    """Show the person's team, or the form that creates one."""
    person = person_in(request, slug)
    now = now_of(request)
    if person.team is None:
        return _new_team_page(request, person, now)
    return _own_team_page(request, person, person.team, now)


def _new_team_page(request: HttpRequest, person: Person, now: datetime) -> HttpResponse:
    if "rejoin" in request.POST:
        return _rejoin(request, person, now)
    user = signed_in(request)
    questions = person.challenge.registration_questions.all()
    form = TeamForm(questions, post_data(request), initial={"affiliation": user.affiliation})
    if form.is_valid():
        name = form.cleaned_data["name"]
        affiliation = form.cleaned_data["affiliation"]
        with form.showing_refusals("name"):
            team = services.create_team(user, person.challenge, name, now, affiliation, answers_from(form))
            messages.success(request, f"You lead team “{team}”. Invite the others under “Team”.")
            return redirect(person.challenge)
    context = {
        "form": form,
        "can_create": policy.can_create_team(person, now),
        "invitations": policy.open_invitations(person),
        "former_team": policy.team_left_empty(person),
    }
    return render_page(request, "challenge/new_team.html", person, context, form_status(form))


def _rejoin(request: HttpRequest, person: Person, now: datetime) -> HttpResponse:
    try:
        team = services.rejoin_team(signed_in(request), person.challenge, now)
        messages.success(request, f"You lead team “{team}” again.")
    except Refusal as refusal:
        messages.error(request, refusal.detail)
    return redirect("team", person.challenge.slug)


def _own_team_page(request: HttpRequest, person: Person, team: Team, now: datetime) -> HttpResponse:
    """Show the team. A POST comes from one of its two forms, or from a button beside a member or an invitation."""
    user = signed_in(request)
    back_to_page = redirect("team", person.challenge.slug)
    invite_form = InvitationForm(post_data(request, "invite"))
    initial = {"affiliation": team.affiliation, "pseudonym": team.pseudonym} | initial_answers(team.answers)
    questions = person.challenge.registration_questions.all()
    details_form = DetailsForm(questions, post_data(request, "details"), initial=initial)
    if invite_form.is_valid():
        with invite_form.showing_refusals("email"):
            invitation = services.invite(user, team, invite_form.cleaned_data["email"], now, mail_again=True)
            messages.success(request, _invited_message(invitation))
            return back_to_page
    elif details_form.is_valid():
        with details_form.showing_refusals():
            services.update_team(
                user,
                team,
                now,
                affiliation=details_form.cleaned_data["affiliation"],
                pseudonym=details_form.cleaned_data["pseudonym"],
                answers=details_form.answers_over(team.answers),
            )
            messages.success(request, _saved_message(details_form))
            return back_to_page
    elif request.method == "POST" and not invite_form.is_bound and not details_form.is_bound:
        try:
            _handle_button(request, person, team, now)
        except Refusal as refusal:
            messages.error(request, refusal.detail)
        return back_to_page
    context = {
        "team": team,
        "members": _members_with_signature_states(person, team),
        "invitations": team.invitations.filter(closed_at=None),
        "invite": invite_form,
        "details": details_form,
        "approved": policy.is_approved(team),
        "can_lead": policy.can_lead(person, team),
        "can_invite": policy.can_invite(person, team, now),
        "can_leave": policy.can_leave(person),
    }
    return render_page(request, "challenge/team.html", person, context, form_status(invite_form, details_form))


def _invited_message(invitation: Invitation) -> str:
    if settings.MAIL_FOLDER:
        cure = "so send them the link below, even if they have an account"
        return f"{invitation.email} is invited. No mail server is set up, {cure}."
    return f"{invitation.email} is invited. We mail them."


def _saved_message(form: DetailsForm) -> str:
    if "pseudonym" in form.changed_data:
        return "Saved. Results that are already out keep your former name until the organizers publish a correction."
    return "Saved."


def _members_with_signature_states(person: Person, team: Team) -> list[tuple[Membership, dict[Agreement, Verdict]]]:
    """Each member, with whether they hold each of the challenge's agreements."""
    agreements = list(person.challenge.agreements.all())
    members = []
    for member in team.members:
        states = {agreement: signature_state(person.signatures, agreement, member.user_id) for agreement in agreements}
        members.append((member, states))
    return members


def _handle_button(request: HttpRequest, person: Person, team: Team, now: datetime) -> None:
    """Do what the pressed button says: leave, remove a member, hand over the lead or cancel an invitation."""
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
        invitation = get_object_or_404(team.invitations, pk=posted_id(request, "cancel"))
        services.cancel_invitation(user, invitation, now)
        messages.success(request, "The invitation is cancelled.")


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def invitation(request: HttpRequest, slug: str, token: str) -> HttpResponse:
    """Show an invitation, and on a POST accept it."""
    person = person_in(request, slug)
    now = now_of(request)
    invitation = get_object_or_404(Invitation, team__challenge=person.challenge, token=token)
    if person.team == invitation.team:
        return redirect("team", slug)
    form = Form(post_data(request))
    if form.is_valid():
        with form.showing_refusals():
            services.accept_invitation(signed_in(request), invitation, now)
            messages.success(request, f"You are in team “{invitation.team}”.")
            return redirect(person.challenge)
    context = {"invitation": invitation, "can_accept": policy.can_accept(person, invitation, now)}
    status = 403 if form.errors else 200
    return render_page(request, "challenge/invitation.html", person, context, status)
