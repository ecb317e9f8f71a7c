"""Turns the sheet of an xlsx workbook into text that the table reader takes: a JSON list of cells for each row."""

import datetime
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from scoring.limits import MB
from scoring.problems import FatalProblem
from scoring.wording import listing, size_in_words

MOST_UNPACKED_BYTES = 100 * MB
MOST_CELLS = 2_000_000

_CURE = "Save the sheet as CSV."
# A number format that pads with zeros, as ids often are.
_PADDING_FORMAT = re.compile(r"0{2,30}")


def sheet_text(path: str, data: bytes) -> str:
    """Return the rows of a workbook's one sheet, each on the line of its number. Raises FatalProblem."""
    try:
        _check_size(path, data)
        with warnings.catch_warnings():
            # They are about styles and extensions, which are not read.
            warnings.simplefilter("ignore")
            sheets = _read_sheets(path, data)
    except FatalProblem:
        raise
    except Exception as error:
        # openpyxl passes on whatever its zip and XML parsers raise.
        raise FatalProblem(path, "damaged-archive", f"This workbook is damaged and cannot be read. {_CURE}") from error
    if len(sheets) > 1:
        message = f"This workbook has several sheets with cells: {listing(sheets)}. Keep only the one with the table."
        raise FatalProblem(path, "several-sheets", message)
    return "".join(sheets.values())


def _check_size(path: str, data: bytes) -> None:
    members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    # zipfile cannot bound how far the other methods expand.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise FatalProblem(path, "unsupported-archive", f"This workbook uses a rare kind of compression. {_CURE}")
    if sum(member.file_size for member in members) > MOST_UNPACKED_BYTES:
        message = f"Unpacked, this workbook is larger than the limit of {size_in_words(MOST_UNPACKED_BYTES)}."
        raise FatalProblem(path, "too-large", f"{message} {_CURE}")


def _read_sheets(path: str, data: bytes) -> dict[str, str]:
    """Return the text of each sheet that is not empty, by its title."""
    # It is slow to import. It parses with defusedxml, which refuses XML that expands itself.
    import openpyxl

    workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    sheets = {}
    cells = 0
    for sheet in workbook.worksheets:
        lines = []
        for row in _rows(sheet):
            cells += max(len(row), 1)
            if cells > MOST_CELLS:
                message = f"This workbook has more than the limit of {MOST_CELLS:,} cells."
                raise FatalProblem(path, "too-large", f"{message} {_CURE}")
            while row and not row[-1]:
                row.pop()
            lines.append(json.dumps(row, ensure_ascii=False) + "\n")
        if any(line != "[]\n" for line in lines):
            sheets[sheet.title] = "".join(lines)
    return sheets


def _rows(sheet: Any) -> Iterator[list[str]]:
    # The size that a sheet states may be wrong, and rows beyond it would be lost.
    sheet.reset_dimensions()
    for row in sheet.iter_rows():
        yield [_cell_text(cell) for cell in row]


def _cell_text(cell: Any) -> str:
    """Return a cell's value as a CSV file would hold it."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and _PADDING_FORMAT.fullmatch(cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)
