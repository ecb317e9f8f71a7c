"""The attributes and codes of a BRAT file's spans and events, as far as a task's options score them."""

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from scoring.formats.readers.brat import syntax
from scoring.reading import Reading
from scoring.text import fold_label
from scoring.wording import clip

_NOTES = "AnnotatorNotes"
# A task has few attributes, and names them in every file.
_fold_name = lru_cache(maxsize=100)(fold_label)


class Scored(NamedTuple):
    """What a task compares beside types and offsets. `attributes` are folded names; None means there is no choice."""

    fragments: bool
    attributes: Collection[str] | None
    codes: bool
    #: Whether a span's attributes give it a subtype, as in events.
    subtypes: bool


class Details:
    """Collects the names and values that are scored for each id, and tells the organizer of those that are not."""

    def __init__(self, scored: Scored, reading: Reading) -> None:
        self._scored = scored
        self._reading = reading
        # By target id and folded name: the line's number and the value.
        self._attributes: dict[tuple[str, str], tuple[int, str]] = {}
        # By target id: the line's number, and the database and entry of each code.
        self._references: defaultdict[str, list[tuple[int, str, str]]] = defaultdict(list)
        self._notes: defaultdict[str, list[tuple[int, str, str]]] = defaultdict(list)

    def add_attribute(self, number: int, attribute: str, target: str, word: str | None) -> None:
        """Take an attribute of a span or an event. One without a word is a switch that is on."""
        if self._scored.attributes is None:
            return
        name = _fold_name(attribute)
        if name not in self._scored.attributes:
            message = f"The attribute {clip(attribute)} is not scored. To score it, name it in the option attributes."
            self._reading.tell_organizer(number, "unscored-attribute", message)
            return
        value = fold_label(word or "true")
        first_number, first_value = self._attributes.setdefault((target, name), (number, value))
        if first_value != value:
            message = f"{clip(target)} already has a value from line {first_number}. Keep one of the two."
            self._reading.error(number, "conflicting-value", message)

    def add_code(self, number: int, line: str) -> None:
        """Take an N line or an annotator's note. Any other line that starts with # is a comment."""
        is_note = syntax.NOTE_START.match(line)
        if self._scored.attributes is None or not (is_note or line[0] == "N"):
            return
        if not self._scored.codes:
            message = "Codes in N lines and annotator's notes are not scored. To score them, set the option codes."
            self._reading.tell_organizer(number, "unscored-codes", message)
        elif note := syntax.NOTE.fullmatch(line):
            target, code = note.groups()
            if code:
                self._notes[target].append((number, _NOTES, code))
        elif reference := syntax.REFERENCE.match(line):
            target, database, code = reference.groups()
            self._references[target].append((number, database, code))
        else:
            message = f"This line cannot be read. Write it as: {syntax.CODE_EXAMPLES[line[0]]}"
            self._reading.error(number, "unreadable-line", message)

    def by_target(self) -> dict[str, list[tuple[int, str, str]]]:
        """Return the line's number, name and value of each id's details. Notes count only where no N line does."""
        details = defaultdict(list)
        for (target, name), (number, value) in self._attributes.items():
            details[target].append((number, name, value))
        for target, codes in (self._notes | self._references).items():
            for number, database, code in codes:
                source = self._reading.label("source of codes", database, number)
                details[target].append((number, f"code in {source}", code.casefold()))
        return details
