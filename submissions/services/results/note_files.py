"""Lets the error viewer show one note of a large task without reading the whole run and gold.

The worker aligns every note once, and writes them to a zip. Its members are numbered from 0, and each is a JSON list
of about `NOTES_PER_MEMBER` alignments. Which member a note is in follows from a hash of its name.
"""

import json
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from datetime import datetime
from typing import IO, Any

from django.conf import settings
from django.db import transaction

import scoring
from challenge.models import DatasetVersion, StoredFile
from challenge.services.datasets import load_gold
from challenge.services.files import write_file
from challenge.services.jobs import JobKind, PermanentFailure
from challenge.services.large_datasets import is_large
from submissions.models import Evaluation, NoteFile

NOTES_PER_MEMBER = 500


def gold_of(evaluation: Evaluation) -> list[DatasetVersion]:
    return list(evaluation.gold.select_related("dataset", "file").order_by("dataset_id"))


def has_large_gold(evaluation: Evaluation) -> bool:
    return is_large(gold_of(evaluation))


def prepare_notes(evaluation: Evaluation, now: datetime) -> NoteFile | None:
    """Return the evaluation's note file, and have the worker write it if it is new. A small task needs none."""
    if not has_large_gold(evaluation):
        return None
    existing = NoteFile.objects.filter(evaluation=evaluation).first()
    if existing:
        return existing
    with transaction.atomic():
        note_file, created = NoteFile.objects.get_or_create(evaluation=evaluation)
        if created:
            WRITING_NOTES.enqueue(note_file, now)
    return note_file


def read_note(content: IO[bytes], document: str) -> scoring.Alignment | None:
    """Return one note from a note file, or None if it has none of that name."""
    with zipfile.ZipFile(content) as archive:
        member = _member_of(document, len(archive.infolist()))
        notes = json.loads(archive.read(str(member)))
    for name, dataset, text, gold, predicted in notes:
        if name == document:
            return scoring.Alignment(name, dataset, text, _as_marks(gold), _as_marks(predicted))
    return None


def read_notes(content: IO[bytes], documents: Container[str]) -> Iterator[scoring.Alignment]:
    """Yield the notes of a note file that have these names."""
    with zipfile.ZipFile(content) as archive:
        for member in archive.namelist():
            for name, dataset, text, gold, predicted in json.loads(archive.read(member)):
                if name in documents:
                    yield scoring.Alignment(name, dataset, text, _as_marks(gold), _as_marks(predicted))


def write_notes(notes: Iterable[scoring.Alignment], count: int, target: IO[bytes]) -> None:
    """Write about `count` notes as a note file. Each is the list of its fields' values, and so is each mark."""
    members: list[list[str]] = [[] for _ in range(count // NOTES_PER_MEMBER + 1)]
    for note in notes:
        values = [note.document, note.dataset, note.text, _as_lists(note.gold), _as_lists(note.predicted)]
        members[_member_of(note.document, len(members))].append(json.dumps(values))
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, member in enumerate(members):
            archive.writestr(str(number), f"[{','.join(member)}]")


def _member_of(document: str, member_count: int) -> int:
    return zlib.crc32(document.encode(errors="replace")) % member_count


def _as_lists(marks: Sequence[scoring.Mark]) -> list[Any]:
    return [
        [mark.id, mark.label, mark.start, mark.end, mark.status, mark.partner, mark.counted, _as_lists(mark.arguments)]
        for mark in marks
    ]


def _as_marks(lists: Sequence[Any]) -> list[scoring.Mark]:
    marks = []
    for id, label, start, end, status, partner, counted, arguments in lists:
        marks.append(scoring.Mark(id, label, start, end, status, partner, counted, _as_marks(arguments)))
    return marks


def _write_file(note_file: NoteFile) -> Callable[[], None]:
    """Write the evaluation's notes to storage, and return the function that saves the file's row."""
    run = note_file.evaluation.run
    versions = gold_of(note_file.evaluation)
    gold = load_gold(run.task, versions)
    with run.file.open() as content, tempfile.TemporaryFile() as target:
        notes = gold.align_all(scoring.NamedFile(run.file.name, content), settings.LIMITS)
        try:
            write_notes(notes, sum(version.scored_count for version in versions), target)
        except scoring.InputError:
            raise PermanentFailure("The run's file no longer passes the check.") from None
        stored = write_file(run.task.challenge, StoredFile.Purpose.NOTES, f"run-{run.pk}-notes.zip", target)

    def save_file() -> None:
        stored.save()
        NoteFile.objects.filter(pk=note_file.pk).update(file=stored)

    return save_file


# Stored queue messages hold this path, so it must not change.
WRITING_NOTES = JobKind("submissions.services.results.note_files.WRITING_NOTES", NoteFile, _write_file)
