"""Draws annotations over a note, for the error viewer.

A note is cut into passages. An annotated passage has two sides, the gold and the prediction, and each side is cut into
pieces. All cutting is by code point and done here, so no browser's way of counting matters.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from scoring import Alignment, Mark
from scoring.wording import clip
from submissions.services.results.marks import errors_among, in_same_place, with_arguments

# A run can put any number of items in a note, of any length. These limits keep its page small.
MOST_SPURIOUS = 300
LONGEST_LABEL = 80
LONGEST_QUOTE = 120


class MarkFilter(NamedTuple):
    """The label and the kind of error to show. An empty one stands for any."""

    label: str = ""
    kind: str = ""

    def wants(self, mark: Mark) -> bool:
        return mark.counted and self.label in ("", mark.label) and self.kind in ("", mark.status)

    def keeps(self, mark: Mark) -> bool:
        """Whether the annotation is shown. An event stays whole if any part of it is wanted."""
        return any(self.wants(part) for part in with_arguments([mark]))


class Piece(NamedTuple):
    """A stretch of text under the same annotations."""

    text: str
    #: "correct", "missed" or "spurious"; or "" where nothing is annotated.
    status: str
    #: The annotations that end with it. Their tags follow it.
    ending: list[Mark]


class SpelledOut(NamedTuple):
    """An annotation in words, with its arguments."""

    mark: Mark
    quote: str
    arguments: list["SpelledOut"]


class Side(NamedTuple):
    """A passage as the gold has it, or as the run does."""

    name: str
    pieces: list[Piece]
    spelled_out: list[SpelledOut]
    #: The annotations and arguments that are highlighted.
    spans: list[Mark]


@dataclass
class Passage:
    """Whole lines of the note. Where they hold annotations, `sides` are the gold and the prediction."""

    text: str
    sides: list[Side] = field(default_factory=list)
    #: Where an annotated passage begins in the note.
    start: int = 0


class MarkedNote(NamedTuple):
    passages: list[Passage]
    #: How many of the run's spurious items are not drawn, because there are too many.
    left_out: int


def mark_up(alignment: Alignment, wanted: MarkFilter, words_by_label: dict[str, list[str]]) -> MarkedNote:
    """Return the whole note in order, as passages with wanted annotations and plain ones between them."""
    text = alignment.text
    gold = _marks_to_show(alignment.gold, alignment.predicted, wanted)
    predicted = _marks_to_show(alignment.predicted, alignment.gold, wanted)
    excess = errors_among(predicted)[MOST_SPURIOUS:]
    predicted = _without(predicted, {mark.id for mark in excess})
    gold = [_with_short_label(mark, words_by_label, []) for mark in gold]
    predicted = [_with_short_label(mark, words_by_label, []) for mark in predicted]
    passages = []
    position = 0
    for start, end in _annotated_lines(text, gold + predicted):
        passages += _plain_passage(text[position:start])
        sides = [_side("Gold", text, start, end, gold), _side("Predicted", text, start, end, predicted)]
        passages.append(Passage(text[start:end], sides, start))
        position = end
    passages += _plain_passage(text[position:])
    return MarkedNote(passages, len(excess))


def _plain_passage(text: str) -> list[Passage]:
    """Return a passage without annotations, or none if the text is blank."""
    if not text.strip():
        return []
    return [Passage(text.strip("\r\n"))]


def _marks_to_show(marks: Sequence[Mark], other_side: Sequence[Mark], wanted: MarkFilter) -> list[Mark]:
    """Return one side's wanted annotations, and those that explain the other side's.

    These are what a wanted annotation was matched with, and the errors in a wanted error's place: the true class of a
    wrong prediction, or what was predicted for a missed item.
    """
    partners = {mark.partner for mark in other_side if wanted.keeps(mark)}
    # One error for each place is enough to look for.
    wanted_errors = {(mark.start, mark.end): mark for mark in errors_among(other_side) if wanted.wants(mark)}

    def explains(mark: Mark) -> bool:
        if mark.id in partners:
            return True
        return any(in_same_place(own, other) for own in errors_among([mark]) for other in wanted_errors.values())

    return [mark for mark in marks if wanted.keeps(mark) or explains(mark)]


def _without(marks: Sequence[Mark], ids: set[str]) -> list[Mark]:
    """Return the annotations without those that have these ids, at any depth."""
    return [replace(mark, arguments=_without(mark.arguments, ids)) for mark in marks if mark.id not in ids]


def _with_short_label(mark: Mark, words_by_label: dict[str, list[str]], parent_words: list[str]) -> Mark:
    """Return the annotation with a label that is quick to read: an argument's does not repeat its event's."""
    words = words_by_label.get(mark.label) or [mark.label]
    arguments = [_with_short_label(argument, words_by_label, words) for argument in mark.arguments]
    if len(words) > 1 and parent_words and words[0] == parent_words[0]:
        words = words[1:]
    return replace(mark, label=clip(" ".join(words), LONGEST_LABEL), arguments=arguments)


def _drawn_spans(mark: Mark) -> list[Mark]:
    """Return the parts of an annotation that are highlighted. A relation is drawn as its two ends alone."""
    spans = [part for part in with_arguments([mark]) if part.start < part.end]
    is_relation = any(not argument.counted for argument in mark.arguments)
    has_own_span = mark.start < mark.end
    if is_relation and has_own_span:
        return spans[1:]
    return spans


def _extent(mark: Mark, text: str) -> tuple[int, int]:
    """Return where the annotation's first span starts and its last ends. One with no span is about the whole note."""
    spans = _drawn_spans(mark)
    if not spans:
        return 0, len(text)
    return min(span.start for span in spans), max(span.end for span in spans)


def _annotated_lines(text: str, marks: Sequence[Mark]) -> list[tuple[int, int]]:
    """Return the start and end of each annotated line. Lines are joined where an annotation reaches across them."""
    stretches: list[tuple[int, int]] = []
    for mark_start, mark_end in sorted(_extent(mark, text) for mark in marks):
        start = text.rfind("\n", 0, mark_start) + 1
        end = text.find("\n", mark_end)
        if end < 0:
            end = len(text)
        if stretches:
            last_start, last_end = stretches[-1]
            if start <= last_end:
                stretches[-1] = (last_start, max(end, last_end))
                continue
        stretches.append((start, end))
    return stretches


def _side(name: str, text: str, start: int, end: int, marks: Sequence[Mark]) -> Side:
    """Return the text from `start` to `end`, with those of the annotations that begin in it."""
    spans = []
    spelled_out = []
    for mark in marks:
        mark_start, _ = _extent(mark, text)
        if not start <= mark_start <= end:
            continue
        own_spans = _drawn_spans(mark)
        spans += own_spans
        # A plain span says all with its tag. The others are also spelled out below the text.
        if mark.arguments or not own_spans:
            spelled_out.append(_spell_out(mark, text))
    return Side(name, _pieces(text, start, end, spans), spelled_out, spans)


def _pieces(text: str, start: int, end: int, spans: Sequence[Mark]) -> list[Piece]:
    """Cut the text from `start` to `end` wherever a span starts or ends."""
    cuts = {start, end}
    for span in spans:
        cuts.update((span.start, span.end))
    pieces = []
    for left, right in pairwise(sorted(cuts)):
        covering = [span for span in spans if span.start <= left < span.end]
        ending = [span for span in covering if span.end == right and span.counted]
        pieces.append(Piece(text[left:right], _status_under(covering), ending))
    return pieces


def _status_under(spans: Sequence[Mark]) -> str:
    """Return the status of text under these spans. An error shows over a correct span."""
    if not spans:
        return ""
    for span in spans:
        if span.status != "correct":
            return span.status
    return "correct"


def _spell_out(mark: Mark, text: str) -> SpelledOut:
    quote = ""
    if mark in _drawn_spans(mark):
        quote = text[mark.start : mark.end]
    if len(quote) > LONGEST_QUOTE:
        quote = quote[:LONGEST_QUOTE] + "…"
    return SpelledOut(mark, quote, [_spell_out(argument, text) for argument in mark.arguments])
