"""The line:token files of the 2010 i2b2/VA challenge (.con, .ast, .rel), checked against their note."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from scoring.format import Annotation, StandoffFormat
from scoring.reading import Reading
from scoring.text import same_words, straighten_quotes, tidy

CONCEPT_TYPES = ("problem", "treatment", "test")

# A position is one number, line * _LINE_STRIDE + token, so that spans of tokens compare and overlap as spans of
# characters do.
_LINE_STRIDE = 10_000_000

# The text may hold quotes and bars of its own, so a concept ends only where its positions are followed by a field.
_POSITIONS = r'"\s*+(\d{1,7}):(\d{1,6})\s++(\d{1,7}):(\d{1,6})'
_CONCEPT = rf'c\s*+=\s*+"((?>.*?(?={_POSITIONS.replace("(", "(?:")}\s*+(?:\|\||$)))){_POSITIONS}'
_BARS = r"\s*+\|\|\s*+"


def _field(letter: str) -> str:
    """Return the pattern of a field such as `||t="problem"`, with its value as a group."""
    return rf'{_BARS}{letter}\s*+=\s*+"([^"]*+)"'


@cache
def _line_patterns() -> dict[str, re.Pattern[str]]:
    """Return the pattern of a line for each kind of file. They are compiled on first use, since that is slow."""
    return {
        "con": re.compile(_CONCEPT + _field("t"), re.IGNORECASE),
        "ast": re.compile(_CONCEPT + _field("t") + _field("a"), re.IGNORECASE),
        "rel": re.compile(_CONCEPT + _field("r") + _BARS + _CONCEPT, re.IGNORECASE),
    }


_EXAMPLES = {
    "con": 'c="chest pain" 3:0 3:1||t="problem"',
    "ast": 'c="chest pain" 3:0 3:1||t="problem"||a="present"',
    "rel": 'c="aspirin" 3:4 3:4||r="TrAP"||c="chest pain" 3:0 3:1',
}
#: How many fields a concept has: its quoted text, then the line and token of its start and of its end.
CONCEPT_FIELDS = 5

# What to add to a concept's lines, first token and last token to correct it, and the miscount that this undoes.
_SHIFTS = {
    (0, -1, -1): "their tokens are off by one, too high. Count tokens from 0.",
    (0, 1, 1): "their tokens are off by one, too low. Split each line at whitespace and count from 0.",
    (0, 0, -1): "their ends are off by one, too high. The end is the last token itself.",
    (1, 0, 0): "their lines are off by one, too low. Count lines from 1.",
    (-1, 0, 0): "their lines are off by one, too high. The first line is line 1.",
}

#: Where a concept is: its first line and token, then its last line and token.
_Position = tuple[int, int, int, int]


class Note:
    """A note as lines of tokens, to check concepts against. Lines count from 1, and tokens from 0."""

    def __init__(self, text: str, reading: Reading) -> None:
        self._lines = tidy(text).split("\n")
        self._tokens = [line.split() for line in self._lines]
        self._reading = reading

    def concept(self, label: str, fields: tuple[str, ...], number: int) -> Annotation:
        """Return the concept that the first five `fields` describe, and report its faults on line `number`."""
        quote = fields[0]
        first_line, first_token, last_line, last_token = map(int, fields[1:CONCEPT_FIELDS])
        start = first_line * _LINE_STRIDE + first_token
        end = last_line * _LINE_STRIDE + last_token + 1
        if end <= start:
            message = "This span ends before it starts. Write the first token first."
            self._reading.error(number, "reversed-span", message)
        else:
            self._check_position(quote, (first_line, first_token, last_line, last_token), number)
        return Annotation(label, start, end)

    def _check_position(self, quote: str, position: _Position, number: int) -> None:
        """Report a concept that lies outside the note, or quotes other text than is at its position."""
        reading = self._reading
        first_line, _first_token, last_line, last_token = position
        if first_line < 1 or last_line > len(self._lines):
            absent_line = first_line if first_line < 1 else last_line
            message = f"The note has no line {absent_line}. Count this document's lines from 1."
            reading.error(number, "span-outside-note", message)
        elif self._is_at(quote, position) or self._is_at(quote, self._without_empty_token(position)):
            return
        elif last_token >= len(self._tokens[last_line - 1]) + self._empty_tokens(last_line):
            message = f"Line {last_line} of the note has no token {last_token}. It is scored as written; count from 0."
            reading.warning(number, "token-past-line", message)
        elif quote:
            message = "The text on this line differs from the note at its position. The position is scored; check it."
            reading.warning(number, "text-differs", message)
        else:
            return
        reading.misplaced(partial(self._explain_drift, quote, position))

    def _empty_tokens(self, line: int) -> int:
        """Return 1 for an indented line, before which some tools count an empty token 0, and otherwise 0."""
        is_indented = self._lines[line - 1][:1].isspace()
        return int(is_indented)

    def _without_empty_token(self, position: _Position) -> _Position:
        """Return what a position means if it was written by such a tool."""
        first_line, first_token, last_line, last_token = position
        first_token -= self._empty_tokens(first_line)
        last_token -= self._empty_tokens(last_line)
        return first_line, first_token, last_line, last_token

    def _is_at(self, quote: str, position: _Position) -> bool:
        """Whether the note has this position, and the quoted words there."""
        first_line, first_token, last_line, last_token = position
        if first_line < 1 or last_line > len(self._lines):
            return False
        last_line_tokens = self._tokens[last_line - 1]
        if first_token < 0 or not 0 <= last_token < len(last_line_tokens):
            return False
        if first_line == last_line:
            tokens = last_line_tokens[first_token : last_token + 1]
        elif last_line - first_line > len(quote):
            # So short a quotation cannot cover so many lines, and joining them would be slow.
            return False
        else:
            tokens = self._tokens[first_line - 1][first_token:]
            for whole_line in self._tokens[first_line : last_line - 1]:
                tokens += whole_line
            tokens += last_line_tokens[: last_token + 1]
        return same_words(" ".join(tokens).lower(), quote)

    def _explain_drift(self, quote: str, position: _Position) -> Iterator[str]:
        """Yield each miscount under which the position would hold the quoted text."""
        first_line, first_token, last_line, last_token = position
        for (line_shift, first_shift, last_shift), cause in _SHIFTS.items():
            shifted = (
                first_line + line_shift,
                first_token + first_shift,
                last_line + line_shift,
                last_token + last_shift,
            )
            if self._is_at(quote, shifted):
                yield cause


class I2b2Format(StandoffFormat):
    """What the three tasks share: their lines and positions."""

    voting = "annotations"

    def fields(self, content: str, reading: Reading) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Yield the number and the fields of each readable line, and report the others.

        The fields are a concept's five, and then: for .con its type, for .ast its type and its assertion, and for
        .rel the relation and the second concept's five.
        """
        pattern = _line_patterns()[self.run_kind]
        for number, line in reading.lines(straighten_quotes(content)):
            found = pattern.fullmatch(line)
            if found:
                yield number, found.groups()
            else:
                self._report_unreadable(number, line, reading)

    def _report_unreadable(self, number: int, line: str, reading: Reading) -> None:
        cure = f"Write it as: {_EXAMPLES[self.run_kind]}"
        for kind, pattern in _line_patterns().items():
            if pattern.fullmatch(line):
                message = f"This line belongs in a .{kind} file, which is another task's. {cure}"
                reading.error(number, "wrong-task", message)
                return
        reading.error(number, "unreadable-line", f"This line cannot be read. {cure}")

    def fit_text(self, text: str, gold: str) -> str:
        return tidy(text)

    def locator(self, text: str) -> Callable[[Annotation], tuple[int, int]]:
        """Return a function that turns a concept's lines and tokens into character offsets."""
        offsets_by_line = _token_offsets(text)

        def token_at(position: int) -> tuple[int, int]:
            line, token = divmod(position, _LINE_STRIDE)
            offsets = offsets_by_line[line - 1]
            return offsets[min(token, len(offsets) - 1)]

        def locate(concept: Annotation) -> tuple[int, int]:
            start, _ = token_at(concept.start)
            _, end = token_at(concept.end - 1)
            return start, end

        return locate


def _token_offsets(text: str) -> list[list[tuple[int, int]]]:
    """Return, for each line, the start and end of each token, and last an empty one at the line's end.

    A token past the end of its line is shown at that empty one.
    """
    offsets_by_line = []
    line_start = 0
    for line in text.split("\n"):
        offsets = [(line_start + token.start(), line_start + token.end()) for token in re.finditer(r"\S+", line)]
        line_end = line_start + len(line)
        offsets.append((line_end, line_end))
        offsets_by_line.append(offsets)
        line_start = line_end + 1
    return offsets_by_line
