"""Events with arguments in BRAT standoff, scored as in the 2022 n2c2 task on social determinants of health."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import attrgetter

from scoring.format import Annotation, Breakdown, Criterion, Pairs, Sample, Units
from scoring.formats.readers.brat import SCHEME, BratFile, BratFormat, Event
from scoring.formats.readers.brat.scheme import Scheme
from scoring.matching import match_equal, match_first_overlap, match_nearest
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
# For each value of the option `trigger`: the matching, and what two triggers must share to be matched.
_TRIGGER_MATCHINGS = {
    "overlap": (match_first_overlap, attrgetter("type")),
    "exact": (match_equal, attrgetter("type", "start", "end")),
    "min_dist": (match_nearest, attrgetter("type")),
}


@dataclass(slots=True, eq=False)
class EventItem(Annotation):
    """A trigger or an argument, as one event uses it. A trigger stands for its event, and holds the arguments.

    Its label is `event/argument/subtype`, such as `Tobacco/StatusTime/past` or `Tobacco/Trigger/N/A`. `type` and
    `value` are those of its own span.
    """

    arguments: Sequence["EventItem"] = ()
    type: str = ""
    value: str | None = None


class BratEvents(BratFormat):
    name = "brat-events"
    title = "Events in BRAT standoff"
    accepts = (
        Option("trigger", "how triggers match", "overlap", tuple(_TRIGGER_MATCHINGS), ("score_trig",)),
        Option("span", "how span-only arguments match", "exact", ("exact", "overlap"), ("score_span",)),
        Option("labeled", "how labelled arguments match", "label", ("label", "exact", "overlap"), ("score_labeled",)),
        Option("labeled-arguments", "the labelled argument types (default: those that carry a value)", ()),
        SCHEME,
    )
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

Each trigger and each argument counts once. An argument can be correct only if its trigger is.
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

    # The argument types that are matched by their value. The others are span-only. `use_gold` sets them.
    _labelled_types: frozenset[str] = frozenset()

    def read(self, content: str, text: str, reading: Reading) -> list[EventItem]:
        events = []
        for event in BratFile(content, text, reading).events:
            if self.scheme:
                _check_event(event, self.scheme, reading)
            trigger, *argument_spans = event.spans
            event_type = trigger.type
            arguments = []
            for span in argument_spans:
                label = _join_label(event_type, span.type, span.value)
                arguments.append(EventItem(label, span.start, span.end, (), span.type, span.value))
            label = _join_label(event_type, TRIGGER, trigger.value)
            events.append(EventItem(label, trigger.start, trigger.end, arguments, event_type, trigger.value))
        return events

    def use_gold(self, documents: Iterable[Sequence[Annotation]]) -> None:
        """Decide which argument types are labelled: by the option, or else the scheme, or else the gold's values."""
        arguments = _arguments_in(documents)
        if self.options["labeled-arguments"]:
            self._labelled_types = self._named_labelled_types(arguments)
        elif self.scheme and self.scheme.values:
            self._labelled_types = frozenset(self.scheme.values)
        else:
            self._labelled_types = frozenset(item.type for item in arguments if item.value)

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
        return [Criterion("events", self._match)]

    def _match(self, gold: Sequence[EventItem], predicted: Sequence[EventItem]) -> Pairs:
        """Pair the triggers, and then the arguments within each pair of events."""
        match_triggers, key = _TRIGGER_MATCHINGS[self.options["trigger"]]
        event_pairs = match_triggers(gold, predicted, key)
        pairs = list(event_pairs)
        for gold_event, predicted_event in event_pairs:
            pairs += self._match_arguments(gold_event.arguments, predicted_event.arguments)
        return pairs

    def _match_arguments(
        self, gold: Sequence[EventItem], predicted: Sequence[EventItem]
    ) -> list[tuple[EventItem, EventItem]]:
        key = self._argument_key
        if "overlap" not in (self.options["span"], self.options["labeled"]):
            return match_equal(gold, predicted, key)
        # An argument's type decides its rule and is part of its key, so the two matchings never take one prediction.
        by_overlap = [item for item in gold if self._rule(item) == "overlap"]
        by_key_alone = [item for item in gold if self._rule(item) != "overlap"]
        return match_first_overlap(by_overlap, predicted, key) + match_equal(by_key_alone, predicted, key)

    def _rule(self, argument: EventItem) -> str:
        """Return how an argument is matched: exact, overlap or label."""
        if argument.type in self._labelled_types:
            return self.options["labeled"]
        return self.options["span"]

    def _argument_key(self, argument: EventItem) -> Hashable:
        """Return what two arguments must share to match: the type, a labelled one's value, and if exact the span."""
        # This repeats `_rule`, since it is called for every argument.
        if argument.type in self._labelled_types:
            rule = self.options["labeled"]
            value = argument.value
        else:
            rule = self.options["span"]
            value = None
        if rule == "exact":
            return argument.type, value, argument.start, argument.end
        return argument.type, value

    def facets(self, label: str) -> dict[str, str]:
        event, argument, subtype = label.split("/", 2)
        event = event.replace(_ESCAPED_SLASH, "/")
        argument = argument.replace(_ESCAPED_SLASH, "/")
        if argument == TRIGGER:
            role = "trigger"
        elif argument in self._labelled_types:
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
            if values:
                warn("missing-value", f"No A line gives this event's {span.type} argument a value.")
        elif span.value not in values or (trigger.type, span.value) in scheme.forbidden_values:
            warn("misplaced-value", f"The {span.type} of {trigger.type} events cannot be “{clip(span.value)}”.")
