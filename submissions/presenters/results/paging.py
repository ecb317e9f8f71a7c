"""Shows a long table a page at a time, so that no result page grows with the number of teams or labels.

Only HTML is paged. Downloads and the API have the whole table.
"""

from dataclasses import dataclass, replace
from html import escape
from typing import NamedTuple

from django.core.paginator import Paginator
from django.http import QueryDict

from submissions.presenters.results.cells import as_cell
from submissions.presenters.results.sections import Block, Page
from submissions.presenters.results.sheets import Sheet

MOST_ROWS = 200
MOST_CELLS = 4_000
MOST_PROSE_BYTES = 200_000
#: With a table's name after it, the query parameter that chooses that table's page.
PAGE_PARAMETER = "page-"


class PageLink(NamedTuple):
    label: str
    #: Empty for the page that is shown, and for a gap between two numbers.
    href: str
    is_current: bool


@dataclass(kw_only=True)
class PagedSheet(Sheet):
    """One page of a sheet's rows, with links to the others."""

    #: Counted from 1, in the whole table.
    first_row: int
    last_row: int
    row_count: int
    page_links: list[PageLink]
    #: Whether the visitor chose this page, so that a folded table must be open.
    is_chosen: bool


def paginate(page: Page, query: QueryDict) -> Page:
    """Return the page with each long table cut down to the rows that the query asks for."""
    sections = []
    for section in page.sections:
        blocks = [_paged(block, query) for block in section.blocks]
        sections.append(replace(section, blocks=blocks))
    return replace(page, sections=sections)


def _paged(block: Block, query: QueryDict) -> Block:
    if not isinstance(block, Sheet) or block.download_only:
        return block
    paginator = Paginator(block.rows, _rows_per_page(block))
    if paginator.num_pages == 1:
        return block
    parameter = PAGE_PARAMETER + block.name
    shown = paginator.get_page(query.get(parameter))

    links = []
    for number in paginator.get_elided_page_range(shown.number, on_each_side=2, on_ends=1):
        href = ""
        if isinstance(number, int) and number != shown.number:
            chosen = query.copy()
            chosen[parameter] = str(number)
            href = f"?{chosen.urlencode()}#{parameter}"
        links.append(PageLink(str(number), href, number == shown.number))
    return PagedSheet(
        **(vars(block) | {"rows": list(shown)}),
        first_row=shown.start_index(),
        last_row=shown.end_index(),
        row_count=paginator.count,
        page_links=links,
        is_chosen=parameter in query,
    )


def _rows_per_page(sheet: Sheet) -> int:
    """Return how many rows a page has. It is fewer if they are wide, or hold long texts."""
    by_width = MOST_CELLS // max(1, len(sheet.columns))
    by_text = MOST_PROSE_BYTES // max(1, _longest_prose(sheet))
    return max(1, min(MOST_ROWS, by_width, by_text))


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
