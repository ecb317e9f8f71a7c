"""Downloading, retracting and restoring releases."""

from datetime import datetime

from django.db import transaction

from challenge.models import AuditEntry, Download, Package, Release, StoredFile, User
from challenge.policy.challenges import can_organize
from challenge.policy.new_signers import is_new_signer
from challenge.policy.releases import can_be_built, can_download
from challenge.policy.users import Person
from challenge.refusals import Conflict, required_reason
from challenge.services.audit import record, release_details
from challenge.services.exports import WillSend, unless_erased
from challenge.services.last_download import note_last_download
from challenge.services.locks import lock_as
from challenge.services.mail import new_occasion, queue_mail
from challenge.services.packages import content_key, package_of
from challenge.services.timeline import editing


def start_download(
    user: User, release: Release, now: datetime, ip_address: str | None = None, will_send: WillSend = unless_erased
) -> StoredFile:
    """Ask policy and return the zip. If it will be sent, log the download with the IP address that it came from."""
    can_download(Person.of(user, release.challenge), release, now).require()
    package = package_of(release)
    with transaction.atomic():
        # Asked again under the lock, so that no deadline moves between the check and the log.
        person = lock_as(user, release.challenge)
        release = person.challenge.releases.with_related().get(pk=release.pk)
        can_download(person, release, now).require()
        if package.key != content_key(release):
            raise Conflict("release_changed", "The organizers have just changed this release. Download it again.")
        if will_send(package.file):
            _log_download(person, package, now, ip_address)
    note_last_download()
    return package.file


def _log_download(person: Person, package: Package, now: datetime, ip_address: str | None) -> None:
    assert person.user is not None
    team = None if is_new_signer(person) else person.team
    Download.objects.create(
        package=package,
        user=person.user,
        team=team,
        at=now,
        address=ip_address,
        account=person.user.email,
        person_name=person.user.name,
        team_name=team.name if team else "",
        agreement_ids=release_details(package.release)["agreements"],
    )


def fetch_release(actor: User, release: Release, now: datetime, will_send: WillSend = unless_erased) -> StoredFile:
    """Return the very zip that teams get, for an organizer and at any time. Log that if it will be sent."""
    can_organize(Person.of(actor, release.challenge)).require()
    can_be_built(release).require()
    file = package_of(release).file
    if will_send(file):
        record(release.challenge, actor, AuditEntry.Key.RELEASE_FETCHED, release, now, details=release_details(release))
    return file


def retract_release(actor: User, release: Release, now: datetime, reason: str) -> None:
    """Stop offering a release, and mail everyone who has downloaded it."""
    reason = required_reason(reason)
    with editing(actor, release.challenge, now, "release retracted", reason) as edit:
        edit.subject = release.name
        offered = Release.objects.filter(pk=release.pk, retracted_at=None)
        changed = offered.update(retracted_at=now, retraction_reason=reason)
        if not changed:
            raise Conflict("retracted", f"“{release}” is already retracted.")
        holders = Download.objects.filter(package__release=release).values_list("user__email", flat=True)
        key = new_occasion(f"retraction:{release.pk}")
        queue_mail(release.challenge, key, holders, "release_retracted", now, release=release, reason=reason)


def restore_release(actor: User, release: Release, now: datetime, reason: str) -> list[str]:
    """Offer a retracted release again, and return the set-up's warnings.

    This is refused if the release holds a task's answers and that task's deadline has meanwhile moved past it.
    """
    with editing(actor, release.challenge, now, "release restored", required_reason(reason)) as edit:
        edit.subject = release.name
        retracted = Release.objects.filter(pk=release.pk).exclude(retracted_at=None)
        changed = retracted.update(retracted_at=None, retraction_reason="")
        if not changed:
            raise Conflict("not_retracted", f"“{release}” is not retracted.")
    return edit.warnings
