"""Reads real numbers as people and spreadsheets write them, with a decimal point or a decimal comma."""

import re
import unicodedata

from scoring.reading import Reading
from scoring.wording import clip

_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_LIKE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_LONGEST = 400
# The squares of larger numbers could not be added up.
_LARGEST = 1e100


class NumberReader:
    """Reads the numbers of one file. Call `finish` after the last."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._has_points = False
        self._has_clear_commas = False
        # The line and the spelling of the first number whose comma could also mark thousands.
        self._doubtful: tuple[int, str] | None = None

    def read(self, word: str, line: int) -> float | None:
        """Return the number that a word is. If it is none, report that and return None."""
        plain = unicodedata.normalize("NFKC", word).replace("\N{MINUS SIGN}", "-")
        if len(plain) > _LONGEST or not _NUMBER.fullmatch(plain):
            message = f"“{clip(word, 20)}” is not a number. Write one like 1234.5, with no unit or mark for thousands."
            self._reading.error(line, "not-a-number", message)
            return None
        number = float(plain.replace(",", "."))
        if abs(number) > _LARGEST:
            self._reading.error(line, "not-a-number", f"{clip(word, 20)} is beyond the limit of ±{_LARGEST:g}.")
            return None
        if "." in plain:
            self._has_points = True
        elif _LIKE_THOUSANDS.fullmatch(plain):
            self._doubtful = self._doubtful or (line, plain)
        elif "," in plain:
            self._has_clear_commas = True
        return number

    def finish(self) -> None:
        """Report a comma that may mark thousands, unless the file's other numbers show that it is decimal."""
        if self._doubtful is None or self._has_clear_commas:
            return
        line, word = self._doubtful
        cure = "If its comma marks thousands, remove it."
        if self._has_points:
            message = f"{word} is unclear, since other numbers have a decimal point. {cure} If not, write a point."
            self._reading.error(line, "unclear-comma", message)
        else:
            self._reading.warning(line, "unclear-comma", f"{word} is read as {word.replace(',', '.')}. {cure}")
