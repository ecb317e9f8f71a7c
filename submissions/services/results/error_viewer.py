"""What the error viewer reads: a run's worst documents, and one note with the matching that scored it."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from django.conf import settings

import scoring
from challenge.models import AuditEntry, Download
from challenge.policy.answers import carries_gold
from challenge.policy.releases import can_download, gold_releases
from challenge.policy.users import Person
from challenge.refusals import Conflict
from challenge.services.audit import data_details, record
from challenge.services.datasets import load_gold
from challenge.services.releases import start_download
from submissions.models import Run
from submissions.policy.error_viewer import can_see_errors
from submissions.services.results.note_files import gold_of, prepare_notes, read_note

UNREADABLE = "This run’s file no longer passes the check, so it cannot be drawn."
#: For each kind of error, how to count it.
ERROR_KINDS: dict[str, Callable[[scoring.Metrics], int]] = {
    "missed": lambda metrics: metrics.gold - metrics.correct,
    "spurious": lambda metrics: metrics.predicted - metrics.correct,
}


class ScoredDocument(NamedTuple):
    """A document of a format that matches no items, with its own score under each of `document_measures`."""

    #: Its place among the task's documents, from 1.
    number: int
    name: str
    scores: dict[str, float | None]


def document_measures(evidence: scoring.Evidence) -> list[scoring.Measure]:
    """Return the measures that mean something for a single document. The first is the one to sort by."""
    first = evidence.document_measure
    if first is None:
        return []
    return [first, *(measure for measure in evidence.measures if measure.per_document and measure != first)]


def worst_documents(evidence: scoring.Evidence) -> list[ScoredDocument]:
    """Return every document with its scores, the worst first. Those without a score come last."""
    measures = document_measures(evidence)
    by_measure = {measure.name: evidence.document_scores(measure.name) for measure in measures}
    documents = {}
    for number, name in enumerate(evidence.documents, 1):
        scores = {measure: by_document[name] for measure, by_document in by_measure.items()}
        documents[name] = ScoredDocument(number, name, scores)
    worst_first = []
    if measures:
        worst_first = [documents.pop(name) for name, _ in evidence.worst_documents()]
    return [*worst_first, *documents.values()]


def aligned_note(person: Person, run: Run, document: str, now: datetime, ip_address: str | None) -> scoring.Alignment:
    """Return one note with its gold and the run's annotations matched up, and log that the person saw it."""
    can_see_errors(person, run, now).require()
    assert run.evaluation is not None
    if not person.is_organizer:
        _log_as_download(person, run, now, ip_address)
    log_viewing(person, run, now)
    note_file = prepare_notes(run.evaluation, now)
    if note_file and note_file.file:
        with note_file.file.open() as content:
            if note := read_note(content, document):
                return note
    return _align_from_files(run, document)


def log_viewing(person: Person, run: Run, now: datetime) -> None:
    """Record the first time that the person sees this run's errors in the notes."""
    viewed = AuditEntry.Key.ERRORS_VIEWED
    earlier_views = person.challenge.audit.filter(actor=person.user, key=viewed, subject_id=run.pk)
    if not earlier_views.exists():
        record(person.challenge, person.user, viewed, run, now, details=data_details(run.task.datasets.all()))


def _align_from_files(run: Run, document: str) -> scoring.Alignment:
    """Read the whole gold and run for one note. A large task needs this only until its note file is written."""
    assert run.evaluation is not None
    with run.file.open() as content:
        try:
            gold = load_gold(run.task, gold_of(run.evaluation))
            return gold.align(scoring.NamedFile(run.file.name, content), document, settings.LIMITS)
        except scoring.InputError:
            raise Conflict("unreadable", UNREADABLE) from None
        except scoring.UsageError:
            message = "This run was scored when its gold was divided into other documents, so it cannot be drawn."
            raise Conflict("unreadable", message) from None


def _log_as_download(person: Person, run: Run, now: datetime, ip_address: str | None) -> None:
    """Record a download of each dataset's gold that the person has not downloaded yet.

    Seeing the gold here is having it, so the access log and the rules on extensions must know.
    """
    assert person.user is not None
    for dataset in run.task.datasets.all():
        releases = gold_releases(person, run.task, dataset)
        downloads = Download.objects.filter(
            user=person.user, package__release__in=releases, package__versions=dataset.version
        )
        downloaded_kinds = downloads.values_list("package__kinds", flat=True)
        if not any(carries_gold(dataset.version, kinds, run.task) for kinds in downloaded_kinds):
            release = next(release for release in releases if can_download(person, release, now))
            start_download(person.user, release, now, ip_address)
