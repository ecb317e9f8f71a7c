"""A result table. It is described once, as a `Sheet`, and becomes HTML, CSV, LaTeX or JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from django.utils.safestring import SafeString, mark_safe

from submissions.presenters.results import scopes
from submissions.presenters.results.cells import Column, as_cell, cell_text, column_groups


@dataclass
class Sheet:
    #: Names it in downloads and in the API.
    name: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    #: A last row that sums up the others.
    total: Sequence[Any] | None = None
    #: How many of the first columns say what a row is about.
    key_columns: int = 1
    note: str = ""
    #: The table's CSS class.
    style: str = ""
    #: On a page it starts closed.
    folded: bool = False
    #: A page only offers it as a download.
    download_only: bool = False
    #: Which edition, runs and p it holds.
    scope: Sequence[scopes.Scope] = ()

    @property
    def file_stem(self) -> str:
        """Its part of a download's name."""
        return scopes.file_stem(self.name, self.scope)

    @property
    def caption(self) -> str:
        """All that a reader needs to know of it, away from its page."""
        return scopes.caption(f"{self.title}. {self.note}", self.scope)

    @property
    def all_rows(self) -> list[Sequence[Any]]:
        """The rows, and then the total if there is one."""
        if self.total:
            return [*self.rows, self.total]
        return list(self.rows)

    def records(self) -> tuple[list[str], list[list[Any]]]:
        """Return the header and the rows of unrounded values, for CSV and JSON. An interval takes two columns."""
        header = []
        for column in self.columns:
            if column.is_interval:
                header += [f"{column.key}_low", f"{column.key}_high"]
            else:
                header.append(column.key)
        return header, [self._record(row) for row in self.all_rows]

    def _record(self, row: Sequence[Any]) -> list[Any]:
        values: list[Any] = []
        for column, cell in zip(self.columns, row, strict=True):
            value = as_cell(cell).value
            if column.is_interval:
                low, high = value or (None, None)
                values += [low, high]
            else:
                values.append(value)
        return values

    def html(self) -> SafeString:
        """Return what goes inside the <table>.

        A template would be too slow: the matrix of a hundred teams has ten thousand cells.
        """
        css_classes = [_css_class(column) for column in self.columns]
        body = "".join(self._html_row(row, css_classes) for row in self.rows)
        html = f"<thead>{self._html_groups()}{self._html_headings(css_classes)}</thead><tbody>{body}</tbody>"
        if self.total:
            html += f"<tfoot>{self._html_row(self.total, css_classes)}</tfoot>"
        return mark_safe(html)

    def _html_groups(self) -> str:
        cells = []
        for heading, span in column_groups(self.columns):
            if heading:
                cells.append(f'<th scope="colgroup" colspan="{span}">{escape(heading)}</th>')
            else:
                cells.append(f'<td colspan="{span}"></td>')
        if not cells:
            return ""
        return f'<tr class="groups">{"".join(cells)}</tr>'

    def _html_headings(self, css_classes: list[str]) -> str:
        cells = []
        for column, css_class in zip(self.columns, css_classes, strict=True):
            cells.append(f'<th scope="col" class="{css_class}">{escape(column.heading)}</th>')
        return f"<tr>{''.join(cells)}</tr>"

    def _html_row(self, row: Sequence[Any], css_classes: list[str]) -> str:
        cells = []
        for index, (column, value) in enumerate(zip(self.columns, row, strict=True)):
            cell = as_cell(value)
            text = escape(cell_text(column, cell))
            if cell.href:
                text = f'<a href="{escape(cell.href)}">{text}</a>'
            css_class = f"{css_classes[index]} {cell.style}".strip()
            heads_the_row = index < self.key_columns and text and not column.is_number
            if heads_the_row:
                cells.append(f'<th scope="row" class="{css_class}">{text}</th>')
            else:
                cells.append(f'<td class="{css_class}">{text}</td>')
        return f"<tr>{''.join(cells)}</tr>"


def _css_class(column: Column) -> str:
    names = []
    if column.is_number:
        names.append("number")
    if column.kind == "tick":
        names.append("tick")
    if column.minor:
        names.append("minor")
    return " ".join(names) or column.kind
