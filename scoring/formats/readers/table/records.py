"""Reads a JSON list of objects, JSON Lines, and the rows of a sheet, which arrive as a JSON list on each line."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from scoring.formats.readers.table.delimited import RawRow
from scoring.text import nonblank_lines

#: These stand for the separator of a table in each syntax.
JSON_LIST = "json"
JSON_LINES = "jsonl"
SHEET = "sheet"

#: Joins the members of a JSON list in a cell.
LIST_SEPARATOR = ";"

_STARTS = {
    JSON_LIST: re.compile(r'\s*(?:```\w*\s*)?\[(?=\s*\{\s*")'),
    JSON_LINES: re.compile(r'\s*(?:```\w*\s*)?(?=\{\s*")'),
    SHEET: re.compile(r'(?:\[\]\n)*+\["'),
}
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_END = {JSON_LIST: re.compile(r"\][\s`]*\Z"), JSON_LINES: re.compile(r"[\s`]*\Z")}
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class JsonCell(str):
    """The text of a JSON value that is no string. A release writes the `value` itself."""

    value: Any

    def strip(self, chars: str | None = None, /) -> "JsonCell":
        return self


def json_syntax(content: str) -> str | None:
    """Return which of the JSON syntaxes this is in, if any."""
    for syntax, start in _STARTS.items():
        if start.match(content):
            return syntax
    return None


def keys_of_records(content: str, syntax: str, most_records: int | None) -> list[str]:
    """Return the keys that the first records have, in order."""
    keys: dict[str, Any] = {}
    for _line, record in islice(_records(content, syntax), most_records):
        if isinstance(record, dict):
            keys.update(record)
    return list(keys)


def record_rows(content: str, syntax: str, keys: list[str]) -> Iterator[RawRow]:
    """Yield a row for each object, with a cell for each of the keys."""
    for line, record in _records(content, syntax):
        if isinstance(record, dict):
            yield line, [_cell(record.get(key)) for key in keys]
        else:
            yield line, record


def sheet_rows(content: str) -> Iterator[RawRow]:
    """Yield the rows of a sheet, as `scoring.inputs.workbooks` writes them."""
    for line, text in nonblank_lines(content):
        try:
            cells = json.loads(text)
        except (ValueError, RecursionError):
            cells = None
        if isinstance(cells, list):
            yield line, [_cell(cell) for cell in cells]
        else:
            yield line, "This line is not a JSON list like those before it. Correct it."


def _records(content: str, syntax: str) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Yield the line of each record, and the record or what is wrong with it. Reading stops at broken JSON."""
    # pandas writes NaN for an empty cell.
    decoder = json.JSONDecoder(strict=False, parse_constant=lambda name: None)
    position = _end_of(_STARTS[syntax], content, 0)
    line = 1
    counted_up_to = 0
    while True:
        position = _end_of(_BETWEEN_RECORDS, content, position)
        line += content.count("\n", counted_up_to, position)
        counted_up_to = position
        if _END[syntax].match(content, position):
            return
        try:
            record, position = decoder.raw_decode(content, position)
        except json.JSONDecodeError as error:
            yield line, f"This record is not valid JSON ({error.msg}: line {error.lineno}). Write it with a library."
            return
        except (ValueError, RecursionError):
            yield line, "This record is nested too deeply, or has a number that is too long. Simplify it."
            return
        if isinstance(record, dict):
            yield line, record
        else:
            yield line, 'This is not a JSON object. Write each row like {"id": "1", "label": "yes"}.'


def _end_of(pattern: re.Pattern[str], content: str, position: int) -> int:
    found = pattern.match(content, position)
    return found.end() if found else position


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        # JSON can spell half of a character, which could not be stored or written.
        return value if value.isascii() else _LONE_SURROGATE.sub("\N{REPLACEMENT CHARACTER}", value)
    if isinstance(value, list) and not any(isinstance(member, list | dict) for member in value):
        cell = JsonCell(LIST_SEPARATOR.join(_cell(member) for member in value))
    else:
        cell = JsonCell(_cell(json.dumps(value, ensure_ascii=False)))
    cell.value = value
    return cell
