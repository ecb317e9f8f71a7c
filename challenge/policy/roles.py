"""Who may be an organizer, a reviewer or a site administrator."""

from challenge.models import Challenge, Membership, Role, User
from challenge.refusals import ALLOWED, Verdict


def can_hold_role(user: User, challenge: Challenge) -> Verdict:
    """Whether the user may be made an organizer or a reviewer of the challenge."""
    if not user.is_active:
        return Verdict("inactive", f"The account {user} is deactivated. Ask a site administrator to activate it.")
    membership = challenge.memberships.filter(user=user, left_at=None).first()
    if membership:
        return Verdict("in_team", f"{user} is in team “{membership.team}”. Nobody both runs and enters a challenge.")
    return ALLOWED


def can_end_role(role: Role) -> Verdict:
    """Whether the role may be taken away. A challenge always keeps one active organizer."""
    other_organizers = role.challenge.roles.filter(kind=Role.Kind.ORGANIZER, user__is_active=True).exclude(pk=role.pk)
    if role.kind == Role.Kind.ORGANIZER and not other_organizers.exists():
        return Verdict("last_organizer", f"{role.user} is the only organizer. Add another one first.")
    return ALLOWED


def can_administer(user: User) -> Verdict:
    """Whether the user is an active site administrator."""
    if user.is_active and user.is_superuser:
        return ALLOWED
    return Verdict("not_administrator", "Only the site's administrators can do that.")


def can_become_administrator(user: User) -> Verdict:
    """Whether the user may be made a site administrator: not while they compete in a challenge."""
    competing = Membership.objects.filter(user=user, left_at=None).exclude(challenge__status=Challenge.Status.ARCHIVED)
    membership = competing.first()
    if membership:
        return Verdict("in_team", f"{user} is in a team of “{membership.challenge}”, and would see its gold.")
    return ALLOWED
