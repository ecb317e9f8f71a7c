"""Bytes to text, however the file was saved."""

import codecs
import re
import unicodedata
from collections.abc import Iterator

BOM = "\ufeff"

# UTF-32 comes first, since its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_STRAIGHT_QUOTES = str.maketrans("“”„‟‘’‚‛", "\"\"\"\"''''")
_FILLED_LINE = re.compile(r"\S[^\n]*")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*+m")
_LABEL_GAPS = re.compile(r"[\s_]+")


def decode(data: bytes) -> str:
    """Read UTF-8, UTF-16, UTF-32 or Windows-1252. A byte order mark and the line ends are kept."""
    head = data[:200]
    if 0 not in head and data.isascii():
        return data.decode()
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if head.count(0) * 4 > len(head):
        return data.decode("utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be", "replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("utf-8" if data.startswith(codecs.BOM_UTF8) else "cp1252", "replace")


def tidy(text: str) -> str:
    """The text with line feeds for line ends, and without byte order marks, padding NULs and terminal colours."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    return text.replace(BOM, "").replace("\0", "")


def nonblank_lines(content: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped and numbered from 1. Millions of blank lines cost no memory."""
    number, position = 1, 0
    for found in _FILLED_LINE.finditer(content):
        start, end = found.span()
        number += content.count("\n", position, start)
        position = end
        yield number, found[0].rstrip()


def straighten_quotes(text: str) -> str:
    return text if text.isascii() else text.translate(_STRAIGHT_QUOTES)


def fold(word: str) -> str:
    """What is left of a name when letter case and the encoding of accents are set aside."""
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", word.casefold())


def fold_label(label: str) -> str:
    """Also sets aside full-width letters, a closing full stop, and spaces for underscores."""
    plain = unicodedata.normalize("NFKC", label).replace("\N{ZERO WIDTH SPACE}", "").strip()
    return _LABEL_GAPS.sub("_", fold(plain.removesuffix(".") or plain))


def same_words(one: str, other: str) -> bool:
    """Whether two quotations differ in nothing but case, spacing and the shape of quotes."""
    if one == other:
        return True
    # Spacing cannot explain a far greater length, and a wrong span may cover a whole note.
    return max(len(one), len(other)) < 10 * min(len(one), len(other)) + 500 and squeeze(one) == squeeze(other)


def squeeze(text: str) -> str:
    return "".join(fold(straighten_quotes(text)).split())


def text_hash(text: str) -> str:
    """Identifies a text whatever its encoding, byte order mark, line ends and surrounding whitespace."""
    import hashlib

    return hashlib.sha256(unicodedata.normalize("NFC", tidy(text).strip()).encode()).hexdigest()
