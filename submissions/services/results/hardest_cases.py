"""The gold items that all of the top teams missed. They quote the notes, so they are for organizers."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from django.conf import settings

import scoring
from challenge.models import Job, StoredFile, Task
from challenge.policy.users import Person
from challenge.refusals import Conflict, Refusal
from challenge.services.datasets import load_gold
from submissions.models import Run
from submissions.policy.error_viewer import can_see_hardest_cases
from submissions.services.results.board import Board
from submissions.services.results.error_viewer import UNREADABLE, log_viewing
from submissions.services.results.marks import errors_among, in_same_place
from submissions.services.results.note_files import gold_of, prepare_notes, read_notes
from submissions.services.results.note_index import NoteIndex, note_index
from submissions.services.results.rows import BoardRow
from submissions.services.results.viewing import PREVIEW, NoSuchEdition, open_board

#: How many characters of the note are quoted on each side of an item, and of the item itself.
CONTEXT = 50
LONGEST_QUOTE = 200


@dataclass
class Case:
    """A gold item that every run missed."""

    note_number: int
    note_name: str
    mark: scoring.Mark
    #: Its words in the note. Empty if it is about the whole note.
    quote: str
    context: str
    #: For each label, how many of the runs predicted it in this item's place.
    instead: Counter[str] = field(default_factory=Counter)


class HardestCases(NamedTuple):
    #: In the order of the notes.
    cases: list[Case]
    #: The best of the runs, and its index.
    run: Run
    note_index: NoteIndex


def latest_ranking(person: Person, task: Task, now: datetime) -> Board:
    """Return the public results or, before there are any, the draft. Raises Refusal for all but organizers."""
    can_see_hardest_cases(person).require()
    try:
        return open_board(person, task, now)
    except Refusal:
        pass
    try:
        return open_board(person, task, now, PREVIEW)
    except NoSuchEdition:
        raise Conflict("not_ranked", "The top teams are known once the draft of the results is prepared.") from None


def hardest_cases(person: Person, rows: Sequence[BoardRow], now: datetime) -> HardestCases:
    """Return the items that all these runs missed, as they are scored now, and log that the person saw them."""
    can_see_hardest_cases(person).require()
    runs_by_id = Run.objects.with_related().in_bulk([row.run_id for row in rows])
    runs = [runs_by_id[row.run_id] for row in rows]
    best = runs[0]
    index = note_index(best.evaluation) if best.evaluation else None
    if index is None:
        raise Conflict("no_items", "This task’s format matches no items, so none is missed. See a run’s error viewer.")
    notes = _AlignedNotes(runs, now)

    numbers = {index.name_of(number): number for number in index.hardest_numbers(kind="missed")}
    cases: dict[tuple[str, str], Case] = {}
    for note in notes.of(best, numbers):
        for mark in errors_among(note.gold):
            cases[note.document, mark.id] = _case(numbers[note.document], note, mark)
        _count_predictions(note, cases)
    for run in runs[1:]:
        missed_again = {}
        for note in notes.of(run, {name for name, _ in cases}):
            _count_predictions(note, cases)
            for mark in errors_among(note.gold):
                if case := cases.get((note.document, mark.id)):
                    missed_again[note.document, mark.id] = case
        cases = missed_again

    for run in runs:
        log_viewing(person, run, now)
    in_order = sorted(cases.values(), key=lambda case: (case.note_number, case.mark.start))
    return HardestCases(in_order, best, index)


def _case(number: int, note: scoring.Alignment, mark: scoring.Mark) -> Case:
    text = note.text
    quote = text[mark.start : mark.end]
    if len(quote) > LONGEST_QUOTE:
        quote = quote[:LONGEST_QUOTE] + "…"
    start = max(0, mark.start - CONTEXT)
    end = mark.end + CONTEXT if quote else LONGEST_QUOTE
    context = f"{text[start : mark.start]}[{quote}]{text[mark.end : end]}" if quote else text[:end]
    if quote and start > 0:
        context = f"…{context}"
    if end < len(text):
        context += "…"
    return Case(number, note.document, mark, " ".join(quote.split()), " ".join(context.split()))


def _count_predictions(note: scoring.Alignment, cases: dict[tuple[str, str], Case]) -> None:
    """Add to each of the note's cases what one run predicted in its place."""
    spurious = errors_among(note.predicted)
    for mark in errors_among(note.gold):
        if case := cases.get((note.document, mark.id)):
            case.instead.update({other.label for other in spurious if in_same_place(mark, other)})


class _AlignedNotes:
    """The notes of several runs: from their note files if the task is large, and else from the gold, read once."""

    def __init__(self, runs: Sequence[Run], now: datetime) -> None:
        evaluations = [run.evaluation for run in runs if run.evaluation]
        golds = {tuple(gold_of(evaluation)) for evaluation in evaluations}
        if len(evaluations) < len(runs) or len(golds) > 1:
            raise Conflict("rescoring", "These runs are not all scored on the same gold. Look again in a moment.")
        self._files: dict[int, StoredFile] = {}
        self._gold: scoring.Gold | None = None
        note_files = [prepare_notes(evaluation, now) for evaluation in evaluations]
        for run, note_file in zip(runs, note_files, strict=True):
            if note_file and note_file.work == Job.Work.FAILED:
                raise Conflict("unreadable", f"The notes of run {run.pk} could not be prepared. {note_file.error}")
            if note_file and note_file.file is None:
                raise Conflict("preparing", "This task is large, so the worker is preparing it. Look again shortly.")
            if note_file and note_file.file:
                self._files[run.pk] = note_file.file
        if not self._files:
            self._gold = load_gold(runs[0].task, gold_of(evaluations[0]))

    def of(self, run: Run, names: Container[str]) -> Iterator[scoring.Alignment]:
        """Yield the run's notes that have these names."""
        if self._gold is None:
            with self._files[run.pk].open() as content:
                yield from read_notes(content, names)
            return
        with run.file.open() as content:
            try:
                for note in self._gold.align_all(scoring.NamedFile(run.file.name, content), settings.LIMITS):
                    if note.document in names:
                        yield note
            except scoring.InputError:
                raise Conflict("unreadable", UNREADABLE) from None
