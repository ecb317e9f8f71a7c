"""Draws an annotated passage as an SVG figure: the gold above the prediction, with a labelled bar under each span.

The text is set in a grid of equal cells, and each line is stretched to its cells, so the bars stay under their words
in whatever font the reader has. Django's template escapes it.
"""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.template.loader import render_to_string

from scoring import Mark
from submissions.presenters.results.note_markup import Passage, Side, SpelledOut

# In pixels. Scaled to a column of 220 points, the type has 7 points.
WIDTH = 440
TYPE_SIZE = 14
MARGIN = 8
CELL = 8.4
CELLS_PER_LINE = 50
LINE_HEIGHT = 19
LANE_HEIGHT = 22
INK = "#1d2527"


class Look(NamedTuple):
    """How a status is drawn. It has its own sign and dashes, so it survives printing in grey."""

    sign: str
    colour: str
    dashes: str


LOOKS = {
    "correct": Look("✓", "#17663a", "none"),
    "missed": Look("✗", "#b3261e", "6 3"),
    "spurious": Look("+", "#8a5300", "2 2"),
}
#: The gold by itself is neither right nor wrong.
PLAIN = Look("", "#0b5c8a", "none")
LEGEND = "✓ correct, ✗ missed, + spurious."
#: What XML cannot hold, and what would reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Text(NamedTuple):
    x: float
    y: float
    words: str
    #: The width of its cells, or 0 for a heading, which is not in the grid.
    width: float
    colour: str = INK


class Bar(NamedTuple):
    left: float
    right: float
    y: float
    #: The top of the words that it is about, which are tinted.
    words_top: float
    look: Look

    @property
    def width(self) -> float:
        return round(self.right - self.left, 1)


@dataclass
class Drawing:
    """What has been drawn so far, from the top down to `bottom`."""

    texts: list[Text] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)
    bottom: float = MARGIN
    shows_status: bool = True

    def look_of(self, mark: Mark) -> Look:
        return LOOKS[mark.status] if self.shows_status else PLAIN

    def write(self, words: str, cell: int, baseline: float, colour: str = INK) -> None:
        width = round(_cells(words) * CELL, 1)
        if words.strip():
            self.texts.append(Text(_x_of(cell), baseline, words, width, colour))

    def add_line(self, words: str, colour: str = INK) -> None:
        self.bottom += LINE_HEIGHT
        self.write(words, 0, self.bottom - 4, colour)

    def add_paragraph(self, words: str, colour: str) -> None:
        """Write words on as many lines as they need. All but the first are indented."""
        words = _printable(" ".join(words.split()))
        for start, end in _lines(words, 0, CELLS_PER_LINE - 2):
            self.bottom += LINE_HEIGHT
            self.write(words[start:end].rstrip(), 2 if start else 0, self.bottom - 4, colour)

    def add_prose(self, words: str, *, gap: float) -> None:
        self.bottom += gap
        for line in textwrap.wrap(_printable(words), CELLS_PER_LINE):
            self.bottom += LINE_HEIGHT
            self.texts.append(Text(MARGIN, self.bottom - 4, line, 0))


def passage_svg(passage: Passage, caption: str) -> str:
    """Draw the passage's sides: both, or only the gold, which then says nothing of the run."""
    is_comparison = len(passage.sides) > 1
    drawing = Drawing(shows_status=is_comparison)
    for side in passage.sides:
        if is_comparison:
            drawing.add_prose(f"{side.name}:", gap=8 if drawing.texts else 0)
        _draw_side(drawing, passage, side)
    drawing.add_prose(f"{LEGEND} {caption}" if is_comparison else caption, gap=10)
    variables = {
        "drawing": drawing,
        "width": WIDTH,
        "height": round(drawing.bottom + MARGIN),
        "type_size": TYPE_SIZE,
        "caption": _printable(caption),
    }
    return render_to_string("results/passage.svg", variables)


def _draw_side(drawing: Drawing, passage: Passage, side: Side) -> None:
    for start, end in _lines(passage.text, passage.start, CELLS_PER_LINE):
        line = _printable(passage.text[start - passage.start : end - passage.start])
        drawing.add_line(line.rstrip())
        _draw_spans(drawing, line, start, side.spans)
    for item in side.spelled_out:
        _spell_out(drawing, item)


def _draw_spans(drawing: Drawing, line: str, line_start: int, spans: Sequence[Mark]) -> None:
    """Draw a bar under each span of one line. Its label stands where it begins, in the first lane with room."""
    line_end = line_start + len(line)
    first_free_cells: list[int] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.end <= line_start or span.start >= line_end:
            continue
        left = _cells(line[: max(0, span.start - line_start)])
        right = max(left + 1, _cells(line[: span.end - line_start].rstrip()))
        look = drawing.look_of(span)
        label = ""
        if span.start >= line_start and span.counted:
            label = _within_a_line(_printable(f"{look.sign} {span.label}".strip()))
        label_left = min(left, CELLS_PER_LINE - _cells(label))

        lane = 0
        while lane < len(first_free_cells) and first_free_cells[lane] > label_left:
            lane += 1
        if lane == len(first_free_cells):
            first_free_cells.append(0)
        first_free_cells[lane] = max(right, label_left + _cells(label)) + 1
        top = drawing.bottom + lane * LANE_HEIGHT + 1
        drawing.bars.append(Bar(_x_of(left), _x_of(right), top, drawing.bottom - LINE_HEIGHT + 2, look))
        drawing.write(label, label_left, top + TYPE_SIZE, look.colour)
    drawing.bottom += len(first_free_cells) * LANE_HEIGHT


def _spell_out(drawing: Drawing, item: SpelledOut) -> None:
    """Write a label of the whole note, or which words belong to an event or a relation."""
    look = drawing.look_of(item.mark)
    words = f"{look.sign} {item.mark.label}"
    if item.quote:
        words += f" “{item.quote}”"
    if item.arguments:
        words += " → " + ", ".join(_argument_in_words(argument) for argument in item.arguments)
    drawing.add_paragraph(words, look.colour)


def _argument_in_words(argument: SpelledOut) -> str:
    """Return an argument's words, under which its label stands already. One without words gives its label."""
    return f"“{argument.quote}”" if argument.quote else argument.mark.label


def _lines(text: str, offset: int, room: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each line, counted from `offset`. Lines break after a space where they can."""
    start = 0
    after_space = 0
    used = 0
    for at, character in enumerate(text):
        used += _cells(character)
        if character == "\n":
            yield offset + start, offset + at + 1
            start = after_space = at + 1
            used = 0
        elif character.isspace():
            after_space = at + 1
        elif used > room:
            end = after_space if after_space > start else at
            yield offset + start, offset + end
            start = end
            used = _cells(text[start : at + 1])
    if start < len(text):
        yield offset + start, offset + len(text)


def _within_a_line(words: str) -> str:
    while _cells(words) > CELLS_PER_LINE:
        words = words[:-2] + "…"
    return words


def _cells(text: str) -> int:
    """Return how many cells the text takes: none for an accent, and two for a wide character."""
    cells = 0
    for character in text:
        if unicodedata.category(character) in ("Mn", "Me", "Cf"):
            continue
        cells += 2 if unicodedata.east_asian_width(character) in "WF" else 1
    return cells


def _x_of(cell: int) -> float:
    return round(MARGIN + cell * CELL, 1)


def _printable(text: str) -> str:
    """Return the text with a character for each of its own, so that offsets still hold."""
    return _UNPRINTABLE.sub("�", re.sub(r"\s", " ", text))
