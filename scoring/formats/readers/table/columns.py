"""Finds a table's header, and which of its columns is the id, an input or the answer."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from scoring.formats.readers.table.delimited import SPACES
from scoring.formats.readers.table.table import Table, possible_tables
from scoring.text import fold

# Headings are matched in lower case, without spaces, underscores and dashes.
ID_HEADING = re.compile(r"(doc|document|note|record)?id")
LABEL_HEADING = re.compile(r"(gold|predicted|pred)?(label|class)|prediction|predicted|pred")
#: Unless a dataset declares its inputs, a release keeps only these and the id: any other might give the answer away.
TEXT_HEADING = re.compile(r"(text|sentence)\d?|title|abstract|note|document|content|question|premise|hypothesis")

# The likes of tweet_id and PatientID, but not valid.
_LOOSE_ID_HEADING = re.compile(r".*([\s_.-](?i:id)|[a-z]I[Dd])")
# The column of row numbers that pandas and R write.
_INDEX_HEADING = re.compile(r"|unnamed:\d+|index")
_GAPS = re.compile(r"[\s_#-]+")
# So many rows show which column of a run holds the ids.
_SAMPLED_ROWS = 20
# A longer file must not be kept in memory by a cache.
_LONGEST_REMEMBERED = 100_000


class Columns(NamedTuple):
    """A table, and the indices of the columns that matter."""

    table: Table
    id: int
    inputs: list[int]
    answers: list[int]

    def names(self, columns: Iterable[int]) -> list[str]:
        return [self.table.names[column] for column in columns]


class Headings(NamedTuple):
    """What a task knows of its dataset's headings, which helps to read a run."""

    id: str = ""
    answer: str = ""
    #: Columns that a run may have copied from the dataset, and that are not its answer. None if they are not known.
    others: Sequence[str] | None = None


def plain_heading(heading: str) -> str:
    """Return the form in which headings are compared."""
    return _GAPS.sub("", fold(heading))


def columns_like(pattern: re.Pattern[str], table: Table) -> list[int]:
    """Return the indices of the headings that fit a pattern."""
    return [column for column, name in enumerate(table.names) if pattern.fullmatch(plain_heading(name))]


def columns_named(name: str, table: Table) -> list[int]:
    """Return the indices of the columns with this heading. Its exact spelling wins over any other."""
    if not name:
        return []
    exact = [column for column, heading in enumerate(table.names) if heading == name]
    wanted = plain_heading(name)
    return exact or [column for column, heading in enumerate(table.names) if plain_heading(heading) == wanted]


def find_id_column(table: Table, name: str = "") -> int | None:
    """Return the column with that heading, or without one the column that is headed like an id."""
    columns = columns_named(name, table) if name else columns_like(ID_HEADING, table)
    # A plain "id" outranks the likes of "note_id".
    return min(columns, key=lambda column: len(table.names[column]), default=None)


def guess_id_column(table: Table) -> int | None:
    """Return the column that is headed like an id, or else the first whose heading ends in id."""
    column = find_id_column(table)
    if column is not None:
        return column
    return next((column for column, name in enumerate(table.names) if _LOOSE_ID_HEADING.fullmatch(name)), None)


def recognize_columns(content: str, answer: str = "") -> Columns | None:
    """Return the columns of an undeclared table. `answer` is the heading of its answers, if that is known.

    The header is the first early line that names an id column and an answer or text column. Failing that, it is the
    very first line, if that names an id column.
    """
    if len(content) <= _LONGEST_REMEMBERED and not _has_id_column(content):
        return None
    only_ids = None
    for table in possible_tables(content):
        id_column = find_id_column(table)
        if id_column is None:
            continue
        answers = columns_named(answer, table) if answer else columns_like(LABEL_HEADING, table)
        columns = Columns(table, id_column, columns_like(TEXT_HEADING, table), answers)
        if columns.answers or columns.inputs:
            return columns
        # Prose has lines that start with ID too, so an id column alone must be at the very top.
        if table.is_at_top and only_ids is None and (table.separator != SPACES or len(table.names) == 1):
            only_ids = columns
    return only_ids


@lru_cache(maxsize=1)  # Every table format asks about each of a dataset's notes in turn.
def _has_id_column(content: str) -> bool:
    """Whether any line that might be the header names an id column."""
    return any(find_id_column(table) is not None for table in possible_tables(content))


def find_run_columns(
    content: str, headings: Headings, is_id: Callable[[str], object], taken: Sequence[str] = ()
) -> Columns | None:
    """Return the id column of a run and every column that could be its answer, or None if it has no ids.

    `is_id` tells whether a word names a document. The columns headed as in `taken` are needed for something else.
    """
    unclear = None
    for table in possible_tables(content):
        id_column = find_id_column(table, headings.id)
        if id_column is None:
            id_column = find_id_column(table)
        if id_column is None:
            continue
        named = _named_answer_columns(table, id_column, headings, taken)
        if named:
            return Columns(table, id_column, [], named)
        if unclear is None and (table.separator != SPACES or table.is_at_top):
            unclear = Columns(table, id_column, [], _remaining_columns(table, id_column, headings, taken))
    return unclear or _find_columns_by_ids(content, headings, is_id, taken)


def _find_columns_by_ids(
    content: str, headings: Headings, is_id: Callable[[str], object], taken: Sequence[str]
) -> Columns | None:
    """Return the columns of a run whose id column has an unknown heading, or none."""
    above: list[Table] = []
    for table in possible_tables(content):
        if not any(is_id(cell) for cell in table.names):
            above.append(table)
            continue
        if table.is_at_top and len(table.names) == 2 and is_id(table.names[0]):
            return Columns(table.without_header(["id", "answer"]), 0, [], [1])
        # This is the first row, so the header is the last line above it that is split in the same way.
        above = [header for header in above if header.separator == table.separator]
        break
    else:
        above = above[:1]
    if not above:
        return None
    table = above[-1]
    id_column = _column_of_ids(table, is_id)
    if id_column is None:
        return None
    named = _named_answer_columns(table, id_column, headings, taken)
    return Columns(table, id_column, [], named or _remaining_columns(table, id_column, headings, taken))


def _column_of_ids(table: Table, is_id: Callable[[str], object]) -> int | None:
    """Return the one column whose first cells are mostly ids. Labels such as 0 and 1 may be too, but repeat."""
    rows = table.first_rows(_SAMPLED_ROWS)
    row_numbers = columns_like(_INDEX_HEADING, table)
    fitting = []
    for column in range(len(table.names)):
        ids = {row[column] for row in rows if column < len(row) and is_id(row[column])}
        if 2 * len(ids) > len(rows):
            fitting.append(column)
    if len(fitting) > 1:
        fitting = [column for column in fitting if column not in row_numbers]
    if len(fitting) == 1:
        return fitting[0]
    guessed = guess_id_column(table)
    return guessed if guessed in fitting else None


def _named_answer_columns(table: Table, id_column: int, headings: Headings, taken: Sequence[str]) -> list[int]:
    """Return the columns that are headed like the task's answers, or else like answers in general."""
    named = columns_named(headings.answer, table)
    if named:
        return named
    remaining = _remaining_columns(table, id_column, headings, taken)
    return [column for column in columns_like(LABEL_HEADING, table) if column in remaining]


def _remaining_columns(table: Table, id_column: int, headings: Headings, taken: Sequence[str]) -> list[int]:
    """Return the columns that are not known to be anything else than the answer."""
    known = {id_column, *columns_like(_INDEX_HEADING, table), *columns_like(ID_HEADING, table)}
    if headings.others is None:
        known.update(columns_like(TEXT_HEADING, table))
    for name in (*(headings.others or ()), *taken):
        known.update(columns_named(name, table))
    return [column for column in range(len(table.names)) if column not in known]
