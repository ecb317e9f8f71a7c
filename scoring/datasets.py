"""What a dataset holds and what a release of it may carry, asked of every installed format."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scoring.corpus import contents, use_schemes
from scoring.entries import Entry
from scoring.format import OneFileFormat, StandoffFormat
from scoring.formats import available_formats
from scoring.layouts import OneFileLayout, StandoffLayout, find_notes, is_paperwork, kind_of
from scoring.limits import Limits
from scoring.names import Part, name_parts
from scoring.problems import InputError, Problem, Problems, Refusal
from scoring.reading import Reading
from scoring.sources import Source, open_source, source_name
from scoring.text import fold, text_hash, tidy

TEXT = "txt"


class DocumentDescription(NamedTuple):
    name: str
    text_hash: str
    kinds: frozenset[str]


@dataclass(frozen=True)
class DatasetDescription:
    documents: list[DocumentDescription]
    problems: list[Problem]

    @property
    def kinds(self) -> frozenset[str]:
        return frozenset(kind for document in self.documents for kind in document.kinds)

    @property
    def ok(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems)


class _Table(NamedTuple):
    """A file of a one-file format."""

    format: OneFileFormat
    has_answers: bool


class _Formats:
    """Every installed format, with its default options."""

    def __init__(self) -> None:
        formats = [format() for format in available_formats().values()]
        self.one_file = [format for format in formats if isinstance(format, OneFileFormat)]
        self.standoff: dict[str, list[StandoffFormat]] = {}
        for format in formats:
            if isinstance(format, StandoffFormat):
                self.standoff.setdefault(format.run_kind, []).append(format)
        self.scheme_files = {format.scheme_file for format in formats}
        self.extensions = {TEXT, *self.standoff, *(name for format in self.one_file for name in format.extensions)}

    def tables(self, entries: Sequence[Entry]) -> dict[Entry, _Table]:
        """Content decides, not the name: a gold file of a one-file format is often called .txt."""
        tables = {}
        for entry in entries:
            formats = [format for format in self.one_file if entry.extension in format.extensions]
            if not formats:
                continue
            content = tidy(entry.text())
            if format := next((format for format in formats if format.has_answers(content)), None):
                tables[entry] = _Table(format, True)
            # A .txt file without answers is a note, even if it has one word on each line.
            elif entry.extension != TEXT and (
                format := next((each for each in formats if each.is_input(content)), None)
            ):
                tables[entry] = _Table(format, False)
        return tables

    def is_note(self, entry: Entry, tables: Collection[Entry]) -> bool:
        return kind_of(entry, self.standoff) == TEXT and entry not in tables and not is_paperwork(entry)


def describe_dataset(source: Source, limits: Limits | None = None) -> DatasetDescription:
    """The documents of a dataset and its faults. It never raises on bad input."""
    limits = (limits or Limits()).for_dataset()
    formats = _Formats()
    problems = Problems()
    documents = []
    try:
        with open_source(source, limits, problems, formats.extensions) as entries:
            documents = _describe(entries, formats, limits, problems)
            if not documents:
                message = "There are no documents here: expected .txt files, or one file that holds them all."
                problems.error(source_name(source), "no-documents", f"{message} {contents(entries)}")
    except Refusal as refusal:
        problems.add(refusal.problem)
    return DatasetDescription(documents, problems.as_list())


def _describe(entries: list[Entry], formats: _Formats, limits: Limits, problems: Problems) -> list[DocumentDescription]:
    tables = formats.tables(entries)
    notes = find_notes("", [entry for entry in entries if formats.is_note(entry, tables)], problems)
    parts = list(notes)
    name_parts(parts)
    kinds = {part: {TEXT} for part in parts}
    for kind, readers in formats.standoff.items():
        files = StandoffLayout(readers[0]).pair_gold(notes, entries, problems)
        for part in files:
            kinds[part].add(kind)
        if files:
            problems.extend(_faults_for_best_reader(readers, files, entries, limits))

    documents = []
    by_stem = {part.stem: part for part in parts}
    for entry, table in tables.items():
        held = {TEXT, table.format.run_kind} if table.has_answers else {TEXT}
        for name, text in _read_table(entry, table, limits, problems).items():
            # A table without texts is about the notes of the same names, or about texts that are kept elsewhere.
            if not text and name in by_stem:
                kinds[by_stem[name]] |= held
            else:
                full_name = name if len(tables) == 1 else f"{entry.path}/{name}"
                documents.append(DocumentDescription(full_name, text_hash(text or name), frozenset(held)))
    described = [
        DocumentDescription(part.name, text_hash(part.texts[part.stem]), frozenset(kinds[part])) for part in parts
    ]
    return described + documents


def _faults_for_best_reader(
    readers: list[StandoffFormat], files: dict[Part, Entry], entries: list[Entry], limits: Limits
) -> Problems:
    """Several formats read the same kind of file, and a dataset is sound if one of them can use it."""
    attempts = []
    for format in readers:
        problems = Problems()
        use_schemes(format, entries, Reading(problems, limits, {}))
        reading = Reading(problems, limits, format.vocabulary)
        layout = StandoffLayout(format)
        for part, entry in files.items():
            reading.file = entry.path
            format.read_file(layout.content(entry, limits), part.texts, reading)
        reading.finish()
        if not problems.errors:
            return problems
        attempts.append(problems)
    return min(attempts, key=lambda problems: problems.errors)


def _read_table(entry: Entry, table: _Table, limits: Limits, problems: Problems) -> dict[str, str]:
    reading = Reading(problems, limits, table.format.vocabulary)
    reading.file = entry.path
    content = OneFileLayout(table.format).content(entry, limits)
    errors = problems.errors
    texts = table.format.read_texts(content, reading)
    if table.has_answers and problems.errors == errors:
        table.format.read_file(content, texts, reading)
    return texts


def release_files(source: Source, kinds: Collection[str], limits: Limits | None = None) -> Iterator[tuple[str, bytes]]:
    """The path and content of each file in a release of those kinds. Raises InputError if the source is unreadable.

    The kind "txt" never holds an answer: a file that has both is given without them, unless its own kind is asked for.
    """
    formats = _Formats()
    try:
        with open_source(source, (limits or Limits()).for_dataset(), Problems(), formats.extensions) as entries:
            tables = formats.tables(entries)
            notes = {entry for entry in entries if formats.is_note(entry, tables)}
            chosen = [entry for entry in entries if _is_released(entry, kinds, formats, notes, tables.get(entry))]
            for path, entry in _released_paths(chosen, notes):
                table = tables.get(entry)
                if table and not (table.has_answers and table.format.run_kind in kinds):
                    yield path, table.format.without_answers(tidy(entry.text())).encode()
                else:
                    yield path, entry.read()
    except Refusal as refusal:
        raise InputError([refusal.problem]) from refusal


def _is_released(
    entry: Entry, kinds: Collection[str], formats: _Formats, notes: Collection[Entry], table: _Table | None
) -> bool:
    if table:
        return TEXT in kinds or (table.has_answers and table.format.run_kind in kinds)
    return (
        entry.name.lower() in formats.scheme_files
        or (TEXT in kinds and entry in notes)
        or kind_of(entry, formats.standoff) in formats.standoff.keys() & kinds
    )


def _released_paths(chosen: Sequence[Entry], notes: Collection[Entry]) -> list[tuple[str, Entry]]:
    """Sorted, and with folders only where names need them: a folder for each class would give the labels away."""
    namesakes = len({fold(note.stem) for note in notes}) < len(notes)
    uses = Counter(fold(entry.name) for entry in chosen)
    paths = [(entry.path if namesakes or uses[fold(entry.name)] > 1 else entry.name, entry) for entry in chosen]
    return sorted(paths, key=lambda named: named[0])
