"""Text for plain pdflatex, and how much room it takes. Whatever a team has typed stays text."""

import unicodedata

from submissions.presenters.results.cells import CROSS, TICK

LONGEST_CELL = 1000
#: The smallest type that a table is set in, in points. All widths here are in points, at this size.
SMALLEST_TYPE = 8

#: Characters that LaTeX would act on, or that plain pdflatex cannot read.
_SYMBOLS = {
    **{character: "\\" + character for character in "&%$#_"},
    "\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}", "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''",
    "`": "{`}", "[": "{[}", "]": "{]}", "*": "{*}", "–": "--", "—": "---", "−": "$-$", "‘": "{`}", "’": "'",
    "“": "``", "”": "''", "≥": r"$\geq$", "×": r"$\times$", "·": r"$\cdot$", "…": r"\dots{}", "ß": r"\ss{}",
    "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}",
    "Ł": r"\L{}", "ı": r"\i{}", TICK: r"\resultstick{}", CROSS: r"$\times$",
}  # fmt: skip
#: For each combining accent, the LaTeX command that sets it.
_ACCENTS = {
    "\N{COMBINING GRAVE ACCENT}": "`",
    "\N{COMBINING ACUTE ACCENT}": "'",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "^",
    "\N{COMBINING TILDE}": "~",
    "\N{COMBINING MACRON}": "=",
    "\N{COMBINING BREVE}": "u",
    "\N{COMBINING DOT ABOVE}": ".",
    "\N{COMBINING DIAERESIS}": '"',
    "\N{COMBINING RING ABOVE}": "r",
    "\N{COMBINING DOUBLE ACUTE ACCENT}": "H",
    "\N{COMBINING CARON}": "v",
    "\N{COMBINING DOT BELOW}": "d",
    "\N{COMBINING CEDILLA}": "c",
}
#: The widths of Computer Modern's characters in ems, rounded up. Times and its like are narrower.
_WIDTHS = {
    **dict.fromkeys("il.,:;'’!|[]", 0.3),
    **dict.fromkeys(" fjI-", 0.39),
    **dict.fromkeys("rst()cez", 0.48),
    **dict.fromkeys("0123456789*/–ago", 0.535),
    **dict.fromkeys("bdhknpquvxy", 0.6),
    **dict.fromkeys("MWm@%—…", 1.1),
}
_USUAL_WIDTH = 0.84
_CODE_POINT_WIDTH = 5.6


def one_line(text: str, longest: int = LONGEST_CELL) -> str:
    """Return the text with single spaces, and cut short with an ellipsis if it is too long."""
    text = unicodedata.normalize("NFC", text)
    text = " ".join(text.split())
    if len(text) > longest:
        return text[:longest] + "…"
    return text


def escape(line: str) -> str:
    """Return a line of text as ASCII that plain pdflatex sets."""
    return "".join(_escape_character(character) for character in line)


def escape_within(line: str, room: float) -> str:
    """Escape a line for a box of this width. A word that is wider may break anywhere."""
    words = []
    for word in line.split(" "):
        if width_of(word) > room:
            words.append(r"\allowbreak{}".join(_escape_character(character) for character in word))
        else:
            words.append(escape(word))
    return " ".join(words)


def width_of(line: str) -> float:
    """Return a width that a line of text does not exceed in the smallest type."""
    ems = 0.0
    for character in line:
        if character in _WIDTHS:
            ems += _WIDTHS[character]
        elif _escape_character(character).startswith("{[U+"):
            ems += _CODE_POINT_WIDTH
        else:
            ems += _USUAL_WIDTH
    return ems * SMALLEST_TYPE


def count_lines(line: str, room: float) -> int:
    """Return on how many lines a text is set in a box of this width."""
    lines = 1
    used = 0.0
    space = width_of(" ")
    for word in line.split(" "):
        width = width_of(word)
        if used and used + width > room:
            lines += 1
            used = 0
        if width > room:
            lines += int(width // room)
            width %= room
        used += width + space
    return lines


def _escape_character(character: str) -> str:
    """Return the LaTeX for a character. One that the standard fonts lack is given by its code point."""
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if character.isascii() and character.isprintable():
        return character
    decomposed = unicodedata.normalize("NFD", character)
    letter = decomposed[0]
    accent = decomposed[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return f"{{[U+{ord(character):04X}]}}"
