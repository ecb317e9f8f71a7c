"""Writes the tables that a release of a declared dataset holds. They are sorted, since even an order can tell."""

from collections.abc import Sequence

from scoring.formats.readers.table.records import JSON_LINES, JSON_LIST
from scoring.formats.readers.table.writing import write_table
from scoring.inputs.files import WORKBOOK, SourceFile
from scoring.inputs.rows import TableRows


def table_name(file: SourceFile, suffix: str = "") -> str:
    """Return the name of a table that is written anew. A workbook's becomes CSV, as it can hide much else."""
    if file.extension == WORKBOOK:
        return f"{file.stem}{suffix}.csv"
    return file.stem + suffix + file.name.removeprefix(file.stem)


def input_table(rows: TableRows) -> bytes:
    """Return the id and the input columns of every document, scored or background."""
    table = [[name, *_inputs(rows, name)] for name in rows.texts]
    return _write(rows, rows.main_file, [rows.id_heading, *rows.input_columns], table)


def answer_table(rows: TableRows, file: SourceFile, columns: Sequence[str], with_inputs: bool) -> bytes:
    """Return some answer columns of one file. With the inputs, every document has a row."""
    table = []
    for _line, name, answers in rows.answers(file, columns):
        inputs = _inputs(rows, name) if with_inputs else []
        table.append([name, *inputs, *answers])
    headings = [rows.id_heading, *columns]
    if with_inputs:
        headings = [rows.id_heading, *rows.input_columns, *columns]
        answered = {row[0] for row in table}
        no_answers = [""] * len(columns)
        table += [[name, *_inputs(rows, name), *no_answers] for name in rows.texts if name not in answered]
    return _write(rows, file, headings, sorted(table))


def _inputs(rows: TableRows, name: str) -> list[str]:
    return [rows.cells(column).get(name, "") for column in rows.input_columns]


def _write(rows: TableRows, like: SourceFile, headings: Sequence[str], table: list[list[str]]) -> bytes:
    separator = rows.tables[like].table.separator
    if separator in (JSON_LINES, JSON_LIST):
        # Ids are all written as text: those of a background file may have been of another type.
        for row in table:
            row[0] = str(row[0])  # No longer a `JsonCell`.
    return write_table(headings, table, separator).encode()
