"""Reads the lines of a BRAT standoff file (.ann) one by one, and checks each span against its note."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from scoring.formats.readers.brat import syntax
from scoring.formats.readers.brat.details import Scored
from scoring.formats.readers.drift import explain_drift, quotation
from scoring.reading import Reading
from scoring.text import same_words, squeeze
from scoring.wording import clip

_VISIBLE = re.compile(r"\S")


@dataclass(slots=True)
class Span:
    """A T line, with the value that its A lines gave it. A span in fragments reaches from its first to its last.

    `fragments` and `details` are as in `Entity`.
    """

    line: int
    type: str
    start: int
    end: int
    value: str | None = None
    fragments: tuple[tuple[int, int], ...] = ()
    details: tuple[tuple[str, str], ...] = ()


class _RelationLine(NamedTuple):
    """An R line whose ids have not been looked up yet."""

    line: int
    type: str
    first_role: str
    first_id: str
    second_role: str
    second_id: str


class BratLines:
    """The `spans` of one file, and its other lines with the ids that they name, which `BratFile` then links.

    Throughout, `number` is a line's number, `name` its id, and `target` an id that it refers to.
    """

    def __init__(self, content: str, text: str, reading: Reading, scored: Scored, aliases: Mapping[str, str]) -> None:
        self.spans: dict[str, Span] = {}
        #: The numbers of the lines that start with *.
        self.equivalence_lines: list[int] = []
        self._scored = scored
        self._aliases = aliases
        self._content = content
        self._text = text
        self._reading = reading
        # By id: the number of its line, even if that line is faulty.
        self._line_numbers: dict[str, int] = {}
        # By id: the line's number and its targets, the trigger first. Plain tuples are the quickest to make.
        self._event_lines: dict[str, tuple[int, list[str]]] = {}
        # The line's number, the attribute's name, its target and its value.
        self._attribute_lines: list[tuple[int, str, str, str]] = []
        # The same for the attributes that give no span a value, and the number and text of lines that may hold codes.
        self._other_attributes: list[tuple[int, str, str, str | None]] = []
        self._code_lines: list[tuple[int, str]] = []
        self._relation_lines: list[_RelationLine] = []
        # The last span's quotation so far, squeezed, while it may go on in the next line.
        self._unfinished_quote = ""
        # How many triggers and arguments the events have, since those count against the limit of annotations.
        self._link_count = 0
        if reading.has_few_lines(content):
            self._read_at_once()
        else:
            for number, line in self._lines.items():
                self._read_line(number, line)
        reading.check_size(self._link_count)

    def _read_at_once(self) -> None:
        """Read every line of a file of ordinary length. This is the engine's hottest loop.

        Nearly all lines are tidy and faultless, and those are taken here, without further calls. Any other goes to
        `_read_line`, which would read a tidy one in the same way.
        """
        text = self._text
        spans = self.spans
        line_numbers = self._line_numbers
        known_types = self._reading.spellings("type")
        for number, parts in enumerate(syntax.LINE.findall(self._content + "\n"), 1):
            name, span_type, start_digits, end_digits, quote, attribute, target, value, links, untidy = parts
            if not name:
                if line := untidy.strip():
                    self._read_line(number, line)
            elif name in line_numbers or self._unfinished_quote:
                self._read_line(number, self._lines[number])
            elif quote and name[0] == "T":
                start = int(start_digits)
                end = int(end_digits)
                if text[start:end] != quote or end - start != len(quote):
                    self._read_line(number, self._lines[number])
                    continue
                line_numbers[name] = number
                label = known_types.get(span_type) or self._type_label(span_type, number)
                spans[name] = Span(number, label, start, end)
            elif value and name[0] == "A":
                line_numbers[name] = number
                self._attribute_lines.append((number, attribute, target, value))
            elif links and name[0] == "E":
                line_numbers[name] = number
                targets = links.replace(":", " ").split()[1::2]
                self._event_lines[name] = (number, targets)
                self._link_count += len(targets)
            else:
                self._read_line(number, self._lines[number])

    @cached_property
    def _lines(self) -> dict[int, str]:
        """Each line that is not blank, by its number. Most files never need it."""
        return dict(self._reading.lines(self._content))

    def _read_line(self, number: int, line: str) -> None:
        """Read one line of any kind, however untidy, and report its faults."""
        if self._unfinished_quote and self._continue_quote(line):
            return
        letter = line[0]
        if letter not in syntax.EXAMPLES:
            if syntax.ASIDE.match(line):
                self._read_aside(number, line)
            else:
                message = (
                    "This is not a BRAT line, which starts with an id such as T1, E1, A1 or R1. Mend or remove it."
                )
                self._reading.error(number, "unreadable-line", message)
            return
        name = line.split(maxsplit=1)[0]
        if name in self._line_numbers:
            self._report_repeated_id(name, number, line)
            return
        self._line_numbers[name] = number
        if letter == "T":
            understood = self._read_span(number, line)
        elif letter == "E":
            understood = self._read_event(name, number, line)
        elif letter == "A":
            understood = self._read_attribute(number, line)
        else:
            understood = self._read_relation(number, line)
        if not understood:
            message = f"This line cannot be read. Write it as: {syntax.EXAMPLES[letter]}"
            self._reading.error(number, "unreadable-line", message)

    def _read_aside(self, number: int, line: str) -> None:
        """Put by a line that only some options score."""
        if line[0] == "*":
            self.equivalence_lines.append(number)
        elif line[0] != "M":
            self._code_lines.append((number, line))
        elif modifier := syntax.MODIFIER.fullmatch(line):
            attribute, target, value = modifier.groups()
            self._other_attributes.append((number, attribute, target, value))

    def _type_label(self, word: str, number: int) -> str:
        return self._reading.label("type", self._aliases.get(word, word), number)

    def _continue_quote(self, line: str) -> bool:
        """Take this line as more of the last span's quotation if the note goes on that way, and say whether it does.

        Systems often write a span's text with the note's line breaks still in it. Offsets play no part here, so that
        a run reads the same whichever way `fit_text` counts the note.
        """
        longer = self._unfinished_quote + squeeze(line)
        if syntax.is_tidy(line) or longer not in self._squeezed_text:
            self._unfinished_quote = ""
            return False
        self._unfinished_quote = longer
        return True

    @cached_property
    def _squeezed_text(self) -> str:
        return squeeze(self._text)

    def _report_repeated_id(self, name: str, number: int, line: str) -> None:
        first_number = self._line_numbers[name]
        if self._lines[first_number].split() == line.split():
            message = f"This repeats line {first_number} and is read once. Remove it."
            self._reading.warning(number, "repeated-line", message)
        else:
            message = f"The id {clip(name)} is already used on line {first_number}. Give each annotation its own id."
            self._reading.error(number, "conflicting-id", message)

    def _read_span(self, number: int, line: str) -> bool:
        """Read a T line, and return whether it has the form of one."""
        self._reading.check_size(line.count(";"))
        found = syntax.TABBED_SPAN.fullmatch(line)
        # With both tabs there, surplus numbers between them are faulty offsets, not the start of the text.
        if not found and not syntax.SURPLUS_NUMBER.match(line):
            found = syntax.SPACED_SPAN.fullmatch(" ".join(line.split()))
        if not found:
            return False
        name, span_type, start_digits, end_digits, more_fragments, quote = found.groups()
        fragments = [(int(start_digits), int(end_digits))]
        for fragment in more_fragments.split(";")[1:]:
            start_digits, end_digits = fragment.split()
            fragments.append((int(start_digits), int(end_digits)))
        starts, ends = zip(*fragments, strict=True)
        start = min(starts)
        end = max(ends)
        self._check_span(number, fragments, end, quote)
        if quote and len(quote) < end - start:
            self._unfinished_quote = squeeze(quote)
        span = Span(number, self._type_label(span_type, number), start, end)
        if len(fragments) > 1:
            span.fragments = self._scored_fragments(number, fragments)
        self.spans[name] = span
        return True

    def _scored_fragments(self, number: int, fragments: list[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
        """Return a span's pieces in order, or nothing if only its bounds count.

        Pieces with only whitespace between them are one, since brat cuts a span at each line break.
        """
        pieces: list[tuple[int, int]] = []
        for start, end in sorted(fragments):
            if pieces and not _VISIBLE.search(self._text, pieces[-1][1], start):
                earlier_start, earlier_end = pieces.pop()
                pieces.append((earlier_start, max(earlier_end, end)))
            else:
                pieces.append((start, end))
        if len(pieces) == 1:
            return ()
        if self._scored.fragments:
            return tuple(pieces)
        message = (
            "A span in fragments counts by its outer bounds. To score each piece, set the option fragments to exact."
        )
        self._reading.tell_organizer(number, "unscored-fragments", message)
        return ()

    def _check_span(self, number: int, fragments: list[tuple[int, int]], end: int, quote: str | None) -> None:
        """Report a span that is reversed, lies outside the note, or quotes other text than is at its offsets."""
        reading = self._reading
        lengths = [fragment_end - fragment_start for fragment_start, fragment_end in fragments]
        if min(lengths) < 0 or max(lengths) == 0:
            message = "This span does not end after its start. Write the start, then the position after its end."
            reading.error(number, "reversed-span", message)
            return
        # Many fragments over the same text would make a quotation far larger than the file.
        can_compare = len(fragments) == 1 or sum(lengths) <= 2 * len(self._text)
        if end > len(self._text):
            message = f"This span ends at {end:,}, outside the note. Count characters from 0 in this document's text."
            reading.error(number, "span-outside-note", message)
        elif not quote or (can_compare and self._quote_fits(fragments, quote)):
            return
        else:
            message = "The text on this line differs from the note at its offsets. The offsets are scored; check them."
            reading.warning(number, "text-differs", message)
        if quote and can_compare:
            reading.misplaced(partial(explain_drift, self._text, fragments, quote))

    def _quote_fits(self, fragments: list[tuple[int, int]], quote: str) -> bool:
        """Whether the quotation is the text at these offsets, in any of the ways in which systems write it."""
        at_offsets = quotation(self._text, fragments)
        if same_words(at_offsets, quote):
            return True
        first_line = at_offsets.partition("\n")[0]
        if same_words(first_line, quote):
            return True
        if len(fragments) == 1:
            return False
        in_order = sorted(fragments)
        if same_words(quotation(self._text, in_order), quote):
            return True
        start = in_order[0][0]
        end = in_order[-1][1]
        with_gaps = self._text[start:end]
        return same_words(with_gaps, quote)

    def _read_event(self, name: str, number: int, line: str) -> bool:
        """Read an E line, and return whether it has the form of one."""
        self._link_count += line.count(":")
        self._reading.check_size(self._link_count)
        if not syntax.EVENT.fullmatch(line):
            return False
        targets = [target for _role, target in syntax.EVENT_LINK.findall(line)]
        self._event_lines[name] = (number, targets)
        return True

    def _read_attribute(self, number: int, line: str) -> bool:
        """Read an A line, and return whether it has the form of one."""
        found = syntax.NUMBERED_ATTRIBUTE.fullmatch(line) or syntax.ATTRIBUTE.fullmatch(line)
        if not found:
            return False
        _name, attribute, target, value = found.groups()
        if value:
            self._attribute_lines.append((number, attribute, target, value))
        else:
            self._other_attributes.append((number, attribute, target, None))
        return True

    def _read_relation(self, number: int, line: str) -> bool:
        """Read an R line, and return whether it has the form of one."""
        found = syntax.RELATION.fullmatch(" ".join(line.split()))
        if not found:
            return False
        _name, word, *ends = found.groups()
        self._relation_lines.append(_RelationLine(number, self._aliases.get(word, word), *ends))
        return True
