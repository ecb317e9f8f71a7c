from challenge.models import Challenge, Membership, Role, User
from challenge.refusals import ALLOWED, Verdict


def can_hold_role(user: User, challenge: Challenge) -> Verdict:
    if not user.is_active:
        return Verdict("inactive", f"The account {user} is deactivated. Ask a site administrator to activate it.")
    if membership := challenge.memberships.filter(user=user, left_at=None).first():
        return Verdict("in_team", f"{user} is in team “{membership.team}”. Nobody both runs and enters a challenge.")
    return ALLOWED


def can_end_role(role: Role) -> Verdict:
    others = role.challenge.roles.filter(kind=Role.Kind.ORGANIZER, user__is_active=True).exclude(pk=role.pk)
    if role.kind == Role.Kind.ORGANIZER and not others.exists():
        return Verdict("last_organizer", f"{role.user} is the only organizer. Add another one first.")
    return ALLOWED


def can_administer(user: User) -> Verdict:
    if user.is_active and user.is_superuser:
        return ALLOWED
    return Verdict("not_administrator", "Only the site's administrators can do that.")


def can_become_administrator(user: User) -> Verdict:
    running = Membership.objects.filter(user=user, left_at=None).exclude(challenge__status=Challenge.Status.ARCHIVED)
    if membership := running.first():
        return Verdict("in_team", f"{user} is in a team of “{membership.challenge}”, and would see its gold.")
    return ALLOWED
