"""Who may sign for an archived challenge's data without being in an approved team."""

from challenge.models import Challenge
from challenge.policy.challenges import is_participant
from challenge.policy.users import Person


def offers_data(challenge: Challenge) -> bool:
    """Whether the challenge is archived and goes on offering its data, which it can until its files are erased."""
    is_archived = challenge.status == Challenge.Status.ARCHIVED
    return is_archived and challenge.archive_offers_data and not challenge.purged_at


def is_new_signer(person: Person) -> bool:
    """Whether the person comes to an archive's data by their signature alone: signed in, with no role or approved team.

    Only signatures that were made for the archive count for them. An earlier one relied on their team's approval.
    """
    if not offers_data(person.challenge) or person.user is None:
        return False
    return person.role is None and not is_participant(person)
