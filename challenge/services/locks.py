"""Row locks, always taken in this order: the challenge, then a team, then anything else."""

from challenge.models import Challenge, Team, User
from challenge.policy.challenges import can_organize
from challenge.policy.users import Person


def lock_challenge(challenge: Challenge) -> Challenge:
    """Lock the challenge's row until the transaction ends, and return the challenge as it now is.

    This makes edits, downloads and changes of membership happen one at a time.
    """
    return Challenge.objects.select_for_update(no_key=True).get(pk=challenge.pk)


def lock_team(team: Team) -> Team:
    """Lock the team's row until the transaction ends, and return the team as it now is."""
    return Team.objects.select_for_update(no_key=True).get(pk=team.pk)


def lock_as(user: User, challenge: Challenge) -> Person:
    """Lock the challenge, and return the user as a fresh `Person` in it, to ask policy about."""
    return Person.of(user, lock_challenge(challenge))


def lock_as_organizer(actor: User | None, challenge: Challenge) -> Challenge:
    """Lock the challenge, refuse an actor who is not its organizer, and return the challenge as it now is.

    No actor means a command on the server, which may do what an organizer may.
    """
    challenge = lock_challenge(challenge)
    if actor is not None:
        can_organize(Person.of(actor, challenge)).require()
    return challenge
