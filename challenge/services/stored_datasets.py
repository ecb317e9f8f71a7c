"""Reads again the dataset versions that release 0.1 stored, and withdraws zips that hold what must not go out."""

import hashlib
import logging
import zipfile

from django.conf import settings
from django.db import transaction
from django.utils import timezone

import scoring
from challenge.models import Challenge, DatasetVersion, Package
from challenge.policy.answers import ANSWERS, INPUTS
from challenge.policy.release_faults import some_of
from challenge.services.audit import record
from challenge.services.dataset_reading import DatasetReading, first_errors, read_dataset
from challenge.services.datasets import opened
from challenge.services.document_sets import save_documents
from challenge.services.packages import build_packages

logger = logging.getLogger(__name__)

#: How the key of a package starts that must not be served again. No release has such a key.
WITHDRAWN = "withdrawn-"


def read_stored_versions() -> None:
    """Read each version that has not been read. Until then, the releases that depend on it are held.

    A file that storage cannot give is left for the next call.
    """
    unread = DatasetVersion.objects.filter(is_read=False, file__purged_at=None)
    for challenge in Challenge.objects.filter(pk__in=unread.values("dataset__challenge")):
        for version in unread.filter(dataset__challenge=challenge).select_related("dataset", "file"):
            try:
                _read_version(version)
            except OSError as error:
                logger.warning("Dataset version %s cannot be read from storage: %s.", version.pk, type(error).__name__)
        build_packages(challenge)


def _read_version(version: DatasetVersion) -> None:
    with opened([version]) as sources:
        source = sources[version.dataset.name]
        reading = read_dataset(source)
        differences = {package: _differing_files(package, version, source) for package in version.packages.all()}
    with transaction.atomic():
        _save(version, reading)
        for package, paths in differences.items():
            if paths:
                _withdraw(package, paths)


def _differing_files(package: Package, version: DatasetVersion, source: scoring.Source) -> set[str]:
    """Return the paths of the files of this version that the built zip and a new one would not have in common."""
    is_alone = package.versions.count() == 1  # Then its folder may have a former name.
    built = set()
    with package.file.open() as content, zipfile.ZipFile(content) as archive:
        for line in archive.read("SHA256SUMS").decode().split("\n"):
            checksum, _, full_path = line.partition("  ")
            folder, _, path = full_path.partition("/")
            if path and (is_alone or folder == version.dataset.name):
                built.add((path, checksum))
    try:
        files = scoring.release_files(source, package.kinds, settings.LIMITS)
        wanted = {(path, hashlib.sha256(data).hexdigest()) for path, data in files}
    except scoring.InputError:
        wanted = set()
    return {path for path, _ in built ^ wanted}


def _withdraw(package: Package, paths: set[str]) -> None:
    """Keep the zip as the record of its downloads, but never serve it again."""
    Package.objects.filter(pk=package.pk).update(key=f"{WITHDRAWN}{package.pk}")
    release = package.release
    reason = f"These files would now be left out or be different: {some_of(paths, 20)}."
    record(release.challenge, None, "zip withdrawn", release.name, timezone.now(), reason, about=release)


def _save(version: DatasetVersion, reading: DatasetReading) -> None:
    """Store the reading. A version that now has errors keeps its documents, and none of its files can be released."""
    row = DatasetVersion.objects.filter(pk=version.pk)
    if not reading.description.ok:
        errors = first_errors(reading.description.problems)
        row.update(is_read=True, release_kinds=version.kinds, release_faults=dict.fromkeys(version.kinds, errors))
        return
    changed_kinds = version.changed_kinds
    if set(changed_kinds) - {INPUTS}:
        changed_kinds = [*changed_kinds, ANSWERS]
    row.update(is_read=True, changed_kinds=changed_kinds, **reading.version_fields())
    version.documents.all().delete()
    save_documents(version.document_set, reading.description.documents)
