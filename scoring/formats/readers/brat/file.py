"""BRAT standoff files (.ann), checked against their note."""

from dataclasses import dataclass
from functools import cached_property, partial

from scoring.formats.readers.brat import syntax
from scoring.formats.readers.drift import explain_drift, quotation
from scoring.reading import Reading
from scoring.text import same_words, squeeze
from scoring.wording import clip


@dataclass(slots=True)
class Span:
    line: int
    type: str
    start: int
    end: int
    value: str | None = None


@dataclass(slots=True)
class Event:
    line: int
    #: The trigger, then the arguments.
    spans: list[Span]


@dataclass(slots=True)
class Relation:
    line: int
    type: str
    roles: tuple[str, str]
    ends: tuple[Span, Span]


class BratFile:
    """The spans, events and relations of one file, in its order. Faulty lines are reported and left out."""

    def __init__(self, content: str, text: str, reading: Reading) -> None:
        self.spans: dict[str, Span] = {}
        self._text = text
        self._reading = reading
        self._lines: dict[str, tuple[int, str]] = {}
        self._events: dict[str, tuple[int, list[str]]] = {}
        self._relations: list[tuple[int, tuple[str, ...]]] = []
        self._attributes: list[tuple[int, str, str, str]] = []
        self._unfinished_quote = ""
        self._links = 0
        self._read_lines(content)
        self._attach_values()
        self.events = self._link_events()
        self.relations = self._link_relations()

    def _read_lines(self, content: str) -> None:
        """Tidy, faultless lines are nearly all there are, so they are taken here without further calls."""
        text, spans, lines, label = self._text, self.spans, self._lines, self._reading.label
        types = self._reading.spellings("type")
        for row in self._reading.lines(content):
            number, line = row
            found = syntax.TIDY_LINE.fullmatch(line)
            if found is None or self._unfinished_quote:
                self._read_line(number, line)
                continue
            name, kind, first, last, quote, attribute, target, value, links = found.groups()
            if name in lines:
                self._read_line(number, line)
            elif (
                quote
                and name[0] == "T"
                and text[(start := int(first)) : (end := int(last))] == quote
                and end - start == len(quote)
            ):
                lines[name] = row
                spans[name] = Span(number, types.get(kind) or label("type", kind, number), start, end)
            elif value and name[0] == "A":
                lines[name] = row
                self._attributes.append((number, attribute, target, value))
            elif links and name[0] == "E":
                lines[name] = row
                self._events[name] = (number, links.replace(":", " ").split()[1::2])
                self._links += links.count(":")
            else:
                self._read_line(number, line)
        self._reading.check_size(self._links)

    def _read_line(self, number: int, line: str) -> None:
        if self._unfinished_quote and self._continues_quote(line):
            return
        letter = line[0]
        if letter not in syntax.EXAMPLES:
            if not syntax.IGNORED.match(line):
                message = (
                    "This is not a BRAT line, which starts with an id such as T1, E1, A1 or R1. Mend or remove it."
                )
                self._reading.error(number, "unreadable-line", message)
            return
        name = line.split(None, 1)[0]
        if name in self._lines:
            self._report_repeat(name, number, line)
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
            self._reading.error(
                number, "unreadable-line", f"This line cannot be read. Write it as: {syntax.EXAMPLES[letter]}"
            )

    def _continues_quote(self, line: str) -> bool:
        """Systems often write a span's text with the note's line breaks still in it.

        Offsets play no part here, so that a run reads the same whichever way `fit_text` counts the note.
        """
        longer = self._unfinished_quote + squeeze(line)
        self._unfinished_quote = (
            longer if not syntax.TIDY_LINE.fullmatch(line) and longer in self._squeezed_text else ""
        )
        return bool(self._unfinished_quote)

    @cached_property
    def _squeezed_text(self) -> str:
        return squeeze(self._text)

    def _report_repeat(self, name: str, number: int, line: str) -> None:
        first, earlier = self._lines[name]
        if earlier.split() == line.split():
            self._reading.warning(number, "repeated-line", f"This repeats line {first} and is read once. Remove it.")
        else:
            message = f"The id {clip(name)} is already used on line {first}. Give each annotation its own id."
            self._reading.error(number, "conflicting-id", message)

    def _read_span(self, number: int, line: str) -> bool:
        self._reading.check_size(line.count(";"))
        found = syntax.TABBED_SPAN.fullmatch(line)
        # With both tabs there, surplus numbers between them are faulty offsets, not the start of the text.
        if not found and not syntax.SURPLUS_NUMBER.match(line):
            found = syntax.SPACED_SPAN.fullmatch(" ".join(line.split()))
        if not found:
            return False
        name, kind, first, last, more, quote = found.groups()
        fragments = [(int(first), int(last))]
        for fragment in more.split(";")[1:]:
            first, last = fragment.split()
            fragments.append((int(first), int(last)))
        start, end = min(fragments)[0], max([end for _, end in fragments])
        self._check_span(number, fragments, end, quote)
        if quote and len(quote) < end - start:
            self._unfinished_quote = squeeze(quote)
        self.spans[name] = Span(number, self._reading.label("type", kind, number), start, end)
        return True

    def _check_span(self, number: int, fragments: list[tuple[int, int]], end: int, quote: str | None) -> None:
        text, reading = self._text, self._reading
        lengths = [last - first for first, last in fragments]
        if min(lengths) < 0 or max(lengths) == 0:
            message = "This span does not end after its start. Write the start, then the position after its end."
            reading.error(number, "reversed-span", message)
            return
        # Many fragments over the same text would make a quotation far larger than the file.
        quotable = len(fragments) == 1 or sum(lengths) <= 2 * len(text)
        if end > len(text):
            message = f"This span ends at {end:,}, outside the note. Count characters from 0 in this document's text."
            reading.error(number, "span-outside-note", message)
        elif not quote or (quotable and self._is_quoted(fragments, quote)):
            return
        else:
            message = "The text on this line differs from the note at its offsets. The offsets are scored; check them."
            reading.warning(number, "text-differs", message)
        if quote and quotable:
            reading.misplaced(partial(explain_drift, text, fragments, quote))

    def _is_quoted(self, fragments: list[tuple[int, int]], quote: str) -> bool:
        there = quotation(self._text, fragments)
        if same_words(there, quote) or same_words(there.partition("\n")[0], quote):
            return True
        ordered = sorted(fragments)
        return len(fragments) > 1 and (
            same_words(quotation(self._text, ordered), quote)
            or same_words(self._text[ordered[0][0] : ordered[-1][1]], quote)
        )

    def _read_event(self, name: str, number: int, line: str) -> bool:
        self._links += line.count(":")
        self._reading.check_size(self._links)
        if not syntax.EVENT.fullmatch(line):
            return False
        self._events[name] = (number, [target for _, target in syntax.EVENT_LINK.findall(line)])
        return True

    def _read_attribute(self, number: int, line: str) -> bool:
        found = syntax.NUMBERED_ATTRIBUTE.fullmatch(line) or syntax.ATTRIBUTE.fullmatch(line)
        if found and found[4]:
            self._attributes.append((number, found[2], found[3], found[4]))
        return bool(found)

    def _read_relation(self, number: int, line: str) -> bool:
        found = syntax.RELATION.fullmatch(" ".join(line.split()))
        if found:
            self._relations.append((number, found.groups()[1:]))
        return bool(found)

    def _attach_values(self) -> None:
        givers: dict[str, tuple[int, str]] = {}
        for number, attribute, target, word in self._attributes:
            span = self.spans.get(target)
            if span is None:
                self._check_defined(target, number)
                continue
            value = self._reading.label("value", word, number)
            if span.value is None:
                span.value = value
                givers[target] = (number, attribute)
            elif span.value != value:
                first, earlier = givers[target]
                message = f"{clip(target)} already has a value from line {first}."
                if earlier.lower() == attribute.lower():
                    self._reading.error(number, "conflicting-value", f"{message} Keep one of the two.")
                else:
                    self._reading.warning(number, "second-value", f"{message} Only that one is read; put it first.")

    def _link_events(self) -> list[Event]:
        events = []
        for number, targets in self._events.values():
            try:
                events.append(Event(number, list(map(self.spans.__getitem__, targets))))
            except KeyError:
                if targets[0] in self._events:
                    self._reading.error(number, "dangling-id", "A trigger must be a span. Name a T line first.")
                spans = [span for target in targets if (span := self._resolve(target, number))]
                if len(spans) == len(targets):
                    events.append(Event(number, spans))
        return events

    def _link_relations(self) -> list[Relation]:
        relations = []
        for number, (kind, first_role, first, second_role, second) in self._relations:
            one, other = self._resolve(first, number), self._resolve(second, number)
            if one and other:
                relations.append(Relation(number, kind, (first_role, second_role), (one, other)))
        return relations

    def _resolve(self, target: str, number: int) -> Span | None:
        """The span that an id stands for, which for an event is its trigger."""
        if target in self._events:
            return self.spans.get(self._events[target][1][0])
        if target[0] not in "TE":
            self._reading.error(number, "dangling-id", f"{clip(target)} is not a span or an event. Name a T or E line.")
        else:
            self._check_defined(target, number)
        return self.spans.get(target)

    def _check_defined(self, target: str, number: int) -> None:
        if target not in self._lines:
            message = f"No line of this file defines {clip(target)}. Add that line, or correct the id."
            self._reading.error(number, "dangling-id", message)
