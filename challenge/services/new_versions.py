"""Makes a version of a dataset in two steps: all that is slow with no lock held, and then one row inside the edit."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from typing import IO, Any

from django.conf import settings
from django.db import Error as DatabaseError

import scoring
from challenge.models import Dataset, DatasetVersion, DocumentSet, StoredFile
from challenge.refusals import Conflict, Invalid
from challenge.services.dataset_reading import DatasetReading, changed_kinds, read_dataset
from challenge.services.datasets import UnreadableDataset, opened, refuse_errors
from challenge.services.declarations import NOTHING_DECLARED, declared_parts
from challenge.services.document_sets import pending_document_set, save_documents
from challenge.services.files import private_storage, sha256_of, write_file
from challenge.services.steps import report_step
from challenge.storage import StorageUnavailable


@dataclass(frozen=True)
class PreparedVersion:
    """An upload that has been read and stored, and is no version yet.

    It has no `file` if it is the same as the version that it `replaces`. `fields` are those that reading it gave.
    """

    replaces: DatasetVersion | None
    file: StoredFile | None = None
    fields: dict[str, Any] = field(default_factory=dict)


@contextmanager
def prepared_version(
    dataset: Dataset, file_name: str, content: IO[bytes], declaration: scoring.Declaration = NOTHING_DECLARED
) -> Iterator[PreparedVersion]:
    """Read an upload, and store it and its documents. What the block does not pass to `add_version` is removed.

    Call outside any transaction. The dataset and its challenge may be unsaved. Raise `Invalid` if it has errors.
    """
    current = dataset.current
    same_file = None
    if current and current.file.sha256 == sha256_of(content):
        same_file = current.file
        if declared_parts(current) == declaration:
            yield PreparedVersion(current)
            return
    with ExitStack() as stack:
        document_set = stack.enter_context(pending_document_set())
        fields = _read_into(document_set, dataset, scoring.NamedFile(file_name, content), declaration)
        file = same_file or stack.enter_context(_pending_file(dataset, file_name, content))
        yield PreparedVersion(current, file, fields)


def _read_into(
    document_set: DocumentSet, dataset: Dataset, file: scoring.NamedFile, declaration: scoring.Declaration
) -> dict[str, Any]:
    """Read the dataset's next file, save its documents in the set, and return the fields of its version."""
    report_step(f"Reading dataset “{dataset.name}”")
    reading = read_dataset(scoring.Declared(file, declaration))
    _refuse_faults(dataset, reading)
    description = reading.description
    changed = []
    if dataset.current:
        report_step("Comparing it with the version in use")
        kinds = {*dataset.current.release_kinds, *description.release_kinds}
        with opened([dataset.current]) as sources:
            changed = changed_kinds(sources[dataset.name], scoring.Declared(file, description.declaration), kinds)
    save_documents(document_set, description.documents)
    return {**reading.version_fields(), "changed_kinds": changed, "document_set": document_set}


def _refuse_faults(dataset: Dataset, reading: DatasetReading) -> None:
    """Refuse an upload with errors or too many documents. One that is no larger than the version in use may pass."""
    subject = f"Dataset “{dataset.name}”"
    description = reading.description
    try:
        refuse_errors(subject, description.problems)
    except Invalid as invalid:
        unreadable = UnreadableDataset(*invalid.causes, problems=invalid.problems)
        unreadable.samples = description.samples
        raise unreadable from None
    count = len(description.documents)
    count_in_use = dataset.current.document_count if dataset.current else 0
    if count > max(settings.MAX_DOCUMENTS, count_in_use):
        raise Invalid(
            f"{subject} has {count:,} documents, and this site's limit is {settings.MAX_DOCUMENTS:,}. "
            "Use fewer, or ask whoever hosts the site to raise MAX_DOCUMENTS."
        )


@contextmanager
def _pending_file(dataset: Dataset, file_name: str, content: IO[bytes]) -> Iterator[StoredFile]:
    """Store the content and give its row, unsaved. Erase it after the block unless it has a row by then."""
    stored = write_file(dataset.challenge, StoredFile.Purpose.DATASET, file_name, content)
    try:
        yield stored
    finally:
        with suppress(DatabaseError, StorageUnavailable):  # Then it is a stray, for `cleanfiles`.
            if not StoredFile.objects.filter(key=stored.key).exists():
                private_storage().erase([stored.key])


def add_version(dataset: Dataset, prepared: PreparedVersion, now: datetime, note: str = "") -> DatasetVersion:
    """Make a prepared upload the dataset's next version, without putting it to use. Call with the challenge locked.

    If it has the same bytes and declaration as the version in use, that version is returned instead.
    """
    if dataset.current != prepared.replaces:
        raise Conflict("changed_meanwhile", f"Dataset “{dataset.name}” got a new version meanwhile. Try again.")
    if prepared.file is None:
        return dataset.version
    file = copy(prepared.file)  # The edit may be undone, and made again.
    if file.pk is None:
        file.challenge = dataset.challenge
        file.save()
    latest = dataset.versions.last()
    number = latest.number + 1 if latest else 1
    version = dataset.versions.create(
        number=number, file=file, is_read=True, note=note, created_at=now, **prepared.fields
    )
    DocumentSet.objects.filter(pk=version.document_set_id).update(pending_since=None)
    return version
