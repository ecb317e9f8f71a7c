"""Writes tables for releases."""

import csv
import io
import json
from collections.abc import Iterable, Sequence

from scoring.formats.readers.table.records import JSON_LINES, JSON_LIST, JsonCell


def write_table(names: Sequence[str], rows: Iterable[Sequence[str]], separator: str) -> str:
    """Return a table in the syntax that `separator` stands for. Any but JSON and tabs becomes CSV."""
    if separator == JSON_LINES:
        return "".join(_json_record(names, row) + "\n" for row in rows)
    if separator == JSON_LIST:
        return "[\n" + ",\n".join(_json_record(names, row) for row in rows) + "\n]\n"
    output = io.StringIO()
    writer = csv.writer(output, delimiter="\t" if separator == "\t" else ",", lineterminator="\n")
    writer.writerow(names)
    writer.writerows(rows)
    return output.getvalue()


def _json_record(names: Sequence[str], row: Sequence[str]) -> str:
    record = {}
    for name, cell in zip(names, row, strict=True):
        record[name] = cell.value if isinstance(cell, JsonCell) else cell
    # Half of a character, inside a nested value, is written as the escape that it came as.
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace").decode()
