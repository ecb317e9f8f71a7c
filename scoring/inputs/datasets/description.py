"""What a dataset holds and what a release of it may carry, asked of every installed format."""

from dataclasses import dataclass
from typing import NamedTuple

from scoring.format import StandoffFormat
from scoring.inputs.corpus import contents, use_schemes
from scoring.inputs.datasets.recognition import TEXT, InstalledFormats, OneFile
from scoring.inputs.files import SourceFile
from scoring.inputs.layouts import OneFileLayout, StandoffLayout, find_notes
from scoring.inputs.names import DocumentGroup, name_groups
from scoring.inputs.sources import Source, open_source, source_name
from scoring.limits import Limits
from scoring.problems import FatalProblem, Problem, ProblemCollector
from scoring.reading import Reading
from scoring.text import text_hash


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


def describe_dataset(source: Source, limits: Limits | None = None) -> DatasetDescription:
    """The documents of a dataset and its faults. It never raises on bad input."""
    limits = (limits or Limits()).for_dataset()
    formats = InstalledFormats()
    problems = ProblemCollector()
    documents = []
    try:
        with open_source(source, limits, problems, formats.extensions) as entries:
            documents = _describe(entries, formats, limits, problems)
            if not documents:
                message = "There are no documents here: expected .txt files, or one file that holds them all."
                problems.error(source_name(source), "no-documents", f"{message} {contents(entries)}")
    except FatalProblem as fatal:
        problems.add(fatal.problem)
    return DatasetDescription(documents, problems.as_list())


def _describe(
    entries: list[SourceFile], formats: InstalledFormats, limits: Limits, problems: ProblemCollector
) -> list[DocumentDescription]:
    tables = formats.tables(entries)
    notes = find_notes("", [entry for entry in entries if formats.is_note(entry, tables)], problems)
    parts = list(notes)
    name_groups(parts)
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
    readers: list[StandoffFormat], files: dict[DocumentGroup, SourceFile], entries: list[SourceFile], limits: Limits
) -> ProblemCollector:
    """Several formats read the same kind of file, and a dataset is sound if one of them can use it."""
    attempts = []
    for format in readers:
        problems = ProblemCollector()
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


def _read_table(entry: SourceFile, table: OneFile, limits: Limits, problems: ProblemCollector) -> dict[str, str]:
    reading = Reading(problems, limits, table.format.vocabulary)
    reading.file = entry.path
    content = OneFileLayout(table.format).content(entry, limits)
    errors = problems.errors
    texts = table.format.read_texts(content, reading)
    if table.has_answers and problems.errors == errors:
        table.format.read_file(content, texts, reading)
    return texts
