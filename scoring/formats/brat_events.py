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
_SLASH = "\N{DIVISION SLASH}"
_ROLES = ("trigger", "labelled argument", "span-only argument")
_EVENTS = Units("events", "role", "trigger")
_TRIGGER_MATCHINGS = {
    "overlap": (match_first_overlap, attrgetter("type")),
    "exact": (match_equal, attrgetter("type", "start", "end")),
    "min_dist": (match_nearest, attrgetter("type")),
}


@dataclass(slots=True, eq=False)
class Item(Annotation):
    """A trigger or an argument, as one event uses it."""

    arguments: Sequence["Item"] = ()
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

    _labelled: frozenset[str] = frozenset()

    def read(self, content: str, text: str, reading: Reading) -> list[Item]:
        events = []
        for event in BratFile(content, text, reading).events:
            if self.scheme:
                _check_event(event, self.scheme, reading)
            trigger, *spans = event.spans
            kind = trigger.type
            arguments = []
            for span in spans:
                label = _label(kind, span.type, span.value)
                arguments.append(Item(label, span.start, span.end, (), span.type, span.value))
            label = _label(kind, TRIGGER, trigger.value)
            events.append(Item(label, trigger.start, trigger.end, arguments, kind, trigger.value))
        return events

    def use_gold(self, documents: Iterable[Sequence[Annotation]]) -> None:
        arguments = [
            item for events in documents for event in events for item in event.arguments if isinstance(item, Item)
        ]
        types = self.scheme.types if self.scheme else {item.type for item in arguments}
        spelled = {fold_label(name): name for name in types}
        named = self.options["labeled-arguments"]
        unknown = [name for name in named if fold_label(name) not in spelled]
        # Without a scheme, a small gold may simply lack some of them.
        if unknown and (self.scheme or len(unknown) == len(named)):
            raise UsageError(
                f"The option labeled-arguments names {listing(unknown)}, which this task does not have. "
                f"Choose from: {listing(sorted(types), 30)}."
            )
        self._labelled = frozenset(
            [spelled.get(fold_label(name), name) for name in named]
            or (self.scheme and self.scheme.values)
            or [item.type for item in arguments if item.value]
        )

    def counted(self, annotations: Sequence[Annotation]) -> list[Annotation]:
        return [*annotations, *[argument for event in annotations for argument in event.arguments]]

    @cached_property
    def criteria(self) -> list[Criterion]:
        return [Criterion("events", self._match)]

    def _match(self, gold: Sequence[Item], predicted: Sequence[Item]) -> Pairs:
        match, key = _TRIGGER_MATCHINGS[self.options["trigger"]]
        events = match(gold, predicted, key)
        pairs = list(events)
        for wanted, offered in events:
            pairs += self._match_arguments(wanted.arguments, offered.arguments)
        return pairs

    def _match_arguments(self, gold: Sequence[Item], predicted: Sequence[Item]) -> list[tuple[Item, Item]]:
        if "overlap" not in (self.options["span"], self.options["labeled"]):
            return match_equal(gold, predicted, self._argument_key)
        loose = [item for item in gold if self._rule(item) == "overlap"]
        tight = [item for item in gold if self._rule(item) != "overlap"]
        key = self._argument_key
        return match_first_overlap(loose, predicted, key) + match_equal(tight, predicted, key)

    def _rule(self, item: Item) -> str:
        return self.options["labeled" if item.type in self._labelled else "span"]

    def _argument_key(self, item: Item) -> Hashable:
        value, rule = (item.value, "labeled") if item.type in self._labelled else (None, "span")
        return (item.type, value, item.start, item.end) if self.options[rule] == "exact" else (item.type, value)

    def facets(self, label: str) -> dict[str, str]:
        event, argument, subtype = label.split("/", 2)
        event, argument = event.replace(_SLASH, "/"), argument.replace(_SLASH, "/")
        role = "labelled argument" if argument in self._labelled else "span-only argument"
        return {
            "event": event,
            "argument": argument,
            "subtype": subtype,
            "role": "trigger" if argument == TRIGGER else role,
        }


@lru_cache(maxsize=1000)
def _label(event: str, argument: str, subtype: str | None) -> str:
    return "/".join([event.replace("/", _SLASH), argument.replace("/", _SLASH), subtype or NO_SUBTYPE])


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
        elif span.value not in values or (trigger.type, span.value) in scheme.misfits:
            warn("misplaced-value", f"The {span.type} of {trigger.type} events cannot be “{clip(span.value)}”.")
