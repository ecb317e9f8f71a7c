"""Reads a BRAT standoff file (.ann), and checks it against its note."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from scoring.formats.readers.brat import syntax
from scoring.formats.readers.brat.details import Details, Scored
from scoring.formats.readers.drift import explain_drift, quotation
from scoring.reading import Reading
from scoring.text import fold_label, same_words, squeeze
from scoring.wording import clip

#: Stands between the values of a span that has several attributes.
VALUE_SEPARATOR = " + "

_VISIBLE = re.compile(r"\S")
_SPANS_ALONE = Scored(fragments=False, attributes=None, codes=False, subtypes=False)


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


@dataclass(slots=True)
class Event:
    """An E line."""

    line: int
    #: The trigger, then the arguments.
    spans: list[Span]
    details: tuple[tuple[str, str], ...] = ()


@dataclass(slots=True)
class Relation:
    """An R line, with its roles and ends in the order in which they were written."""

    line: int
    type: str
    roles: tuple[str, str]
    ends: tuple[Span, Span]


class _RelationLine(NamedTuple):
    """An R line whose ids have not been looked up yet."""

    line: int
    type: str
    first_role: str
    first_id: str
    second_role: str
    second_id: str


class BratFile:
    """The `spans`, `events` and `relations` of one file, in its order. Faulty lines are reported and left out.

    A line may name an id that is defined further down, so all lines are read first, and linked afterwards.
    Throughout, `number` is a line's number, `name` its id, and `target` an id that it refers to.
    """

    def __init__(
        self,
        content: str,
        text: str,
        reading: Reading,
        scored: Scored = _SPANS_ALONE,
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self.spans: dict[str, Span] = {}
        #: The numbers of the lines that start with *.
        self.equivalence_lines: list[int] = []
        self._scored = scored
        self._aliases = aliases or {}
        self._text = text
        self._reading = reading
        # By id: the number and text of its line, even if that line is faulty.
        self._lines: dict[str, tuple[int, str]] = {}
        # By id: the line's number and its targets, the trigger first. Plain tuples are the quickest to make.
        self._event_lines: dict[str, tuple[int, list[str]]] = {}
        # The line's number, the attribute's name, its target and its value.
        self._attribute_lines: list[tuple[int, str, str, str]] = []
        # The same for the attributes that give no span a value, and the number and text of lines that may hold codes.
        self._other_attributes: list[tuple[int, str, str, str | None]] = []
        self._code_lines: list[tuple[int, str]] = []
        # By id: what `Entity.details` holds, for the events that have any.
        self._event_details: dict[str, tuple[tuple[str, str], ...]] = {}
        self._relation_lines: list[_RelationLine] = []
        # The last span's quotation so far, squeezed, while it may go on in the next line.
        self._unfinished_quote = ""
        # How many triggers and arguments the events have, since those count against the limit of annotations.
        self._link_count = 0
        self._read_lines(content)
        self._attach_values()
        self._attach_details()
        self.events = self._link_events()
        self.relations = self._link_relations()

    def _read_lines(self, content: str) -> None:
        """Read every line. This is the engine's hottest loop.

        Nearly all lines are tidy and faultless, and those are taken here, without further calls. Any other goes to
        `_read_line`, which would read a tidy one in the same way.
        """
        text = self._text
        spans = self.spans
        lines = self._lines
        known_types = self._reading.spellings("type")
        match_tidy = syntax.TIDY_LINE.fullmatch
        for numbered_line in self._reading.lines(content):
            number, line = numbered_line
            found = match_tidy(line)
            if found is None or self._unfinished_quote:
                self._read_line(number, line)
                continue
            name, span_type, start_digits, end_digits, quote, attribute, target, value, links = found.groups()
            if name in lines:
                self._read_line(number, line)
            elif quote and name[0] == "T":
                start = int(start_digits)
                end = int(end_digits)
                if text[start:end] != quote or end - start != len(quote):
                    self._read_line(number, line)
                    continue
                lines[name] = numbered_line
                label = known_types.get(span_type) or self._type_label(span_type, number)
                spans[name] = Span(number, label, start, end)
            elif value and name[0] == "A":
                lines[name] = numbered_line
                self._attribute_lines.append((number, attribute, target, value))
            elif links and name[0] == "E":
                lines[name] = numbered_line
                targets = links.replace(":", " ").split()[1::2]
                self._event_lines[name] = (number, targets)
                self._link_count += len(targets)
            else:
                self._read_line(number, line)
        self._reading.check_size(self._link_count)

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
        if name in self._lines:
            self._report_repeated_id(name, number, line)
            return
        self._lines[name] = (number, line)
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
        if syntax.TIDY_LINE.fullmatch(line) or longer not in self._squeezed_text:
            self._unfinished_quote = ""
            return False
        self._unfinished_quote = longer
        return True

    @cached_property
    def _squeezed_text(self) -> str:
        return squeeze(self._text)

    def _report_repeated_id(self, name: str, number: int, line: str) -> None:
        first_number, first_line = self._lines[name]
        if first_line.split() == line.split():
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

    def _attach_values(self) -> None:
        """Give each span the value of its attribute, or the values of them all if it has several."""
        known_values = self._reading.spellings("value")
        with_several = set()
        for attribute_line in self._attribute_lines:
            number, _attribute, target, word = attribute_line
            span = self.spans.get(target)
            if span is None:
                self._check_defined(target, number)
                self._other_attributes.append(attribute_line)
                continue
            if span.value is not None:
                with_several.add(target)
            span.value = known_values.get(word) or self._reading.label("value", word, number)
        if with_several:
            self._join_values(with_several)

    def _join_values(self, targets: set[str]) -> None:
        """Give these spans their values in the order of the attributes' names. Report two values of one attribute."""
        # By span id and the attribute's name: the line's number and the value.
        given: dict[str, dict[str, tuple[int, str]]] = {target: {} for target in targets}
        for number, attribute, target, word in self._attribute_lines:
            if target not in targets:
                continue
            value = self._reading.spellings("value").get(word, word)
            first_number, first_value = given[target].setdefault(fold_label(attribute), (number, value))
            if first_value != value:
                message = f"{clip(target)} already has a value from line {first_number}. Keep one of the two."
                self._reading.error(number, "conflicting-value", message)
        for target, by_name in given.items():
            values = [by_name[name][1] for name in sorted(by_name)]
            self.spans[target].value = VALUE_SEPARATOR.join(dict.fromkeys(values))

    def _attach_details(self) -> None:
        """Give spans and events the attributes and codes that the options score."""
        scored = self._scored
        if self._reading.is_run and not scored.attributes and not scored.codes:
            return
        attributes = self._other_attributes
        if scored.attributes or not scored.subtypes:
            attributes = attributes + [line for line in self._attribute_lines if self._is_detail_of_span(*line[1:3])]
        if not attributes and not self._code_lines:
            return
        details = Details(scored, self._reading)
        for number, attribute, target, word in attributes:
            details.add_attribute(number, attribute, target, word)
        for number, line in self._code_lines:
            details.add_code(number, line)
        for target, found in details.by_target().items():
            names_and_values = {(name, value) for _number, name, value in found}
            self._give_details(target, names_and_values, number=found[0][0])

    def _is_detail_of_span(self, attribute: str, target: str) -> bool:
        """Whether an attribute is a span's, and is more than its subtype, which is scored anyway."""
        if target not in self.spans:
            return False
        return not self._scored.subtypes or fold_label(attribute) in (self._scored.attributes or ())

    def _give_details(self, target: str, details: set[tuple[str, str]], number: int) -> None:
        """Add details to a span or an event. Where only spans are scored, an event's go to its trigger."""
        if target in self._event_lines and self._scored.subtypes:
            self._event_details[target] = tuple(sorted(details))
            return
        span = self._resolve(target, number)
        if span:
            span.details = tuple(sorted(details.union(span.details)))

    def _link_events(self) -> list[Event]:
        """Return the events whose targets can all be found."""
        events = []
        span_with_id = self.spans.__getitem__
        for name, (number, targets) in self._event_lines.items():
            try:
                # Nearly always, every target is a span.
                spans = list(map(span_with_id, targets))
            except KeyError:
                spans = self._resolve_event_targets(targets, number)
                if len(spans) < len(targets):
                    continue
            events.append(Event(number, spans, self._event_details.get(name, ())))
        return events

    def _resolve_event_targets(self, targets: list[str], number: int) -> list[Span]:
        """Return the spans of those of an event's targets that have one, and report the others."""
        trigger = targets[0]
        if trigger in self._event_lines:
            self._reading.error(number, "dangling-id", "A trigger must be a span. Name a T line first.")
        spans = []
        for target in targets:
            span = self._resolve(target, number)
            if span:
                spans.append(span)
        return spans

    def _link_relations(self) -> list[Relation]:
        """Return the relations whose two ends can be found."""
        relations = []
        for written in self._relation_lines:
            first = self._resolve(written.first_id, written.line)
            second = self._resolve(written.second_id, written.line)
            if first and second:
                roles = (written.first_role, written.second_role)
                relations.append(Relation(written.line, written.type, roles, (first, second)))
        return relations

    def _resolve(self, target: str, number: int) -> Span | None:
        """Return the span that an id stands for, which for an event is its trigger. Report an id that is neither."""
        if target in self._event_lines:
            _event_number, event_targets = self._event_lines[target]
            return self.spans.get(event_targets[0])
        if target[0] not in "TE":
            self._reading.error(number, "dangling-id", f"{clip(target)} is not a span or an event. Name a T or E line.")
        else:
            self._check_defined(target, number)
        return self.spans.get(target)

    def _check_defined(self, target: str, number: int) -> None:
        """Report an id that no line has. One whose line is faulty has been reported there."""
        if target not in self._lines:
            message = f"No line of this file defines {clip(target)}. Add that line, or correct the id."
            self._reading.error(number, "dangling-id", message)
