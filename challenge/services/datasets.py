"""Adding versions of a dataset, putting one to use, and opening them for the scoring engine."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any, NamedTuple

from django.conf import settings

import scoring
from challenge.models import Dataset, DatasetVersion, Document, Download, StoredFile, Task
from challenge.refusals import Invalid
from challenge.services.dataset_reading import DatasetReading, changed_kinds, read_dataset
from challenge.services.declarations import NOTHING_DECLARED, declared_parts, stored_declaration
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


def ignored_by_options(problems: Iterable[scoring.Problem]) -> list[scoring.Problem]:
    """Return those of a gold's warnings that say what it holds, and the task's options leave unscored."""
    return [problem for problem in problems if problem.kind.startswith("unscored-")]


class UnreadableDataset(Invalid):
    """An upload that has errors. `samples` has the first rows of its tables, to declare its parts by."""

    samples: Sequence[scoring.TableSample] = ()


class Upload(NamedTuple):
    """A dataset's file that has been read and has no errors, with the kinds of file that it would change."""

    file_name: str
    content: IO[bytes]
    reading: DatasetReading
    changed_kinds: list[str]


def add_version(
    dataset: Dataset,
    file_name: str,
    content: IO[bytes],
    now: datetime,
    note: str = "",
    declaration: scoring.Declaration = NOTHING_DECLARED,
) -> DatasetVersion:
    """Check an upload and store it as a new version of the dataset, without putting it to use.

    If it has the same bytes and declaration as the version in use, that version is returned instead.
    """
    current = dataset.current
    if current and current.file.sha256 == sha256_of(content) and declared_parts(current) == declaration:
        return current
    upload = read_upload(dataset, file_name, content, declaration)
    return save_version(dataset, upload, now, note)


def read_upload(dataset: Dataset, file_name: str, content: IO[bytes], declaration: scoring.Declaration) -> Upload:
    """Read a file as the dataset's next version, or raise `UnreadableDataset`. This is slow, and writes nothing."""
    file = scoring.NamedFile(file_name, content)
    reading = read_dataset(scoring.Declared(file, declaration))
    description = reading.description
    try:
        refuse_errors(f"Dataset “{dataset.name}”", description.problems)
    except Invalid as invalid:
        unreadable = UnreadableDataset(*invalid.causes, problems=invalid.problems)
        unreadable.samples = description.samples
        raise unreadable from None
    if dataset.current is None:
        return Upload(file_name, content, reading, [])
    kinds = {*dataset.current.release_kinds, *description.release_kinds}
    with opened([dataset.current]) as sources:
        changed = changed_kinds(sources[dataset.name], scoring.Declared(file, description.declaration), kinds)
    return Upload(file_name, content, reading, changed)


def save_version(dataset: Dataset, upload: Upload, now: datetime, note: str = "") -> DatasetVersion:
    """Store a file that has been read as the dataset's next version. Another declaration shares the stored file."""
    if dataset.current and dataset.current.file.sha256 == sha256_of(upload.content):
        stored = dataset.current.file
    else:
        stored = write_file(dataset.challenge, StoredFile.Purpose.DATASET, upload.file_name, upload.content)
        stored.save()
    latest = dataset.versions.last()
    version = dataset.versions.create(
        number=latest.number + 1 if latest else 1,
        file=stored,
        is_read=True,
        changed_kinds=upload.changed_kinds,
        note=note,
        created_at=now,
        **upload.reading.version_fields(),
    )
    Document.objects.bulk_create(upload.reading.document_rows(version))
    return version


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
    changed = set(version.changed_kinds)
    holders = [email for email, kinds in downloads if changed.intersection(kinds)]
    key = new_occasion(f"dataset:{version.pk}")
    queue_mail(dataset.challenge, key, still_entitled(holders, dataset), "dataset_replaced", now, version=version)


def gold_versions(task: Task) -> list[DatasetVersion]:
    """Return the dataset versions that the task is now scored on."""
    return [dataset.version for dataset in task.datasets.all()]


@contextmanager
def opened(versions: Iterable[DatasetVersion]) -> Iterator[dict[str, scoring.Source]]:
    """Open the versions' files with their declarations for the length of the block, by dataset name."""
    with ExitStack() as stack:
        sources: dict[str, scoring.Source] = {}
        for version in versions:
            name = version.dataset.name
            content = stack.enter_context(version.file.open())
            file = scoring.NamedFile(version.file.name, content)
            sources[name] = scoring.Declared(file, stored_declaration(version))
        yield sources


def gold_source(version: DatasetVersion, path: Path | str) -> dict[str, Any]:
    """Describe a version whose file is at `path` as plain JSON, for a scorer process to open."""
    return {"name": version.file.name, "path": str(path), "declaration": stored_declaration(version).to_json()}


def describe_version(version: DatasetVersion) -> scoring.DatasetDescription:
    """Read a stored version again, for its parts and the first rows of its tables."""
    with opened([version]) as sources:
        return scoring.describe_dataset(sources[version.dataset.name], settings.LIMITS)


def load_gold(task: Task, versions: Iterable[DatasetVersion] | None = None) -> scoring.Gold:
    """Read the task's gold from these dataset versions, or from those in use. Raise `Invalid` if it has errors."""
    try:
        with opened(versions or gold_versions(task)) as sources:
            return scoring.load_gold(task.format, sources, task.scoring_options)
    except scoring.InputError as error:
        refuse_errors(f"The gold of task “{task.name}”", error.problems)
        raise
