"""Recognizes the files of a dataset without being told its format, by asking every installed one."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from scoring.format import OneFileFormat, StandoffFormat
from scoring.formats import available_formats
from scoring.inputs.files import SourceFile
from scoring.inputs.layouts import is_accompanying_file, kind_of
from scoring.text import tidy

TEXT = "txt"


class OneFile(NamedTuple):
    """A file of a one-file format."""

    format: OneFileFormat
    has_answers: bool


class InstalledFormats:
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

    def tables(self, entries: Sequence[SourceFile]) -> dict[SourceFile, OneFile]:
        """Content decides, not the name: a gold file of a one-file format is often called .txt."""
        tables = {}
        for entry in entries:
            formats = [format for format in self.one_file if entry.extension in format.extensions]
            if not formats:
                continue
            content = tidy(entry.text())
            if format := next((format for format in formats if format.has_answers(content)), None):
                tables[entry] = OneFile(format, True)
            # A .txt file without answers is a note, even if it has one word on each line.
            elif entry.extension != TEXT and (
                format := next((each for each in formats if each.is_input(content)), None)
            ):
                tables[entry] = OneFile(format, False)
        return tables

    def is_note(self, entry: SourceFile, tables: Collection[SourceFile]) -> bool:
        return kind_of(entry, self.standoff) == TEXT and entry not in tables and not is_accompanying_file(entry)
