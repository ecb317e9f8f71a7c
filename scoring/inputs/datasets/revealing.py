"""Finds the documents of a task whose answers a release carries, by their content."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from scoring.format import Format
from scoring.inputs.datasets.agreement import agree_beyond_chance, agree_when_renamed
from scoring.inputs.datasets.documents import DocumentDescription, items_of
from scoring.inputs.datasets.items import OTHER_FILE, carried_items, counted_items, is_column
from scoring.text import fold

#: A scored document, and the carried one that may be the same.
_Pair = tuple[DocumentDescription, DocumentDescription]


class Revealed(NamedTuple):
    """The names of the revealed documents: those with the same text, and those with the same id and answers."""

    by_text: tuple[str, ...]
    by_id: tuple[str, ...]

    @property
    def documents(self) -> tuple[str, ...]:
        return tuple(sorted({*self.by_text, *self.by_id}))


def revealed_documents(
    format: Format,
    scored: Iterable[DocumentDescription],
    carried: Iterable[DocumentDescription],
    kinds: Collection[str],
) -> Revealed:
    """Return the `scored` documents of a task whose answers a release of these kinds of the `carried` ones holds."""
    scored = [document for document in scored if not document.background]
    carried = [document for document in carried if document.answers]
    same_text, same_id = _pair_documents(scored, carried)
    scored_items = items_of(scored)
    counted = counted_items(format, scored_items)
    all_carried = items_of(carried)
    by_text: set[str] = set()
    by_id: set[str] = set()
    for item in carried_items(all_carried, kinds):
        if is_column(item):
            rivals = [other for other in counted if is_column(other)]
            # With one column on each side, nothing says that they mean different things.
            is_counted = item in rivals or (bool(rivals) and len(scored_items) == len(all_carried) == 1)
        else:
            rivals = [item] if item in counted else []
            # Nothing says what answers that no format reads are about, so they may be about any task.
            is_counted = item == OTHER_FILE or item in counted_items(format, all_carried)
        if is_counted or any(_nearly_agree(same_text, rival, item) for rival in rivals):
            by_text.update(one.name for one, other in same_text if item in other.answers)
        if any(_nearly_agree(same_id, rival, item) for rival in rivals):
            by_id.update(one.name for one, other in same_id if item in other.answers)
    return Revealed(tuple(sorted(by_text)), tuple(sorted(by_id - by_text)))


def _pair_documents(
    scored: Sequence[DocumentDescription], carried: Sequence[DocumentDescription]
) -> tuple[list[_Pair], list[_Pair]]:
    """Return the pairs with the same text, and those with the same id of which one has no text."""
    by_identity: dict[str, dict[frozenset[str], DocumentDescription]] = {}
    by_id: dict[str, list[DocumentDescription]] = {}
    for document in carried:
        # Of many copies of a text, one with each set of items is enough.
        by_identity.setdefault(document.identity, {}).setdefault(frozenset(document.answers), document)
        by_id.setdefault(_id_of(document), []).append(document)
    same_text = []
    same_id = []
    for document in scored:
        if document.identity:
            same_text += [(document, other) for other in by_identity.get(document.identity, {}).values()]
        namesakes = by_id.get(_id_of(document), [])
        namesakes = [other for other in namesakes if other.name == document.name] or namesakes
        same_id += [(document, other) for other in namesakes if not (document.identity and other.identity)]
    return same_text, same_id


def _id_of(document: DocumentDescription) -> str:
    """Return a document's id without its file, and without the zeros that a spreadsheet drops."""
    return fold(document.name.rpartition("/")[2]).removesuffix(".txt").lstrip("0")


def _nearly_agree(pairs: Sequence[_Pair], scored_item: str, carried_item: str) -> bool:
    """Whether nearly all the pairs have the same answers, in all or in any one of the carried dataset's files."""
    answers_by_file: dict[str, list[tuple[str, str]]] = {}
    for one, other in pairs:
        if scored_item in one.answers and carried_item in other.answers:
            file = other.name.rpartition("/")[0]
            answers_by_file.setdefault(file, []).append((one.answers[scored_item], other.answers[carried_item]))
    for answers in answers_by_file.values():
        if agree_beyond_chance(answers) or (is_column(carried_item) and agree_when_renamed(answers)):
            return True
    return False
