"""Creating teams, changing who is in them, and deciding on them."""

import secrets
import unicodedata
from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.db import transaction

from challenge.models import AuditEntry, Challenge, Invitation, Membership, Role, Team, User
from challenge.policy import teams as policy
from challenge.refusals import Conflict, Invalid, required_reason
from challenge.services.audit import record
from challenge.services.locks import lock_as, lock_as_organizer, lock_team
from challenge.services.mail import new_occasion, queue_mail, staff_emails, team_emails
from challenge.services.users import clean_email

NAME_LENGTH = 80


def _clean_name(challenge: Challenge, name: str, own_team: Team | None = None) -> str:
    """Return a team's name or pseudonym, tidied. Refuse one that is malformed, or that a team but `own_team` has.

    Names and pseudonyms share one space, so no team can pass for another in the results. Call under the lock.
    """
    name = " ".join(unicodedata.normalize("NFC", name).split())
    has_control_character = any(unicodedata.category(character) == "Cc" for character in name)
    if not name or len(name) > NAME_LENGTH or has_control_character:
        raise Invalid(f"Choose a name of 1 to {NAME_LENGTH} ordinary characters.")

    _free_name(challenge, name)
    own_pk = own_team.pk if own_team else 0  # No team has the id 0.
    taken = set()
    for other_name, other_pseudonym in challenge.teams.exclude(pk=own_pk).values_list("name", "pseudonym"):
        taken.add(other_name.casefold())
        taken.add(other_pseudonym.casefold())
    if name.casefold() in taken:
        cure = "Choose another." if own_team else "Choose another, or ask its lead to invite you."
        raise Invalid(f"The name “{name}” is taken. {cure}", code="name_taken")
    return name


def _free_name(challenge: Challenge, name: str) -> None:
    """Take the name from a team that has neither members nor runs. That team stays, as a record, under another."""
    for team in policy.disbanded_teams(challenge):
        if name.casefold() in (team.name.casefold(), team.pseudonym.casefold()):
            suffix = f" (disbanded {secrets.token_hex(3)})"
            team.name = team.name[: NAME_LENGTH - len(suffix)] + suffix
            team.pseudonym = ""
            team.save(update_fields=["name", "pseudonym"])


def _lock_as_lead(actor: User, challenge: Challenge, team: Team) -> None:
    """Lock the challenge, and refuse an actor who is neither the team's lead nor an organizer."""
    person = lock_as(actor, challenge)
    policy.can_lead(person, team).require()


@transaction.atomic
def create_team(
    user: User,
    challenge: Challenge,
    name: str,
    now: datetime,
    affiliation: str = "",
    answers: dict[str, Any] | None = None,
) -> Team:
    """Create a team with the user as its lead. If it needs approval, the organizers are mailed.

    `answers` are to the registration questions, as their form has checked them.
    """
    person = lock_as(user, challenge)
    policy.can_create_team(person, now).require()
    team = Team.objects.create(
        challenge=challenge,
        name=_clean_name(challenge, name),
        affiliation=affiliation,
        answers=answers or {},
        status=Team.Status.PENDING if policy.needs_approval(person) else Team.Status.APPROVED,
        created_at=now,
    )
    _start_membership(user, team, now)
    record(challenge, user, "team created", team, now)
    if team.status == Team.Status.PENDING:
        organizers = staff_emails(challenge, Role.Kind.ORGANIZER)
        queue_mail(challenge, f"team:{team.pk}:pending", organizers, "team_pending", now, team=team)
    return team


@transaction.atomic
def update_team(
    actor: User, team: Team, now: datetime, *, affiliation: str, pseudonym: str, answers: dict[str, Any] | None = None
) -> None:
    """Set the team's affiliation and pseudonym, and its answers if they are given. A blank pseudonym removes it."""
    _lock_as_lead(actor, team.challenge, team)
    team.affiliation = affiliation
    if pseudonym.strip():
        team.pseudonym = _clean_name(team.challenge, pseudonym, team)
    else:
        team.pseudonym = ""
    team.save(update_fields=["affiliation", "pseudonym"])
    if answers is not None:
        team.answers = answers
        team.save(update_fields=["answers"])
    record(team.challenge, actor, "team details changed", team, now)


@transaction.atomic
def invite(actor: User, team: Team, email: str, now: datetime, *, mail_again: bool = False) -> Invitation:
    """Mail an invitation to join the team.

    If that email address has an open one, return it, and mail it only with `mail_again`.
    """
    person = lock_as(actor, team.challenge)
    email = clean_email(email)
    policy.can_lead(person, team).require()
    invitation = team.invitations.filter(email=email, closed_at=None).first()
    if invitation:
        if mail_again:
            _send_invitation(actor, invitation, now)
        return invitation
    policy.can_invite(person, team, now).require()
    if team.members.filter(user__email__iexact=email).exists():
        raise Conflict("already_in_team", f"{email} is already in this team.")
    invitation = team.invitations.create(email=email, token=secrets.token_hex(20), invited_by=actor, created_at=now)
    _send_invitation(actor, invitation, now)
    return invitation


def _send_invitation(actor: User, invitation: Invitation, now: datetime) -> None:
    challenge = invitation.team.challenge
    record(challenge, actor, "invitation sent", invitation, now)
    key = new_occasion(f"invitation:{invitation.pk}")
    queue_mail(challenge, key, [invitation.email], "invitation", now, secret=True, invitation=invitation)


@transaction.atomic
def cancel_invitation(actor: User, invitation: Invitation, now: datetime) -> None:
    """Close an invitation, so that its link no longer works. One that is already closed stays as it is."""
    _lock_as_lead(actor, invitation.team.challenge, invitation.team)
    was_open = Invitation.objects.filter(pk=invitation.pk, closed_at=None).update(closed_at=now)
    if was_open:
        record(invitation.team.challenge, actor, "invitation cancelled", invitation, now)


@transaction.atomic
def accept_invitation(user: User, invitation: Invitation, now: datetime) -> None:
    """Put the user into the team that invited them, and close the invitation."""
    person = lock_as(user, invitation.team.challenge)
    invitation.refresh_from_db()
    policy.can_accept(person, invitation, now).require()
    invitation.closed_at = now
    invitation.save(update_fields=["closed_at"])
    membership = _start_membership(user, invitation.team, now)
    record(person.challenge, user, "member joined", membership, now)


@transaction.atomic
def add_member(actor: User | None, team: Team, user: User, now: datetime, reason: str) -> None:
    """Put a user into a team as an organizer, without an invitation and even after registration has closed."""
    challenge = lock_as_organizer(actor, team.challenge)
    newcomer = lock_as(user, challenge)
    policy.can_join(newcomer, team, now).require()
    membership = _start_membership(user, team, now)
    record(challenge, actor, "member added", membership, now, required_reason(reason))


def _start_membership(user: User, team: Team, now: datetime) -> Membership:
    """Add the user to the team. Whoever enters an empty team is its lead."""
    is_first = not team.members.exists()
    return team.memberships.create(challenge=team.challenge, user=user, is_lead=is_first, joined_at=now)


@transaction.atomic
def leave_team(user: User, challenge: Challenge, now: datetime) -> None:
    """End the user's membership of their team in this challenge."""
    person = lock_as(user, challenge)
    policy.can_leave(person).require()
    assert person.membership is not None
    _end_membership(person.membership, now)
    record(challenge, user, AuditEntry.Key.MEMBER_LEFT, person.membership, now)


@transaction.atomic
def rejoin_team(user: User, challenge: Challenge, now: datetime) -> Team:
    """Put the user back, as its lead, into the team that they left empty. This works after registration has closed."""
    person = lock_as(user, challenge)
    policy.can_rejoin(person, now).require()
    team = policy.team_left_empty(person)
    assert team is not None
    membership = _start_membership(user, team, now)
    record(challenge, user, "member rejoined", membership, now)
    return team


@transaction.atomic
def remove_member(actor: User, membership: Membership, now: datetime, reason: str = "") -> None:
    """Take someone out of a team, as its lead or an organizer. The lead can only be the last to go."""
    _lock_as_lead(actor, membership.challenge, membership.team)
    _require_still_member(membership)
    if membership.is_lead and membership.team.members.count() > 1:
        raise Conflict("is_lead", "Hand the lead to another member first.")
    _end_membership(membership, now)
    record(membership.challenge, actor, "member removed", membership, now, reason)


def _end_membership(membership: Membership, now: datetime) -> None:
    """Record that the member has left. If that empties the team, close its open invitations."""
    membership.left_at = now
    membership.save(update_fields=["left_at"])
    if not membership.team.members.exists():
        membership.team.invitations.filter(closed_at=None).update(closed_at=now)


@transaction.atomic
def hand_over_lead(actor: User, membership: Membership, now: datetime, reason: str = "") -> None:
    """Make this member the team's lead, in place of the present one."""
    _lock_as_lead(actor, membership.challenge, membership.team)
    _require_still_member(membership)
    membership.team.members.update(is_lead=False)
    membership.is_lead = True
    membership.save(update_fields=["is_lead"])
    record(membership.challenge, actor, "lead handed over", membership, now, reason)


def _require_still_member(membership: Membership) -> None:
    """Reload the membership, and refuse if it has ended."""
    membership.refresh_from_db()
    if membership.left_at:
        raise Conflict("not_a_member", f"{membership.user} is no longer in this team.")


@transaction.atomic
def set_team_status(
    actor: User | None,
    team: Team,
    status: str,
    now: datetime,
    reason: str = "",
    *,
    was: Collection[str] = tuple(Team.Status.values),
) -> None:
    """Approve, reject, disqualify or reinstate a team, and mail it. Only a first approval goes without a reason.

    It is refused unless the team's status is among `was`, so a form left open does not undo a colleague's decision.
    """
    challenge = lock_as_organizer(actor, team.challenge)
    team = lock_team(team)
    if team.status not in was:
        state = team.get_status_display().lower()
        raise Conflict("wrong_status", f"Team “{team}” is {state} now, so this does not apply. Open its page again.")
    if team.status == status:
        return
    is_first_approval = team.status == Team.Status.PENDING and status == Team.Status.APPROVED
    if not is_first_approval:
        reason = required_reason(reason)
    team.status = status
    team.status_reason = reason
    team.save(update_fields=["status", "status_reason"])
    record(challenge, actor, f"team {status}", team, now, reason)
    queue_mail(challenge, new_occasion(f"team:{team.pk}:{status}"), team_emails(team), "team_decision", now, team=team)
