"""Extraction into a table: any number of rows for each document, which are right if their key columns are."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, partial

from scoring.format import Annotation, Breakdown, Criterion, Sample
from scoring.formats.readers.classes import ClassReader
from scoring.formats.readers.table import Answer, TableFormat
from scoring.formats.readers.table.columns import LABEL_HEADING, plain_heading
from scoring.matching import match_equal
from scoring.options import Option
from scoring.reading import Reading
from scoring.wording import clip, listing

#: The label of every row where no key column is one.
_NO_LABEL = "tuple"
# Only in columns that are headed like offsets is 88.0 the same as 88. Elsewhere it may be a code.
_OFFSET_HEADING = re.compile(r"start|begin|end|offset|off\d|position")
_NUMBER = re.compile(r"[0-9]{1,15}([.,][0-9]+)?([eE]\+?[0-9]{1,2})?")
_WITH_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}([., '][0-9]{3})+")


class Tuples(TableFormat):
    """Each annotation is a row. Its arguments are its cells under the key columns other than the label."""

    name = "tuples"
    title = "Any number of rows for each document, in a table"
    voting = "annotations"
    accepts = (
        Option("key-columns", "the columns in which two rows must be equal (default: the label alone)", ()),
        Option("column", "the key column that is the label, by which results are split"),
    )
    breakdowns: Sequence[Breakdown] = (Breakdown("label", "By label", ("label",)),)
    no_row_is_an_answer = True
    guide = """\
Submit one table, as CSV or with tabs; it need not be zipped. Give it the test set's column of ids and the task's key
columns, headed as the task heads them. Write a row for each thing that you find, in any order. An invented example:

```
id,label,start,end
001,drug,12,19
001,dose,20,25
```

A row is right if the gold has one that is equal in every key column. A repeated row counts once.
"""
    sample = Sample(
        gold={"test.csv": "id,text,label,start,end\n001,Takes aspirin.,drug,6,13\n002,Now 81 mg.,dose,4,9\n"},
        run={"test.csv": "id,label,start,end\n001,drug,6,13\n001,dose,0,5\n002,dose,4,9\n"},
        counts=(2, 3, 2),
    )

    @property
    def criteria(self) -> list[Criterion]:
        return [Criterion("exact", partial(match_equal, key=_key))]

    @cached_property
    def _label_column(self) -> str | None:
        """The heading of the label, "" to recognize it, or None if no key column is a label."""
        keys = self.options["key-columns"]
        wanted = self.options["column"]
        if not keys:
            return wanted
        if wanted:
            labels = [key for key in keys if plain_heading(key) == plain_heading(wanted)]
        else:
            labels = [key for key in keys if LABEL_HEADING.fullmatch(plain_heading(key))]
        return labels[0] if labels else None

    @property
    def column(self) -> str:
        if self._label_column is None:
            return self.options["key-columns"][0]
        return self._label_column

    @property
    def other_columns(self) -> list[str]:
        return [key for key in self.options["key-columns"] if key != self.column]

    @property
    def revealing_columns(self) -> Sequence[str]:
        """The label, or without one every key column. A task may hand out the spans that are to be labelled."""
        if self._label_column is None:
            return self.options["key-columns"]
        return super().revealing_columns

    @property
    def allows_empty(self) -> bool:
        return True

    def read_answers(self, answers: Iterable[Answer], reading: Reading) -> dict[str, list[Annotation]]:
        """Return each document's distinct rows. A row with only an id says that the document has none."""
        rows = list(answers)
        has_label = self._label_column is not None
        headings = self.other_columns if has_label else [self.column, *self.other_columns]
        labelled = [(word, line) for line, _document, word, _others in rows if has_label and word]
        classes = ClassReader(labelled, reading)
        tuples: dict[str, list[Annotation]] = {}
        first_lines: dict[Hashable, int] = {}
        for line, document, word, others in rows:
            found = tuples.setdefault(document, [])
            if not word and not any(others):
                continue
            if not has_label:
                row = Annotation(_NO_LABEL, arguments=_key_cells(headings, [word, *others], line, reading))
            elif word:
                row = Annotation(classes.label(word, line), arguments=_key_cells(headings, others, line, reading))
            else:
                reading.error(line, "missing-label", "This row has no label. Give it one, or remove the row.")
                continue
            key = (document, _key(row))
            if key in first_lines:
                self._report_repeated_row(reading, line, first_lines[key])
                continue
            first_lines[key] = line
            found.append(row)
        if self.options["column"] and not has_label:
            message = f"{clip(self.options['column'])} is no key column, so labels are neither compared nor shown."
            reading.tell_organizer(None, "ignored-label", f"{message} Add it to the option key-columns if they are.")
        return tuples

    def _report_repeated_row(self, reading: Reading, line: int, first_line: int) -> None:
        compared = listing(self.options["key-columns"]) or "its label"
        cure = "Remove it." if reading.is_run else "Remove it, or add what tells them apart to the option key-columns."
        reading.warning(line, "repeated-line", f"This equals line {first_line} in {compared}, and counts once. {cure}")


def _key_cells(headings: Sequence[str], cells: Sequence[str], line: int, reading: Reading) -> list[Annotation]:
    """Return each cell as it is compared and shown, such as `start: 88`."""
    key_cells = []
    for heading, cell in zip(headings, cells, strict=True):
        if _OFFSET_HEADING.search(heading.lower()):
            cell = _plain_offset(cell, line, reading)
        key_cells.append(Annotation(f"{heading}: {unicodedata.normalize('NFC', cell)}"))
    return key_cells


def _plain_offset(cell: str, line: int, reading: Reading) -> str:
    """Return a whole number as plain digits, and anything else as it is."""
    plain = unicodedata.normalize("NFKC", cell)
    if _WITH_THOUSANDS.fullmatch(plain):
        message = f"{clip(cell)} is compared as it is written. If it has a mark for thousands, remove that."
        reading.warning(line, "unclear-number", message)
    elif _NUMBER.fullmatch(plain):
        number = float(plain.replace(",", "."))
        if number.is_integer():
            return str(int(number))
    return cell


def _key(row: Annotation) -> tuple[str, ...]:
    return row.label, *(cell.label for cell in row.arguments)
