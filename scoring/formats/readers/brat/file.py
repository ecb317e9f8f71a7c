"""Links the lines of a BRAT standoff file (.ann) into spans with their values, events and relations."""

from collections.abc import Mapping
from dataclasses import dataclass

from scoring.formats.readers.brat.details import Details, Scored
from scoring.formats.readers.brat.lines import BratLines, Span
from scoring.reading import Reading
from scoring.text import fold_label
from scoring.wording import clip

#: Stands between the values of a span that has several attributes.
VALUE_SEPARATOR = " + "

_SPANS_ALONE = Scored(fragments=False, attributes=None, codes=False, subtypes=False)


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


class BratFile(BratLines):
    """The `spans`, `events` and `relations` of one file, in its order. Faulty lines are reported and left out.

    A line may name an id that is defined further down, so all lines are read first, and linked afterwards.
    """

    def __init__(
        self,
        content: str,
        text: str,
        reading: Reading,
        scored: Scored = _SPANS_ALONE,
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(content, text, reading, scored, aliases or {})
        # By id: what `Entity.details` holds, for the events that have any.
        self._event_details: dict[str, tuple[tuple[str, str], ...]] = {}
        self._attach_values()
        self._attach_details()
        self.events = self._link_events()
        self.relations = self._link_relations()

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
        if target not in self._line_numbers:
            message = f"No line of this file defines {clip(target)}. Add that line, or correct the id."
            self._reading.error(number, "dangling-id", message)
