"""Events with arguments in BRAT standoff, scored as in the 2022 n2c2 task on social determinants of health."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, lru_cache
from operator import attrgetter

from scoring.format import Annotation, Breakdown, Criterion, Sample, Units
from scoring.formats.event_matching import TRIGGER_MATCHINGS, EventItem, EventMatcher
from scoring.formats.readers.brat import BratFormat, Event
from scoring.formats.readers.brat.file import VALUE_SEPARATOR
from scoring.formats.readers.brat.scheme import Scheme
from scoring.formats.span_options import ATTRIBUTES, CODES, handle_repeats, same_entity
from scoring.options import Option
from scoring.problems import UsageError
from scoring.reading import Reading
from scoring.text import fold_label
from scoring.wording import clip, listing

TRIGGER = "Trigger"
NO_SUBTYPE = "N/A"

# Stands for a slash in a type, where slashes separate the parts of a label.
_ESCAPED_SLASH = "\N{DIVISION SLASH}"
_ROLES = ("trigger", "labelled argument", "span-only argument")
_EVENTS = Units("events", "role", "trigger")
_same_start = attrgetter("start")


class BratEvents(BratFormat):
    name = "brat-events"
    title = "Events in BRAT standoff"
    voting = "annotations"
    accepts = (
        Option("trigger", "how triggers match", "overlap", tuple(TRIGGER_MATCHINGS), ("score_trig",)),
        Option("span", "how span-only arguments match", "exact", ("exact", "overlap"), ("score_span",)),
        Option("labeled", "how labelled arguments match", "label", ("label", "exact", "overlap"), ("score_labeled",)),
        Option("labeled-arguments", "the labelled argument types (default: those that carry a value)", ()),
        *BratFormat.accepts,
        ATTRIBUTES,
        CODES,
    )
    has_subtypes = True
    label_columns = ("event", "argument", "subtype")
    breakdowns = (
        Breakdown("role", "Triggers and arguments", ("role",), order=_ROLES),
        Breakdown("event", "By event type", ("event", "role"), units=_EVENTS, order=_ROLES),
        Breakdown("subtype", "By argument subtype", label_columns, only=("role", "labelled argument")),
        Breakdown("density", "By event density", ("event",), units=_EVENTS, density=True),
    )
    guide = """\
Submit one `.ann` file for each note, named like the note. A `T` line is a span: its type, then character offsets
from 0, the end exclusive. An `E` line is an event: its trigger, then its arguments. An `A` line gives a span its
subtype. Tabs separate the columns. For the invented note `Quit smoking in 2019.`:

```
T1\tTobacco 5 12\tsmoking
T2\tStatusTime 0 4\tQuit
T3\tHistory 13 20\tin 2019
E1\tTobacco:T1 Status:T2 History:T3
A1\tStatusTimeVal T2 past
```

Each trigger and each argument counts once. An argument can be correct only if its trigger is. If the task
scores attributes or codes, give them as its training data does. Give each event once.
"""
    sample = Sample(
        gold={
            "note.txt": "Quit smoking in 2019.\n",
            "note.ann": "T1\tTobacco 5 12\tsmoking\nT2\tStatusTime 0 4\tQuit\nT3\tHistory 13 20\tin 2019\n"
            "E1\tTobacco:T1 Status:T2 History:T3\nA1\tStatusTimeVal T2 past\n",
        },
        run={
            "note.ann": "T1\tTobacco 0 12\tQuit smoking\nT2\tStatusTime 0 12\tQuit smoking\nT3\tHistory 16 20\t2019\n"
            "E1\tTobacco:T1 Status:T2 History:T3\nA1\tStatusTimeVal T2 past\n"
        },
        counts=(3, 3, 2),
    )

    @cached_property
    def _matcher(self) -> EventMatcher:
        """A matcher that knows no labelled arguments, until `use_gold` replaces it."""
        return EventMatcher(self.options)

    def read(self, content: str, text: str, reading: Reading) -> list[EventItem]:
        events = []
        for event in self.parse(content, text, reading).events:
            if self.scheme:
                _check_event(event, self.scheme, reading)
            line = event.line
            trigger, *argument_spans = event.spans
            event_type = trigger.type
            arguments = []
            for span in argument_spans:
                label = _join_label(event_type, span.type, span.value)
                arguments.append(
                    EventItem(
                        label, span.start, span.end, (), line, span.fragments, span.details, span.type, span.value
                    )
                )
            label = _join_label(event_type, TRIGGER, trigger.value)
            details = trigger.details
            if event.details:
                details = tuple(sorted({*details, *event.details}))
            events.append(
                EventItem(
                    label,
                    trigger.start,
                    trigger.end,
                    arguments,
                    line,
                    trigger.fragments,
                    details,
                    event_type,
                    trigger.value,
                )
            )
        # Whole events are slow to compare, and most documents have no two that start alike.
        if len(set(map(_same_start, events))) == len(events):
            return events
        return handle_repeats(events, _same_event, self, reading)

    def use_gold(self, documents: Iterable[Sequence[Annotation]]) -> None:
        """Decide which argument types are labelled: by the option, the built-in scheme or the gold's values."""
        arguments = _arguments_in(documents)
        if self.options["labeled-arguments"]:
            self._matcher = EventMatcher(self.options, self._named_labelled_types(arguments))
        elif self.scheme and self.options["scheme"] == "sdoh":
            self._matcher = EventMatcher(self.options, self.scheme.values)
        else:
            self._matcher = EventMatcher(self.options, *self._infer_labelled_types(arguments))

    def _infer_labelled_types(self, gold_arguments: Sequence[EventItem]) -> tuple[set[str], set[str]]:
        """Return the types that carry values, and those among them for which a value is optional."""
        occurrences = Counter(map(attrgetter("type"), gold_arguments))
        with_value = Counter([item.type for item in gold_arguments if item.value])
        labelled = set(with_value)
        optional = {name for name in labelled if 2 * with_value[name] <= occurrences[name]}
        if self.scheme and self.scheme.values:
            # A type that the gold has, but never with a value, is span-only whatever the scheme allows.
            labelled = {name for name in self.scheme.values if with_value[name] or not occurrences[name]}
            optional |= labelled - self.scheme.needing_value
        return labelled, optional

    def _named_labelled_types(self, gold_arguments: Sequence[EventItem]) -> frozenset[str]:
        """Return the types in the option `labeled-arguments` as the task spells them. Raises UsageError on a typo."""
        named = self.options["labeled-arguments"]
        types = self.scheme.types if self.scheme else {item.type for item in gold_arguments}
        spellings = {fold_label(name): name for name in types}
        unknown = [name for name in named if fold_label(name) not in spellings]
        # Without a scheme, a small gold may simply lack some of them.
        if unknown and (self.scheme or len(unknown) == len(named)):
            raise UsageError(
                f"The option labeled-arguments names {listing(unknown)}, which this task does not have. "
                f"Choose from: {listing(sorted(types), 30)}."
            )
        return frozenset(spellings.get(fold_label(name), name) for name in named)

    def counted(self, annotations: Sequence[Annotation]) -> list[Annotation]:
        """Return the triggers and then all their arguments, since each is scored by itself."""
        items = list(annotations)
        for event in annotations:
            items += event.arguments
        return items

    @cached_property
    def criteria(self) -> list[Criterion]:
        return [
            Criterion("events", lambda gold, predicted: self._matcher.match(gold, predicted)),
            Criterion("untyped", lambda gold, predicted: self._matcher.match_untyped(gold, predicted), by_label=False),
        ]

    def facets(self, label: str) -> dict[str, str]:
        event, argument, subtype = label.split("/", 2)
        event = event.replace(_ESCAPED_SLASH, "/")
        argument = argument.replace(_ESCAPED_SLASH, "/")
        if argument == TRIGGER:
            role = "trigger"
        elif argument in self._matcher.labelled:
            role = "labelled argument"
        else:
            role = "span-only argument"
        return {"event": event, "argument": argument, "subtype": subtype, "role": role}


@lru_cache(maxsize=1000)
def _join_label(event: str, argument: str, subtype: str | None) -> str:
    """Return the label `event/argument/subtype`, which `BratEvents.facets` takes apart again."""
    event = event.replace("/", _ESCAPED_SLASH)
    argument = argument.replace("/", _ESCAPED_SLASH)
    return "/".join([event, argument, subtype or NO_SUBTYPE])


def _same_event(event: EventItem) -> Hashable:
    """Return what a repeat of this event shares with it, in whatever order its arguments are."""
    return same_entity(event), *sorted(map(same_entity, event.arguments))


def _arguments_in(documents: Iterable[Sequence[Annotation]]) -> list[EventItem]:
    """Return the arguments of every event in these documents."""
    arguments: list[EventItem] = []
    for events in documents:
        for event in events:
            if isinstance(event, EventItem):
                arguments += event.arguments
    return arguments


def _check_event(event: Event, scheme: Scheme, reading: Reading) -> None:
    """Warn of what the scheme does not foresee. Types and values that it lacks altogether are errors already."""

    def warn(kind: str, fault: str) -> None:
        reading.warning(event.line, kind, f"{fault} It is scored as written; compare it with the task's scheme.")

    trigger, *arguments = event.spans
    allowed = scheme.events.get(trigger.type)
    if allowed is None:
        if trigger.type in scheme.entities:
            warn("misplaced-argument", f"{trigger.type} is not a type of event, but stands first as the trigger.")
        return
    present = {span.type for span in arguments}
    for choices in scheme.required[trigger.type]:
        if present.isdisjoint(choices):
            warn("missing-argument", f"This {trigger.type} event lacks its {' or '.join(sorted(choices))} argument.")
    for span in arguments:
        values = scheme.values.get(span.type, ())
        if span.type not in allowed:
            if span.type in scheme.types:
                warn("misplaced-argument", f"{trigger.type} events take no {span.type} argument.")
        elif span.value is None:
            if span.type in scheme.needing_value:
                warn("missing-value", f"No A line gives this event's {span.type} argument a value.")
        else:
            for value in span.value.split(VALUE_SEPARATOR):
                if value not in values or (trigger.type, value) in scheme.forbidden_values:
                    warn("misplaced-value", f"The {span.type} of {trigger.type} events cannot be “{clip(value)}”.")
