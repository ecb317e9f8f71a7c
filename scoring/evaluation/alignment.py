"""One document with its gold and predicted annotations, each marked by the matching that scored it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from scoring.format import Annotation, Format
from scoring.inputs.corpus import Document

Status = Literal["correct", "missed", "spurious"]


@dataclass(frozen=True)
class Mark:
    """An annotation at code-point offsets, the end exclusive. A label for a whole document has 0 for both."""

    id: str
    label: str
    start: int
    end: int
    status: Status
    #: The id of the mark on the other side that it was matched with.
    partner: str | None
    #: False for the ends of a relation, which only share its status.
    counted: bool
    arguments: list["Mark"]


@dataclass(frozen=True)
class Alignment:
    document: str
    dataset: str
    text: str
    gold: list[Mark]
    predicted: list[Mark]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def align(format: Format, document: Document, predicted: Sequence[Annotation]) -> Alignment:
    sides = {"g": document.gold, "p": predicted}
    ids = {
        item: f"{side}{number}"
        for side, annotations in sides.items()
        for number, item in enumerate(format.counted(annotations), 1)
    }
    pairs = format.criteria[0].match(document.gold, predicted)
    partners = {one: ids[other] for pair in pairs for one, other in (pair, pair[::-1])}
    locate = format.locator(document.text)

    def mark(item: Annotation, name: str, otherwise: Status, unmatched: Status) -> Mark:
        status = otherwise if item not in ids else "correct" if item in partners else unmatched
        name = ids.get(item, name)
        arguments = [mark(each, f"{name}.{at}", status, unmatched) for at, each in enumerate(item.arguments, 1)]
        return Mark(name, item.label, *locate(item), status, partners.get(item), item in ids, arguments)

    def marks(side: str, unmatched: Status) -> list[Mark]:
        marked = [mark(item, f"{side}.{at}", unmatched, unmatched) for at, item in enumerate(sides[side], 1)]
        return sorted(marked, key=lambda each: (each.start, each.end))

    return Alignment(document.name, document.dataset, document.text, marks("g", "missed"), marks("p", "spurious"))
