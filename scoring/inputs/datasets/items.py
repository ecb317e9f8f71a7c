"""Names the answers that a dataset holds, and says which of them a release carries and a task counts.

An item is a kind of file, such as `con`, or a part of one: `ann:entities`, `ann:relations`, `ann:events`, or
`column:NAME` of a table. Declared answers that no format reads are the item `file`.
"""

import re
import zlib
from collections.abc import Collection, Iterable

from scoring.format import Format
from scoring.formats.readers.table import TableFormat
from scoring.formats.readers.table.columns import plain_heading
from scoring.text import fold_label, tidy

#: The kind that releases every answer. With `:COLUMN` after it, it releases one column.
ANSWERS = "answers"
#: The kind that releases only the T lines of BRAT files.
ENTITIES = "ann:entities"
BRAT = "ann"
OTHER_FILE = "file"

_COLUMN = "column:"
_EVENTS = "ann:events"
_BRAT_LINES = {
    ENTITIES: re.compile(r"^[ \t]*T(?:\d\S*[ \t]|\S*\t).*", re.MULTILINE),
    "ann:relations": re.compile(r"^[ \t]*(?:R(?:\d\S*[ \t]|\S*\t)|\*\s|R\S* .*:).*", re.MULTILINE),
    _EVENTS: re.compile(r"^[ \t]*E(?:\d\S*[ \t]|\S*\t|\S* .*:).*", re.MULTILINE),
}
# Entities are the same answers in whichever syntax a script has converted them to.
_ENTITY_ITEMS = {ENTITIES, "xml", "conll", "con", "ast", "rel"}
# The items that a format counts, where those are not just all of its `answer_kinds`.
_COUNTED = {
    "brat-entities": _ENTITY_ITEMS,
    "xml-entities": _ENTITY_ITEMS,
    "conll": _ENTITY_ITEMS,
    "i2b2-concepts": _ENTITY_ITEMS,
    "brat-relations": {"ann:relations"},
    "brat-events": {_EVENTS},
}
_DECIMAL = re.compile(r"-?\d+\.\d+")


def column_item(name: str) -> str:
    return _COLUMN + plain_heading(name)


def is_column(item: str) -> bool:
    return item.startswith(_COLUMN)


def entity_lines(content: str) -> str:
    """Return the T lines of a BRAT file."""
    return "".join(line + "\n" for line in _BRAT_LINES[ENTITIES].findall(tidy(content)))


def lines_by_item(kind: str, content: str) -> dict[str, list[str]]:
    """Return the lines of a standoff file under each item that its kind may hold."""
    if kind != BRAT:
        return {kind: content.split("\n")}
    return {item: pattern.findall(content) for item, pattern in _BRAT_LINES.items()}


def digest(answers: Iterable[str]) -> str:
    """Return a short hash of a document's answers, whatever their order and spelling."""
    spellings = set()
    for answer in answers:
        if _DECIMAL.fullmatch(answer):
            answer = answer.rstrip("0").removesuffix(".")
        spellings.add(fold_label(answer))
    spellings.discard("")
    joined = "\n".join(sorted(spellings))
    return f"{zlib.crc32(joined.encode()):08x}"


def carried_items(items: Iterable[str], kinds: Collection[str]) -> set[str]:
    """Return those of a dataset's items that a release of these kinds carries."""
    if ANSWERS in kinds:
        return set(items)
    columns = {column_item(kind.partition(":")[2]) for kind in kinds if kind.startswith(f"{ANSWERS}:")}
    return {item for item in items if item in kinds or item in columns or _kind_of_item(item) in kinds}


def counted_items(format: Format, items: Iterable[str]) -> set[str]:
    """Return those of a dataset's items that a task in this format, with its options, counts."""
    items = set(items)
    if not format.measures:
        # Nothing says what an organizer's own scorer reads.
        return items
    if format.name == "brat-events" and _EVENTS in items:
        # The triggers and arguments of those events are T lines.
        return items & {_EVENTS, ENTITIES}
    if format.name in _COUNTED:
        return _COUNTED[format.name].intersection(items)
    if isinstance(format, TableFormat) and format.revealing_columns:
        columns = {item for item in items if is_column(item)}
        revealing = columns.intersection(map(column_item, format.revealing_columns))
        return revealing or columns
    return {item for item in items if item == OTHER_FILE or _kind_of_item(item) in format.answer_kinds}


def _kind_of_item(item: str) -> str:
    if is_column(item):
        return TableFormat.run_kind
    return item.partition(":")[0]
