"""Reads TREC's files: judgments (qrels), runs and topics."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from scoring.formats.readers.table.columns import columns_like
from scoring.formats.readers.table.delimited import SPACES
from scoring.formats.readers.table.table import tables_at_top
from scoring.text import nonblank_lines

JUDGMENT_FIELDS = 4
RUN_FIELDS = 6
#: The heading of a list of queries.
QUERY_HEADING = "query_id"

_SAMPLED_LINES = 200
_QUERY_HEADINGS = re.compile(r"(query|topic|q)?id|query|topic")
_GRADE = re.compile(r"([+-]?[0-9]{1,9})([.,]0+)?")
_ROUND = re.compile(r"[0-9]{1,2}(\.5)?")
_DIGIT = re.compile(r"[0-9]")
_TOPIC = re.compile(r'<num>\s*(?:Number:\s*)?([^\s<]+)|<topic\s+(?:number|id)="([^"]+)"[^<>]*>', re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")


class Line(NamedTuple):
    number: int
    fields: list[str]


def trec_lines(content: str) -> Iterator[Line]:
    """Yield the fields of each line, passing over comments and a header.

    Judgments with three columns under a header, as BEIR has them, get the unused second field.
    """
    is_first = True
    has_three_columns = False
    for number, text in nonblank_lines(content):
        fields = _split(text)
        if not fields or text.startswith(("#", "```")):
            continue
        is_header = is_first and len(fields) > 2 and not _DIGIT.search(fields[-1] + fields[-2])
        is_first = False
        if is_header and _is_query_heading(fields[0]):
            has_three_columns = len(fields) == 3 and fields[1].lower().startswith(("corpus", "doc"))
            continue
        if has_three_columns and len(fields) == 3:
            fields.insert(1, "0")
        yield Line(number, fields)


def _is_query_heading(word: str) -> bool:
    return bool(_QUERY_HEADINGS.fullmatch(re.sub(r"[\s_-]", "", word.lower())))


def _split(text: str) -> list[str]:
    """Split a line at white space, or else as a spreadsheet's row."""
    fields = text.split()
    # Between tabs, a run's name may have spaces.
    has_spaced_cell = len(fields) > RUN_FIELDS and text.count("\t") == RUN_FIELDS - 1
    is_spreadsheet_row = has_spaced_cell or '"' in text or fields[0].endswith((",", ";"))
    if len(fields) >= JUDGMENT_FIELDS and not is_spreadsheet_row:
        return fields
    for separator in "\t;, ":
        if separator in text:
            try:
                cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
            except csv.Error:
                break
            return [cell.strip() for cell in cells if cell.strip()]
    return fields


def read_grade(word: str) -> int | None:
    """Return the whole number that a word is, if any."""
    found = _GRADE.fullmatch(word)
    return int(found[1]) if found else None


def is_judgments(content: str) -> bool:
    """Whether at least half of the first lines are judgments, so that a faulty line does not hide the rest."""
    lines = list(islice(trec_lines(content), _SAMPLED_LINES))
    fitting = sum(_is_judgment(line.fields) for line in lines)
    return fitting > 0 and 2 * fitting >= len(lines)


def _is_judgment(fields: list[str]) -> bool:
    if len(fields) != JUDGMENT_FIELDS or read_grade(fields[3]) is None:
        return False
    # The second field is 0, or the round of judging. A row of small numbers is something else.
    return fields[1] in ("0", "Q0") or (bool(_ROUND.fullmatch(fields[1])) and len(fields[2]) > 4)


def is_run(content: str) -> bool:
    """Whether one of the first lines is like a run's."""
    for _number, fields in islice(trec_lines(content), _SAMPLED_LINES):
        if len(fields) >= RUN_FIELDS - 1 and fields[1].upper() in ("0", "Q0"):
            return True
    return False


def read_topics(content: str) -> dict[str, str]:
    """Return each query's text by its id: from TREC's tags, a table with a header, or lines of an id, a tab, a text."""
    _before, *parts = _TOPIC.split(content)
    if parts:
        topics = {}
        for number, attribute, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            topics[number or attribute] = " ".join(_TAG.sub(" ", body).split())
        return topics
    for table in tables_at_top(content):
        ids = columns_like(_QUERY_HEADINGS, table)
        if ids and (table.separator != SPACES or len(table.names) == 1):
            rows = table.rows(ids[0], reading=None)
            return {cells[ids[0]]: "\n".join(cells[ids[0] + 1 :]).strip() for _line, cells in rows}
    pairs = [text.split("\t") for _number, text in nonblank_lines(content)]
    if all(len(pair) == 2 for pair in pairs):
        return {query.strip(): text.strip() for query, text in pairs}
    return {}
