"""Which resources count as public, and who may see and post them."""

from challenge.models import Challenge, Resource
from challenge.policy.challenges import can_take_part
from challenge.policy.teams import in_approved_team
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict


def counts_as_public(resource: Resource, challenge: Challenge) -> Verdict:
    """Whether a run may use the resource and stay in the public track."""
    if resource.proprietary:
        return Verdict("proprietary", f"Marked proprietary by the organizers: {resource.reason}")
    if challenge.resources_due and resource.posted_at >= challenge.resources_due.at:
        return Verdict("after_cut_off", "Posted after the cut-off.")
    return ALLOWED


def can_see_resources(person: Person) -> Verdict:
    """Whether the person may see the list of resources, as organizers and approved teams may."""
    if person.is_organizer:
        return ALLOWED
    return in_approved_team(person)


def can_post_resource(person: Person) -> Verdict:
    """Whether the person may add a resource: an organizer, or a participant while the challenge is public."""
    if person.is_organizer:
        return ALLOWED
    return can_take_part(person) and in_approved_team(person)
