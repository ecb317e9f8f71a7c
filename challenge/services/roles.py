"""Giving and ending the roles of organizer and reviewer."""

from datetime import datetime

from django.db import transaction

from challenge.models import Challenge, Role, User
from challenge.policy import roles as policy
from challenge.refusals import Conflict, required_reason
from challenge.services.account_admin import require_verified
from challenge.services.audit import record
from challenge.services.locks import lock_as_organizer


@transaction.atomic
def give_role(actor: User, challenge: Challenge, user: User, kind: str, now: datetime, reason: str) -> Role:
    """Make the user an organizer or a reviewer of the challenge, in place of any other role that they have."""
    challenge = lock_as_organizer(actor, challenge)
    policy.can_hold_role(user, challenge).require()
    require_verified(user)
    present_role = challenge.roles.filter(user=user).first()
    if present_role:
        if present_role.kind == kind:
            raise Conflict("has_role", f"{user} already has this role.")
        _remove_role(actor, present_role, now, reason)
    role = challenge.roles.create(user=user, kind=kind)
    record(challenge, actor, "role given", role, now, required_reason(reason))
    return role


@transaction.atomic
def end_role(actor: User, role: Role, now: datetime, reason: str) -> None:
    """Take a role away. An organizer is remembered as a former one, who can never enter the challenge."""
    lock_as_organizer(actor, role.challenge)
    _remove_role(actor, role, now, reason)


def _remove_role(actor: User, role: Role, now: datetime, reason: str) -> None:
    policy.can_end_role(role).require()
    if role.kind == Role.Kind.ORGANIZER:
        role.challenge.former_organizers.add(role.user)
    record(role.challenge, actor, "role ended", role, now, required_reason(reason))
    role.delete()
