import secrets
import unicodedata
from datetime import datetime

from django.db import transaction

from challenge.models import Challenge, Invitation, Membership, Role, Team, User
from challenge.policy import teams as policy
from challenge.refusals import Conflict, Invalid, required_reason
from challenge.services.audit import record
from challenge.services.locks import lock_as, lock_as_organizer, lock_team
from challenge.services.mail import queue_mail, staff_emails, team_emails
from challenge.services.users import clean_email

NAME_LENGTH = 80


def _free_name(challenge: Challenge, name: str, own: Team | None = None) -> str:
    """Names and pseudonyms share one space, so no team can pass for another in the results."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not name or len(name) > NAME_LENGTH or any(unicodedata.category(character) == "Cc" for character in name):
        raise Invalid(f"Choose a name of 1 to {NAME_LENGTH} ordinary characters.")
    others = challenge.teams.exclude(pk=own.pk if own else 0).values_list("name", "pseudonym")
    if name.casefold() in {taken.casefold() for pair in others for taken in pair}:
        cure = "Choose another." if own else "Choose another, or ask its lead to invite you."
        raise Invalid(f"The name “{name}” is taken. {cure}", code="name_taken")
    return name


@transaction.atomic
def create_team(user: User, challenge: Challenge, name: str, now: datetime, affiliation: str = "") -> Team:
    person = lock_as(user, challenge)
    policy.can_create_team(person, now).require()
    team = Team.objects.create(
        challenge=challenge,
        name=_free_name(challenge, name),
        affiliation=affiliation,
        status=Team.Status.PENDING if policy.needs_approval(person) else Team.Status.APPROVED,
        created_at=now,
    )
    _enter(user, team, now)
    record(challenge, user, "team created", team, now)
    if team.status == Team.Status.PENDING:
        organizers = staff_emails(challenge, Role.Kind.ORGANIZER)
        queue_mail(challenge, f"team:{team.pk}:pending", organizers, "team_pending", now, team=team)
    return team


@transaction.atomic
def update_team(actor: User, team: Team, now: datetime, *, affiliation: str, pseudonym: str) -> None:
    policy.can_lead(lock_as(actor, team.challenge), team).require()
    team.affiliation = affiliation
    team.pseudonym = _free_name(team.challenge, pseudonym, team) if pseudonym.strip() else ""
    team.save(update_fields=["affiliation", "pseudonym"])
    record(team.challenge, actor, "team details changed", team, now)


@transaction.atomic
def invite(actor: User, team: Team, email: str, now: datetime) -> Invitation:
    person, email = lock_as(actor, team.challenge), clean_email(email)
    policy.can_lead(person, team).require()
    if invitation := team.invitations.filter(email=email, closed_at=None).first():
        return invitation
    policy.can_invite(person, team, now).require()
    if team.members.filter(user__email__iexact=email).exists():
        raise Conflict("already_in_team", f"{email} is already in this team.")
    invitation = team.invitations.create(email=email, token=secrets.token_hex(20), invited_by=actor, created_at=now)
    record(team.challenge, actor, "invitation sent", invitation, now)
    key = f"invitation:{invitation.pk}"
    queue_mail(team.challenge, key, [email], "invitation", now, secret=True, invitation=invitation)
    return invitation


@transaction.atomic
def cancel_invitation(actor: User, invitation: Invitation, now: datetime) -> None:
    policy.can_lead(lock_as(actor, invitation.team.challenge), invitation.team).require()
    if Invitation.objects.filter(pk=invitation.pk, closed_at=None).update(closed_at=now):
        record(invitation.team.challenge, actor, "invitation cancelled", invitation, now)


@transaction.atomic
def accept_invitation(user: User, invitation: Invitation, now: datetime) -> None:
    person = lock_as(user, invitation.team.challenge)
    invitation.refresh_from_db()
    policy.can_accept(person, invitation, now).require()
    invitation.closed_at = now
    invitation.save(update_fields=["closed_at"])
    record(person.challenge, user, "member joined", _enter(user, invitation.team, now), now)


@transaction.atomic
def add_member(actor: User | None, team: Team, user: User, now: datetime, reason: str) -> None:
    challenge = lock_as_organizer(actor, team.challenge)
    policy.can_join(lock_as(user, challenge), team, now).require()
    record(challenge, actor, "member added", _enter(user, team, now), now, required_reason(reason))


def _enter(user: User, team: Team, now: datetime) -> Membership:
    lead = not team.members.exists()
    return team.memberships.create(challenge=team.challenge, user=user, is_lead=lead, joined_at=now)


@transaction.atomic
def leave_team(user: User, challenge: Challenge, now: datetime) -> None:
    person = lock_as(user, challenge)
    policy.can_leave(person).require()
    assert person.membership is not None
    _exit(person.membership, now)
    record(challenge, user, "member left", person.membership, now)


@transaction.atomic
def remove_member(actor: User, membership: Membership, now: datetime, reason: str = "") -> None:
    policy.can_lead(lock_as(actor, membership.challenge), membership.team).require()
    membership = _current(membership)
    if membership.is_lead and membership.team.members.count() > 1:
        raise Conflict("is_lead", "Hand the lead to another member first.")
    _exit(membership, now)
    record(membership.challenge, actor, "member removed", membership, now, reason)


def _exit(membership: Membership, now: datetime) -> None:
    membership.left_at = now
    membership.save(update_fields=["left_at"])
    if not membership.team.members.exists():
        membership.team.invitations.filter(closed_at=None).update(closed_at=now)


@transaction.atomic
def hand_over_lead(actor: User, membership: Membership, now: datetime, reason: str = "") -> None:
    policy.can_lead(lock_as(actor, membership.challenge), membership.team).require()
    membership = _current(membership)
    membership.team.members.update(is_lead=False)
    membership.is_lead = True
    membership.save(update_fields=["is_lead"])
    record(membership.challenge, actor, "lead handed over", membership, now, reason)


def _current(membership: Membership) -> Membership:
    membership.refresh_from_db()
    if membership.left_at:
        raise Conflict("not_a_member", f"{membership.user} is no longer in this team.")
    return membership


@transaction.atomic
def set_team_status(actor: User | None, team: Team, status: str, now: datetime, reason: str = "") -> None:
    """Approve, reject, disqualify or reinstate. Only a first approval goes without a reason."""
    challenge = lock_as_organizer(actor, team.challenge)
    team = lock_team(team)
    if team.status == status:
        return
    if (team.status, status) != (Team.Status.PENDING, Team.Status.APPROVED):
        reason = required_reason(reason)
    team.status, team.status_reason = status, reason
    team.save(update_fields=["status", "status_reason"])
    record(challenge, actor, f"team {status}", team, now, reason)
    queue_mail(challenge, f"team:{team.pk}:{status}:{now}", team_emails(team), "team_decision", now, team=team)
