"""Where texts and answers are among the files of a source, for each of the two ways that formats store them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence

from scoring.format import Annotation, Format, OneFileFormat, StandoffFormat
from scoring.formats import STANDOFF_KINDS
from scoring.formats.readers.table import TableFormat
from scoring.formats.readers.table.columns import recognize_columns
from scoring.inputs.files import ARCHIVE_EXTENSIONS, SourceFile, is_accompanying_file
from scoring.inputs.names import DocumentGroup, GroupIndex, Pairing
from scoring.inputs.near_gold import is_nearly_gold
from scoring.inputs.roles import Roles
from scoring.inputs.row_datasets import could_be_row_run, read_row_run
from scoring.limits import Limits
from scoring.problems import FatalProblem, Problem, ProblemCollector
from scoring.reading import Reading
from scoring.text import fold, tidy
from scoring.wording import clip, listing, size_in_words

#: Files with these extensions often just lie beside a dataset or a run, so they count only where no others do.
SECOND_CHOICE_EXTENSIONS = ("json", "jsonl", "ndjson", "xlsx", "xml")


def first_choices(files: Sequence[SourceFile]) -> list[SourceFile]:
    """Return the files whose extensions are no second choice, or all if there are none such."""
    return [file for file in files if file.extension not in SECOND_CHOICE_EXTENSIONS] or list(files)


def has_one_document_per_file(format: Format) -> bool:
    return getattr(format, "one_document_per_file", False)


def content_for(format: Format, file: SourceFile) -> str:
    """Return a file's content as a format takes it: tidied, unless it embeds a text in which every character counts."""
    if has_one_document_per_file(format):
        return file.text()
    return tidy(file.text())


def kind_of(file: SourceFile, standoff_kinds: Collection[str]) -> str:
    """Return a file's kind, which is its extension.

    But 12.ann.txt is of the kind ann, since Notepad adds .txt to the name that was typed.
    """
    if file.extension == "txt":
        _, dot, inner_extension = file.stem.lower().rpartition(".")
        if dot and inner_extension in standoff_kinds:
            return inner_extension
    return file.extension


class Layout(ABC):
    """Finds a format's texts, gold and predictions among the files of a source."""

    _format: Format
    #: The extensions of the files that are read from a run, and from a dataset.
    run_extensions: Collection[str]
    dataset_extensions: Collection[str]
    #: The one that a run's files usually have.
    extension: str
    #: What the input of a task looks like, for messages.
    input_description: str

    @abstractmethod
    def find_groups(
        self, dataset: str, files: Sequence[SourceFile], reading: Reading
    ) -> dict[DocumentGroup, SourceFile]:
        """Return each group of documents in a dataset, with the file that its texts came from."""

    @abstractmethod
    def pair_gold(
        self, groups: dict[DocumentGroup, SourceFile], files: Sequence[SourceFile], problems: ProblemCollector
    ) -> dict[DocumentGroup, SourceFile]:
        """Return the file that holds each group's gold. `groups` is what `find_groups` returned."""

    @abstractmethod
    def pair_run(
        self,
        groups: Sequence[DocumentGroup],
        index: GroupIndex,
        files: Sequence[SourceFile],
        limits: Limits,
        problems: ProblemCollector,
    ) -> Pairing:
        """Find the file that holds each group's predictions."""

    @abstractmethod
    def document_name(self, group: DocumentGroup, document: str, is_only_group: bool) -> str:
        """Return a document's unique name in the task, given its name within its group."""

    def read_content(self, file: SourceFile, limits: Limits) -> str:
        """Return the content of a gold or run file, ready for the format's reader."""
        return content_for(self._format, file)

    def read_run_file(self, group: DocumentGroup, content: str, reading: Reading) -> Mapping[str, Sequence[Annotation]]:
        """Return the annotations of each document of a group that a run's file answers."""
        return self._format.read_file(content, group.texts, reading)

    def add_inputs(self, groups: Sequence[DocumentGroup], roles: Roles) -> None:  # noqa: B027
        """Add to a dataset's groups what its other files say of their documents."""

    def explain_missing_gold(self, file: SourceFile, problems: ProblemCollector) -> None:  # noqa: B027
        """Report what keeps a file of texts from being gold, if that can be told."""

    def fit_texts(self, group: DocumentGroup, gold: str) -> None:  # noqa: B027
        """Change a group's texts to the form in which its gold counts offsets. See `StandoffFormat.fit_text`."""


class StandoffLayout(Layout):
    """Each document is a .txt file, and its annotations are in a file with the same stem."""

    _format: StandoffFormat
    input_description = ".txt files"

    def __init__(self, format: StandoffFormat) -> None:
        self._format = format
        self._kinds = STANDOFF_KINDS | {format.run_kind}
        self.extension = format.run_kind
        self.run_extensions = (format.run_kind,)
        self.dataset_extensions = ("txt", format.run_kind)

    def find_groups(
        self, dataset: str, files: Sequence[SourceFile], reading: Reading
    ) -> dict[DocumentGroup, SourceFile]:
        notes = [file for file in self._of_kind("txt", files) if not is_accompanying_file(file)]
        return read_notes(dataset, notes, reading.problems)

    def pair_gold(
        self, groups: dict[DocumentGroup, SourceFile], files: Sequence[SourceFile], problems: ProblemCollector
    ) -> dict[DocumentGroup, SourceFile]:
        index = GroupIndex(list(groups))
        pairing = index.pair(self._of_kind(self.extension, files), problems)
        for file in pairing.unknown:
            problems.error(file.path, "missing-text", f"This file has no text. Add {file.stem}.txt, or remove it.")
        return pairing.files

    def pair_run(
        self,
        groups: Sequence[DocumentGroup],
        index: GroupIndex,
        files: Sequence[SourceFile],
        limits: Limits,
        problems: ProblemCollector,
    ) -> Pairing:
        return index.pair(self._of_kind(self.extension, files), problems)

    def _of_kind(self, kind: str, files: Sequence[SourceFile]) -> list[SourceFile]:
        return [file for file in files if kind_of(file, self._kinds) == kind]

    def document_name(self, group: DocumentGroup, document: str, is_only_group: bool) -> str:
        return group.name

    def read_content(self, file: SourceFile, limits: Limits) -> str:
        if file.size > limits.annotation_file_bytes:
            message = (
                f"At {size_in_words(file.size)}, this file is too large for the limit of "
                f"{limits.annotations_per_document:,} annotations in a document. Look for repeated output."
            )
            raise FatalProblem(file.path, "too-many-annotations", message)
        return tidy(file.text())

    def fit_texts(self, group: DocumentGroup, gold: str) -> None:
        text = group.texts[group.stem]
        group.texts[group.stem] = self._format.fit_text(text, gold)


def read_notes(
    dataset: str, files: Sequence[SourceFile], problems: ProblemCollector
) -> dict[DocumentGroup, SourceFile]:
    """Read each file as the text of one document. Return a group for each, with its file."""
    notes = {}
    by_path: dict[tuple[str, ...], SourceFile] = {}
    for file in files:
        group = DocumentGroup(dataset, file.folders, file.stem, texts={file.stem: file.text()})
        path = (*group.folders, group.stem)
        if path in by_path:
            message = f"{by_path[path].path} and {file.path} are both the text of {group.stem}. Keep one of them."
            problems.error(file.path, "duplicate-file", message)
            continue
        by_path[path] = file
        notes[group] = file
    return notes


class OneFileLayout(Layout):
    """A file holds many documents, with or without their answers. Its content shows which, not its name."""

    _format: OneFileFormat

    def __init__(self, format: OneFileFormat) -> None:
        self._format = format
        self._has_one_document_per_file = has_one_document_per_file(format)
        self.run_extensions = format.extensions
        self.dataset_extensions = format.extensions
        self.input_description = format.input_description
        self.extension = format.extensions[0]

    def _candidates(self, files: Sequence[SourceFile]) -> list[SourceFile]:
        """Return the files that could be of this format. A file that comes alone may have any name."""
        if len(files) == 1 and files[0].extension not in ARCHIVE_EXTENSIONS:
            return list(files)
        return [file for file in files if file.extension in self._format.extensions and not is_accompanying_file(file)]

    def _has_answers(self, file: SourceFile) -> bool:
        content = tidy(file.text())
        return self._format.has_answers(content) or is_nearly_gold(self._format, content)

    def find_groups(
        self, dataset: str, files: Sequence[SourceFile], reading: Reading
    ) -> dict[DocumentGroup, SourceFile]:
        text_files = self._find_text_files(self._candidates(files))
        groups = {}
        by_path: dict[tuple[str, ...], SourceFile] = {}
        for file in text_files:
            reading.file = file.path
            path = (*file.folders, fold(file.stem))
            if path in by_path:
                reading.error(None, "duplicate-file", f"{by_path[path].path} has the same name. Rename or remove one.")
                continue
            by_path[path] = file
            texts = self._format.read_texts(content_for(self._format, file), reading)
            group = DocumentGroup(dataset, file.folders, file.stem, texts)
            groups[group] = file
        return groups

    def _find_text_files(self, candidates: list[SourceFile]) -> list[SourceFile]:
        """Return the gold files, or else the inputs. Gold holds the texts too, so a copy of the input is not needed."""
        if self._has_one_document_per_file:
            return [file for file in candidates if self._has_answers(file) or self._is_input(file)]
        for is_wanted in (self._has_answers, self._is_input):
            for choices in (first_choices(candidates), candidates):
                if found := [file for file in choices if is_wanted(file)]:
                    return found
        return []

    def _is_input(self, file: SourceFile) -> bool:
        return self._format.is_input(tidy(file.text()))

    def pair_gold(
        self, groups: dict[DocumentGroup, SourceFile], files: Sequence[SourceFile], problems: ProblemCollector
    ) -> dict[DocumentGroup, SourceFile]:
        return {group: file for group, file in groups.items() if self._has_answers(file)}

    def pair_run(
        self,
        groups: Sequence[DocumentGroup],
        index: GroupIndex,
        files: Sequence[SourceFile],
        limits: Limits,
        problems: ProblemCollector,
    ) -> Pairing:
        candidates = self._candidates(files)
        most_bytes = self._largest_plausible_run(groups, limits)
        for file in candidates:
            if file.size > most_bytes:
                message = f"At {size_in_words(file.size)}, this is far too large for the test set."
                raise FatalProblem(file.path, "too-large", f"{message} Leave out repeated rows and further columns.")
        if self._has_one_document_per_file:
            return index.pair(candidates, problems)
        if len(candidates) > 1:
            candidates = self._choose_run_files(candidates, groups) or candidates
        if any(index.candidates(file) for file in candidates):
            return index.pair(candidates, problems)
        # No file is named after a group, so a file of any name may answer one.
        return index.pair(candidates, problems, fallback=groups)

    def _largest_plausible_run(self, groups: Sequence[DocumentGroup], limits: Limits) -> int:
        """Return the most bytes that a run's file may have in a one-file format, where it is read whole.

        Answers, however wordy, are not that much larger than what they are about.
        """
        size = limits.annotation_file_bytes
        for group in groups:
            for text in group.texts.values():
                size += 20 * len(text) + 500
        return size

    def document_name(self, group: DocumentGroup, document: str, is_only_group: bool) -> str:
        if not document:
            return group.name
        if is_only_group:
            return document
        return f"{group.name}/{document}"

    def _choose_run_files(self, candidates: list[SourceFile], groups: Sequence[DocumentGroup]) -> list[SourceFile]:
        """Return the files with answers. Copies of the input and stray notes have the same extensions."""
        return [file for file in candidates if self._has_answers(file)]


class TableLayout(OneFileLayout):
    """The one-file layout for tables, whose runs may be headed in many ways."""

    _format: TableFormat

    def _choose_run_files(self, candidates: list[SourceFile], groups: Sequence[DocumentGroup]) -> list[SourceFile]:
        preferred = first_choices(candidates)
        if len(groups) == 1 and (found := self._run_files(preferred, groups)):
            return found
        found = self._run_files(candidates, groups)
        # Of one table that was saved in two ways, one is enough.
        preferred_names = {(*file.folders, file.stem) for file in found if file in preferred}
        return [file for file in found if file in preferred or (*file.folders, file.stem) not in preferred_names]

    def _run_files(self, candidates: list[SourceFile], groups: Sequence[DocumentGroup]) -> list[SourceFile]:
        """Return the files with the usual headings, or else those that have what a run needs."""
        found = [file for file in candidates if self._has_answers(file)]
        if found:
            return found
        for file in candidates:
            content = tidy(file.text())
            if any(could_be_row_run(self._format, group, content) for group in groups):
                found.append(file)
        return found

    def read_run_file(self, group: DocumentGroup, content: str, reading: Reading) -> Mapping[str, Sequence[Annotation]]:
        return read_row_run(self._format, group, content, reading)

    def explain_missing_gold(self, file: SourceFile, problems: ProblemCollector) -> None:
        columns = recognize_columns(tidy(file.text()))
        if columns is None:
            return
        names = listing(columns.table.names, 20)
        wanted = clip(self._format.column or self._format.answer_noun)
        message = (
            f"There is no gold here: no column is headed {wanted}. The columns are: {names}. "
            "Declare the one that holds the answers."
        )
        problems.add(Problem("error", file.path, columns.table.line, message, "no-gold"))
