"""The columns and cells of a result table, and how their values are written for people."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

#: Stands in a cell that has no value.
ABSENT = "–"
#: A smaller p would be rounded to 0.
SMALLEST_P_SHOWN = 0.00005
#: Stands in a label for a part that it lacks, as in "Drug/Trigger/N/A".
NO_VALUE = "N/A"
TICK = "✓"
CROSS = "✗"


def _format_score(value: float, decimals: int) -> str:
    return f"{value:.{decimals}f}"


def format_signed(value: float, decimals: int = 4) -> str:
    return f"{value:+.{decimals}f}".replace("-", "−")


def format_p(p: float) -> str:
    if p < SMALLEST_P_SHOWN:
        return "<.0001"
    if p < 1:
        return f"{p:.4f}".removeprefix("0")
    return "1"


def format_share(share: float) -> str:
    """Write a share as a whole percentage. One that would round to 0 is told apart from none at all."""
    if not share:
        return "0"
    if share < 0.005:
        return "<1"
    return f"{100 * share:.0f}"


def readable_label(label: str) -> str:
    """Return a label as people read it. Programs get it whole."""
    return label.removesuffix(f"/{NO_VALUE}")


def _format_tick(holds: bool) -> str:
    return TICK if holds else CROSS


def format_interval(interval: Sequence[float], decimals: int) -> str:
    low, high = interval
    separator = " to " if low < 0 else "–"
    return _format_score(low, decimals) + separator + _format_score(high, decimals)


def _format_signed_interval(interval: Sequence[float], decimals: int) -> str:
    low, high = interval
    return f"{format_signed(low, decimals)} to {format_signed(high, decimals)}"


#: For each kind of column, how to write its values. "prose" is text that may run over several lines.
_FORMATTERS: dict[str, Callable[[Any], str]] = {
    "text": str,
    "prose": str,
    "label": readable_label,
    "count": "{:,}".format,
    "decimal": "{:.2f}".format,
    "p": format_p,
    "share": format_share,
    "tick": _format_tick,
}
#: The kinds that hold scores, which are written to as many decimals as their measure has.
_SCORE_FORMATTERS: dict[str, Callable[[Any, int], str]] = {
    "score": _format_score,
    "signed": format_signed,
    "interval": format_interval,
    "signed interval": _format_signed_interval,
}


class Column(NamedTuple):
    #: Heads it in CSV and JSON.
    key: str
    #: Heads it on a page and in LaTeX.
    heading: str
    #: One of the keys of `_FORMATTERS` or `_SCORE_FORMATTERS`.
    kind: str = "text"
    #: A heading above its own, which it shares with its neighbours.
    group: str = ""
    #: A minor column is left out on a phone.
    minor: bool = False
    #: For the kinds that hold scores.
    decimals: int = 4

    @property
    def is_number(self) -> bool:
        return self.kind not in ("text", "prose", "label")

    @property
    def is_interval(self) -> bool:
        return self.kind.endswith("interval")


class Cell(NamedTuple):
    """A value with a link or a CSS class. A row may hold plain values too."""

    value: Any
    href: str = ""
    style: str = ""
    #: Follows the value in print, so that `style` never speaks by colour alone.
    mark: str = ""


def as_cell(value: Any) -> Cell:
    return value if isinstance(value, Cell) else Cell(value)


def cell_text(column: Column, cell: Cell) -> str:
    """Return the cell as people read it: rounded, and with its mark."""
    if cell.value is None:
        return "" if column.kind == "tick" else ABSENT
    if column.kind in _SCORE_FORMATTERS:
        return _SCORE_FORMATTERS[column.kind](cell.value, column.decimals) + cell.mark
    return _FORMATTERS[column.kind](cell.value) + cell.mark


def column_groups(columns: Sequence[Column]) -> list[tuple[str, int]]:
    """Return each group's heading with the number of columns under it, or nothing if no column is in a group."""
    headings = [column.group for column in columns]
    if not any(headings):
        return []
    return [(heading, len(list(members))) for heading, members in groupby(headings)]


def sentence_case(words: str) -> str:
    """Capitalize the first letter and leave the rest, so that "macro F1" keeps its F.

    A name such as "chrF" or "nDCG@10" stays as it is.
    """
    first_word = words.partition(" ")[0]
    if any(letter.isupper() for letter in first_word):
        return words
    return words[:1].upper() + words[1:]
