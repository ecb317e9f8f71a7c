"""Each release as one person finds it: open or locked, downloaded or replaced."""

from dataclasses import dataclass
from datetime import datetime

from challenge.models import Release, StoredFile
from challenge.policy.releases import can_download
from challenge.policy.users import Person
from challenge.refusals import Verdict
from challenge.services.releases import package_of


@dataclass(frozen=True)
class Offer:
    """A release as one person finds it. Only those who may download it learn anything of its file."""

    release: Release
    verdict: Verdict
    file: StoredFile | None
    downloaded: bool
    replaced: bool

    @property
    def change_notes(self) -> list[str]:
        """Only on files that this release holds: a note on corrected gold could give an answer away."""
        versions = [dataset.version for dataset in self.release.datasets.all()] if self.file else []
        return [each.note for each in versions if each.note and set(each.changed_kinds) & set(self.release.files)]


def offers(person: Person, now: datetime) -> list[Offer]:
    downloads = person.user.downloads.filter(at__lte=now) if person.user else None
    fetched = (
        set(downloads.values_list("package__release_id", "package__file__sha256")) if downloads is not None else set()
    )
    found = []
    for release in person.releases:
        verdict = can_download(person, release, now)
        package = package_of(release) if verdict else None
        downloaded = package is not None and (release.pk, package.file.sha256) in fetched
        replaced = package is not None and not downloaded and any(pk == release.pk for pk, _ in fetched)
        found.append(Offer(release, verdict, package.file if package else None, downloaded, replaced))
    return found
