"""Pairs predicted events with gold ones: first their triggers, then the arguments within each pair."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

from scoring.format import Pairs
from scoring.formats.span_options import Entity, same_fragments
from scoring.matching import Key, match_equal, match_first_overlap, match_nearest


def _anything(_item: Entity) -> None:
    """The key under which any two items may be matched."""


#: For each value of the option `trigger`: the matching, and what two triggers must share, typed and untyped.
TRIGGER_MATCHINGS: dict[str, tuple[Callable[..., Any], Key[Any], Key[Any]]] = {
    "overlap": (match_first_overlap, attrgetter("type", "details"), _anything),
    "exact": (match_equal, attrgetter("type", "details", "start", "end", "fragments"), same_fragments),
    "min_dist": (match_nearest, attrgetter("type", "details"), _anything),
}


@dataclass(slots=True, eq=False)
class EventItem(Entity):
    """A trigger or an argument, as one event uses it. A trigger stands for its event, and holds the arguments.

    Its label is `event/argument/subtype`, such as `Tobacco/StatusTime/past` or `Tobacco/Trigger/N/A`. `type` and
    `value` are those of its own span.
    """

    arguments: Sequence["EventItem"] = ()
    type: str = ""
    value: str | None = None


_Items = Sequence[EventItem]
_ItemPairs = list[tuple[EventItem, EventItem]]


class _TypedMatch(NamedTuple):
    """One document's events, matched with their types."""

    gold: _Items
    predicted: _Items
    event_pairs: _ItemPairs
    argument_pairs: _ItemPairs
    #: The pairs of events in which both sides have arguments left.
    unfinished: _ItemPairs


class EventMatcher:
    """Matches events under a task's options.

    Arguments of the `labelled` types are matched by their value. But one that has none is matched as a span-only
    argument if its type is also among the `optional` ones.
    """

    def __init__(
        self, options: Mapping[str, str], labelled: Collection[str] = (), optional: Collection[str] = ()
    ) -> None:
        self.labelled = frozenset(labelled)
        self._optional = frozenset(optional)
        self._match_triggers, self._trigger_key, self._untyped_key = TRIGGER_MATCHINGS[options["trigger"]]
        self._span_rule = options["span"]
        self._labelled_rule = options["labeled"]
        self._uses_overlap = "overlap" in (self._span_rule, self._labelled_rule)
        # Both criteria start from the same work. Threads may replace it, so it is used only for its own arguments.
        self._latest: _TypedMatch | None = None

    def match(self, gold: _Items, predicted: _Items) -> Pairs:
        """Return the pairs of triggers, and then those of arguments."""
        typed = self._match_typed(gold, predicted)
        self._latest = typed
        return typed.event_pairs + typed.argument_pairs

    def match_untyped(self, gold: _Items, predicted: _Items) -> Pairs:
        """Return the pairs of `match`, and those of the rest whose spans fit whatever their types and values."""
        typed = self._latest
        if typed is None or typed.gold is not gold or typed.predicted is not predicted:
            typed = self._match_typed(gold, predicted)
        pairs = typed.event_pairs + typed.argument_pairs
        unfinished = typed.unfinished
        if len(typed.event_pairs) < min(len(gold), len(predicted)):
            other_events = self._match_triggers(*_unmatched(gold, predicted, typed.event_pairs), self._untyped_key)
            argument_pairs, also_unfinished = self._match_arguments(other_events)
            pairs += other_events + argument_pairs
            unfinished = unfinished + also_unfinished
        if unfinished:
            pairs += self._match_by_span(unfinished, dict(pairs))
        return pairs

    def _match_by_span(self, event_pairs: _ItemPairs, partners: dict[EventItem, EventItem]) -> _ItemPairs:
        """Pair the arguments of these events that have no partner yet, by their spans alone."""
        pairs = []
        taken = set(partners.values())
        for gold_event, predicted_event in event_pairs:
            missed = [item for item in gold_event.arguments if item not in partners]
            spurious = [item for item in predicted_event.arguments if item not in taken]
            if self._span_rule == "exact":
                pairs += match_equal(missed, spurious, same_fragments)
            else:
                pairs += match_first_overlap(missed, spurious, _anything)
        return pairs

    def _match_typed(self, gold: _Items, predicted: _Items) -> _TypedMatch:
        event_pairs = self._match_triggers(gold, predicted, self._trigger_key)
        return _TypedMatch(gold, predicted, event_pairs, *self._match_arguments(event_pairs))

    def _match_arguments(self, event_pairs: _ItemPairs) -> tuple[_ItemPairs, _ItemPairs]:
        """Return the pairs of these events' arguments, and the pairs of events with some left on both sides."""
        pairs = []
        unfinished = []
        match = self._match_by_rule if self._uses_overlap else match_equal
        key = self._argument_key
        for gold_event, predicted_event in event_pairs:
            gold = gold_event.arguments
            predicted = predicted_event.arguments
            found = match(gold, predicted, key)
            pairs += found
            if len(found) < len(gold) and len(found) < len(predicted):
                unfinished.append((gold_event, predicted_event))
        return pairs, unfinished

    def _match_by_rule(self, gold: _Items, predicted: _Items, key: Key[EventItem]) -> _ItemPairs:
        # What decides an argument's rule is part of its key, so the two matchings never take one prediction.
        by_overlap = [item for item in gold if self._rule(item) == "overlap"]
        by_key_alone = [item for item in gold if self._rule(item) != "overlap"]
        return match_first_overlap(by_overlap, predicted, key) + match_equal(by_key_alone, predicted, key)

    def _rule(self, argument: EventItem) -> str:
        """Return how an argument is matched: exact, overlap or label."""
        if argument.type in self.labelled and (argument.value or argument.type not in self._optional):
            return self._labelled_rule
        return self._span_rule

    def _argument_key(self, argument: EventItem) -> Hashable:
        """Return what two arguments must share to match: the type, a labelled one's value, and if exact the span."""
        # This repeats `_rule`, since it is called for every argument.
        if argument.type in self.labelled and (argument.value or argument.type not in self._optional):
            rule = self._labelled_rule
            value = argument.value
        else:
            rule = self._span_rule
            value = None
        if rule == "exact":
            return argument.type, value, argument.details, argument.start, argument.end, argument.fragments
        return argument.type, value, argument.details


def _unmatched(gold: _Items, predicted: _Items, pairs: _ItemPairs) -> tuple[_Items, _Items]:
    """Return the gold and the predicted items that are in no pair."""
    partners = dict(pairs)
    taken = set(partners.values())
    return [item for item in gold if item not in partners], [item for item in predicted if item not in taken]
