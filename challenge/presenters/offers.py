"""Each release as one person finds it: open or locked, downloaded or replaced."""

from dataclasses import dataclass, field
from datetime import datetime

from challenge.models import Release, StoredFile
from challenge.policy.agreements import needed_agreements
from challenge.policy.change_notes import visible_change_notes
from challenge.policy.contact import with_contact
from challenge.policy.releases import can_download
from challenge.policy.users import Person
from challenge.refusals import Verdict
from challenge.services.packages import BUILD_ERRORS, package_of

#: The kinds of file that are not named after an extension.
KIND_WORDS = {"txt": "inputs", "answers": "answers", "ann:entities": ".ann (entities only)"}
NOT_BUILT = "The site cannot prepare this download now. Try again, or tell the organizers."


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

    @property
    def attachments(self) -> list[str]:
        """The names of the release's attachments, for those who may download it."""
        if not self.verdict:
            return []
        return [str(attachment) for attachment in self.release.attachments.all()]

    @property
    def agreements(self) -> list[str]:
        """The names of the agreements that the release and its datasets need."""
        return [agreement.name for agreement in needed_agreements([*self.release.datasets.all(), self.release])]

    @property
    def contents(self) -> list[str]:
        """What the zip holds, in words: its kinds of file, and then its attachments."""
        kinds = [KIND_WORDS.get(kind, f".{kind}") for kind in self.release.files]
        return kinds + self.attachments


def offers(person: Person, now: datetime) -> list[Offer]:
    """An offer for each of the challenge's releases, in the order in which they open."""
    hashes_by_release = _downloaded_hashes(person, now)
    found = []
    for release in person.releases:
        verdict = can_download(person, release, now)
        if not verdict:
            found.append(Offer(release, verdict))
            continue
        try:
            file = package_of(release).file
        except BUILD_ERRORS:
            not_built = Verdict("not_built", with_contact(NOT_BUILT, person.challenge))
            found.append(Offer(release, not_built))
            continue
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
