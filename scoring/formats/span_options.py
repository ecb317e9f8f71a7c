"""What the formats of entities, events and relations share: their options, and how repeats are treated."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TypeVar

from scoring.format import Annotation, Criterion, Format, Pairs
from scoring.matching import match_equal, match_most_overlaps
from scoring.options import Option
from scoring.reading import Reading

IGNORE_REPEATS = Option(
    "ignore-repeats", "count an annotation once, however often it is given", False, signed_at_default=False
)
FRAGMENTS = Option(
    "fragments", "what counts of a span in fragments", "bounds", ("bounds", "exact"), signed_at_default=False
)
ATTRIBUTES = Option("attributes", "the attributes that must be right too", ())
CODES = Option("codes", "an annotation's codes must be right too", False, signed_at_default=False)


@dataclass(slots=True, eq=False)
class Entity(Annotation):
    """A span, with the line that gave it and whatever else the options compare."""

    line: int = 0
    #: The start and end of each piece, if it has several and the option `fragments` is exact.
    fragments: tuple[tuple[int, int], ...] = ()
    #: The name and value of each attribute and code that is scored, sorted.
    details: tuple[tuple[str, str], ...] = ()


E = TypeVar("E", bound=Entity)

same_entity = attrgetter("label", "start", "end", "fragments", "details")
same_fragments = attrgetter("start", "end", "fragments")
_same_label_and_details = attrgetter("label", "details")


def _match_distinct_spans(gold: Sequence[Entity], predicted: Sequence[Entity]) -> Pairs:
    """Return one pair for each span that both sides mark, however often and with whatever types."""
    unpaired = dict(zip(map(same_fragments, predicted), predicted, strict=True))
    pairs = []
    for entity in gold:
        prediction = unpaired.pop(same_fragments(entity), None)
        if prediction:
            pairs.append((entity, prediction))
    return pairs


ENTITY_CRITERIA = (
    Criterion("exact", lambda gold, predicted: match_equal(gold, predicted, same_entity)),
    Criterion("lenient", lambda gold, predicted: match_most_overlaps(gold, predicted, _same_label_and_details)),
    Criterion("untyped", _match_distinct_spans, by_label=False, distinct=same_fragments),
)


def handle_repeats(items: list[E], key: Callable[[E], Hashable], format: Format, reading: Reading) -> list[E]:
    """Warn of each annotation whose key an earlier one has. Return all, or under `ignore-repeats` the first of each."""
    if len(set(map(key, items))) == len(items):
        return items
    ignores_repeats = format.options[IGNORE_REPEATS.name]
    firsts: dict[Hashable, E] = {}
    for item in items:
        first = firsts.setdefault(key(item), item)
        if first is not item:
            _report_repeat(item.line, first.line, ignores_repeats, reading)
    if ignores_repeats:
        return list(firsts.values())
    return items


def _report_repeat(line: int, first_line: int, is_ignored: bool, reading: Reading) -> None:
    fault = f"This annotation repeats that of line {first_line}"
    if is_ignored:
        message = f"{fault}, and counts once."
    elif reading.is_run:
        message = f"{fault}. Each copy counts as a prediction, so remove it."
    else:
        message = f"{fault}, so a run must give it twice. Remove it, or set the option ignore-repeats."
    if reading.is_run:
        reading.warning(line, "repeated-annotation", message)
    else:
        reading.tell_organizer(line, "repeated-annotation", message)
