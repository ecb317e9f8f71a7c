"""Checks that the rows of a CoNLL run line up with the input's tokens, however it spells them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from scoring.formats.readers.columns import TokenRow
from scoring.reading import Reading
from scoring.text import same_words, squeeze
from scoring.wording import pluralize

_TOKEN = re.compile(r"[^ \n]+")
# What is left of a token that a system lost: no letter or digit, or the mark of an unknown word.
_LOST = re.compile(r"[\W_]*+(?:unk\W*+|nan|null|none)?", re.IGNORECASE)
# A run with too few or too many rows is taken to shift where three quarters of this many tokens differ.
_WINDOW = 8


class InputToken(NamedTuple):
    """A token of the input: its document, its offset there, and its number there from 1."""

    text: str
    document: str
    start: int
    number: int
    starts_sentence: bool


def input_tokens(texts: Mapping[str, str]) -> list[InputToken]:
    tokens = []
    for name, text in texts.items():
        for number, token in enumerate(_TOKEN.finditer(text), 1):
            start = token.start()
            starts_sentence = start == 0 or text[start - 1] == "\n"
            tokens.append(InputToken(token[0], name, start, number, starts_sentence))
    return tokens


def check_tokens(rows: Sequence[TokenRow], tokens: Sequence[InputToken], reading: Reading) -> bool:
    """Return whether each row stands for the token in its place. Report a shift, and warn of other spellings."""
    differing = []
    for place, (row, token) in enumerate(zip(rows, tokens, strict=False)):
        if row.token != token.text and not same_words(row.token, token.text):
            differing.append(place)
    if len(rows) == len(tokens):
        shift = _find_moved_tokens(rows, tokens, differing)
    else:
        shift = _find_lasting_shift(differing, min(len(rows), len(tokens)))
    if shift is not None:
        fault = f"This token is not the input's next one, {_describe(tokens[shift])}."
        _report(rows[shift].line, fault, reading)
        return False
    if not _check_length(rows, tokens, reading):
        return False
    if differing:
        message = (
            f"This token is spelt differently from the input's, as {len(differing):,} of "
            f"{pluralize(len(tokens), 'token')} are. The lines are in step, so their tags are scored in order."
        )
        reading.warning(rows[differing[0]].line, "respelled-token", message)
    return True


def check_tags_alone(rows: Sequence[TokenRow], tokens: Sequence[InputToken], reading: Reading) -> bool:
    """Return whether a run without tokens has a tag for each. Only its blank lines can show where it shifts."""
    is_double_spaced = all(row.starts_sentence for row in rows)
    for row, token in zip(rows, tokens, strict=False):
        if row.starts_sentence and not token.starts_sentence and not is_double_spaced:
            fault = f"A sentence starts here, but in the input it goes on with {_describe(token)}."
            _report(row.line, fault, reading)
            return False
    return _check_length(rows, tokens, reading)


def _check_length(rows: Sequence[TokenRow], tokens: Sequence[InputToken], reading: Reading) -> bool:
    if len(rows) < len(tokens):
        last_line = rows[-1].line if rows else None
        _report(last_line, f"The file ends before {_describe(tokens[len(rows)])}.", reading)
    elif len(rows) > len(tokens):
        message = "The input has ended before this line. Remove the rest."
        reading.error(rows[len(tokens)].line, "misaligned-token", message)
    return len(rows) == len(tokens)


def _find_lasting_shift(differing: list[int], length: int) -> int | None:
    """Return the first place from which most tokens differ, passing over those that are only respelled."""
    places = set(differing)
    for place in differing:
        window = range(place, min(place + _WINDOW, length))
        if 4 * len(places.intersection(window)) >= 3 * len(window):
            return place
    return None


def _find_moved_tokens(rows: Sequence[TokenRow], tokens: Sequence[InputToken], differing: list[int]) -> int | None:
    """Return the first place of a stretch whose tokens belong elsewhere, in a run of the right length."""
    replaced = [place for place in differing if not _is_lost_or_quoted(rows[place].token, tokens[place].text)]
    if not replaced:
        return None
    words = [squeeze(token.text) for token in tokens]
    phrases = set(_phrases(words))
    for stretch in _stretches(differing):
        written = [squeeze(rows[place].token) for place in stretch]
        expected = {words[place] for place in stretch}
        displaced = [word for word in written if word in expected and not _LOST.fullmatch(word)]
        if len(stretch) > 1 and 2 * len(displaced) >= len(stretch):
            return stretch[0]
        if len(stretch) > 2 and any(phrase in phrases and len(set(phrase)) > 1 for phrase in _phrases(written)):
            return stretch[0]
    # With most words replaced, this is some other text.
    if len(replaced) > 2 and 2 * len(replaced) > len(tokens):
        return replaced[0]
    return None


def _is_lost_or_quoted(written: str, expected: str) -> bool:
    return bool(_LOST.fullmatch(written)) or same_words(written.strip("\"'"), expected)


def _phrases(words: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Yield every three words in a row."""
    return zip(words, words[1:], words[2:], strict=False)


def _stretches(places: list[int]) -> Iterator[list[int]]:
    """Yield each group of places that follow one another."""
    for _gap, group in groupby(enumerate(places), key=lambda numbered: numbered[1] - numbered[0]):
        yield [place for _position, place in group]


def _describe(token: InputToken) -> str:
    return f"token {token.number} of {token.document}"


def _report(line: int | None, fault: str, reading: Reading) -> None:
    reading.error(line, "misaligned-token", f"{fault} Give one line for every token of the input, in order.")
