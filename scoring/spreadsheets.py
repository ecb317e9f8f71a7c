"""Keeps users' text from running as a formula when a CSV file is opened in a spreadsheet."""

import re
from typing import TypeVar

Cell = TypeVar("Cell")

_FORMULA_SIGNS = ("=", "+", "-", "@")
_CONTROL_CHARACTERS = ("\t", "\r")
#: A signed number or a lone sign, as classes are often named. No spreadsheet runs these.
_HARMLESS = re.compile(r"[+-]([0-9]+(\.[0-9]+)?)?")


def guard_cell(value: Cell) -> Cell | str:
    """Return the value to write to a CSV cell: text that could start a formula gets an apostrophe in front.

    Leading whitespace is no protection, since a spreadsheet may trim it. Anything but text is returned as it is,
    so a negative number stays a number. So does text such as "-1".
    """
    if not isinstance(value, str) or _HARMLESS.fullmatch(value):
        return value
    if value.lstrip().startswith(_FORMULA_SIGNS) or value.startswith(_CONTROL_CHARACTERS):
        return f"'{value}"
    return value
