"""Changes to a challenge's parts that are more than saving a form."""

from datetime import datetime
from functools import partial

from django.db import transaction
from django.db.models import ProtectedError, QuerySet, RestrictedError

from challenge.models import Challenge, Dataset, DatasetVersion, Download, Package, Release, StoredFile, User
from challenge.models.setup_items import SetupItem
from challenge.policy.setup_items import can_delete
from challenge.refusals import Conflict, required_reason
from challenge.services.files import discard_file
from challenge.services.mail import queue_mail
from challenge.services.timeline import editing


def delete_item(actor: User, part: SetupItem, now: datetime, reason: str) -> None:
    challenge = part.challenge
    with editing(actor, challenge, now, f"{part._meta.verbose_name} deleted", required_reason(reason)) as edit:
        edit.subject = part.name
        remove_item(part)


def remove_item(part: SetupItem) -> None:
    """Call inside `editing`."""
    can_delete(part).require()
    try:
        if isinstance(part, Dataset):
            Package.objects.filter(versions__dataset=part).delete()
        type(part)._default_manager.filter(pk=part.pk).delete()
    except (ProtectedError, RestrictedError):
        raise Conflict("in_use", f"Runs, results or signatures refer to “{part}”, so it stays.") from None
    delete_files(_unused_files(part.challenge))


def _unused_files(challenge: Challenge) -> QuerySet[StoredFile]:
    files = challenge.files.filter(purpose__in=[StoredFile.Purpose.DATASET, StoredFile.Purpose.RELEASE])
    return files.exclude(pk__in=DatasetVersion.objects.values("file")).exclude(pk__in=Package.objects.values("file"))


def delete_files(files: QuerySet[StoredFile]) -> None:
    """The rows now, and the contents once that is committed."""
    for stored in files:
        transaction.on_commit(partial(discard_file, stored), robust=True)
    files.delete()


def retract_release(actor: User, release: Release, now: datetime, reason: str) -> None:
    reason = required_reason(reason)
    with editing(actor, release.challenge, now, "release retracted", reason) as edit:
        edit.subject = release.name
        offered = Release.objects.filter(pk=release.pk, retracted_at=None)
        if not offered.update(retracted_at=now, retraction_reason=reason):
            raise Conflict("retracted", f"“{release}” is already retracted.")
        holders = Download.objects.filter(package__release=release).values_list("user__email", flat=True)
        key = f"retraction:{release.pk}:{now.timestamp()}"
        queue_mail(release.challenge, key, holders, "release_retracted", now, release=release, reason=reason)


def restore_release(actor: User, release: Release, now: datetime, reason: str) -> list[str]:
    """Returns the set-up's warnings. Refused if a deadline has meanwhile moved past a release of its answers."""
    with editing(actor, release.challenge, now, "release restored", required_reason(reason)) as edit:
        edit.subject = release.name
        retracted = Release.objects.filter(pk=release.pk).exclude(retracted_at=None)
        if not retracted.update(retracted_at=None, retraction_reason=""):
            raise Conflict("not_retracted", f"“{release}” is not retracted.")
    return edit.warnings
