"""Adding versions of a dataset, putting one to use, and opening them for the scoring engine."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import IO, BinaryIO, cast

from django.conf import settings

import scoring
from challenge.models import Dataset, DatasetVersion, Document, Download, StoredFile, Task
from challenge.refusals import Invalid
from challenge.services.files import sha256_of, write_file
from challenge.services.mail import new_occasion, queue_mail
from challenge.services.recipients import still_entitled

LISTED_PROBLEMS = 20


def refuse_errors(subject: str, problems: Iterable[scoring.Problem]) -> None:
    """Raise `Invalid` if any of the problems is an error. Its message lists the first few, each after `subject`."""
    errors = [problem for problem in problems if problem.severity == "error"]
    if not errors:
        return
    causes = [f"{subject}: {problem}" for problem in errors[:LISTED_PROBLEMS]]
    if len(errors) > LISTED_PROBLEMS:
        causes.append(f"{subject}: {len(errors) - LISTED_PROBLEMS} more errors.")
    raise Invalid(*causes, problems=errors)


def add_version(dataset: Dataset, file_name: str, content: IO[bytes], now: datetime, note: str = "") -> DatasetVersion:
    """Check an upload and store it as a new version of the dataset, without putting it to use.

    If it has the same bytes as the version in use, that version is returned instead.
    """
    if dataset.current and dataset.current.file.sha256 == sha256_of(content):
        return dataset.current
    content.seek(0)
    upload = scoring.NamedFile(file_name, cast(BinaryIO, content))
    description = scoring.describe_dataset(upload, settings.LIMITS)
    refuse_errors(f"Dataset “{dataset.name}”", description.problems)
    stored = write_file(dataset.challenge, StoredFile.Purpose.DATASET, file_name, content)
    stored.save()
    latest = dataset.versions.last()
    changed_kinds = []
    if dataset.current:
        changed_kinds = _changed_kinds(dataset.current, upload, description.kinds)
    version = dataset.versions.create(
        number=latest.number + 1 if latest else 1,
        file=stored,
        kinds=sorted(description.kinds),
        changed_kinds=changed_kinds,
        document_count=len(description.documents),
        note=note,
        created_at=now,
    )
    Document.objects.bulk_create(
        Document(version=version, name=document.name, text_hash=document.text_hash, kinds=sorted(document.kinds))
        for document in description.documents
    )
    return version


def _changed_kinds(old: DatasetVersion, new: scoring.NamedFile, new_kinds: Iterable[str]) -> list[str]:
    """Return the kinds of file for which a release of the upload would differ from a release of the old version."""
    changed = []
    with opened([old]) as sources:
        old_source = sources[old.dataset.name]
        for kind in sorted({*old.kinds, *new_kinds}):
            if _checksums(old_source, kind) != _checksums(new, kind):
                changed.append(kind)
    return changed


def _checksums(source: scoring.NamedFile, kind: str) -> list[tuple[str, bytes]]:
    """Return the path and hash of each file of one kind, as a release would hold it."""
    source.file.seek(0)
    files = scoring.release_files(source, [kind], settings.LIMITS)
    return [(path, hashlib.sha256(content).digest()) for path, content in files]


def use_version(version: DatasetVersion, now: datetime) -> None:
    """Make this the version that is released and scored on, and mail those whose download it outdates.

    Call inside `editing`.
    """
    dataset = version.dataset
    if dataset.current_id == version.pk:
        return
    dataset.current = version
    dataset.save(update_fields=["current"])
    # Not those who hold only files that stayed the same: a note on corrected gold could give an answer away.
    downloads = Download.objects.filter(package__versions__dataset=dataset).values_list("user__email", "package__kinds")
    changed_kinds = set(version.changed_kinds)
    holders = [email for email, kinds in downloads if changed_kinds.intersection(kinds)]
    key = new_occasion(f"dataset:{version.pk}")
    queue_mail(dataset.challenge, key, still_entitled(holders, dataset), "dataset_replaced", now, version=version)


def gold_versions(task: Task) -> list[DatasetVersion]:
    """Return the dataset versions that the task is now scored on."""
    return [dataset.version for dataset in task.datasets.all()]


@contextmanager
def opened(versions: Iterable[DatasetVersion]) -> Iterator[dict[str, scoring.NamedFile]]:
    """Open the versions' files for the length of the block, by dataset name, as the scoring engine takes them."""
    with ExitStack() as stack:
        sources = {}
        for version in versions:
            name = version.dataset.name
            content = stack.enter_context(version.file.open())
            sources[name] = scoring.NamedFile(version.file.name, content)
        yield sources


def load_gold(task: Task, versions: Iterable[DatasetVersion] | None = None) -> scoring.Gold:
    """Read the task's gold from these dataset versions, or from those in use. Raise `Invalid` if it has errors."""
    try:
        with opened(versions or gold_versions(task)) as sources:
            return scoring.load_gold(task.format, sources, task.options)
    except scoring.InputError as error:
        refuse_errors(f"The gold of task “{task.name}”", error.problems)
        raise
