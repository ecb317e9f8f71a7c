"""Posting resources, and marking them as proprietary."""

from datetime import datetime

from django.db import transaction

from challenge.models import Challenge, Resource, User
from challenge.policy.resources import can_post_resource
from challenge.refusals import required_reason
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
def set_proprietary(actor: User, resource: Resource, proprietary: bool, now: datetime, reason: str) -> None:
    """Mark a resource as proprietary, or as available to all.

    Tracks are derived, so the runs that declare the resource follow by themselves.
    """
    challenge = lock_as_organizer(actor, resource.challenge)
    resource.reason = required_reason(reason)
    resource.proprietary = proprietary
    resource.save(update_fields=["proprietary", "reason"])
    action = "resource marked proprietary" if proprietary else "resource marked available"
    record(challenge, actor, action, resource, now, reason)
