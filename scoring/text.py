"""Turns bytes into text however the file was saved, and compares texts and names as people would."""

import codecs
import re
import unicodedata
from collections.abc import Iterator

BOM = "\ufeff"

# UTF-32 comes first, since its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_STRAIGHT_QUOTES = str.maketrans("“”„‟‘’‚‛", "\"\"\"\"''''")
NONBLANK_LINE = re.compile(r"\S[^\n]*")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*+m")
# Soft hyphens, and spaces and joiners of no width.
_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060]")
_LABEL_GAPS = re.compile(r"[\s_]+")


def decode(data: bytes) -> str:
    """Return the text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252. A byte order mark and line ends are kept."""
    head = data[:200]
    if 0 not in head and data.isascii():
        return data.decode()
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    # UTF-16 without a mark shows by its zero bytes: each Latin letter has one, last if it is little-endian.
    if head.count(0) * 4 > len(head):
        if head[1::2].count(0) > head[::2].count(0):
            return data.decode("utf-16-le", "replace")
        return data.decode("utf-16-be", "replace")
    if data.startswith(codecs.BOM_UTF8):
        return data.decode("utf-8", "replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def tidy(text: str) -> str:
    """Return the text with line feeds for line ends, and without byte order marks, NULs and terminal colours."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    return text.replace(BOM, "").replace("\0", "")


def nonblank_lines(content: str) -> Iterator[tuple[int, str]]:
    """Yield the number, from 1, and the stripped text of each line that is not blank.

    The content is searched, not split, so millions of blank lines cost no memory.
    """
    number = 1
    position = 0
    for found in NONBLANK_LINE.finditer(content):
        start, end = found.span()
        number += content.count("\n", position, start)
        position = end
        yield number, found[0].rstrip()


def straighten_quotes(text: str) -> str:
    """Return the text with straight quotation marks in place of curly ones."""
    if text.isascii():
        return text
    return text.translate(_STRAIGHT_QUOTES)


def fold(word: str) -> str:
    """Return the form in which names are compared: without letter case, and with accents encoded one way."""
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFC", word.casefold())


def fold_label(label: str) -> str:
    """Return the form in which labels are compared, so that `With Family.` equals `with_family`.

    Beyond what `fold` does, it evens out full-width letters, a closing full stop, and spaces for underscores.
    """
    plain = unicodedata.normalize("NFKC", label).replace("\N{ZERO WIDTH SPACE}", "").strip()
    if plain != ".":
        plain = plain.removesuffix(".")
    return _LABEL_GAPS.sub("_", fold(plain))


def same_words(one: str, other: str) -> bool:
    """Whether two quotations differ in nothing but case, spacing and the shape of quotes."""
    if one == other:
        return True
    # Spacing cannot explain a far greater length, and a wrong span may cover a whole note.
    shorter, longer = sorted((len(one), len(other)))
    if longer >= 10 * shorter + 500:
        return False
    return squeeze(one) == squeeze(other)


def squeeze(text: str) -> str:
    """Return the form in which quotations are compared: folded, with straight quotes and no whitespace."""
    return "".join(fold(straighten_quotes(text)).split())


def text_hash(text: str) -> str:
    """Return a hash that identifies a text whatever its encoding, byte order mark, line ends and outer whitespace."""
    import hashlib

    normalized = unicodedata.normalize("NFC", tidy(text).strip())
    return hashlib.sha256(normalized.encode()).hexdigest()


def text_identity(text: str) -> str:
    """Return a hash that identifies a text apart from white space, letter case and Unicode form; "" if it is blank."""
    import hashlib

    plain = tidy(text)
    if not plain.isascii():
        # Folding the case can undo a normal form, so it is made again.
        plain = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", plain).casefold())
        plain = _INVISIBLE.sub("", plain)
    plain = "".join(plain.lower().split())
    if not plain:
        return ""
    return hashlib.sha256(plain.encode()).hexdigest()[:32]
