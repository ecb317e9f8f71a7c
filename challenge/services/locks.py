"""Row locks, always taken in this order: the challenge, then a team, then anything else."""

from challenge.models import Challenge, Team, User
from challenge.policy.challenges import can_organize
from challenge.policy.users import Person


def lock_challenge(challenge: Challenge) -> Challenge:
    """Serializes edits, downloads and changes of membership, and returns the challenge as it now is."""
    return Challenge.objects.select_for_update(no_key=True).get(pk=challenge.pk)


def lock_team(team: Team) -> Team:
    return Team.objects.select_for_update(no_key=True).get(pk=team.pk)


def lock_as(user: User, challenge: Challenge) -> Person:
    return Person.of(user, lock_challenge(challenge))


def lock_as_organizer(actor: User | None, challenge: Challenge) -> Challenge:
    """No actor means a command on the server, which may do what an organizer may."""
    challenge = lock_challenge(challenge)
    if actor is not None:
        can_organize(Person.of(actor, challenge)).require()
    return challenge
