"""Tables with a row for each document, however they were saved: finds the header and the separator, and reads rows."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from scoring.reading import Reading
from scoring.text import NONBLANK_LINE, nonblank_lines

# Headings are matched in lower case, without spaces, underscores and dashes.
_ID_HEADING = re.compile(r"(doc|document|note|record)?id")
_LABEL_HEADING = re.compile(r"(gold|predicted|pred)?(label|class)|prediction|predicted|pred")
# A release keeps only these and the id, since any other column might give the label away.
_TEXT_HEADING = re.compile(r"(text|sentence)\d?|title|abstract|note|document|content|question|premise|hypothesis")

_SEPARATORS = "\t,;|"
# Stands for the separator of a table that has none of those. Its rows are split at their first whitespace.
_SPACES = " "
# Language models wrap their tables in these.
_FENCE = "```"
# How far down the header may be, below a title or other text.
_SEARCHED_LINES = 30

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
# A closing quotation mark with spaces after it.
_PADDED_QUOTE = re.compile(r'(?<!")" ++(?=[\t,;|\n]|$)')
_LONGEST_CELL = 2**31 - 1


class Header(NamedTuple):
    """What a table's header says: how its rows are split, and the indices of the columns that matter."""

    #: The offset in the content at which the header ends and the rows start.
    end: int
    separator: str
    names: list[str]
    id_column: int
    label_columns: list[int]
    text_columns: list[int]

    def line(self, content: str) -> int:
        """Return the number of the header's line."""
        return content.count("\n", 0, self.end) + 1


class _SplitLine(NamedTuple):
    """A line, by its offsets in the content, and the cells that one separator gives it."""

    start: int
    end: int
    separator: str
    cells: list[str]


def find_header(content: str) -> Header | None:
    """Return the first early line that names an id column and a label or text column.

    Failing that, the very first line is the header if it names an id column.
    """
    id_only_header = None
    for position, line in enumerate(_split_early_lines(content)):
        id_columns = _columns_headed(_ID_HEADING, line.cells)
        if not id_columns:
            continue
        header = Header(
            end=line.end,
            separator=line.separator,
            names=line.cells,
            # A plain "id" outranks the likes of "note_id".
            id_column=min(id_columns, key=lambda column: len(line.cells[column])),
            label_columns=_columns_headed(_LABEL_HEADING, line.cells),
            text_columns=_columns_headed(_TEXT_HEADING, line.cells),
        )
        if header.label_columns or header.text_columns:
            return header
        # Prose has lines that start with ID too, so an id column alone must be at the very top.
        if position == 0 and (line.separator != _SPACES or len(line.cells) == 1):
            id_only_header = header
    return id_only_header


def assume_header(content: str, find_id: Callable[[str], str | None]) -> Header | None:
    """Return the header `id,label` for a table that has none, if its first row is a known id and one more cell."""
    for line in _split_early_lines(content):
        if len(line.cells) != 2 or not find_id(line.cells[0]):
            continue
        if content[: line.start].strip():
            # With an earlier row that might be a header, the second column could be anything.
            return None
        return Header(line.start, line.separator, ["id", "label"], id_column=0, label_columns=[1], text_columns=[])
    return None


def _columns_headed(pattern: re.Pattern[str], headings: list[str]) -> list[int]:
    """Return the indices of the headings that fit a pattern."""
    columns = []
    for column, heading in enumerate(headings):
        plain = re.sub(r"[\s_#-]+", "", heading.lower())
        if pattern.fullmatch(plain):
            columns.append(column)
    return columns


def _split_early_lines(content: str) -> Iterator[_SplitLine]:
    """Yield each line that might be the header, once for each separator that it might be meant to have."""
    for found in islice(NONBLANK_LINE.finditer(content), _SEARCHED_LINES):
        start = content.rfind("\n", 0, found.start()) + 1
        end = found.end()
        line = content[start : min(end, start + 10_000)]
        separators = [separator for separator in _SEPARATORS if separator in line]
        for separator in separators:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            yield _SplitLine(start, end, separator, [cell.strip() for cell in cells])
        if not separators:
            yield _SplitLine(start, end, _SPACES, _split_at_space(line))


def _split_at_space(line: str) -> list[str]:
    """Split a line into its first word and the rest."""
    return [cell.strip().strip('"') for cell in line.split(maxsplit=1)]


def read_rows(content: str, header: Header, reading: Reading | None) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's line number and its cells, at least as many as the header has.

    Faulty rows are left out, and reported to `reading` if there is one.
    """

    def report(line: int, message: str) -> None:
        if reading:
            reading.error(line, "unreadable-line", message)

    width = len(header.names)
    for line, raw_cells in _split_rows(content, header):
        if raw_cells is None:
            report(line, "A quotation mark in this row is not closed. Double any that stands inside a quoted cell.")
            continue
        cells = [cell.strip() for cell in raw_cells]
        is_blank_or_header = not any(cells) or cells == header.names
        if is_blank_or_header or cells[0].startswith(_FENCE):
            continue
        cells += [""] * (width - len(cells))
        if any(cells[width:]):
            fault = "This row has more cells than the header."
            report(line, f"{fault} Put quotation marks round any that holds the separator.")
        elif not cells[header.id_column]:
            report(line, "This row has no id. Give it one, or remove the row.")
        else:
            yield line, cells


def _split_rows(content: str, header: Header) -> Iterator[tuple[int, list[str] | None]]:
    """Yield the line number and cells of each row after the header. The cells are None if its quoting is broken."""
    # A cell may hold a whole note, which the default limit is too small for.
    csv.field_size_limit(_LONGEST_CELL)
    first_line = header.line(content)
    body = content[header.end :]
    if header.separator == _SPACES:
        for number, line in nonblank_lines(body):
            cells = _split_at_space(line) if len(header.names) > 1 else next(csv.reader([line]))
            yield first_line + number - 1, cells
        return
    quoted = True
    if header.separator == "\t":
        # Tabs are often written with no quoting at all, and then a text may begin with a quotation mark.
        quoted = all(row is not None for _, row in _parse_csv(body, "\t", quoted=True))
    for lines_before, row in _parse_csv(body, header.separator, quoted):
        yield first_line + lines_before, row


def _parse_csv(body: str, separator: str, quoted: bool) -> Iterator[tuple[int, list[str] | None]]:
    """Yield how many lines come before each row, and its cells, or None if they cannot be read."""
    # Spaces after a closing quotation mark are untidy, not broken.
    lines = (_PADDED_QUOTE.sub('"', found[0]) for found in _LINE.finditer(body))
    quote = '"' if quoted else None
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
    while True:
        lines_before = reader.line_num
        try:
            yield lines_before, next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield lines_before, None
