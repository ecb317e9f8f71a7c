"""Why a span's offsets miss its text: the usual ways of miscounting."""

from collections.abc import Iterator, Sequence

from scoring.text import BOM, same_words

Fragments = Sequence[tuple[int, int]]

_SHIFTS = {
    (-1, -1): "they are off by one, too high. Count from 0, not from 1.",
    (1, 1): "they are off by one, too low. Add 1 to each start and end.",
    (0, 1): "their ends are off by one, too low. An end is the position after the last character.",
    (0, -1): "their ends are off by one, too high. An end is the position after the last character.",
    (-1, 0): "their starts are off by one, too high. Count from 0, not from 1.",
}


def quotation(text: str, fragments: Fragments) -> str:
    return " ".join([text[start:end] for start, end in fragments])


def explain_drift(text: str, fragments: Fragments, quote: str) -> Iterator[str]:
    """Each miscount under which the offsets would hold the quoted text, the more telling ones first."""

    def fits(counted: str) -> bool:
        return counted != text and same_words(quotation(counted, fragments), quote)

    def fits_units(encoding: str, width: int) -> bool:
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
    for (at_start, at_end), cause in _SHIFTS.items():
        if quotation(text, [(start + at_start, end + at_end) for start, end in fragments]) == quote:
            yield cause
