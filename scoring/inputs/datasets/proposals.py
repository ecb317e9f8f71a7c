"""Turns what recognition found into a declaration that an organizer can confirm or change, with sample rows."""

import glob
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from scoring.formats.readers.table import TableFormat
from scoring.formats.readers.table.columns import (
    LABEL_HEADING,
    TEXT_HEADING,
    columns_like,
    guess_id_column,
    recognize_columns,
)
from scoring.formats.readers.table.table import Table, possible_tables
from scoring.inputs.datasets.inventory import Inventory
from scoring.inputs.declarations import Declaration
from scoring.inputs.files import SourceFile
from scoring.inputs.roles import FileFinder
from scoring.problems import FatalProblem
from scoring.text import tidy

_SAMPLED_TABLES = 10
_SAMPLED_ROWS = 5
_LONGEST_CELL = 200


class TableSample(NamedTuple):
    """A table's headings and first rows. Long cells are cut short."""

    path: str
    columns: list[str]
    rows: list[list[str]]


def find_tables(files: Sequence[SourceFile]) -> dict[SourceFile, Table]:
    """Return the first few tables of a dataset, whether or not their columns are recognized."""
    candidates = [file for file in files if file.extension in TableFormat.extensions]
    if len(candidates) > _SAMPLED_TABLES:
        candidates = [file for file in candidates if file.extension != "txt"]
    tables = {}
    for file in candidates[:_SAMPLED_TABLES]:
        with suppress(FatalProblem):
            table = _likeliest_table(tidy(file.text()), is_named_as_table=file.extension != "txt")
            if table:
                tables[file] = table
    return tables


def _likeliest_table(content: str, is_named_as_table: bool) -> Table | None:
    columns = recognize_columns(content)
    if columns and (is_named_as_table or columns.answers):
        return columns.table
    at_top = [table for table in possible_tables(content) if table.is_at_top and len(table.names) > 1]
    if not is_named_as_table:
        at_top = [table for table in at_top if table.separator == "\t" and guess_id_column(table) is not None]
    return max(at_top, key=lambda table: len(table.names), default=None)


def sample_of(file: SourceFile, table: Table) -> TableSample:
    rows = [[cell[:_LONGEST_CELL] for cell in row] for row in table.first_rows(_SAMPLED_ROWS)]
    return TableSample(file.path, table.names, rows)


def propose(inventory: Inventory, tables: dict[SourceFile, Table]) -> Declaration:
    """Return a declaration of what was recognized. A column that is not known to be a text is no input in it."""
    inputs = [*inventory.notes, *inventory.schemes]
    answers = [file for files in inventory.annotations.values() for file in files]
    for file, recognized in inventory.multi_document_files.items():
        if recognized.has_answers:
            answers.append(file)
        else:
            inputs.append(file)
    recognized_tables = [table for file, table in tables.items() if file in inventory.multi_document_files]
    if not answers and not inventory.multi_document_files:
        recognized_tables = list(tables.values())
        inputs = [file for file in inputs if file not in tables]

    id_column = ""
    input_columns = []
    answer_columns = []
    for table in recognized_tables:
        column = guess_id_column(table)
        if column is not None and not id_column:
            id_column = table.names[column]
        input_columns += [table.names[column] for column in columns_like(TEXT_HEADING, table)]
        answer_columns += [table.names[column] for column in columns_like(LABEL_HEADING, table)]
    if not answer_columns:
        answer_columns = _answer_columns_of_formats(inventory)
    finder = FileFinder(inventory.files)
    return Declaration(
        inputs=_patterns(inputs, finder),
        answers=_patterns(answers, finder),
        id_column=id_column,
        input_columns=input_columns,
        answer_columns=answer_columns,
    )


def _answer_columns_of_formats(inventory: Inventory) -> list[str]:
    """Return the headings that the recognized formats take for answers, such as score in a table of numbers."""
    headings = []
    for file, recognized in inventory.multi_document_files.items():
        if recognized.has_answers and isinstance(recognized.format, TableFormat):
            columns = recognized.format.find_columns(tidy(file.text()))
            if columns:
                headings += columns.names(columns.answers)
    return headings


def _patterns(files: Sequence[SourceFile], finder: FileFinder) -> list[str]:
    """Return patterns that match just these files: one for each extension where that is exact, or else their paths."""
    by_extension: dict[str, set[SourceFile]] = {}
    for file in files:
        by_extension.setdefault(file.extension, set()).add(file)
    patterns = []
    for extension, wanted in sorted(by_extension.items()):
        ending = glob.escape(f".{extension}")
        exact = [pattern for pattern in (f"*{ending}", f"**/*{ending}") if set(finder.find(pattern)) == wanted]
        if exact and len(wanted) > 1:
            patterns.append(exact[0])
        else:
            patterns += sorted(glob.escape(finder.inner_path(file)) for file in wanted)
    return patterns
