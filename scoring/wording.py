"""Puts names, lists, numbers and sizes into words for messages."""

from collections.abc import Iterable

_SIZE_UNITS = (("GB", 1024**3), ("MB", 1024**2), ("KB", 1024))


def clip(word: str, length: int = 60) -> str:
    """Return a user's word cut to `length` characters, with any that cannot be printed replaced."""
    if len(word) > length:
        word = word[: length - 1] + "…"
    if word.isprintable():
        return word
    return "".join(char if char.isprintable() else "�" for char in word)


def listing(words: Iterable[str], most: int = 10) -> str:
    """Join the first `most` words and count the rest: `a, b, c and 4 more`."""
    all_words = list(words)
    shown = ", ".join(clip(word, 120) for word in all_words[:most])
    left_out = len(all_words) - most
    if left_out > 0:
        return f"{shown} and {left_out:,} more"
    return shown


def pluralize(number: int, noun: str) -> str:
    """Return the number with its noun: `1 file`, `1,200 files`."""
    if number == 1:
        return f"{number:,} {noun}"
    return f"{number:,} {noun}s"


def size_in_words(size: int) -> str:
    """Return a number of bytes in the largest unit that it fills: `1.5 MB`."""
    for unit, unit_bytes in _SIZE_UNITS:
        if size >= unit_bytes:
            return f"{round(size / unit_bytes, 1):g} {unit}"
    return f"{size} bytes"
