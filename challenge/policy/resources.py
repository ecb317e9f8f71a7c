"""Which resources count as public, and who may see, post and change them."""

from datetime import datetime

from challenge.models import Challenge, Resource
from challenge.policy.challenges import can_take_part
from challenge.policy.contact import with_contact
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


def can_change_resource(person: Person, resource: Resource, now: datetime) -> Verdict:
    """Whether the person may edit or remove a resource: an organizer or its team, while no run declares it.

    At the cut-off the public list is fixed for teams. An edit could smuggle another resource in, and a removal would
    take one from the teams that rely on it.
    """
    if not person.is_organizer:
        verdict = can_post_resource(person) and _is_the_teams_to_change(person, resource, now)
        if not verdict:
            return verdict
    if resource.runs.exclude(status="invalid").exists():
        return Verdict("in_use", f"A run declares “{resource}”, so it stays as it is.")
    return ALLOWED


def _is_the_teams_to_change(person: Person, resource: Resource, now: datetime) -> Verdict:
    if resource.team != person.team:
        return Verdict("not_your_resource", "Only the team that posted a resource can change it.")
    if resource.proprietary:
        return Verdict("proprietary", "The organizers have marked this resource, so only they can change it.")
    cut_off = person.challenge.resources_due
    if cut_off and resource.posted_at < cut_off.at <= now:
        reason = "The public list is fixed since the cut-off. Ask the organizers to change it."
        return Verdict("after_cut_off", with_contact(reason, person.challenge))
    return ALLOWED
