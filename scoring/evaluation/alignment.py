"""One document with its gold and predicted annotations, each marked by the matching that scored it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from scoring.format import Annotation, Format
from scoring.inputs.corpus import Document
from scoring.matching import match_equal

Status = Literal["correct", "missed", "spurious"]


@dataclass(frozen=True)
class Mark:
    """An annotation with its status, at code-point offsets with the end exclusive.

    A label for a whole document has 0 for both offsets. Ids start with g for gold and p for predicted.
    """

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
    """A document's text, with the gold and the predicted marks in the order of their offsets."""

    document: str
    dataset: str
    text: str
    gold: list[Mark]
    predicted: list[Mark]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def align(format: Format, document: Document, predicted: Sequence[Annotation]) -> Alignment:
    """Match a document's gold with the predictions under the primary criterion, and mark both sides."""
    marker = _Marker(format, document, predicted)
    gold_marks = marker.mark_side(document.gold, "g", unmatched="missed")
    predicted_marks = marker.mark_side(predicted, "p", unmatched="spurious")
    return Alignment(document.name, document.dataset, document.text, gold_marks, predicted_marks)


class _Marker:
    """Turns the annotations of one document into marks."""

    def __init__(self, format: Format, document: Document, predicted: Sequence[Annotation]) -> None:
        # The id of each annotation that is scored, and of the partner of each that was matched.
        self._ids: dict[Annotation, str] = {}
        self._partners: dict[Annotation, str] = {}
        for prefix, annotations in (("g", document.gold), ("p", predicted)):
            for number, item in enumerate(format.counted(annotations), 1):
                self._ids[item] = f"{prefix}{number}"
        # Answers that are not matched are marked correct if they read the same.
        match = format.criteria[0].match if format.criteria else match_equal
        for gold_item, prediction in match(document.gold, predicted):
            self._partners[gold_item] = self._ids[prediction]
            self._partners[prediction] = self._ids[gold_item]
        self._locate = format.locator(document.text)

    def mark_side(self, annotations: Sequence[Annotation], prefix: str, unmatched: Status) -> list[Mark]:
        """Return the marks of the gold or of the predictions. `unmatched` is the status of those with no partner."""
        marks = self._mark_all(annotations, prefix, unmatched, unmatched)
        return sorted(marks, key=lambda mark: (mark.start, mark.end))

    def _mark_all(
        self, items: Sequence[Annotation], parent_id: str, parent_status: Status, unmatched: Status
    ) -> list[Mark]:
        """Mark these items and their arguments. One that is not scored takes its status and id from its parent."""
        marks = []
        for number, item in enumerate(items, 1):
            is_scored = item in self._ids
            if not is_scored:
                status = parent_status
            elif item in self._partners:
                status = "correct"
            else:
                status = unmatched
            mark_id = self._ids.get(item, f"{parent_id}.{number}")
            arguments = self._mark_all(item.arguments, mark_id, status, unmatched)
            start, end = self._locate(item)
            marks.append(Mark(mark_id, item.label, start, end, status, self._partners.get(item), is_scored, arguments))
        return marks
