"""Deleting the items of a challenge's set-up."""

from datetime import datetime

from django.db import transaction
from django.db.models import ProtectedError, RestrictedError

from challenge.models import Attachment, Challenge, Dataset, DatasetVersion, Package, PageImage, StoredFile, User
from challenge.models.setup_items import SetupItem
from challenge.policy.setup_items import can_delete
from challenge.refusals import Conflict, required_reason
from challenge.services.effects import Effects, Snapshot, take_effect
from challenge.services.files import delete_files
from challenge.services.timeline import editing


@transaction.atomic
def delete_item(actor: User, item: SetupItem, now: datetime, reason: str) -> Effects:
    """Delete a set-up item as an edit of its own, with an entry in the audit log. Return what participants lose."""
    challenge = item.challenge
    with editing(actor, challenge, now, f"{item._meta.verbose_name} deleted", required_reason(reason)) as edit:
        edit.subject = item.name
        before = Snapshot(challenge)
        remove_item(item)
    return take_effect(before, now, reason)


def remove_item(item: SetupItem) -> None:
    """Delete a set-up item, and the files that only it used, as part of a larger edit. Call inside `editing`."""
    can_delete(item).require()
    try:
        if isinstance(item, Dataset):
            Package.objects.filter(versions__dataset=item).delete()
        type(item)._default_manager.filter(pk=item.pk).delete()
    except (ProtectedError, RestrictedError):
        raise Conflict("in_use", f"Runs, results or signatures refer to “{item}”, so it stays.") from None
    delete_unused_files(item.challenge)


def delete_unused_files(challenge: Challenge) -> None:
    """Delete the files of datasets, releases, attachments and images to which nothing refers any more."""
    purposes = [
        StoredFile.Purpose.DATASET,
        StoredFile.Purpose.RELEASE,
        StoredFile.Purpose.ATTACHMENT,
        StoredFile.Purpose.IMAGE,
    ]
    unused = challenge.files.filter(purpose__in=purposes, packaged_in=None)
    unused = unused.exclude(pk__in=DatasetVersion.objects.values("file"))
    unused = unused.exclude(pk__in=Package.objects.values("file"))
    unused = unused.exclude(pk__in=Attachment.objects.values("file"))
    unused = unused.exclude(pk__in=PageImage.objects.values("file"))
    unused = unused.exclude(pk__in=Challenge.objects.exclude(logo=None).values("logo"))
    delete_files(unused)
