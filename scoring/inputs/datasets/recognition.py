"""Recognizes the files of a dataset without being told its format, by asking every installed one."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from scoring.format import OneFileFormat, StandoffFormat
from scoring.formats import available_formats
from scoring.inputs.files import SourceFile
from scoring.inputs.layouts import is_accompanying_file, kind_of
from scoring.text import tidy

#: The kind of file that holds texts and never an answer.
TEXT = "txt"


class MultiDocumentFile(NamedTuple):
    """What was recognized of a file of a one-file format, such as a CoNLL file or a table of labels."""

    format: OneFileFormat
    has_answers: bool


class InstalledFormats:
    """Every installed format, with its default options."""

    def __init__(self) -> None:
        self.one_file: list[OneFileFormat] = []
        #: The standoff formats that read each kind of annotation file.
        self.standoff: dict[str, list[StandoffFormat]] = {}
        self.scheme_files: set[str | None] = set()
        #: The extensions of the files that any of them reads.
        self.extensions = {TEXT}
        for format_class in available_formats().values():
            format = format_class()
            self.scheme_files.add(format.scheme_file)
            if isinstance(format, OneFileFormat):
                self.one_file.append(format)
                self.extensions.update(format.extensions)
            if isinstance(format, StandoffFormat):
                self.standoff.setdefault(format.run_kind, []).append(format)
                self.extensions.add(format.run_kind)

    def find_multi_document_files(self, files: Sequence[SourceFile]) -> dict[SourceFile, MultiDocumentFile]:
        """Return the files that a one-file format claims. Content decides, since such gold is often called .txt."""
        found = {}
        for file in files:
            recognized = self._recognize(file)
            if recognized:
                found[file] = recognized
        return found

    def _recognize(self, file: SourceFile) -> MultiDocumentFile | None:
        formats = [format for format in self.one_file if file.extension in format.extensions]
        if not formats:
            return None
        content = tidy(file.text())
        for format in formats:
            if format.has_answers(content):
                return MultiDocumentFile(format, has_answers=True)
        # A .txt file without answers is a note, even if it has one word on each line.
        if file.extension == TEXT:
            return None
        for format in formats:
            if format.is_input(content):
                return MultiDocumentFile(format, has_answers=False)
        return None

    def is_note(self, file: SourceFile, multi_document_files: Collection[SourceFile]) -> bool:
        """Whether a file is the text of one document."""
        if file in multi_document_files or is_accompanying_file(file):
            return False
        return kind_of(file, self.standoff) == TEXT
