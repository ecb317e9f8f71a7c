"""The base class of the formats whose answers are the cells of a table, or parallel lines."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar

from scoring.format import Annotation, OneFileFormat
from scoring.formats.readers.table.columns import (
    TEXT_HEADING,
    Columns,
    Headings,
    columns_like,
    columns_named,
    find_run_columns,
    recognize_columns,
)
from scoring.formats.readers.table.ids import DocumentIds, report_unknown_ids
from scoring.formats.readers.table.table import possible_tables
from scoring.formats.readers.table.writing import write_table
from scoring.options import Option
from scoring.reading import Reading
from scoring.wording import clip, listing

COLUMN = Option("column", "the column that holds the answers (default: the only one)")

#: One row's answer: its line, its document, its value, and its cells under `TableFormat.other_columns`.
#: It is a plain tuple since there may be millions.
Answer = tuple[int, str, str, Sequence[str]]


class TableFormat(OneFileFormat):
    """A format that reads CSV, TSV, JSON Lines, JSON, xlsx and parallel lines. A subclass writes `read_answers`.

    It lists `COLUMN` in `accepts`, so that a task can pick one of several answer columns.
    """

    #: Every table of answers is of this kind, whatever its cells mean.
    run_kind = "labels"
    extensions = ("csv", "tsv", "txt", "labels", "jsonl", "ndjson", "json", "xlsx")
    input_description = "a table with a column headed id, and in the gold one headed label, or a declaration of them"
    has_spans = False
    #: What messages call an answer, and the usual heading of its column.
    answer_noun: ClassVar[str] = "label"
    #: Beside those of labels, the headings that mark the answers of a table that does not declare them.
    answer_headings: ClassVar[tuple[str, ...]] = ()
    #: True if an input that the gold has no row for is scored, as one with nothing to find. Else it is background.
    no_row_is_an_answer: ClassVar[bool] = False

    @abstractmethod
    def read_answers(self, answers: Iterable[Answer], reading: Reading) -> Mapping[str, Sequence[Annotation]]:
        """Return the annotations of each document that has an answer. Report faults to `reading`; never raise.

        It must go through all the answers. They are for known documents, and a document may have several.
        """

    @property
    def column(self) -> str:
        """The heading that the task gives for its answers, or ""."""
        return self.options.get("column", "")

    @property
    def other_columns(self) -> Sequence[str]:
        """The headings of further columns that every answer needs."""
        return ()

    @property
    def revealing_columns(self) -> Sequence[str]:
        """The headings of the columns that give the task's answers away. If there are none, any may."""
        return [self.column] if self.column else []

    @property
    def allows_empty(self) -> bool:
        """Whether an empty cell is an answer."""
        return False

    def find_columns(self, content: str) -> Columns | None:
        """Return the columns of an undeclared table, with its answers if their heading marks them."""
        return recognize_columns(content, self._answer_heading(content))

    def _answer_heading(self, content: str) -> str:
        """Return the task's column, or else the one of `answer_headings` that a table has, or else none."""
        if self.column or not self.answer_headings:
            return self.column
        columns = recognize_columns(content)
        if columns is None or columns.answers:
            return ""
        found = [heading for heading in self.answer_headings if columns_named(heading, columns.table)]
        return found[0] if len(found) == 1 else ""

    def has_answers(self, content: str) -> bool:
        columns = self.find_columns(content)
        return columns is not None and bool(columns.answers)

    def is_input(self, content: str) -> bool:
        return recognize_columns(content) is not None

    def without_answers(self, content: str) -> str:
        """Return the table with only its id and text columns, sorted by id."""
        columns = self.find_columns(content)
        if columns is None:
            return ""
        released = [columns.id, *columns.inputs]
        needed_cells = max(released + columns.answers) + 1 if columns.answers else 0
        rows = []
        for _line, cells in columns.table.rows(columns.id, reading=None, needed_cells=needed_cells):
            rows.append([cells[column] for column in released])
        # Gold files are often sorted by label, so even their order is an answer.
        rows.sort()
        return write_table(columns.names(released), rows, columns.table.separator)

    def read_texts(self, content: str, reading: Reading) -> dict[str, str]:
        """Return each document's text by its id, sorted. A text has a line for each text column, and may be empty."""
        columns = recognize_columns(content, self.column)
        if columns is None:
            return {}
        if not set(columns.answers).isdisjoint(columns.inputs):
            message = f"Undeclared, the column {clip(self.column)} is taken for a text, and would be released."
            reading.error(columns.table.line, "ambiguous-column", f"{message} Declare it among the answer columns.")
        texts = {}
        for _line, cells in columns.table.rows(columns.id, reading):
            text = "\n".join([cells[column] for column in columns.inputs])
            texts[cells[columns.id]] = text.strip()
        return {name: texts[name] for name in sorted(texts)}

    def read_file(self, content: str, texts: Mapping[str, str], reading: Reading) -> Mapping[str, Sequence[Annotation]]:
        return self.read_table(content, texts, reading, Headings(answer=self.column))

    def read_table(
        self, content: str, texts: Mapping[str, str], reading: Reading, headings: Headings
    ) -> Mapping[str, Sequence[Annotation]]:
        """Return the annotations of each document that a table answers, however its columns are headed."""
        if not headings.answer:
            headings = headings._replace(answer=self._answer_heading(content))
        ids = DocumentIds(texts)
        columns = find_run_columns(content, headings, ids.find, self.other_columns)
        if columns is None or not columns.answers:
            self._report_missing_columns(content, columns, headings, reading)
            return {}
        if not self._has_clear_columns(columns, headings, reading):
            return {}
        unknown_ids: dict[str, int] = {}
        annotations = self.read_answers(self._answers(columns, ids, unknown_ids, reading), reading)
        if unknown_ids:
            report_unknown_ids(unknown_ids, [name for name in texts if name not in annotations], reading)
        return annotations

    def report_repeat(self, reading: Reading, line: int, first_line: int, document: str, agrees: bool) -> None:
        """Report a second row for a document that takes one answer. It is an error unless the two agree."""
        if agrees:
            reading.warning(line, "repeated-line", f"This repeats line {first_line} and is read once. Remove it.")
            return
        message = f"Line {first_line} gives {clip(document)} another {self.answer_noun}. Keep one of the rows."
        reading.error(line, "conflicting-id", message)

    def _report_missing_columns(
        self, content: str, columns: Columns | None, headings: Headings, reading: Reading
    ) -> None:
        table = columns.table if columns else next(possible_tables(content), None)
        if table and not table.names:
            # JSON that is broken in its first record has no keys, and its own error says more.
            errors_before = reading.problems.errors
            list(table.rows(0, reading))
            if reading.problems.errors > errors_before:
                return
        wanted = [headings.id or "id", headings.answer or self.answer_noun]
        header = ",".join([*wanted, *self.other_columns])
        message = f"The columns {' and '.join(wanted)} were not found. Start the table with the row: {header}"
        reading.error(columns.table.line if columns else 1, "missing-column", message)

    def _has_clear_columns(self, columns: Columns, headings: Headings, reading: Reading) -> bool:
        """Whether a table has exactly one column for the answer and for each of `other_columns`. Reports it if not."""
        line = columns.table.line
        if len(columns.answers) > 1:
            names = listing(columns.names(columns.answers))
            cure = f"Keep one, or head only that one {headings.answer or self.answer_noun}."
            reading.error(
                line, "ambiguous-column", f"Any of these columns could be the {self.answer_noun}: {names}. {cure}"
            )
            return False
        for name in self.other_columns:
            if len(columns_named(name, columns.table)) != 1:
                reading.error(line, "missing-column", f"There must be exactly one column headed {clip(name)}.")
                return False
        return True

    def _answers(
        self, columns: Columns, ids: DocumentIds, unknown_ids: dict[str, int], reading: Reading
    ) -> Iterator[Answer]:
        """Yield the answers for known documents, and note the first line of each other id in `unknown_ids`."""
        id_column = columns.id
        answer_column = columns.answers[0]
        others = [columns_named(name, columns.table)[0] for name in self.other_columns]
        needed_cells = 0
        follows_text = any(column < answer_column for column in columns_like(TEXT_HEADING, columns.table))
        if self.allows_empty and follows_text and not reading.is_run:
            # A line break in a gold's text would otherwise pass for an empty answer, and a further document.
            needed_cells = answer_column + 1
        for line, cells in columns.table.rows(id_column, reading, needed_cells):
            document = ids.find(cells[id_column])
            value = cells[answer_column]
            if document is None:
                unknown_ids.setdefault(cells[id_column], line)
            elif value or self.allows_empty:
                yield line, document, value, [cells[column] for column in others] if others else ()
            else:
                message = f"This row has no {self.answer_noun}. Give it one, or remove the row."
                reading.error(line, "missing-label", message)
