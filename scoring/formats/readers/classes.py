"""Finds the class that a word means. Spellings are merged only where the gold does not tell them apart.

So `SMOKER` and `1.0` mean the gold's `smoker` and `1`. But if one gold file has both `Co` and `CO`, or both `250` and
`250.0`, these are different classes, and a run must spell them exactly.
"""

import re
import unicodedata
from collections.abc import Iterable

from scoring.reading import Reading
from scoring.text import fold_label
from scoring.wording import clip, listing

#: The category of classes in a vocabulary.
LABEL = "label"

_POINT_ZERO = re.compile(r"(-?\d+)\.0+")
# How pandas writes each whole number in a column that has a gap.
_WHOLE_FLOAT = re.compile(r"-?(0|[1-9]\d*)\.0")


def class_key(word: str) -> str:
    """Return what spellings of one class have in common: no letter case, and no `.0` after a whole number."""
    whole_number = _POINT_ZERO.fullmatch(word)
    return fold_label(whole_number[1] if whole_number else word)


def _name(word: str) -> str:
    """Return a word as it is shown: with underscores for spaces, and accents encoded one way."""
    return unicodedata.normalize("NFC", "_".join(word.split()))


class Classes:
    """Some classes, to look words up among."""

    def __init__(self, classes: Iterable[str] = ()) -> None:
        self._by_key: dict[str, dict[str, str]] = {}
        for label in classes:
            self.add(label)

    def add(self, label: str) -> None:
        self._by_key.setdefault(class_key(label), {})[_name(label)] = label

    def meant_by(self, word: str) -> list[str]:
        """Return the class that is spelt like this, or else all that differ from it only in spelling."""
        alike = self._by_key.get(class_key(word), {})
        if _name(word) in alike:
            return [alike[_name(word)]]
        return sorted(alike.values())


class ClassReader:
    """Turns the words of one file into classes. `words` are all of them, each with its line."""

    def __init__(self, words: Iterable[tuple[str, int]], reading: Reading) -> None:
        self._reading = reading
        self._known = sorted(set(reading.spellings(LABEL).values()))
        self._classes = Classes(self._known)
        self._found: dict[str, str] = {}
        if not reading.is_run and not reading.is_fixed(LABEL):
            self._learn_gold(words)

    def _learn_gold(self, words: Iterable[tuple[str, int]]) -> None:
        """Add the classes that a gold file brings. One that an earlier file spelt otherwise is not new."""
        first_lines: dict[str, int] = {}
        for word, line in words:
            first_lines.setdefault(word, line)
        alike: dict[str, dict[str, int]] = {}
        for word, line in first_lines.items():
            alike.setdefault(class_key(word), {}).setdefault(_name(word), line)
        are_floats = all(_WHOLE_FLOAT.fullmatch(word) for word in first_lines)
        for lines_by_name in alike.values():
            names = sorted(lines_by_name)
            if len(names) > 1:
                cure = "If they are one class, spell them alike, or give one spelling in the option classes."
                message = f"These are different classes: {listing(names)}. {cure}"
                self._reading.tell_organizer(max(lines_by_name.values()), "similar-labels", message)
            elif len(self._classes.meant_by(names[0])) == 1:
                continue
            elif are_floats:
                names = [names[0].removesuffix(".0")]
            for name in names:
                self._classes.add(name)
                self._reading.add_label(LABEL, name)

    def label(self, word: str, line: int) -> str:
        """Return the class that a word means. One that means none, or several, is reported."""
        if word in self._found:
            return self._found[word]
        meant = self._classes.meant_by(word)
        if len(meant) == 1:
            label = meant[0]
        elif self._reading.is_fixed(LABEL):
            message = f"This task has no label “{clip(word)}”. Use one of: {listing(meant or self._known, 20)}."
            self._reading.error(line, "unknown-label", message)
            return word
        elif meant:
            message = f"“{clip(word)}” could be any of {listing(meant)}, so it cannot be correct. Spell it exactly."
            self._reading.warning(line, "unfamiliar-label", message)
            label = _name(word)
        else:
            label = self._reading.label(LABEL, word, line)
            self._classes.add(label)
        self._found[word] = label
        return label
