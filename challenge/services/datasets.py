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
from challenge.services.mail import queue_mail

LISTED_PROBLEMS = 20


def refuse_errors(subject: str, problems: Iterable[scoring.Problem]) -> None:
    if errors := [problem for problem in problems if problem.severity == "error"]:
        causes = [f"{subject}: {problem}" for problem in errors[:LISTED_PROBLEMS]]
        if len(errors) > LISTED_PROBLEMS:
            causes.append(f"{subject}: {len(errors) - LISTED_PROBLEMS} more errors.")
        raise Invalid(*causes, problems=errors)


def add_version(dataset: Dataset, file_name: str, content: IO[bytes], now: datetime, note: str = "") -> DatasetVersion:
    """Check and store an upload without putting it to use. The bytes already in use return their version."""
    if dataset.current and dataset.current.file.sha256 == sha256_of(content):
        return dataset.current
    content.seek(0)
    upload = scoring.NamedFile(file_name, cast(BinaryIO, content))
    description = scoring.describe_dataset(upload, settings.LIMITS)
    refuse_errors(f"Dataset “{dataset.name}”", description.problems)
    stored = write_file(dataset.challenge, StoredFile.Purpose.DATASET, file_name, content)
    stored.save()
    latest = dataset.versions.last()
    version = dataset.versions.create(
        number=latest.number + 1 if latest else 1,
        file=stored,
        kinds=sorted(description.kinds),
        changed_kinds=_changed_kinds(dataset.current, upload, description.kinds) if dataset.current else [],
        document_count=len(description.documents),
        note=note,
        created_at=now,
    )
    Document.objects.bulk_create(
        Document(version=version, name=document.name, text_hash=document.text_hash, kinds=sorted(document.kinds))
        for document in description.documents
    )
    return version


def _changed_kinds(old: DatasetVersion, new: scoring.NamedFile, kinds: Iterable[str]) -> list[str]:
    def released(source: scoring.NamedFile, kind: str) -> list[tuple[str, bytes]]:
        source.file.seek(0)
        files = scoring.release_files(source, [kind], settings.LIMITS)
        return [(path, hashlib.sha256(content).digest()) for path, content in files]

    with opened([old]) as sources:
        (former,) = sources.values()
        return [kind for kind in sorted({*old.kinds, *kinds}) if released(former, kind) != released(new, kind)]


def use_version(version: DatasetVersion, now: datetime) -> None:
    """Make it the one that is released and scored on, and tell those who hold an older one. Call inside `editing`."""
    dataset = version.dataset
    if dataset.current_id == version.pk:
        return
    dataset.current = version
    dataset.save(update_fields=["current"])
    # Not those who hold only files that stayed the same: a note on corrected gold could give an answer away.
    downloads = Download.objects.filter(package__versions__dataset=dataset).values_list("user__email", "package__kinds")
    holders = [address for address, kinds in downloads if set(kinds) & set(version.changed_kinds)]
    queue_mail(dataset.challenge, f"dataset:{version.pk}", holders, "dataset_replaced", now, version=version)


def gold_versions(task: Task) -> list[DatasetVersion]:
    return [dataset.version for dataset in task.datasets.all()]


@contextmanager
def opened(versions: Iterable[DatasetVersion]) -> Iterator[dict[str, scoring.NamedFile]]:
    """The versions as the scoring engine takes them."""
    with ExitStack() as stack:
        yield {
            version.dataset.name: scoring.NamedFile(version.file.name, stack.enter_context(version.file.open()))
            for version in versions
        }


def load_gold(task: Task, versions: Iterable[DatasetVersion] | None = None) -> scoring.Gold:
    try:
        with opened(versions or gold_versions(task)) as sources:
            return scoring.load_gold(task.format, sources, task.options)
    except scoring.InputError as error:
        refuse_errors(f"The gold of task “{task.name}”", error.problems)
        raise
