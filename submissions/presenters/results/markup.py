"""Draws annotations over a note. All cutting is by code point and done here, so no browser's counting matters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from scoring import Alignment, Counts, Mark

NO_VALUE = "N/A"


class Filter(NamedTuple):
    label: str = ""
    kind: str = ""

    def keeps(self, mark: Mark) -> bool:
        """An event stays whole if any part of it is wanted."""
        wanted = mark.counted and self.label in ("", mark.label) and self.kind in ("", mark.status)
        return wanted or any(map(self.keeps, mark.arguments))


class Piece(NamedTuple):
    """A stretch of text under the same annotations. `ending` are those that end with it."""

    text: str
    status: str
    ending: list[Mark]


class Item(NamedTuple):
    """An annotation in words, with its arguments."""

    mark: Mark
    quote: str
    arguments: list["Item"]


class Side(NamedTuple):
    name: str
    pieces: list[Piece]
    items: list[Item]


@dataclass
class Passage:
    """Whole lines of the note. Where they hold annotations, `sides` are the gold and the prediction."""

    text: str
    sides: list[Side] = field(default_factory=list)


def passages(alignment: Alignment, wanted: Filter, counts: Counts) -> list[Passage]:
    text = alignment.text
    sides = {"Gold": alignment.gold, "Predicted": alignment.predicted}
    # What an annotation was matched with is shown beside it, wanted or not.
    partners = {mark.partner for marks in sides.values() for mark in marks if wanted.keeps(mark)}
    kept = {
        name: [mark for mark in marks if wanted.keeps(mark) or mark.id in partners] for name, marks in sides.items()
    }
    words = {
        label: [facets[column] for column in counts.label_columns if facets[column] != NO_VALUE]
        for label, facets in zip(counts.labels, counts.facets, strict=True)
    }
    kept = {name: [_in_short(mark, words, []) for mark in marks] for name, marks in kept.items()}
    found, done = [], 0
    for start, end in _stretches(text, [mark for marks in kept.values() for mark in marks]):
        if text[done:start].strip():
            found.append(Passage(text[done:start].strip("\r\n")))
        within = {
            name: [mark for mark in marks if start <= _extent(mark, text)[0] <= end] for name, marks in kept.items()
        }
        found.append(Passage(text[start:end], [_side(name, text, start, end, marks) for name, marks in within.items()]))
        done = end
    return found + ([Passage(text[done:].strip("\r\n"))] if text[done:].strip() else [])


def _in_short(mark: Mark, words: dict[str, list[str]], above: list[str]) -> Mark:
    """With a label that is quick to read: an argument's does not repeat its event's."""
    own = words.get(mark.label) or [mark.label]
    shown = own[1:] if own[1:] and own[:1] == above[:1] else own
    return replace(mark, label=" ".join(shown), arguments=[_in_short(each, words, own) for each in mark.arguments])


def _parts(mark: Mark) -> Iterator[Mark]:
    yield mark
    for argument in mark.arguments:
        yield from _parts(argument)


def _drawn(mark: Mark) -> list[Mark]:
    """A relation is drawn as its two ends, which share its status."""
    parts = [part for part in _parts(mark) if part.start < part.end]
    return parts[1:] if any(not argument.counted for argument in mark.arguments) and parts[:1] == [mark] else parts


def _extent(mark: Mark, text: str) -> tuple[int, int]:
    """A label with no span is about the whole note."""
    parts = _drawn(mark)
    return (min(part.start for part in parts), max(part.end for part in parts)) if parts else (0, len(text))


def _stretches(text: str, marks: Sequence[Mark]) -> list[tuple[int, int]]:
    """The annotated lines, joined wherever an annotation reaches across them."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(_extent(mark, text) for mark in marks):
        start, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", end)
        end = len(text) if line_end < 0 else line_end
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def _side(name: str, text: str, start: int, end: int, marks: Sequence[Mark]) -> Side:
    drawn = [part for mark in marks for part in _drawn(mark)]
    cuts = sorted({start, end, *(offset for part in drawn for offset in (part.start, part.end))})
    pieces = []
    for left, right in pairwise(cuts):
        over = [part for part in drawn if part.start <= left < part.end]
        status = next((part.status for part in over if part.status != "correct"), "correct" if over else "")
        pieces.append(Piece(text[left:right], status, [part for part in over if part.end == right and part.counted]))
    # A plain span says all with its tag. The others are also spelled out below the text.
    return Side(name, pieces, [_item(mark, text) for mark in marks if mark.arguments or not _drawn(mark)])


def _item(mark: Mark, text: str) -> Item:
    quote = text[mark.start : mark.end] if mark in _drawn(mark) else ""
    return Item(mark, quote, [_item(argument, text) for argument in mark.arguments])
