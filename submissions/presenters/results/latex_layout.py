"""Decides how wide a table's columns are in print, and where a table that is too wide or too long is cut.

Type is never scaled, so a table has to fit in the smallest size. All widths are in points.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from submissions.presenters.results.cells import Column, as_cell, cell_text
from submissions.presenters.results.latex_text import count_lines, one_line, width_of
from submissions.presenters.results.sheets import Sheet

#: A column of a two-column paper is at least this wide.
COLUMN_WIDTH = 215
#: A page's text is at least this wide. LaTeX's `article` has 345 points.
PAGE_WIDTH = 340
#: The least space between two columns.
GAP = 3
#: What fits on a page below a caption. A float cannot break across pages.
LINES_PER_TABLE = 36
#: What the columns that name a row may take together. Each part of a cut table repeats them.
KEYS_WIDTH = 170
WIDEST_TEXT = 115
WIDEST_PROSE = 170
NARROWEST_PROSE = 50
#: A long heading wraps, and widens its column to no more than this.
WIDEST_HEADING = 55


@dataclass
class PrintedColumn:
    column: Column
    heading: str
    #: Its text in each row.
    texts: list[str]
    width: float


#: Columns that stand side by side: a whole table, or one part of a table that is too wide.
Part = list[PrintedColumn]


def printed_columns(sheet: Sheet) -> Part:
    """Return the sheet's columns with their texts and widths. Text that is wider than its column wraps."""
    text_keys = [column for column in sheet.columns[: sheet.key_columns] if not column.is_number]
    widest_key = min(WIDEST_TEXT, KEYS_WIDTH / max(1, len(text_keys)))
    rows = sheet.all_rows
    printed = []
    for index, column in enumerate(sheet.columns):
        heading = one_line(column.heading)
        texts = [one_line(cell_text(column, as_cell(row[index]))) for row in rows]
        width = max(map(width_of, set(texts)), default=0)
        longest_word = max(map(width_of, heading.split(" ")))
        width = max(width, min(longest_word, WIDEST_HEADING), min(width_of(heading) / 2, WIDEST_HEADING))
        if column.kind == "prose":
            width = min(width, WIDEST_PROSE)
        elif not column.is_number:
            width = min(width, widest_key if index < sheet.key_columns else WIDEST_TEXT)
        printed.append(PrintedColumn(column, heading, texts, width))
    _narrow_prose(printed)
    return printed


def _narrow_prose(columns: Part) -> None:
    """Narrow the widest prose, step by step, until the table fits a page. If it never would, leave room to read."""
    prose = [each for each in columns if each.column.kind == "prose"]
    natural_widths = [each.width for each in prose]
    for limit in range(WIDEST_PROSE, NARROWEST_PROSE - 1, -2):
        for each in prose:
            each.width = min(each.width, limit)
        if width_of_part(columns) <= PAGE_WIDTH and count_tallest(prose) <= LINES_PER_TABLE:
            return
    for each, width in zip(prose, natural_widths, strict=True):
        if count_tallest([each]) > LINES_PER_TABLE // 6:
            each.width = width


def count_tallest(columns: Part) -> int:
    """Return how many lines the tallest cell of these columns has."""
    tallest = 1
    for each in columns:
        longest = max(each.texts, key=len, default="")
        tallest = max(tallest, count_lines(longest, each.width))
    return tallest


def width_of_part(columns: Part) -> float:
    return sum(each.width + GAP for each in columns)


def cut_into_parts(columns: Part, key_columns: int) -> list[Part]:
    """Return the table as parts that each fit a page's width, and each begin with the key columns."""
    parts = _fill_parts(columns, key_columns, PAGE_WIDTH)
    # As many parts, but as even as they can be, so that the last is not left with a single column.
    for room in range(PAGE_WIDTH, COLUMN_WIDTH, -10):
        evener = _fill_parts(columns, key_columns, room)
        if len(evener) > len(parts):
            break
        parts = evener
    return parts


def _fill_parts(columns: Part, key_columns: int, room: float) -> list[Part]:
    keys = columns[:key_columns]
    parts = [list(keys)]
    for column in columns[key_columns:]:
        has_values = len(parts[-1]) > len(keys)
        if has_values and width_of_part([*parts[-1], column]) > room:
            parts.append(list(keys))
        parts[-1].append(column)
    return parts


def row_heights(part: Part) -> list[int]:
    """Return how many lines each row takes."""
    heights = [1] * len(part[0].texts)
    for each in part:
        if each.column.is_number:
            continue
        for row, text in enumerate(each.texts):
            heights[row] = max(heights[row], count_lines(text, each.width))
    return heights


def rows_by_page(heights: Sequence[int]) -> Iterator[range]:
    """Yield the rows of each page. A table without rows has one page."""
    first = 0
    lines = 0
    for row, height in enumerate(heights):
        if lines and lines + height > LINES_PER_TABLE:
            yield range(first, row)
            first = row
            lines = 0
        lines += height
    yield range(first, len(heights))
