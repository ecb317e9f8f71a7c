"""What the error viewer reads: a run's hardest notes, and one note with the matching that scored it."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from django.conf import settings

import scoring
from challenge.models import Download
from challenge.policy.releases import can_download
from challenge.policy.users import Person
from challenge.refusals import Conflict
from challenge.services.audit import record
from challenge.services.datasets import load_gold
from challenge.services.exports import ERRORS_VIEWED
from challenge.services.releases import start_download
from submissions.models import Run
from submissions.policy.errors import can_see_errors

ERROR_KINDS: dict[str, Callable[[scoring.Metrics], int]] = {
    "missed": lambda metrics: metrics.gold - metrics.correct,
    "spurious": lambda metrics: metrics.predicted - metrics.correct,
}


class Note(NamedTuple):
    #: Its place among the task's documents, from 1.
    number: int
    name: str
    metrics: scoring.Metrics


def hardest_notes(counts: scoring.Counts, label: str = "", kind: str = "") -> list[Note]:
    """The notes that have errors of this label and kind, those with the most first."""
    numbers = {name: number for number, name in enumerate(counts.documents, 1)}
    notes = [Note(numbers[name], name, metrics) for name, metrics in scoring.hardest_documents(counts, label or None)]
    if not kind:
        return notes
    errors = ERROR_KINDS[kind]
    return sorted((note for note in notes if errors(note.metrics)), key=lambda note: -errors(note.metrics))


def aligned_note(person: Person, run: Run, document: str, now: datetime, address: str | None) -> scoring.Alignment:
    can_see_errors(person, run, now).require()
    assert run.evaluation is not None
    versions = list(run.evaluation.gold.select_related("dataset", "file").order_by("dataset_id"))
    if not person.is_organizer:
        _log_as_download(person, run, now, address)
    if not person.challenge.audit.filter(actor=person.user, action=ERRORS_VIEWED, subject=str(run)).exists():
        record(person.challenge, person.user, ERRORS_VIEWED, run, now)
    with run.file.open() as content:
        try:
            return load_gold(run.task, versions).align(
                scoring.NamedFile(run.file.name, content), document, settings.LIMITS
            )
        except scoring.InputError:
            raise Conflict("unreadable", "This run’s file no longer passes the check, so it cannot be drawn.") from None


def _log_as_download(person: Person, run: Run, now: datetime, address: str | None) -> None:
    """Seeing the gold here is having it: the access log and the rules on extensions must know, as for a download."""
    assert person.user is not None
    kind, releases = run.task.scoring_format.run_kind, person.releases
    for dataset in run.task.datasets.all():
        carrying = [release for release in releases if kind in release.files and dataset in release.datasets.all()]
        had = Download.objects.filter(
            user=person.user, package__release__in=carrying, package__versions=dataset.version
        )
        if not any(kind in kinds for kinds in had.values_list("package__kinds", flat=True)):
            release = next(release for release in carrying if can_download(person, release, now))
            start_download(person.user, release, now, address)
