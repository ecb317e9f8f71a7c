"""A table's header and the rows under it, whatever its syntax."""

from collections.abc import Iterator
from itertools import islice
from operator import methodcaller
from typing import NamedTuple

from scoring.formats.readers.table import delimited, records
from scoring.formats.readers.table.delimited import SEPARATORS, SPACES, RawRow
from scoring.reading import Reading
from scoring.text import NONBLANK_LINE

# Language models wrap their tables in these.
_FENCE = "```"
# How far down the header may be, below a title or other text.
_SEARCHED_LINES = 30
_LONGEST_HEADER = 10_000
# The keys of so many JSON records are tried as the header before those of all.
_SEARCHED_RECORDS = 1000


class Table(NamedTuple):
    """One way to read a file as a table: which line is its header, and how its rows are split."""

    content: str
    #: A character, or one of the JSON syntaxes.
    separator: str
    names: list[str]
    #: The number of the header's line, and the offset at which the rows start.
    line: int
    start: int
    #: Whether nothing stands above the header.
    is_at_top: bool
    has_header: bool = True

    def without_header(self, names: list[str]) -> "Table":
        """Return the table whose first row is what this one takes for its header."""
        start = self.content.rfind("\n", 0, self.start) + 1
        return self._replace(names=names, start=start, has_header=False)

    def rows(self, id_column: int, reading: Reading | None, needed_cells: int = 0) -> Iterator[tuple[int, list[str]]]:
        """Yield each row's line number and its stripped cells, at least as many as the header has.

        Faulty rows are left out, and reported to `reading` if there is one. A row may end early, but not before
        `needed_cells`: such a row may be the second half of a text, with its answer in the text's place.
        """
        names = self.names
        width = len(names)
        if self.separator == records.SHEET:
            needed_cells = 0
        # A cell of JSON has a `strip` of its own, which is slower to call.
        strip = str.strip if self.separator in (*SEPARATORS, SPACES) else methodcaller("strip")
        for line, raw_cells in self._raw_rows(id_column):
            if isinstance(raw_cells, str):
                fault = raw_cells
            else:
                cells = list(map(strip, raw_cells))
                if not any(cells) or cells == names or cells[0].startswith(_FENCE):
                    continue
                fault = ""
                if len(cells) != width:
                    fault = _fit_to_header(cells, width, needed_cells)
                if not fault and cells[id_column]:
                    yield line, cells
                    continue
            if reading:
                reading.error(line, "unreadable-line", fault or "This row has no id. Give it one, or remove the row.")

    def first_rows(self, count: int) -> list[list[str]]:
        """Return the cells of the first rows that can be read, unchecked."""
        rows = []
        for _line, cells in islice(self._raw_rows(id_column=0), 10 * count):
            if isinstance(cells, list) and any(cells):
                rows.append([cell.strip() for cell in cells])
        return rows[:count]

    def _raw_rows(self, id_column: int) -> Iterator[RawRow]:
        if self.separator == records.SHEET:
            lines_above = self.line if self.has_header else self.line - 1
            return (row for row in records.sheet_rows(self.content) if row[0] > lines_above)
        if self.separator in (records.JSON_LIST, records.JSON_LINES):
            return records.record_rows(self.content, self.separator, self.names)
        return delimited.split_rows(self.content[self.start :], self.line, self.separator, len(self.names), id_column)


def _fit_to_header(cells: list[str], width: int, needed_cells: int) -> str:
    """Add empty cells to a row that ends early. Return what is wrong with its length, or "" if nothing is."""
    if any(cells[width:]):
        return "This row has more cells than the header. Put quotation marks round any that holds the separator."
    if len(cells) < needed_cells:
        return (
            "This row has fewer cells than the header. Write a separator before an empty cell too, "
            "and put quotation marks round any cell that holds a line break."
        )
    cells += [""] * (width - len(cells))
    return ""


def possible_tables(content: str) -> Iterator[Table]:
    """Yield a table for each early line that might be the header, and each separator that it might be meant to have."""
    syntax = records.json_syntax(content)
    if syntax is None:
        yield from _possible_delimited_tables(content)
    elif syntax == records.SHEET:
        yield from _possible_sheets(content)
    else:
        for most_records in (_SEARCHED_RECORDS, None):
            keys = records.keys_of_records(content, syntax, most_records)
            yield Table(content, syntax, keys, line=1, start=0, is_at_top=True)


def _possible_sheets(content: str) -> Iterator[Table]:
    filled_rows = (row for row in records.sheet_rows(content) if row[1])
    for position, (line, cells) in enumerate(islice(filled_rows, _SEARCHED_LINES)):
        if isinstance(cells, list):
            names = [cell.strip() for cell in cells]
            yield Table(content, records.SHEET, names, line, start=0, is_at_top=position == 0)


def _possible_delimited_tables(content: str) -> Iterator[Table]:
    for position, found in enumerate(islice(NONBLANK_LINE.finditer(content), _SEARCHED_LINES)):
        start = content.rfind("\n", 0, found.start()) + 1
        end = found.end()
        text = content[start : min(end, start + _LONGEST_HEADER)]
        line = content.count("\n", 0, start) + 1
        separators = [separator for separator in SEPARATORS if separator in text]
        for separator in separators or [SPACES]:
            yield Table(content, separator, delimited.split_line(text, separator), line, end, is_at_top=position == 0)


def tables_at_top(content: str) -> Iterator[Table]:
    """Yield the `possible_tables` whose header is at the top of the content, without trying any further down."""
    for table in possible_tables(content):
        if not table.is_at_top:
            return
        yield table
