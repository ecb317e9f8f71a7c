"""What result pages are made of. A table is described once, and becomes HTML, CSV, LaTeX or JSON."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple

from django import forms
from django.utils.safestring import SafeString, mark_safe

ABSENT = "–"


def _signed(value: float) -> str:
    return f"{value:+.4f}".replace("-", "−")


SHOWN_AS: dict[str, Callable[[Any], str]] = {
    "text": str,
    "prose": str,
    "count": "{:,}".format,
    "decimal": "{:.2f}".format,
    "score": "{:.4f}".format,
    "p": lambda value: f"{value:.4f}".removeprefix("0") if value < 1 else "1",
    "signed": _signed,
    "share": lambda value: "0" if not value else "<1" if value < 0.005 else f"{100 * value:.0f}",
    "interval": lambda value: f"{value[0]:.4f}–{value[1]:.4f}",
    "signed interval": lambda value: f"{_signed(value[0])} to {_signed(value[1])}",
}


class Column(NamedTuple):
    """`key` heads it in CSV and JSON. On a page `group` stands above it; a `minor` one is left out on a phone."""

    key: str
    heading: str
    kind: str = "text"
    group: str = ""
    minor: bool = False

    @property
    def is_number(self) -> bool:
        return self.kind not in ("text", "prose")


class Cell(NamedTuple):
    """A value with more to it. `mark` follows it in print, so that `style` never speaks by colour alone."""

    value: Any
    href: str = ""
    style: str = ""
    mark: str = ""


def as_cell(value: Any) -> Cell:
    return value if isinstance(value, Cell) else Cell(value)


def shown(column: Column, cell: Cell) -> str:
    return ABSENT if cell.value is None else SHOWN_AS[column.kind](cell.value) + cell.mark


@dataclass
class Sheet:
    """The first `keys` columns say what a row is about. `total` is a last row that sums up the others."""

    name: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    total: Sequence[Any] | None = None
    keys: int = 1
    note: str = ""
    style: str = ""
    #: On a page it starts closed, or is only offered as a download.
    folded: bool = False
    download_only: bool = False

    @property
    def all_rows(self) -> list[Sequence[Any]]:
        return [*self.rows, *([self.total] if self.total else [])]

    def records(self) -> tuple[list[str], list[list[Any]]]:
        """Column keys and unrounded values. An interval takes two columns."""
        header = [column.key + end for column in self.columns for end in _ends(column)]
        rows = [
            [value for column, cell in zip(self.columns, row, strict=True) for value in _values(column, cell)]
            for row in self.all_rows
        ]
        return header, rows

    def html(self) -> SafeString:
        """Not a template, since the matrix of a hundred teams has ten thousand cells."""
        styles = [" ".join(["number"] * each.is_number + ["minor"] * each.minor) for each in self.columns]
        styles = [style or column.kind for style, column in zip(styles, self.columns, strict=True)]
        body = "".join(self._row(row, styles) for row in self.rows)
        total = f"<tfoot>{self._row(self.total, styles)}</tfoot>" if self.total else ""
        return mark_safe(f"<thead>{self._head(styles)}</thead><tbody>{body}</tbody>{total}")

    def _head(self, styles: list[str]) -> str:
        groups = "".join(
            f'<th scope="colgroup" colspan="{span}">{escape(name)}</th>' if name else f'<td colspan="{span}"></td>'
            for name, span in groups_of(self.columns)
        )
        cells = "".join(
            f'<th scope="col" class="{style}">{escape(column.heading)}</th>'
            for column, style in zip(self.columns, styles, strict=True)
        )
        return (f'<tr class="groups">{groups}</tr>' if groups else "") + f"<tr>{cells}</tr>"

    def _row(self, row: Sequence[Any], styles: list[str]) -> str:
        cells = []
        for at, (column, cell) in enumerate(zip(self.columns, map(as_cell, row), strict=True)):
            text = escape(shown(column, cell))
            if cell.href:
                text = f'<a href="{escape(cell.href)}">{text}</a>'
            style = f"{styles[at]} {cell.style}".strip()
            if at < self.keys and text and not column.is_number:
                cells.append(f'<th scope="row" class="{style}">{text}</th>')
            else:
                cells.append(f'<td class="{style}">{text}</td>')
        return f"<tr>{''.join(cells)}</tr>"


def groups_of(columns: Sequence[Column]) -> list[tuple[str, int]]:
    """Each run of columns under one heading, with its length; nothing if no column has one."""
    groups: list[tuple[str, int]] = []
    for column in columns:
        if groups and groups[-1][0] == column.group:
            groups[-1] = (column.group, groups[-1][1] + 1)
        else:
            groups.append((column.group, 1))
    return groups if any(name for name, _ in groups) else []


def _ends(column: Column) -> Sequence[str]:
    return ("_low", "_high") if column.kind.endswith("interval") else ("",)


def _values(column: Column, cell: Any) -> Sequence[Any]:
    value = as_cell(cell).value
    return (value or (None, None)) if column.kind.endswith("interval") else (value,)


@dataclass
class Figure:
    """`draw` makes its plotly description, which downloads of tables never need. A table nearby has its numbers."""

    name: str
    title: str
    draw: Callable[[], dict[str, Any]]

    @property
    def data_id(self) -> str:
        return f"{self.name}-data"


@dataclass
class Section:
    name: str
    title: str
    blocks: Sequence[Sheet | Figure] = ()
    lead: str = ""
    text: Sequence[str] = ()


@dataclass
class Page:
    """`form` chooses what the page shows. `extra` tables are only downloaded."""

    sections: Sequence[Section]
    form: forms.Form | None = None
    extra: Sequence[Sheet] = field(default_factory=list)

    def _blocks(self) -> Iterator[Sheet | Figure]:
        return (block for section in self.sections for block in section.blocks)

    @property
    def sheets(self) -> list[Sheet]:
        return [block for block in self._blocks() if isinstance(block, Sheet)]

    @property
    def has_figures(self) -> bool:
        return any(isinstance(block, Figure) for block in self._blocks())


def sentence_case(words: str) -> str:
    return words[:1].upper() + words[1:]
