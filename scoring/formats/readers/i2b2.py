"""The line:token files of the 2010 i2b2/VA challenge (.con, .ast, .rel), checked against their note."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from scoring.format import Annotation, StandoffFormat
from scoring.reading import Reading
from scoring.text import same_words, straighten_quotes, tidy

CONCEPT_TYPES = ("problem", "treatment", "test")

# A position is one number, so that spans of tokens compare and overlap as spans of characters do.
_LINE = 10_000_000

# The text may hold quotes and bars of its own, so a concept ends only where its positions are followed by a field.
_POSITIONS = r'"\s*+(\d{1,7}):(\d{1,6})\s++(\d{1,7}):(\d{1,6})'
_CONCEPT = rf'c\s*+=\s*+"((?>.*?(?={_POSITIONS.replace("(", "(?:")}\s*+(?:\|\||$)))){_POSITIONS}'
_BARS = r"\s*+\|\|\s*+"


def _field(letter: str) -> str:
    return rf'{_BARS}{letter}\s*+=\s*+"([^"]*+)"'


_LINES = {
    "con": re.compile(_CONCEPT + _field("t"), re.IGNORECASE),
    "ast": re.compile(_CONCEPT + _field("t") + _field("a"), re.IGNORECASE),
    "rel": re.compile(_CONCEPT + _field("r") + _BARS + _CONCEPT, re.IGNORECASE),
}
_SHAPES = {
    "con": 'c="chest pain" 3:0 3:1||t="problem"',
    "ast": 'c="chest pain" 3:0 3:1||t="problem"||a="present"',
    "rel": 'c="aspirin" 3:4 3:4||r="TrAP"||c="chest pain" 3:0 3:1',
}
_SHIFTS = {
    (0, -1, -1): "their tokens are off by one, too high. Count tokens from 0.",
    (0, 1, 1): "their tokens are off by one, too low. Split each line at whitespace and count from 0.",
    (0, 0, -1): "their ends are off by one, too high. The end is the last token itself.",
    (1, 0, 0): "their lines are off by one, too low. Count lines from 1.",
    (-1, 0, 0): "their lines are off by one, too high. The first line is line 1.",
}


class Note:
    """A note as lines of tokens."""

    def __init__(self, text: str, reading: Reading) -> None:
        self._lines = tidy(text).split("\n")
        self._tokens = [line.split() for line in self._lines]
        self._reading = reading

    def concept(self, label: str, fields: tuple[str, ...], number: int) -> Annotation:
        """The concept that a quotation and its four numbers describe."""
        quote = fields[0]
        line, first, last_line, last = map(int, fields[1:5])
        concept = Annotation(label, line * _LINE + first, last_line * _LINE + last + 1)
        reading = self._reading
        if concept.end <= concept.start:
            reading.error(number, "reversed-span", "This span ends before it starts. Write the first token first.")
            return concept
        if line < 1 or last_line > len(self._lines):
            message = f"The note has no line {last_line if line else 0}. Count this document's lines from 1."
            reading.error(number, "span-outside-note", message)
        elif self._holds(quote, line, first, last_line, last):
            return concept
        elif last >= len(self._tokens[last_line - 1]) + self._is_indented(last_line):
            message = f"Line {last_line} of the note has no token {last}. It is scored as written; count from 0."
            reading.warning(number, "token-past-line", message)
        elif quote:
            message = "The text on this line differs from the note at its position. The position is scored; check it."
            reading.warning(number, "text-differs", message)
        else:
            return concept
        reading.misplaced(partial(self._explain, quote, line, first, last_line, last))
        return concept

    def _is_indented(self, line: int) -> bool:
        return self._lines[line - 1][:1].isspace()

    def _holds(self, quote: str, line: int, first: int, last_line: int, last: int) -> bool:
        # Some tools count an empty token 0 before leading whitespace.
        return self._is_at(quote, line, first, last_line, last) or self._is_at(
            quote, line, first - self._is_indented(line), last_line, last - self._is_indented(last_line)
        )

    def _is_at(self, quote: str, line: int, first: int, last_line: int, last: int) -> bool:
        if line < 1 or last_line > len(self._lines) or first < 0 or not 0 <= last < len(self._tokens[last_line - 1]):
            return False
        if line == last_line:
            tokens = self._tokens[line - 1][first : last + 1]
        elif last_line - line > len(quote):
            return False
        else:
            between = [token for tokens in self._tokens[line : last_line - 1] for token in tokens]
            tokens = self._tokens[line - 1][first:] + between + self._tokens[last_line - 1][: last + 1]
        return same_words(" ".join(tokens).lower(), quote)

    def _explain(self, quote: str, line: int, first: int, last_line: int, last: int) -> Iterator[str]:
        for (down, at_first, at_last), cause in _SHIFTS.items():
            if self._is_at(quote, line + down, first + at_first, last_line + down, last + at_last):
                yield cause


class I2b2Format(StandoffFormat):
    """What the three tasks share: their lines and positions."""

    def fields(self, content: str, reading: Reading) -> Iterator[tuple[int, tuple[str, ...]]]:
        """The number and fields of each readable line. A concept is five fields: its text and four numbers."""
        for number, line in reading.lines(straighten_quotes(content)):
            if found := _LINES[self.run_kind].fullmatch(line):
                yield number, found.groups()
                continue
            shape = f"Write it as: {_SHAPES[self.run_kind]}"
            if other := next((kind for kind, pattern in _LINES.items() if pattern.fullmatch(line)), None):
                message = f"This line belongs in a .{other} file, which is another task's. {shape}"
                reading.error(number, "wrong-task", message)
            else:
                reading.error(number, "unreadable-line", f"This line cannot be read. {shape}")

    def fit_text(self, text: str, gold: str) -> str:
        return tidy(text)

    def locator(self, text: str) -> Callable[[Annotation], tuple[int, int]]:
        lines = []
        position = 0
        for line in text.split("\n"):
            tokens = [(position + token.start(), position + token.end()) for token in re.finditer(r"\S+", line)]
            position += len(line) + 1
            # A token past the end of its line is shown at that end.
            lines.append([*tokens, (position - 1, position - 1)])

        def token_at(place: int) -> tuple[int, int]:
            line, token = divmod(place, _LINE)
            return lines[line - 1][min(token, len(lines[line - 1]) - 1)]

        return lambda concept: (token_at(concept.start)[0], token_at(concept.end - 1)[1])
