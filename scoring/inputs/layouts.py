"""Where texts and answers are among the files of a source, for each of the two ways that formats store them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence

from scoring.format import Format, OneFileFormat, StandoffFormat
from scoring.formats import BUILT_IN
from scoring.inputs.files import ARCHIVE_EXTENSIONS, SourceFile
from scoring.inputs.names import DocumentGroup, GroupIndex, Pairing
from scoring.limits import Limits
from scoring.problems import FatalProblem, ProblemCollector
from scoring.reading import Reading
from scoring.text import fold, tidy
from scoring.wording import size_in_words

_PAPERWORK = {"readme", "license", "licence", "sha256sums", "checksums", "requirements"}
_STANDOFF_KINDS = frozenset(format.run_kind for format in BUILT_IN.values() if issubclass(format, StandoffFormat))


def is_accompanying_file(entry: SourceFile) -> bool:
    return entry.stem.lower() in _PAPERWORK


def kind_of(entry: SourceFile, standoff_kinds: Collection[str]) -> str:
    """Its extension, except that 12.ann.txt is an annotation file: Notepad adds .txt to the name that was typed."""
    if entry.extension == "txt":
        _, dot, inner = entry.stem.lower().rpartition(".")
        if dot and inner in standoff_kinds:
            return inner
    return entry.extension


class Layout(ABC):
    #: The extensions of the files that are read from a run, and from a dataset.
    run_extensions: Collection[str]
    dataset_extensions: Collection[str]
    #: The one that a run's files usually have.
    extension: str
    #: What the input of a task looks like, for messages.
    input_description: str

    @abstractmethod
    def find_groups(
        self, dataset: str, entries: Sequence[SourceFile], reading: Reading
    ) -> dict[DocumentGroup, SourceFile]:
        """Each part of a dataset, and the file that its texts came from."""

    @abstractmethod
    def pair_gold(
        self, parts: dict[DocumentGroup, SourceFile], entries: Sequence[SourceFile], problems: ProblemCollector
    ) -> dict[DocumentGroup, SourceFile]:
        """The file that holds each part's gold."""

    @abstractmethod
    def pair_run(
        self,
        parts: Sequence[DocumentGroup],
        directory: GroupIndex,
        entries: Sequence[SourceFile],
        limits: Limits,
        problems: ProblemCollector,
    ) -> Pairing:
        """The file that holds each part's predictions."""

    @abstractmethod
    def document_name(self, part: DocumentGroup, document: str, alone: bool) -> str:
        """A document's name among all those of a task. `alone` says that the task has just one part."""

    def content(self, entry: SourceFile, limits: Limits) -> str:
        return tidy(entry.text())

    def fit_texts(self, part: DocumentGroup, gold: str) -> None:  # noqa: B027
        """Read a part's texts the way that its gold does."""


class StandoffLayout(Layout):
    input_description = ".txt files"

    def __init__(self, format: StandoffFormat) -> None:
        self._format = format
        self._kinds = _STANDOFF_KINDS | {format.run_kind}
        self.extension = format.run_kind
        self.run_extensions = (format.run_kind,)
        self.dataset_extensions = ("txt", format.run_kind)

    def find_groups(
        self, dataset: str, entries: Sequence[SourceFile], reading: Reading
    ) -> dict[DocumentGroup, SourceFile]:
        notes = [entry for entry in self._of_kind("txt", entries) if not is_accompanying_file(entry)]
        return find_notes(dataset, notes, reading.problems)

    def pair_gold(
        self, parts: dict[DocumentGroup, SourceFile], entries: Sequence[SourceFile], problems: ProblemCollector
    ) -> dict[DocumentGroup, SourceFile]:
        pairing = GroupIndex(list(parts)).pair(self._of_kind(self.extension, entries), problems)
        for entry in pairing.unknown:
            problems.error(entry.path, "missing-text", f"This file has no text. Add {entry.stem}.txt, or remove it.")
        return pairing.files

    def pair_run(
        self,
        parts: Sequence[DocumentGroup],
        directory: GroupIndex,
        entries: Sequence[SourceFile],
        limits: Limits,
        problems: ProblemCollector,
    ) -> Pairing:
        return directory.pair(self._of_kind(self.extension, entries), problems)

    def _of_kind(self, kind: str, entries: Sequence[SourceFile]) -> list[SourceFile]:
        return [entry for entry in entries if kind_of(entry, self._kinds) == kind]

    def document_name(self, part: DocumentGroup, document: str, alone: bool) -> str:
        return part.name

    def content(self, entry: SourceFile, limits: Limits) -> str:
        if entry.size > limits.annotation_file_bytes:
            message = (
                f"At {size_in_words(entry.size)}, this file is too large for the limit of "
                f"{limits.annotations_per_document:,} annotations in a document. Look for repeated output."
            )
            raise FatalProblem(entry.path, "too-many-annotations", message)
        return super().content(entry, limits)

    def fit_texts(self, part: DocumentGroup, gold: str) -> None:
        part.texts[part.stem] = self._format.fit_text(part.texts[part.stem], gold)


def find_notes(
    dataset: str, entries: Sequence[SourceFile], problems: ProblemCollector
) -> dict[DocumentGroup, SourceFile]:
    notes: dict[tuple[str, ...], tuple[DocumentGroup, SourceFile]] = {}
    for entry in entries:
        part = DocumentGroup(dataset, entry.folders, entry.stem, {entry.stem: entry.text()})
        earlier = notes.setdefault((*part.folders, part.stem), (part, entry))[1]
        if earlier is not entry:
            message = f"{earlier.path} and {entry.path} are both the text of {part.stem}. Keep one of them."
            problems.error(entry.path, "duplicate-file", message)
    return dict(notes.values())


class OneFileLayout(Layout):
    def __init__(self, format: OneFileFormat) -> None:
        self._format = format
        self.run_extensions = self.dataset_extensions = format.extensions
        self.input_description = format.input_description
        self.extension = format.extensions[0]

    def _candidates(self, entries: Sequence[SourceFile]) -> list[SourceFile]:
        if len(entries) == 1 and entries[0].extension not in ARCHIVE_EXTENSIONS:
            return list(entries)
        return [
            entry for entry in entries if entry.extension in self._format.extensions and not is_accompanying_file(entry)
        ]

    def find_groups(
        self, dataset: str, entries: Sequence[SourceFile], reading: Reading
    ) -> dict[DocumentGroup, SourceFile]:
        format = self._format
        contents = {entry: tidy(entry.text()) for entry in self._candidates(entries)}
        files = [entry for entry, content in contents.items() if format.has_answers(content)]
        files = files or [entry for entry, content in contents.items() if format.is_input(content)]
        parts: dict[DocumentGroup, SourceFile] = {}
        taken: dict[tuple[str, ...], SourceFile] = {}
        for entry in files:
            reading.file = entry.path
            earlier = taken.setdefault((*entry.folders, fold(entry.stem)), entry)
            if earlier is entry:
                parts[
                    DocumentGroup(dataset, entry.folders, entry.stem, format.read_texts(contents[entry], reading))
                ] = entry
            else:
                reading.error(None, "duplicate-file", f"{earlier.path} has the same name. Rename or remove one.")
        return parts

    def pair_gold(
        self, parts: dict[DocumentGroup, SourceFile], entries: Sequence[SourceFile], problems: ProblemCollector
    ) -> dict[DocumentGroup, SourceFile]:
        return {part: entry for part, entry in parts.items() if self._format.has_answers(tidy(entry.text()))}

    def pair_run(
        self,
        parts: Sequence[DocumentGroup],
        directory: GroupIndex,
        entries: Sequence[SourceFile],
        limits: Limits,
        problems: ProblemCollector,
    ) -> Pairing:
        files = self._candidates(entries)
        # Such a file is read whole. Answers, however wordy, are not that much larger than what they are about.
        most = limits.annotation_file_bytes + sum(
            20 * len(text) + 500 for part in parts for text in part.texts.values()
        )
        for entry in files:
            if entry.size > most:
                message = f"At {size_in_words(entry.size)}, this is far too large for the test set."
                raise FatalProblem(entry.path, "too-large", f"{message} Leave out repeated rows and further columns.")
        if len(files) > 1:
            # Copies of the input and stray notes have the same extensions as the answers.
            files = [entry for entry in files if self._format.has_answers(tidy(entry.text()))] or files
        # A file may have any name, as long as no other is named after a part.
        named = any(directory.candidates(entry) for entry in files)
        return directory.pair(files, problems, fallback=() if named else parts)

    def document_name(self, part: DocumentGroup, document: str, alone: bool) -> str:
        return document if alone else f"{part.name}/{document}"


def layout_of(format: Format) -> Layout:
    if isinstance(format, OneFileFormat):
        return OneFileLayout(format)
    if isinstance(format, StandoffFormat):
        return StandoffLayout(format)
    raise TypeError(f"{type(format).__name__} must be a StandoffFormat or a OneFileFormat.")
