"""Lists the documents of a dataset and its faults, whatever its format."""

from dataclasses import dataclass
from typing import NamedTuple

from scoring.format import StandoffFormat
from scoring.inputs.corpus import read_scheme_files
from scoring.inputs.datasets.recognition import TEXT, InstalledFormats, MultiDocumentFile
from scoring.inputs.files import SourceFile
from scoring.inputs.layouts import OneFileLayout, StandoffLayout, read_notes
from scoring.inputs.names import DocumentGroup, name_groups
from scoring.inputs.sources import Source, open_source, source_name
from scoring.inputs.summaries import summarize_files
from scoring.limits import Limits
from scoring.problems import FatalProblem, Problem, ProblemCollector
from scoring.reading import Reading
from scoring.text import text_hash


class DocumentDescription(NamedTuple):
    """A document's name, a hash of its text, and the kinds of file that it has, such as txt and ann."""

    name: str
    text_hash: str
    kinds: frozenset[str]


@dataclass(frozen=True)
class DatasetDescription:
    """What `describe_dataset` found."""

    documents: list[DocumentDescription]
    problems: list[Problem]

    @property
    def kinds(self) -> frozenset[str]:
        """The kinds of file that any of its documents has."""
        kinds: set[str] = set()
        for document in self.documents:
            kinds.update(document.kinds)
        return frozenset(kinds)

    @property
    def ok(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems)


def describe_dataset(source: Source, limits: Limits | None = None) -> DatasetDescription:
    """Return the documents of a dataset and its faults. It never raises on bad input."""
    limits = (limits or Limits()).for_dataset()
    formats = InstalledFormats()
    problems = ProblemCollector()
    documents = []
    try:
        with open_source(source, limits, problems, formats.extensions) as files:
            documents = _describe(files, formats, limits, problems)
            if not documents:
                message = "There are no documents here: expected .txt files, or one file that holds them all."
                problems.error(source_name(source), "no-documents", f"{message} {summarize_files(files)}")
    except FatalProblem as fatal:
        problems.add(fatal.problem)
    return DatasetDescription(documents, problems.as_list())


def _describe(
    files: list[SourceFile], formats: InstalledFormats, limits: Limits, problems: ProblemCollector
) -> list[DocumentDescription]:
    """Describe the notes first, then the documents in files of one-file formats."""
    multi_document_files = formats.find_multi_document_files(files)
    note_files = [file for file in files if formats.is_note(file, multi_document_files)]
    file_of_note = read_notes("", note_files, problems)
    notes = list(file_of_note)
    name_groups(notes)

    kinds_of_note = {note: {TEXT} for note in notes}
    for kind, readers in formats.standoff.items():
        annotation_files = StandoffLayout(readers[0]).pair_gold(file_of_note, files, problems)
        for note in annotation_files:
            kinds_of_note[note].add(kind)
        if annotation_files:
            problems.extend(_problems_of_best_reader(readers, annotation_files, files, limits))

    other_documents = []
    notes_by_stem = {note.stem: note for note in notes}
    for file, recognized in multi_document_files.items():
        kinds = {TEXT}
        if recognized.has_answers:
            kinds.add(recognized.format.run_kind)
        for name, text in _read_multi_document_file(file, recognized, limits, problems).items():
            # A table without texts is about the notes of the same names, or about texts that are kept elsewhere.
            if not text and name in notes_by_stem:
                note = notes_by_stem[name]
                kinds_of_note[note].update(kinds)
                continue
            full_name = name if len(multi_document_files) == 1 else f"{file.path}/{name}"
            other_documents.append(DocumentDescription(full_name, text_hash(text or name), frozenset(kinds)))

    documents = []
    for note in notes:
        text = note.texts[note.stem]
        documents.append(DocumentDescription(note.name, text_hash(text), frozenset(kinds_of_note[note])))
    return documents + other_documents


def _problems_of_best_reader(
    readers: list[StandoffFormat],
    annotation_files: dict[DocumentGroup, SourceFile],
    files: list[SourceFile],
    limits: Limits,
) -> ProblemCollector:
    """Read the annotation files with each format in turn, and return the problems of the one with fewest errors.

    Several formats read the same kind of file, and a dataset is sound if one of them can use it.
    """
    attempts = []
    for format in readers:
        problems = ProblemCollector()
        read_scheme_files(format, files, Reading(problems, limits, allowed={}))
        reading = Reading(problems, limits, format.vocabulary)
        layout = StandoffLayout(format)
        for note, file in annotation_files.items():
            reading.file = file.path
            format.read_file(layout.read_content(file, limits), note.texts, reading)
        reading.finish()
        if not problems.errors:
            return problems
        attempts.append(problems)
    return min(attempts, key=lambda attempt: attempt.errors)


def _read_multi_document_file(
    file: SourceFile, recognized: MultiDocumentFile, limits: Limits, problems: ProblemCollector
) -> dict[str, str]:
    """Return the file's texts by name. Its answers are read only for their faults, and only if the texts had none."""
    format = recognized.format
    reading = Reading(problems, limits, format.vocabulary)
    reading.file = file.path
    content = OneFileLayout(format).read_content(file, limits)
    errors_before = problems.errors
    texts = format.read_texts(content, reading)
    if recognized.has_answers and problems.errors == errors_before:
        format.read_file(content, texts, reading)
    return texts
