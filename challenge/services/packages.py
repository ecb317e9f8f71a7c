"""Builds the zip of each release: once for each combination of dataset versions, kinds of file and attachments."""

import hashlib
import json
import logging
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from typing import IO

from django.conf import settings
from django.db import IntegrityError, OperationalError, transaction

import scoring
from challenge.models import Challenge, Package, Release, StoredFile
from challenge.policy.releases import can_be_built
from challenge.services.attachments import attached_files
from challenge.services.datasets import opened
from challenge.services.files import discard_file, write_file
from challenge.services.steps import report_step
from challenge.zips import add_to_zip

logger = logging.getLogger(__name__)

#: What stops one zip from being built: a full disk, a lost file, or a stored dataset that is no longer accepted.
BUILD_ERRORS = (OSError, OperationalError, zipfile.BadZipFile, scoring.InputError)
_BUILD_LOCK = threading.Lock()


def content_key(release: Release) -> str:
    """Return a hash of what the release now holds. A package with this key is up to date."""
    datasets = [(dataset.name, dataset.current_id) for dataset in release.datasets.all()]
    attachments = [(attachment.name, attachment.file_id) for attachment in release.attachments.all()]
    contents = json.dumps([sorted(release.files), datasets, *attachments])
    return hashlib.sha256(contents.encode()).hexdigest()


def built_package(release: Release) -> Package | None:
    """Return the release's up-to-date package, or None if it has not been built."""
    return release.packages.filter(key=content_key(release)).select_related("file").first()


def package_of(release: Release) -> Package:
    """Return the release's up-to-date package, building it if need be.

    It is normally built when the release is edited; building here covers an interrupted edit.
    """
    package = built_package(release)
    if package:
        return package
    with _BUILD_LOCK:
        # Another thread may have built it while this one waited.
        return built_package(release) or _build(release)


def build_packages(challenge: Challenge) -> dict[Release, Exception]:
    """Build whichever of the challenge's packages are missing, so that no download has to wait.

    Return the error for each that cannot be built now. Its next download tries again.
    """
    failures: dict[Release, Exception] = {}
    for release in challenge.releases.with_related():
        if can_be_built(release) and not built_package(release):
            report_step(f"Building the zip of release “{release.name}”")
            try:
                package_of(release)
            except BUILD_ERRORS as error:
                logger.warning("The zip of release %s cannot be built: %s.", release.pk, type(error).__name__)
                failures[release] = error
    return failures


def _build(release: Release) -> Package:
    with tempfile.TemporaryFile() as content:
        _write_zip(release, content)
        name = f"{release.challenge.slug}-{release.name}.zip"
        stored = write_file(release.challenge, StoredFile.Purpose.RELEASE, name, content)
    key = content_key(release)
    try:
        with transaction.atomic():
            stored.save()
            package = release.packages.create(key=key, kinds=sorted(release.files), file=stored)
            package.versions.set(release.versions)
            package.attachments.set(attachment.file_id for attachment in release.attachments.all())
    except IntegrityError:  # Another process was quicker.
        discard_file(stored)
        return release.packages.get(key=key)
    return package


def _write_zip(release: Release, target: IO[bytes]) -> None:
    """Write the release's files, with a SHA256SUMS file that lists them all."""
    checksums = []
    with zipfile.ZipFile(target, "w") as archive:
        for path, content in _files(release):
            add_to_zip(archive, path, content)
            checksums.append(f"{hashlib.sha256(content).hexdigest()}  {path}\n")
        add_to_zip(archive, "SHA256SUMS", "".join(checksums))


def _files(release: Release) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each file of the release: a folder for each dataset, and then the attachments."""
    with opened(release.versions) as sources:
        for dataset, source in sources.items():
            for path, content in scoring.release_files(source, release.files, settings.LIMITS):
                yield f"{dataset}/{path}", content
    for attachment in release.attachments.all():
        yield from attached_files(attachment)
