"""Posting, changing and removing resources, and marking them as proprietary."""

from datetime import datetime

from django.db import transaction

from challenge.models import Challenge, Resource, User
from challenge.policy.resources import can_change_resource, can_post_resource
from challenge.refusals import Conflict, required_reason
from challenge.services.audit import record
from challenge.services.locks import lock_as, lock_as_organizer


@transaction.atomic
def post_resource(user: User, challenge: Challenge, name: str, reference: str, now: datetime) -> Resource:
    """Add a resource to the challenge's list. When it was posted decides whether it counts as public."""
    person = lock_as(user, challenge)
    can_post_resource(person).require()
    resource = challenge.resources.create(
        name=name, reference=reference, posted_by=user, team=person.team, posted_at=now
    )
    record(challenge, user, "resource posted", resource, now)
    return resource


@transaction.atomic
def change_resource(user: User, resource: Resource, now: datetime, *, name: str, reference: str) -> Resource:
    """Change a resource's name and reference. A team's change is a new posting, in case the cut-off moves earlier."""
    person = lock_as(user, resource.challenge)
    resource = _reloaded(resource)
    can_change_resource(person, resource, now).require()
    before = f"{resource.name} ({resource.reference})"
    resource.name = name
    resource.reference = reference
    if not person.is_organizer:
        resource.posted_at = now
    resource.save(update_fields=["name", "reference", "posted_at"])
    record(person.challenge, user, "resource changed", f"{before} → {name} ({reference})", now, about=resource)
    return resource


@transaction.atomic
def remove_resource(user: User, resource: Resource, now: datetime, reason: str = "") -> None:
    """Take a resource off the list."""
    person = lock_as(user, resource.challenge)
    resource = _reloaded(resource)
    can_change_resource(person, resource, now).require()
    record(person.challenge, user, "resource removed", resource, now, reason)
    resource.delete()


def _reloaded(resource: Resource) -> Resource:
    """Return the resource as it now is, or refuse if it was removed."""
    stored = Resource.objects.filter(pk=resource.pk).first()
    if stored is None:
        raise Conflict("removed", f"“{resource}” is no longer on the list.")
    return stored


@transaction.atomic
def set_proprietary(actor: User, resource: Resource, proprietary: bool, now: datetime, reason: str) -> None:
    """Mark a resource as proprietary, or as available to all.

    Tracks are derived, so the runs that declare the resource follow by themselves.
    """
    challenge = lock_as_organizer(actor, resource.challenge)
    resource = _reloaded(resource)
    if resource.proprietary == proprietary:
        raise Conflict("already_marked", f"“{resource}” is already marked so.")
    resource.reason = required_reason(reason)
    resource.proprietary = proprietary
    resource.save(update_fields=["proprietary", "reason"])
    action = "resource marked proprietary" if proprietary else "resource marked available"
    record(challenge, actor, action, resource, now, reason)
