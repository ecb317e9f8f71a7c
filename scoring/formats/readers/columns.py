"""CoNLL columns: a token on each line, perhaps with a tag last, and a blank line between sentences."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scoring.text import nonblank_lines

#: The token that starts a document.
DOCSTART = "-DOCSTART-"

#: O, or a prefix and a type as groups. Tags of other schemes than BIO match too, so that none is released as text.
TAG = re.compile(r"O|([BIESLU])(?:[-_](.+))?", re.IGNORECASE)
# A comment such as `# sent_id = 7`.
_SETTING = re.compile(r"# \S+ =")
# A first line such as `token label`.
_HEADING = re.compile(r"(token|word)s?\s(.*\s)?(tag|label|ner|prediction)s?", re.IGNORECASE)


class TokenRow(NamedTuple):
    """One line with a token. `token` is the first of its `columns`."""

    line: int
    token: str
    columns: list[str]
    starts_sentence: bool


def token_rows(content: str) -> Iterator[TokenRow]:
    """Yield the lines that hold a token or -DOCSTART-, leaving out comments and a row of headings."""
    previous_number = None
    starts_sentence = True
    for number, line in nonblank_lines(content):
        is_heading = previous_number is None and _HEADING.fullmatch(line[:200])
        if previous_number is not None and number > previous_number + 1:
            starts_sentence = True
        previous_number = number
        columns = _split_columns(line)
        if is_heading or (line.startswith("# ") and _is_comment(line, columns)):
            continue
        if columns[0].upper() == DOCSTART:
            columns[0] = DOCSTART
        yield TokenRow(number, columns[0], columns, starts_sentence)
        starts_sentence = False


def _split_columns(line: str) -> list[str]:
    """Split a line at its tabs, or at its spaces if it has no tab."""
    if "\t" not in line:
        return [column for column in line.split(" ") if column]
    columns = [column.strip() for column in line.split("\t") if column.strip()]
    # In a document's text spaces separate tokens, so one inside a token has to be another character.
    columns[0] = columns[0].replace(" ", "\N{NO-BREAK SPACE}")
    return columns


def _is_comment(line: str, columns: list[str]) -> bool:
    """Whether a line that starts with `# ` is a comment, and not the token # with its tag."""
    return bool(_SETTING.match(line)) or not TAG.fullmatch(columns[-1])
