"""Each release as one person finds it: open or locked, downloaded or replaced."""

from dataclasses import dataclass, field
from datetime import datetime

from challenge.models import Release, StoredFile
from challenge.policy.change_notes import visible_change_notes
from challenge.policy.releases import can_download
from challenge.policy.users import Person
from challenge.refusals import Verdict
from challenge.services.packages import package_of


@dataclass(frozen=True)
class Offer:
    """A release as one person finds it. Only those who may download it learn anything of its file."""

    release: Release
    verdict: Verdict
    file: StoredFile | None = None
    #: The person has downloaded this very file.
    downloaded: bool = False
    #: The person has downloaded the release, but only an earlier file of it.
    replaced: bool = False
    change_notes: list[str] = field(default_factory=list)


def offers(person: Person, now: datetime) -> list[Offer]:
    """An offer for each of the challenge's releases, in the order in which they open."""
    hashes_by_release = _downloaded_hashes(person, now)
    found = []
    for release in person.releases:
        verdict = can_download(person, release, now)
        if not verdict:
            found.append(Offer(release, verdict))
            continue
        file = package_of(release).file
        hashes = hashes_by_release.get(release.pk, set())
        downloaded = file.sha256 in hashes
        replaced = bool(hashes) and not downloaded
        notes = visible_change_notes(release, verdict)
        found.append(Offer(release, verdict, file, downloaded, replaced, notes))
    return found


def _downloaded_hashes(person: Person, now: datetime) -> dict[int, set[str]]:
    """The SHA-256 of each file that the person has downloaded, by the id of its release."""
    if person.user is None:
        return {}
    downloads = person.user.downloads.filter(at__lte=now)
    hashes: dict[int, set[str]] = {}
    for release_id, sha256 in downloads.values_list("package__release_id", "package__file__sha256"):
        hashes.setdefault(release_id, set()).add(sha256)
    return hashes
