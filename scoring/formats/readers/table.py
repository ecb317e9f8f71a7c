"""Tables with a row for each document, however they were saved: finds the header and the separator, and reads rows."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from scoring.reading import Reading
from scoring.text import nonblank_lines

_ID = re.compile(r"(doc|document|note|record)?id")
_LABEL = re.compile(r"(gold|predicted|pred)?(label|class)|prediction|predicted|pred")
# A release keeps only these and the id, since any other column might give the label away.
_TEXT = re.compile(r"(text|sentence)\d?|title|abstract|note|document|content|question|premise|hypothesis")
_SEPARATORS = "\t,;|"
_SPACES = " "
# Language models wrap their tables in these.
_FENCE = "```"
_TITLE_LINES = 30
_FILLED = re.compile(r"\S[^\n]*")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_PADDED_QUOTE = re.compile(r'(?<!")" ++(?=[\t,;|\n]|$)')
_LONGEST_CELL = 2**31 - 1


class Header(NamedTuple):
    #: Where the header ends and the rows start.
    start: int
    separator: str
    names: list[str]
    id: int
    labels: list[int]
    texts: list[int]

    def line(self, content: str) -> int:
        return content.count("\n", 0, self.start) + 1


def _plain(heading: str) -> str:
    return re.sub(r"[\s_#-]+", "", heading.lower())


def _first_rows(content: str) -> Iterator[tuple[int, int, str, list[str]]]:
    """The start and end of each early line, split in each way that it might be meant."""
    for found in islice(_FILLED.finditer(content), _TITLE_LINES):
        start = content.rfind("\n", 0, found.start()) + 1
        line = content[start : min(found.end(), start + 10_000)]
        separators = [separator for separator in _SEPARATORS if separator in line]
        for separator in separators:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            yield start, found.end(), separator, [cell.strip() for cell in cells]
        if not separators:
            yield start, found.end(), _SPACES, _split_at_space(line)


def _split_at_space(line: str) -> list[str]:
    return [cell.strip().strip('"') for cell in line.split(None, 1)]


def find_header(content: str) -> Header | None:
    fallback = None
    for at, (_, end, separator, names) in enumerate(_first_rows(content)):
        ids, labels, texts = (
            [index for index, name in enumerate(names) if pattern.fullmatch(_plain(name))]
            for pattern in (_ID, _LABEL, _TEXT)
        )
        if ids:
            # A plain "id" outranks the likes of "note_id".
            columns = Header(end, separator, names, min(ids, key=lambda index: len(names[index])), labels, texts)
            if labels or texts:
                return columns
            # Prose has lines that start with ID too, so an id column alone must be at the very top.
            if at == 0 and (separator != _SPACES or len(names) == 1):
                fallback = columns
    return fallback


def assume_header(content: str, find_id: Callable[[str], str | None]) -> Header | None:
    for start, _, separator, cells in _first_rows(content):
        if len(cells) == 2 and find_id(cells[0]):
            # With an earlier row that might be a header, the second column could be anything.
            return None if content[:start].strip() else Header(start, separator, ["id", "label"], 0, [1], [])
    return None


def read_rows(content: str, columns: Header, reading: Reading | None) -> Iterator[tuple[int, list[str]]]:
    """The line and cells of each row, as many as the header has. Faulty rows are reported and left out."""
    width = len(columns.names)
    for line, raw in _records(content, columns):
        cells = [cell.strip() for cell in raw or ()]
        if raw is None:
            fault = "A quotation mark in this row is not closed. Double any that stands inside a quoted cell."
        elif not any(cells) or cells == columns.names or cells[0].startswith(_FENCE):
            continue
        elif any(cells[width:]):
            fault = "This row has more cells than the header. Put quotation marks round any that holds the separator."
        elif len(cells) <= columns.id or not cells[columns.id]:
            fault = "This row has no id. Give it one, or remove the row."
        else:
            yield line, cells + [""] * (width - len(cells))
            continue
        if reading:
            reading.error(line, "unreadable-line", fault)


def _records(content: str, columns: Header) -> Iterator[tuple[int, list[str] | None]]:
    """None stands for a row whose quotation marks are broken."""
    # A cell may hold a whole note, which the default limit is too small for.
    csv.field_size_limit(_LONGEST_CELL)
    first_line = columns.line(content)
    body = content[columns.start :]
    if columns.separator == _SPACES:
        split = _split_at_space if len(columns.names) > 1 else lambda line: next(csv.reader([line]))
        yield from ((first_line + number - 1, split(line)) for number, line in nonblank_lines(body))
        return
    # Tabs are often written with no quoting at all, and then a text may begin with a quotation mark.
    unquoted = columns.separator == "\t" and any(cells is None for _, cells in _parse(body, "\t", quoted=True))
    yield from ((first_line + skipped, cells) for skipped, cells in _parse(body, columns.separator, not unquoted))


def _parse(body: str, separator: str, quoted: bool) -> Iterator[tuple[int, list[str] | None]]:
    # Spaces after a closing quotation mark are untidy, not broken.
    lines = (_PADDED_QUOTE.sub('"', found[0]) for found in _LINE.finditer(body))
    reader = csv.reader(
        lines, delimiter=separator, quotechar='"' if quoted else None, skipinitialspace=True, strict=True
    )
    while True:
        skipped = reader.line_num
        try:
            yield skipped, next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield skipped, None
