"""Lists the documents of a dataset, and reads its answers for their faults and their digests."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple, Self

from scoring.format import StandoffFormat
from scoring.formats.readers.table import TableFormat
from scoring.inputs.datasets.inventory import Inventory, MultiDocumentFile
from scoring.inputs.datasets.items import OTHER_FILE, column_item, digest, lines_by_item
from scoring.inputs.datasets.recognition import TEXT, InstalledFormats
from scoring.inputs.files import SourceFile
from scoring.inputs.layouts import StandoffLayout, content_for, read_notes
from scoring.inputs.loading import read_scheme_files
from scoring.inputs.names import DocumentGroup, name_groups
from scoring.inputs.rows import DocumentRows
from scoring.limits import Limits
from scoring.problems import ProblemCollector
from scoring.reading import Reading
from scoring.text import text_hash, text_identity, tidy

_ONLY_TEXT = frozenset({TEXT})


class _NameHashAndKinds(NamedTuple):
    name: str
    text_hash: str
    kinds: frozenset[str]


class DocumentDescription(_NameHashAndKinds):
    """A document's name, a hash of its text, and the kinds of file that it has, such as txt and ann.

    It unpacks as those three. The rest are only attributes.
    """

    #: A hash of its text apart from white space, letter case and Unicode form; "" if it has no text.
    identity: str = ""
    #: A short hash of its answers for each item; see `items`.
    answers: Mapping[str, str] = {}
    background: bool = False

    def __new__(
        cls,
        name: str,
        text_hash: str,
        kinds: frozenset[str],
        identity: str = "",
        answers: Mapping[str, str] | None = None,
        background: bool = False,
    ) -> Self:
        document = super().__new__(cls, name, text_hash, kinds)
        document.identity = identity
        document.answers = answers or {}
        document.background = background
        return document


def items_of(documents: Iterable[DocumentDescription]) -> set[str]:
    """Return the items that any of these documents has answers for."""
    items: set[str] = set()
    for document in documents:
        items.update(document.answers)
    return items


def _describe(name: str, text: str, background: bool = False, local_name: str = "") -> DocumentDescription:
    """Return a document without answers. One without a text is hashed by its id."""
    return DocumentDescription(name, text_hash(text or local_name), _ONLY_TEXT, text_identity(text), {}, background)


@lru_cache(maxsize=256)  # Millions of documents share a few such sets.
def _with_kind(kinds: frozenset[str], kind: str) -> frozenset[str]:
    return kinds | {kind}


def _answered(document: DocumentDescription, kind: str, answers: Mapping[str, str]) -> DocumentDescription:
    """Return the document with one more kind of file, and its answers."""
    kinds = _with_kind(document.kinds, kind)
    if document.answers:
        answers = {**document.answers, **answers}
    return DocumentDescription(
        document.name, document.text_hash, kinds, document.identity, answers, document.background
    )


class DocumentLister:
    """Describes the notes first, then the documents of tables and of other files that hold many."""

    def __init__(self, inventory: Inventory, formats: InstalledFormats, limits: Limits, problems: ProblemCollector):
        self._inventory = inventory
        self._formats = formats
        self._limits = limits
        self._problems = problems
        self._documents: list[DocumentDescription] = []
        #: Where the document of each note is among them, by the note's stem and by its file's name.
        self._positions: dict[str, int] = {}
        #: The text of each query of a retrieval task, by its id.
        self._topics: dict[str, str] = {}
        for topics in inventory.topics.values():
            self._topics |= topics

    def documents(self) -> list[DocumentDescription]:
        inventory = self._inventory
        self._add_notes()
        for file, recognized in inventory.multi_document_files.items():
            self._add_multi_document_file(file, recognized)
        if inventory.rows:
            self._add_rows(inventory.rows)
        if not self._documents:
            self._add_other_inputs()
        self._add_other_answers()
        if inventory.background or inventory.topics:
            self._documents.sort(key=lambda document: document.name)
        return self._documents

    def _add_notes(self) -> None:
        inventory = self._inventory
        note_files = [file for file in inventory.notes if file not in inventory.topics]
        file_of_note = read_notes("", note_files, self._problems)
        notes = list(file_of_note)
        name_groups(notes)
        described = {}
        for note in notes:
            described[note] = _describe(note.name, note.texts[note.stem], file_of_note[note] in inventory.background)
        for kind, files in inventory.annotations.items():
            readers = self._formats.standoff[kind]
            annotation_files = StandoffLayout(readers[0]).pair_gold(file_of_note, files, self._problems)
            self._problems.extend(self._problems_of_best_reader(readers, annotation_files))
            for note, answers in _standoff_digests(kind, annotation_files).items():
                described[note] = _answered(described[note], kind, answers)
        for position, note in enumerate(notes):
            self._positions[note.stem] = self._positions[file_of_note[note].name] = position
        self._documents += described.values()

    def _problems_of_best_reader(
        self, readers: list[StandoffFormat], annotation_files: dict[DocumentGroup, SourceFile]
    ) -> ProblemCollector:
        """Read the annotation files with each format in turn, and return the problems of the one with fewest errors.

        Several formats read the same kind of file, and a dataset is sound if one of them can use it.
        """
        limits = self._limits
        attempts = []
        for format in readers:
            problems = ProblemCollector()
            read_scheme_files(format, self._inventory.files, Reading(problems, limits, allowed={}))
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

    def _add_multi_document_file(self, file: SourceFile, recognized: MultiDocumentFile) -> None:
        """Add a file's documents. Its answers are read only if its texts have no fault."""
        format = recognized.format
        reading = Reading(self._problems, self._limits, format.vocabulary)
        reading.file = file.path
        content = content_for(format, file)
        errors_before = self._problems.errors
        texts = format.read_texts(content, reading)
        answers = {}
        if recognized.has_answers and self._problems.errors == errors_before:
            answers = _one_file_digests(recognized, content, texts, reading)
        is_only_file = len(self._inventory.multi_document_files) == 1
        for name, own_text in texts.items():
            text = own_text or self._topics.get(name, "")
            full_name = name if is_only_file else f"{file.path}/{name}"
            document = _describe(full_name if name else file.stem, text, file in self._inventory.background, name)
            position = self._place(document, name, own_text)
            if recognized.has_answers:
                self._documents[position] = _answered(self._documents[position], format.run_kind, answers.get(name, {}))
        if is_only_file:
            self._add_unjudged_topics(judged=texts)

    def _add_unjudged_topics(self, judged: Mapping[str, str]) -> None:
        for name, text in self._topics.items():
            if name not in judged:
                self._documents.append(_describe(name, text, background=True, local_name=name))

    def _place(self, document: DocumentDescription, name: str, text: str) -> int:
        """Add a document and return its position. A row without a text is about the note of its name, if any."""
        if not text and name in self._positions:
            return self._positions[name]
        self._documents.append(document)
        return len(self._documents) - 1

    def _add_rows(self, rows: DocumentRows) -> None:
        answers = _row_digests(rows)
        for name, text in rows.texts.items():
            position = self._positions.get(name)
            if position is None:
                position = self._place(_describe(name, text, local_name=name), name, text)
            document = self._documents[position]
            if name in answers:
                self._documents[position] = _answered(document, TableFormat.run_kind, answers[name])
            elif answers and not document.answers:
                document.background = True

    def _add_other_inputs(self) -> None:
        """Describe each input of a dataset that has no texts, such as one of images, by its bytes."""
        for file in self._inventory.other_inputs:
            checksum = hashlib.sha256(file.read()).hexdigest()
            is_background = file in self._inventory.background
            self._documents.append(
                DocumentDescription(file.path, checksum, _ONLY_TEXT, checksum[:32], {}, is_background)
            )

    def _add_other_answers(self) -> None:
        """Give every scored document the answers that no format reads, since any of them may be about it."""
        files = self._inventory.other_answers
        if not files:
            return
        answers = {OTHER_FILE: digest(hashlib.sha256(file.read()).hexdigest() for file in files)}
        if not self._documents:
            self._documents = [_describe(file.path, "", local_name=file.path) for file in files]
        for document in self._documents:
            if not document.background:
                document.answers = {**document.answers, **answers}


def _standoff_digests(kind: str, files: dict[DocumentGroup, SourceFile]) -> dict[DocumentGroup, dict[str, str]]:
    """Return each note's digests, for the items that any of the files has. That a note has none is an answer too."""
    digests = {}
    found = {kind}
    for note, file in files.items():
        lines = lines_by_item(kind, tidy(file.text()))
        found.update(item for item in lines if lines[item])
        digests[note] = {item: digest(lines[item]) for item in lines}
    for note, by_item in digests.items():
        digests[note] = {item: by_item[item] for item in by_item if item in found}
    return digests


def _one_file_digests(
    recognized: MultiDocumentFile, content: str, texts: Mapping[str, str], reading: Reading
) -> dict[str, dict[str, str]]:
    """Return the digests of each document of an undeclared file, and report the faults in its answers."""
    format = recognized.format
    item = format.run_kind
    if isinstance(format, TableFormat) and (columns := format.find_columns(content)):
        item = column_item(columns.names(columns.answers)[0])
    digests = {}
    for name, annotations in format.read_file(content, texts, reading).items():
        if format.has_spans:
            digests[name] = {item: digest(f"{each.label} {each.start} {each.end}" for each in annotations)}
        else:
            digests[name] = {item: _digest_of_cells(tuple(each.label for each in annotations))}
    return digests


def _row_digests(rows: DocumentRows) -> dict[str, dict[str, str]]:
    """Return the digests of each document that has an answer, for each column that it has one in."""
    digests: dict[str, dict[str, str]] = {}
    for column in rows.answer_columns:
        cells: dict[str, list[str]] = {}
        for file in rows.answer_files:
            for _line, name, (value,) in rows.answers(file, [column]):
                if value:
                    cells.setdefault(name, []).append(value)
        item = column_item(column)
        for name, values in cells.items():
            digests.setdefault(name, {})[item] = _digest_of_cells(tuple(values))
    return digests


_digest_of_cells = lru_cache(maxsize=1024)(digest)
