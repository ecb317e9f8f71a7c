"""Tells whether a file that no format claims is gold with a fault, which must not be taken for a note."""

import re
from itertools import islice

from scoring.format import OneFileFormat
from scoring.formats import BUILT_IN
from scoring.formats.readers.table.columns import LABEL_HEADING, columns_like, guess_id_column
from scoring.formats.readers.table.delimited import SPACES
from scoring.formats.readers.table.table import Table, tables_at_top
from scoring.text import nonblank_lines

_SAMPLED_LINES = 500
_MOST_CONLL_COLUMNS = 6
_TYPED_TAG = re.compile(r"[BI]-[A-Za-z][\w-]+")


def is_nearly_gold(format: OneFileFormat, content: str) -> bool:
    """Whether this is CoNLL with faults: a third of its lines are short and have a tag, and some tag has a type."""
    if not isinstance(format, BUILT_IN["conll"]):
        return False
    lines = tagged = typed = 0
    for _number, line in islice(nonblank_lines(content), _SAMPLED_LINES):
        lines += 1
        _token, *columns = line.split(maxsplit=_MOST_CONLL_COLUMNS)
        if len(columns) >= _MOST_CONLL_COLUMNS:
            continue
        has_type = any(_TYPED_TAG.fullmatch(column) for column in columns)
        if has_type or "O" in columns:
            tagged += 1
        if has_type:
            typed += 1
    return typed >= 1 and tagged >= 2 and 3 * tagged >= lines


def is_headed_like_a_table(content: str) -> bool:
    """Whether the first line heads several columns, one of them like an id or like answers."""
    for table in tables_at_top(content):
        if table.separator != SPACES and (guess_id_column(table) is not None or columns_like(LABEL_HEADING, table)):
            return True
    return False


def table_with_labels(content: str) -> Table | None:
    """Return the table that this is, if its first line heads a column like answers and the rows fit that line."""
    for table in tables_at_top(content):
        if table.separator == SPACES or not columns_like(LABEL_HEADING, table):
            continue
        rows = table.first_rows(5)
        fitting = [row for row in rows if len(row) == len(table.names)]
        if 2 * len(fitting) > len(rows):
            return table
    return None
