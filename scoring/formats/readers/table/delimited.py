"""Splits CSV, TSV and their like into rows, and notices stray quotation marks that would merge rows."""

import csv
import re
from collections.abc import Iterator
from itertools import chain

from scoring.text import nonblank_lines

SEPARATORS = "\t,;|"
#: Stands for the separator of a table that has none of those. Its rows are split at their first whitespace.
SPACES = " "

#: A row's line number, and its cells or else a message that says why they cannot be read.
RawRow = tuple[int, list[str] | str]

_UNCLOSED = "A quotation mark in this row is not closed. Double any that stands inside a quoted cell."
_SWALLOWED = (
    "A quotation mark in this row makes one cell of what look like several cells or rows. Double any that stands "
    "inside a quoted cell. If the cell is meant so, save the table as JSON Lines or xlsx."
)
# A closing quotation mark with spaces after it.
_PADDED_QUOTE = re.compile(r'(?<!")" ++(?=[\t,;|\n]|$)')
_DIGITS = re.compile(r"\d+")
_LONGEST_CELL = 2**31 - 1
_CHUNK_CHARACTERS = 1 << 18


def split_line(line: str, separator: str) -> list[str]:
    """Return the stripped cells of one line."""
    if separator == SPACES:
        return [cell.strip().strip('"') for cell in line.split(maxsplit=1)]
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def split_rows(body: str, first_line: int, separator: str, width: int, id_column: int) -> Iterator[RawRow]:
    """Return the rows of a table with `width` columns. `body` is what follows its header, from line `first_line`."""
    # A cell may hold a whole note, which the default limit is too small for.
    csv.field_size_limit(_LONGEST_CELL)
    if separator == SPACES:
        return _spaced_rows(body, first_line, width)
    if '"' not in body:
        return _unquoted_rows(body, first_line, separator)
    # Tabs are often written with no quoting at all, and then a text may begin with a quotation mark.
    if separator == "\t" and not _is_quoted_tsv(body, width, id_column):
        return _unquoted_rows(body, first_line, separator)
    return _quoted_rows(body, first_line, separator, width, id_column)


def _lines(body: str) -> Iterator[str]:
    """Return the lines without their ends. They are split a chunk at a time, which is quick and needs little memory."""
    return chain.from_iterable(chunk.split("\n") for chunk in _chunks(body))


def _chunks(body: str) -> Iterator[str]:
    start = 0
    while (end := body.find("\n", start + _CHUNK_CHARACTERS)) >= 0:
        yield body[start:end]
        start = end + 1
    yield body[start:]


def _spaced_rows(body: str, first_line: int, width: int) -> Iterator[RawRow]:
    for number, line in nonblank_lines(body):
        separator = SPACES if width > 1 else ","
        yield first_line + number - 1, split_line(line, separator)


def _unquoted_rows(body: str, first_line: int, separator: str) -> Iterator[RawRow]:
    return enumerate(csv.reader(_lines(body), delimiter=separator, quoting=csv.QUOTE_NONE), first_line)


def _is_quoted_tsv(body: str, width: int, id_column: int) -> bool:
    """Whether the quotation marks of a table with tabs enclose cells, and are not just part of its texts."""
    each_line_is_a_row = all(line.count("\t") == width - 1 for line in _lines(body) if line.strip())
    for _line, cells in _quoted_rows(body, 0, "\t", width, id_column):
        if isinstance(cells, str):
            return False
        if width > 1 and each_line_is_a_row and any("\t" in cell or "\n" in cell for cell in cells):
            return False
    return True


def _quoted_rows(body: str, first_line: int, separator: str, width: int, id_column: int) -> Iterator[RawRow]:
    lines_of_row: list[str] = []

    def feed() -> Iterator[str]:
        for line in _lines(body):
            lines_of_row.append(line)
            # Spaces after a closing quotation mark are untidy, not broken.
            if '" ' in line:
                line = _PADDED_QUOTE.sub('"', line)
            yield line + "\n"

    reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = first_line + reader.line_num
        lines_of_row.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield number, _UNCLOSED
            continue
        has_lost_cells = separator == "\t" and len(cells) < width <= lines_of_row[0].count(separator) + 1
        if has_lost_cells or (len(lines_of_row) > 1 and _are_rows(lines_of_row, separator, width, id_column)):
            yield number, _SWALLOWED
        else:
            yield number, cells


def _are_rows(lines: list[str], separator: str, width: int, id_column: int) -> bool:
    """Whether the lines that quotation marks join into one row are more likely rows of their own.

    They are if the last has an id like the first's, and an earlier one is a whole row without the others.
    """
    first, *middle, last = [line.split(separator) for line in lines]
    shapes = _id_shapes(first, width, id_column)
    if len(last) < 2 or shapes.isdisjoint(_id_shapes(last, width, id_column)):
        return False
    if len(first) >= width:
        return True
    return any(len(cells) >= width and shapes & _id_shapes(cells, width, id_column) for cells in middle)


def _id_shapes(cells: list[str], width: int, id_column: int) -> set[tuple[str, int]]:
    """Return what the id of a line looks like: note-0 for note-17, and for the likes of hashes its sort and length."""
    places = [id_column]
    if id_column > 0:
        # A separator in an earlier cell moves the id, but not its distance from the end.
        places.append(len(cells) - width + id_column)
    shapes = set()
    for place in places:
        if not 0 <= place < len(cells):
            continue
        word = cells[place].strip()
        if word and " " not in word and '"' not in word:
            shapes.add((_DIGITS.sub("0", word), 0))
            sort = "with digits" if _DIGITS.search(word) else "without digits"
            shapes.add((sort, len(word)))
    return shapes
