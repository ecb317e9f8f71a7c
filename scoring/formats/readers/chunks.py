"""Reads CoNLL tags, in the schemes BIO, BIOES and BILOU, and joins them into chunks."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scoring.formats.readers.columns import TAG, TokenRow
from scoring.formats.readers.token_alignment import InputToken
from scoring.reading import Reading

#: The label of the bare tags B and I.
UNTYPED = "chunk"

# The letters of BILOU and BMES, as BIOES writes them.
_SAME_PREFIX = {"L": "E", "U": "S", "M": "I"}
# What follows the first of several tags in one cell, as in `B-x,B-y`.
_SECOND_TAG = re.compile(r"[,;|+/ ](?:[BIESLU]-|O$)|,$")


class Tag(NamedTuple):
    """A prefix, which is one of B, I, O, E and S, and a chunk type."""

    prefix: str
    label: str


_OUTSIDE = Tag("O", "")


class Chunk(NamedTuple):
    """A type, and the places of a first and a last token."""

    label: str
    first: int
    last: int


def read_tag(row: TokenRow, column: int, reading: Reading) -> Tag:
    """Return the tag in the column with this index. A faulty one is reported, and read as O."""
    cell = row.columns[column] if column < len(row.columns) else ""
    found = TAG.fullmatch(cell)
    if found is None:
        message = "This line has no tag in the tags' column. Write O, or a prefix and a type, as in B-PER."
        reading.error(row.line, "unreadable-line", message)
        return _OUTSIDE
    letter, chunk_type = found.groups()
    if letter is None:
        return _OUTSIDE
    if _SECOND_TAG.search(cell) or _follows_tag_and_comma(row):
        reading.error(row.line, "several-tags", "This token has several tags. Chunks cannot overlap, so keep one.")
        return _OUTSIDE
    prefix = letter.upper()
    label = reading.label("chunk type", chunk_type or UNTYPED, row.line)
    return Tag(_SAME_PREFIX.get(prefix, prefix), label)


def _follows_tag_and_comma(row: TokenRow) -> bool:
    """Whether the line ends like `B-x, B-y`, which its space has split into two columns."""
    return len(row.columns) > 2 and row.columns[-2].endswith(",") and bool(TAG.fullmatch(row.columns[-2]))


def find_chunks(tags: Sequence[Tag], tokens: Sequence[InputToken], strict: bool) -> list[Chunk]:
    """Return the chunks that the tags mark, as seqeval does.

    If `strict`, a chunk must begin with B or S. In a file that has E or S tags, it must also end with one.
    """
    chunks = list(_all_chunks(tags, tokens))
    if not strict:
        return chunks
    chunks = [chunk for chunk in chunks if tags[chunk.first].prefix in "BS"]
    if any(tag.prefix in "ES" for tag in tags):
        return [chunk for chunk in chunks if tags[chunk.last].prefix in "ES"]
    return chunks


def _all_chunks(tags: Sequence[Tag], tokens: Sequence[InputToken]) -> Iterator[Chunk]:
    """Yield every stretch of tags that continue one another."""
    first = 0
    for place, tag in enumerate(tags):
        following = place + 1
        if following < len(tags) and _continues(tag, tags[following]) and not tokens[following].starts_sentence:
            continue
        if tag.prefix != "O":
            yield Chunk(tag.label, first, place)
        first = following


def _continues(tag: Tag, following: Tag) -> bool:
    return tag.prefix in "BI" and following.prefix in "IE" and tag.label == following.label
