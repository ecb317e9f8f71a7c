"""Explains why a span's offsets miss its quoted text, by trying the usual ways of miscounting."""

from collections.abc import Iterator, Sequence

from scoring.text import BOM, same_words

#: The start and end of each piece of a span. Most spans have one.
Fragments = Sequence[tuple[int, int]]

# What to add to a span's start and end to correct it, and the miscount that this undoes.
_SHIFTS = {
    (-1, -1): "they are off by one, too high. Count from 0, not from 1.",
    (1, 1): "they are off by one, too low. Add 1 to each start and end.",
    (0, 1): "their ends are off by one, too low. An end is the position after the last character.",
    (0, -1): "their ends are off by one, too high. An end is the position after the last character.",
    (-1, 0): "their starts are off by one, too high. Count from 0, not from 1.",
}


def quotation(text: str, fragments: Fragments) -> str:
    """Return the text at these offsets as BRAT quotes it, with a space between fragments."""
    return " ".join([text[start:end] for start, end in fragments])


def explain_drift(text: str, fragments: Fragments, quote: str) -> Iterator[str]:
    """Yield each miscount under which the offsets would hold the quoted text, the more telling ones first."""

    def fits(variant: str) -> bool:
        """Whether the offsets are right for this other form of the text."""
        return variant != text and same_words(quotation(variant, fragments), quote)

    def fits_units(encoding: str, width: int) -> bool:
        """Whether the offsets are right if they count units of `width` bytes in this encoding."""
        data = text.encode(encoding)
        pieces = [data[start * width : end * width].decode(encoding, "replace") for start, end in fragments]
        return same_words(" ".join(pieces), quote)

    if fits(text.removeprefix(BOM)):
        yield "they leave out the byte order mark that starts the note. Count it as one character."
    if fits_units("utf-16-le", 2):
        yield "they count UTF-16 units, as Java and JavaScript do. Count Unicode code points."
    if fits_units("utf-8", 1):
        yield "they count bytes. Decode the note as UTF-8 and count characters."
    if fits(text.replace("\r\n", "\n")):
        yield 'they count the note\'s CRLF line ends as one character. Count two; in Python, open it with newline="".'
    elif "\r" not in text and fits(text.replace("\n", "\r\n")):
        yield "they count each line end as two characters, CRLF. Read the note with its own line ends."
    for (start_shift, end_shift), cause in _SHIFTS.items():
        shifted = [(start + start_shift, end + end_shift) for start, end in fragments]
        if quotation(text, shifted) == quote:
            yield cause
