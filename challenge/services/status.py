"""A challenge's way from draft to archive."""

from collections.abc import Callable
from datetime import datetime

from django.db import transaction
from django.db.models import ProtectedError

from challenge.models import Challenge, User
from challenge.policy.setup_items import can_edit_setup
from challenge.refusals import Conflict, required_reason
from challenge.services.audit import record
from challenge.services.files import delete_files, erase_folder
from challenge.services.locks import lock_as_organizer
from challenge.services.timeline import editing

Status = Challenge.Status
_ACTIONS: dict[str, str] = {Status.DRAFT: "made a draft", Status.PUBLIC: "made public", Status.ARCHIVED: "archived"}

# Lets the apps above this one remove what the organizers alone have added to a draft, before it is deleted.
BEFORE_DELETE: list[Callable[[Challenge], None]] = []


def set_status(actor: User, challenge: Challenge, status: str, now: datetime, reason: str, *, was: str) -> list[str]:
    """Change the challenge's status from `was` to `status`, and return the set-up's warnings.

    It is refused if the status is no longer `was`. Only a change from a draft goes without a reason.
    """
    if was != Status.DRAFT:
        reason = required_reason(reason)
    with editing(actor, challenge, now, f"challenge {_ACTIONS[status]}", reason) as edit:
        challenge.refresh_from_db()
        can_edit_setup(challenge).require()
        if challenge.status != was:
            raise Conflict(
                "wrong_status", f"This is for a {was} challenge, and this one's status is {challenge.status}."
            )
        challenge.status = status
        challenge.save(update_fields=["status"])
    return edit.warnings


@transaction.atomic
def delete_draft(actor: User, challenge: Challenge, now: datetime, reason: str) -> None:
    """Delete a draft with its set-up and files. Its audit entries stay, as entries about the whole site."""
    challenge = lock_as_organizer(actor, challenge)
    if challenge.status != Status.DRAFT:
        raise Conflict("not_a_draft", "Only a draft can be deleted. Archive this challenge instead.")
    record(challenge, actor, "challenge deleted", challenge.slug, now, required_reason(reason))
    challenge.audit.update(challenge=None)
    try:
        for hook in BEFORE_DELETE:
            hook(challenge)
        for items in (challenge.pages, challenge.resources, challenge.tasks, challenge.releases, challenge.datasets):
            items.all().delete()
        delete_files(challenge.files.all())
        transaction.on_commit(lambda: erase_folder(challenge.storage_folder), robust=True)
        challenge.delete()
    except ProtectedError:
        raise Conflict("in_use", "It has teams or signatures, which are records, so it stays.") from None
