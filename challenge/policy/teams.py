"""Who may create, join, lead and leave a team."""

from datetime import datetime

from django.db.models import F, QuerySet

from challenge.models import AuditEntry, Challenge, Invitation, Team
from challenge.policy.answers import answer_downloads
from challenge.policy.challenges import SIGN_IN, can_take_part
from challenge.policy.contact import with_contact
from challenge.policy.history import has_happened
from challenge.policy.tasks import deadline, last_deadline
from challenge.policy.users import Person, is_verified
from challenge.refusals import ALLOWED, Verdict

NO_TEAM = Verdict("no_team", "Create a team first, or join one by invitation.")


def in_approved_team(person: Person) -> Verdict:
    """Whether the person is signed in and in an approved team, as downloads and runs need."""
    if person.user is None:
        return SIGN_IN
    if person.team is None:
        return NO_TEAM
    return is_approved(person.team)


def is_approved(team: Team) -> Verdict:
    """Whether the team is approved. If not, the verdict tells its members why."""
    if team.status == Team.Status.APPROVED:
        return ALLOWED
    if team.status == Team.Status.PENDING:
        return Verdict("team_pending", f"Team “{team}” awaits the organizers' approval. We will mail you.")
    cause = f"Team “{team}” was {team.status}: {team.status_reason.rstrip('.')}."
    return Verdict(
        f"team_{team.status}", with_contact(f"{cause} Ask the organizers if this seems wrong.", team.challenge)
    )


def registration_is_open(person: Person, now: datetime) -> Verdict:
    """Whether teams may be created and joined now."""
    challenge = person.challenge
    if challenge.registration_opens and now < challenge.registration_opens.at:
        return Verdict("registration_closed", f"Registration opens {challenge.local(challenge.registration_opens.at)}.")
    closes = _registration_end(challenge)
    if closes and now >= closes:
        return Verdict("registration_closed", f"Registration closed {challenge.local(closes)}.")
    return ALLOWED


def _registration_end(challenge: Challenge) -> datetime | None:
    """Return when registration closes: at its milestone, or else once no task takes runs. None means never."""
    if challenge.registration_closes:
        return challenge.registration_closes.at
    tasks = challenge.tasks.select_related("due").prefetch_related("extensions")
    if any(task.unofficial_runs for task in tasks):
        return None
    return max((last_deadline(task) for task in tasks), default=None)


def _can_be_in_a_team(person: Person) -> Verdict:
    """Whether the person is free to enter a team: they have no team, no role, and never were an organizer."""
    verdict = can_take_part(person)
    if not verdict:
        return verdict
    if person.role:
        return Verdict("has_role", "Organizers and reviewers cannot be in a team of their own challenge.")
    if person.user and person.challenge.former_organizers.filter(pk=person.user.pk).exists():
        return Verdict("had_role", "A former organizer has had the gold, and cannot be in a team of this challenge.")
    if person.team:
        return Verdict("already_in_team", f"You are already in team “{person.team}”. Leave it first.")
    return ALLOWED


def can_create_team(person: Person, now: datetime) -> Verdict:
    """Whether the person may found a team. Not after leaving one that had already submitted runs."""
    verdict = _can_be_in_a_team(person) and registration_is_open(person, now)
    if not verdict:
        return verdict
    left_after_a_run = person.challenge.memberships.filter(user=person.user, left_at__gte=F("team__first_run_at"))
    if left_after_a_run.exists():
        return Verdict(
            "has_submitted",
            "Your former team has submitted runs, and a new team would give you more. Join a team by invitation.",
        )
    return ALLOWED


def needs_approval(founder: Person) -> bool:
    """Whether a team that this person founds must wait for an organizer's approval.

    Even where teams need none, a new team must be no way round a rejection or a disqualification.
    """
    barred = (Team.Status.REJECTED, Team.Status.DISQUALIFIED)
    return founder.challenge.approve_teams or any(team.status in barred for team in founder.teams_ever)


def can_join(person: Person, team: Team, now: datetime) -> Verdict:
    """Whether the person may enter the team, be it by invitation or by an organizer's hand."""
    verdict = _can_be_in_a_team(person)
    if not verdict:
        return verdict
    limit = person.challenge.max_team_size
    if limit and team.members.count() >= limit:
        return Verdict("team_full", f"Team “{team}” is full: a team has at most {limit} members.")
    for task in person.tasks:
        if now < deadline(task, team) and answer_downloads(task).filter(user=person.user).exists():
            return Verdict(
                "has_answers",
                f"{person.user} has downloaded the answers to “{task}”, to which team “{team}” can still submit. "
                f"Try again from {person.challenge.local(deadline(task, team))}.",
            )
    return ALLOWED


def can_accept(person: Person, invitation: Invitation, now: datetime) -> Verdict:
    """Whether the person may accept the invitation now."""
    if person.user is None:
        return SIGN_IN
    if invitation.closed_at:
        return Verdict("invitation_closed", "This invitation was used or cancelled. Ask the team's lead for a new one.")
    if invitation.email != person.user.email.lower():
        return Verdict("wrong_account", "This invitation is for another address. Sign in with the one it was sent to.")
    return registration_is_open(person, now) and can_join(person, invitation.team, now)


def can_lead(person: Person, team: Team) -> Verdict:
    """Whether the person may manage the team, as its lead and the organizers may."""
    if person.is_organizer:
        return ALLOWED
    if person.team != team or not person.is_lead:
        return Verdict("not_lead", "Only the team's lead can do that.")
    return can_take_part(person)


def can_invite(person: Person, team: Team, now: datetime) -> Verdict:
    """Whether the person may invite one more member. Open invitations count towards the team's size."""
    verdict = can_lead(person, team) and registration_is_open(person, now)
    if not verdict:
        return verdict
    limit = person.challenge.max_team_size
    if limit and team.members.count() + team.invitations.filter(closed_at=None).count() >= limit:
        return Verdict("team_full", f"A team has at most {limit} members, open invitations included.")
    return ALLOWED


def can_leave(person: Person) -> Verdict:
    """Whether the person may leave their team. A lead can only be the last to go."""
    if person.team is None:
        return NO_TEAM
    if person.is_lead and len(person.teammates) > 1:
        return Verdict("is_lead", "Hand the lead to another member before you leave.")
    return can_take_part(person)


def team_left_empty(person: Person) -> Team | None:
    """Return the person's latest team, if they were the last to go and went by their own choice."""
    if person.user is None:
        return None
    latest = person.challenge.memberships.filter(user=person.user).last()
    if latest is None or latest.left_at is None or not latest.is_lead:  # Only the last to go leaves as the lead.
        return None
    if latest.team.memberships.filter(joined_at__gte=latest.left_at, pk__gt=latest.pk).exists():
        return None  # An organizer has since given the team to someone else.
    if not has_happened(person.challenge, AuditEntry.Key.MEMBER_LEFT, latest):
        return None
    return latest.team


def can_rejoin(person: Person, now: datetime) -> Verdict:
    """Whether the person may return to the team that they left empty, in which nobody could invite them."""
    team = team_left_empty(person)
    if team is None:
        return Verdict("no_empty_team", "Only a team's last member can return to it. Ask its lead for an invitation.")
    return can_join(person, team, now)


def disbanded_teams(challenge: Challenge) -> QuerySet[Team]:
    """Return the teams that have neither members nor runs. Their names are free; a name in the results is not."""
    with_members = challenge.memberships.filter(left_at=None).values("team")
    return challenge.teams.filter(runs=None).exclude(pk__in=with_members)


def open_invitations(person: Person) -> list[Invitation]:
    """Return the invitations that wait for a person who has no team.

    They are listed only for a verified email address, since anyone could have typed it otherwise. The link in the mail
    always works.
    """
    if person.user is None or person.team or not is_verified(person.user):
        return []
    invitations = Invitation.objects.filter(team__challenge=person.challenge, email=person.user.email.lower())
    return list(invitations.filter(closed_at=None).select_related("team__challenge", "invited_by"))
