"""Shows a long or wide table a page at a time, so that no result page grows with the number of teams or labels.

Only HTML is paged. Downloads and the API have the whole table.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.http import QueryDict

from submissions.presenters.results.cells import as_cell
from submissions.presenters.results.sections import Block, Page
from submissions.presenters.results.sheets import Sheet

MOST_ROWS = 200
#: Beside those that say what a row is about.
MOST_COLUMNS = 50
MOST_CELLS = 2_600
MOST_PROSE_BYTES = 200_000


class PageLink(NamedTuple):
    label: str
    #: Empty for the page that is shown, and for a gap between two numbers.
    href: str
    is_current: bool
    is_next: bool


class Pager(NamedTuple):
    """Which of a table's rows or columns are shown, and the links to the others."""

    noun: str
    shown: range
    total: int
    links: list[PageLink]
    #: Whether the visitor chose this page.
    is_chosen: bool

    @property
    def position(self) -> str:
        return f"{self.noun} {self.shown.start + 1:,}–{self.shown.stop:,} of {self.total:,}"


@dataclass(kw_only=True)
class PagedSheet(Sheet):
    """One page of a sheet."""

    pagers: list[Pager]

    @property
    def is_chosen(self) -> bool:
        """Whether the visitor chose this page, so that a folded table must be open."""
        return any(pager.is_chosen for pager in self.pagers)


def paginate(page: Page, query: QueryDict) -> Page:
    """Return the page with each large table cut down to what `?page-TABLE=2&columns-TABLE=3` asks for."""
    sections = []
    for section in page.sections:
        blocks = [_paged(block, query) for block in section.blocks]
        sections.append(replace(section, blocks=blocks))
    return replace(page, sections=sections)


def _paged(sheet: Block, query: QueryDict) -> Block:
    if not isinstance(sheet, Sheet) or sheet.download_only:
        return sheet
    keys = sheet.key_columns
    columns = _pager("Columns", len(sheet.columns) - keys, MOST_COLUMNS, query, "columns", sheet.name)
    rows = _pager("Rows", len(sheet.rows), _rows_per_page(sheet, keys + len(columns.shown)), query, "page", sheet.name)
    pagers = [pager for pager in (rows, columns) if len(pager.shown) < pager.total]
    if not pagers:
        return sheet

    def narrowed(row: Sequence[Any]) -> list[Any]:
        return [*row[:keys], *row[keys + columns.shown.start : keys + columns.shown.stop]]

    shown: dict[str, Any] = {
        "columns": narrowed(sheet.columns),
        "rows": [narrowed(sheet.rows[index]) for index in rows.shown],
        "total": sheet.total and narrowed(sheet.total),
    }
    return PagedSheet(**(vars(sheet) | shown), pagers=pagers)


def _pager(noun: str, total: int, per_page: int, query: QueryDict, prefix: str, table: str) -> Pager:
    """Return the page that the query's parameter `PREFIX-TABLE` asks for, or the nearest one that there is."""
    parameter = f"{prefix}-{table}"
    paginator = Paginator(range(total), per_page)
    current = paginator.get_page(query.get(parameter)).number
    links = []
    for number in paginator.get_elided_page_range(current, on_each_side=2, on_ends=1):
        href = ""
        if isinstance(number, int) and number != current:
            chosen = query.copy()
            chosen[parameter] = str(number)
            href = f"?{chosen.urlencode()}#page-{table}"
        links.append(PageLink(str(number), href, is_current=number == current, is_next=number == current + 1))
    shown = range(total)[(current - 1) * per_page : current * per_page]
    return Pager(noun, shown, total, links, is_chosen=parameter in query)


def _rows_per_page(sheet: Sheet, width: int) -> int:
    """Return how many rows a page has. It is fewer if they are wide, or hold long texts."""
    by_width = MOST_CELLS // max(1, width)
    # A wide table has as many rows as columns, so that a matrix is cut into squares.
    by_shape = MOST_COLUMNS if width > MOST_COLUMNS else MOST_ROWS
    by_text = MOST_PROSE_BYTES // max(1, _longest_prose(sheet))
    return max(1, min(by_shape, by_width, by_text))


def _longest_prose(sheet: Sheet) -> int:
    """Return how many bytes of HTML the free text takes in the row that has most."""
    positions = [position for position, column in enumerate(sheet.columns) if column.kind == "prose"]
    if not positions:
        return 0
    longest = 0
    for row in sheet.rows:
        text = "".join(str(as_cell(row[position]).value) for position in positions)
        longest = max(longest, len(escape(text).encode()))
    return longest
