import hashlib
import json
import tempfile
import threading
import zipfile
from datetime import datetime
from typing import IO

from django.conf import settings
from django.db import IntegrityError, transaction

import scoring
from challenge.models import Challenge, Download, Package, Release, StoredFile, User
from challenge.policy.releases import can_download
from challenge.policy.users import Person
from challenge.refusals import Conflict
from challenge.services.files import discard_file, write_file
from challenge.services.locks import lock_as
from challenge.zips import add_to_zip

_building = threading.Lock()


def _content_key(release: Release) -> str:
    datasets = [(dataset.name, dataset.current_id) for dataset in release.datasets.all()]
    return hashlib.sha256(json.dumps([sorted(release.files), datasets]).encode()).hexdigest()


def built_package(release: Release) -> Package | None:
    return release.packages.filter(key=_content_key(release)).select_related("file").first()


def package_of(release: Release) -> Package:
    """The release's zip. It is built when the release is edited; building here covers an interrupted edit."""
    if package := built_package(release):
        return package
    with _building:
        return built_package(release) or _build(release)


def build_packages(challenge: Challenge) -> None:
    if not challenge.purged_at:
        for release in challenge.releases.with_parts():
            package_of(release)


def _build(release: Release) -> Package:
    with tempfile.TemporaryFile() as content:
        _write_zip(release, content)
        name = f"{release.challenge.slug}-{release.name}.zip"
        stored = write_file(release.challenge, StoredFile.Purpose.RELEASE, name, content)
    key = _content_key(release)
    try:
        with transaction.atomic():
            stored.save()
            package = release.packages.create(key=key, kinds=sorted(release.files), file=stored)
            package.versions.set(dataset.version for dataset in release.datasets.all())
    except IntegrityError:  # Another process was quicker.
        discard_file(stored)
        return release.packages.get(key=key)
    return package


def _write_zip(release: Release, target: IO[bytes]) -> None:
    checksums = []
    with zipfile.ZipFile(target, "w") as archive:
        for dataset in release.datasets.all():
            with dataset.version.file.open() as source:
                named = scoring.NamedFile(dataset.version.file.name, source)
                for path, content in scoring.release_files(named, release.files, settings.LIMITS):
                    add_to_zip(archive, f"{dataset.name}/{path}", content)
                    checksums.append(f"{hashlib.sha256(content).hexdigest()}  {dataset.name}/{path}\n")
        add_to_zip(archive, "SHA256SUMS", "".join(checksums))


def start_download(user: User, release: Release, now: datetime, address: str | None = None) -> StoredFile:
    """Ask policy, log the download and return the zip to send."""
    can_download(Person.of(user, release.challenge), release, now).require()
    package = package_of(release)
    with transaction.atomic():
        # Asked again under the lock, so that no deadline moves between the check and the log.
        person = lock_as(user, release.challenge)
        release = person.challenge.releases.with_parts().get(pk=release.pk)
        can_download(person, release, now).require()
        if package.key != _content_key(release):
            raise Conflict("release_changed", "The organizers have just changed this release. Download it again.")
        assert person.team is not None
        Download.objects.create(package=package, user=user, team=person.team, at=now, address=address)
    return package.file
