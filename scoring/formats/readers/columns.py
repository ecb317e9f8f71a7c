"""CoNLL columns: a token on each line, perhaps with a tag, and a blank line between sentences."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

#: The token that starts a document.
DOCSTART = "-DOCSTART-"
#: Stands for a space in a token, since in a document's text spaces separate tokens.
SPACE = "\N{NO-BREAK SPACE}"
#: How many lines are looked at to recognize a file and its columns.
SAMPLED_LINES = 500

#: O, or a prefix and a type as groups.
TAG = re.compile(r"O|([BIESLU]|M(?=-))(?:[-_](.+))?", re.IGNORECASE)
# A comment such as `# sent_id = 7`.
_SETTING = re.compile(r"# \S+ =")
# A first line such as `token label`.
_HEADING = re.compile(r"(token|word)s?\s(.*\s)?(tag|label|ner|prediction)s?", re.IGNORECASE)
# A line with more than spaces and tabs. Other whitespace, such as U+3000, may be a token.
_FILLED_LINE = re.compile(r"^[ \t]*+[^\n]++", re.MULTILINE)


class TokenRow(NamedTuple):
    """One line with a token. `token` is the first of its `columns`."""

    line: int
    token: str
    columns: list[str]
    starts_sentence: bool


def token_rows(content: str) -> Iterator[TokenRow]:
    """Yield the lines that hold a token or -DOCSTART-, leaving out comments and a row of headings."""
    width = _usual_width(content)
    previous_number = None
    starts_sentence = True
    for number, line in _filled_lines(content):
        stripped = line.strip()
        if not stripped and width > 1:
            continue
        is_heading = previous_number is None and _HEADING.fullmatch(stripped[:200])
        if previous_number is not None and number > previous_number + 1:
            starts_sentence = True
        previous_number = number
        columns = _split_columns(stripped)
        if is_heading or (stripped.startswith("# ") and _is_comment(stripped, columns, width)):
            continue
        if line[0].isspace() and len(columns) == width - 1:
            # The whitespace is not indentation, but the token.
            columns.insert(0, line.replace("\t", " ").split(" ")[0] or SPACE)
        elif not columns:
            continue
        if columns[0].upper() == DOCSTART:
            columns[0] = DOCSTART
        yield TokenRow(number, columns[0], columns, starts_sentence)
        starts_sentence = False


def sample_rows(content: str) -> list[TokenRow]:
    """Return the first rows that hold tokens."""
    return [row for row in islice(token_rows(content), SAMPLED_LINES) if row.token != DOCSTART]


def tag_columns(rows: Sequence[TokenRow]) -> list[int]:
    """Return the index of each column after the first in which at least half of these rows have a tag."""
    tags: Counter[int] = Counter()
    for row in rows:
        for index, cell in enumerate(row.columns[1:], 1):
            # A letter alone is too often something else, such as a part of speech.
            if TAG.fullmatch(cell) and (cell == "O" or len(cell) > 1):
                tags[index] += 1
    return sorted(index for index, times in tags.items() if 2 * times >= len(rows))


def _filled_lines(content: str) -> Iterator[tuple[int, str]]:
    """Yield the number and text of each line with more than spaces and tabs. Blank lines cost no memory."""
    number = 1
    position = 0
    for found in _FILLED_LINE.finditer(content):
        number += content.count("\n", position, found.start())
        position = found.end()
        yield number, found[0]


def _usual_width(content: str) -> int:
    """Return how many columns most of the first lines have. A line that starts with whitespace may lack one."""
    lines = [line for _number, line in islice(_filled_lines(content), SAMPLED_LINES) if line.strip()]
    unindented = [line for line in lines if not line[0].isspace()]
    widths = Counter(len(_split_columns(line.strip())) for line in unindented or lines)
    return max(widths, key=widths.__getitem__, default=1)


def _split_columns(line: str) -> list[str]:
    """Split a stripped line at its tabs, or at its spaces if it has no tab."""
    if "\t" not in line:
        return [column for column in line.split(" ") if column]
    columns = [column.strip() for column in line.split("\t") if column.strip()]
    columns[0] = columns[0].replace(" ", SPACE)
    return columns


def _is_comment(line: str, columns: list[str], width: int) -> bool:
    """Whether a line that starts with `# ` is a comment, and not the token # with its tag."""
    if _SETTING.match(line):
        return True
    if TAG.fullmatch(columns[-1]):
        return False
    has_tag_within = any(cell == "O" or cell[:2] in ("B-", "I-") for cell in columns)
    return not (has_tag_within and len(columns) == width)
