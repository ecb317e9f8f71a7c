"""Decides how wide a table's columns are in print, and where a table that is too wide or too long is cut.

Type is never scaled, so a table has to fit in the smallest size. All widths are in points.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from submissions.presenters.results.cells import Column, as_cell, cell_text
from submissions.presenters.results.latex_text import count_lines, one_line, width_of
from submissions.presenters.results.sheets import Sheet

#: A column of a two-column paper is at least this wide.
COLUMN_WIDTH = 215
#: A page's text is at least this wide. LaTeX's `article` has 345 points.
NARROW_PAGE = 340
#: The widths of usual journals' text, the narrowest first.
WIDE_PAGES = (450, 480, 498, 520)
#: The least space between two columns.
GAP = 3
#: What fits on a page below a caption. A float cannot break across pages.
LINES_PER_FLOAT = 38
LINES_OF_HEADINGS = 3
#: What the columns that name a row may take together. Each part of a cut table repeats them.
KEYS_WIDTH = 170
WIDEST_TEXT = 115
WIDEST_PROSE = 170
NARROWEST_TEXT = 45
#: A column is made as wide as its longest word, up to this. A longer word is broken.
WIDEST_WORD = 65
#: Text is not narrowed so far that a cell has more lines than this.
TALLEST_CELL = 8


@dataclass
class PrintedColumn:
    column: Column
    heading: str
    #: Its text in each row.
    texts: list[str]
    #: Text that is wider than this wraps.
    width: float
    #: The least width at which it still reads well.
    least_width: float


#: Columns that stand side by side: a whole table, or one part of a table that is too wide.
Part = list[PrintedColumn]


class Tabular(NamedTuple):
    part: Part
    rows: range


#: What stands under one caption: a tabular, or several, one below the other.
Float = list[Tabular]


def printed_columns(sheet: Sheet) -> Part:
    """Return the sheet's columns with their texts, each as wide as it would be if there were room."""
    text_keys = [column for column in sheet.columns[: sheet.key_columns] if not column.is_number]
    widest_key = min(WIDEST_TEXT, KEYS_WIDTH / max(1, len(text_keys)))
    rows = sheet.all_rows
    printed = []
    for index, column in enumerate(sheet.columns):
        heading = one_line(column.heading)
        texts = [one_line(cell_text(column, as_cell(row[index]))) for row in rows]
        distinct = set(texts)
        for_heading = max(width_of_longest_word(heading), min(width_of(heading) / 2, WIDEST_WORD))
        width = max([for_heading, *map(width_of, distinct)])
        least_width = width
        if not column.is_number:
            widest = WIDEST_PROSE if column.kind == "prose" else WIDEST_TEXT
            for_words = max([NARROWEST_TEXT, for_heading, *map(width_of_longest_word, distinct)])
            for_height = width / TALLEST_CELL
            width = min(width, widest_key if index < sheet.key_columns else widest)
            least_width = min(width, max(for_words, for_height))
        printed.append(PrintedColumn(column, heading, texts, width, least_width))
    return printed


def width_of_longest_word(text: str) -> float:
    return min(WIDEST_WORD, max(map(width_of, text.split(" "))))


def width_of_part(columns: Part) -> float:
    width = 0.0
    for group, members in groupby(columns, key=lambda each: each.column.group):
        width += max(sum(each.width + GAP for each in members), width_of_longest_word(group) + GAP)
    return width


def narrowed(columns: Part, room: float) -> Part | None:
    """Return the columns with their widest texts wrapped until all fit side by side, or None if they never do."""
    for limit in range(WIDEST_PROSE, NARROWEST_TEXT - 1, -1):
        fitted = [replace(each, width=max(each.least_width, min(each.width, limit))) for each in columns]
        if width_of_part(fitted) <= room:
            return fitted
    return None


def floats_for_narrow_page(columns: Part, key_columns: int) -> list[Float]:
    """Lay the table out for any page. If it is too wide, it is cut into parts that each begin with the key columns."""
    if fitted := narrowed(columns, NARROW_PAGE):
        return _floats([fitted])
    parts = _fill_parts(columns, key_columns, NARROW_PAGE)
    # As many parts, but as even as they can be, so that the last is not left with a single column.
    for room in range(NARROW_PAGE, COLUMN_WIDTH, -10):
        evener = _fill_parts(columns, key_columns, room)
        if len(evener) > len(parts):
            break
        parts = evener
    return _floats(parts)


def floats_for_wide_page(columns: Part) -> list[Float] | None:
    """Lay the table out with all its columns side by side, or return None if no usual page has room for that."""
    for room in WIDE_PAGES:
        if fitted := narrowed(columns, room):
            return _floats([fitted])
    return None


def _fill_parts(columns: Part, key_columns: int, room: float) -> list[Part]:
    keys = columns[:key_columns]
    parts = [list(keys)]
    for column in columns[key_columns:]:
        has_values = len(parts[-1]) > len(keys)
        if has_values and width_of_part([*parts[-1], column]) > room:
            parts.append(list(keys))
        parts[-1].append(column)
    return parts


def _floats(parts: Sequence[Part]) -> list[Float]:
    """Fill one page after another with the parts' rows. Short parts share a page."""
    floats: list[Float] = []
    lines_left = 0
    for part in parts:
        heights = _row_heights(part)
        for rows in _rows_by_page(heights):
            lines = sum(heights[rows.start : rows.stop])
            if floats and lines + LINES_OF_HEADINGS <= lines_left:
                floats[-1].append(Tabular(part, rows))
                lines_left -= lines + LINES_OF_HEADINGS
            else:
                floats.append([Tabular(part, rows)])
                lines_left = LINES_PER_FLOAT - lines
    return floats


def _row_heights(part: Part) -> list[int]:
    """Return how many lines each row takes."""
    heights = [1] * len(part[0].texts)
    for each in part:
        if each.column.is_number:
            continue
        lines_by_text = {text: count_lines(text, each.width) for text in set(each.texts)}
        for row, text in enumerate(each.texts):
            heights[row] = max(heights[row], lines_by_text[text])
    return heights


def _rows_by_page(heights: Sequence[int]) -> Iterator[range]:
    """Yield the rows of each page. A table without rows has one page."""
    first = 0
    lines = 0
    for row, height in enumerate(heights):
        if lines and lines + height > LINES_PER_FLOAT:
            yield range(first, row)
            first = row
            lines = 0
        lines += height
    yield range(first, len(heights))
