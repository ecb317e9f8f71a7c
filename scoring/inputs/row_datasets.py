"""Where texts and answers are in a dataset that is declared as tables or as parallel lines."""

from collections.abc import Iterator, Mapping, Sequence

from scoring.format import Annotation
from scoring.formats.readers.table import Answer, TableFormat
from scoring.formats.readers.table.columns import Headings, find_run_columns, plain_heading
from scoring.inputs.files import SourceFile
from scoring.inputs.names import DocumentGroup
from scoring.inputs.roles import Roles
from scoring.inputs.rows import DocumentRows, LineRows, TableRows, count_lines, fit_lines
from scoring.problems import FatalProblem
from scoring.reading import Reading
from scoring.text import tidy
from scoring.wording import clip, listing, pluralize


class RowDataset:
    """One such dataset while a task is loaded. All its documents are one group."""

    def __init__(self, name: str, roles: Roles, format: TableFormat, reading: Reading) -> None:
        self._format = format
        self._background_files = roles.background
        self._declaration = declaration = roles.declaration
        self._rows: DocumentRows
        if declaration.lines:
            self._rows = LineRows(roles, reading)
        else:
            self._rows = TableRows(roles, reading, [format.column, *format.other_columns])
        file = self._rows.main_file
        self.group = DocumentGroup(name, file.folders, file.stem, self._rows.texts, is_lines=declaration.lines)
        if not declaration.lines:
            column = self._answer_column()
            others = [name for name in (*declaration.columns, *self._rows.input_columns) if name != column]
            self.group.headings = Headings(declaration.id_column, column, others)
            self._add_note_texts([*roles.inputs, *roles.background])

    def _add_note_texts(self, files: Sequence[SourceFile]) -> None:
        """Give each row without a text that of the note that it names."""
        texts = self.group.texts
        for file in files:
            if file.extension != "txt" or file in self._rows.files:
                continue
            for name in (file.stem, file.name):
                if texts.get(name) == "":
                    texts[name] = tidy(file.text())

    def _answer_column(self) -> str:
        """Return the heading of the task's answers, as it is declared. It is "" if the dataset has none."""
        wanted = self._format.column
        declared = self._rows.answer_columns
        if wanted and not self._declaration.lines:
            for name in declared:
                if plain_heading(name) == plain_heading(wanted):
                    return name
            message = (
                f"The task's column {clip(wanted)} is not among the dataset's answer columns: {listing(declared)}."
            )
            raise FatalProblem(self._rows.main_file.path, "missing-column", f"{message} Choose one of those.")
        taken = {plain_heading(name) for name in self._format.other_columns}
        choices = [name for name in declared if plain_heading(name) not in taken]
        if len(choices) > 1:
            message = f"There are several answer columns: {listing(choices)}. Choose one with the option column."
            raise FatalProblem(self._rows.main_file.path, "ambiguous-column", message)
        return choices[0] if choices else ""

    def read_gold(self, reading: Reading) -> Mapping[str, Sequence[Annotation]]:
        """Return the annotations of each scored document, and fill in the group's background, slices and groups."""
        rows = self._rows
        if isinstance(rows, TableRows):
            rows.report_missing_columns(reading)
        if reading.problems.errors:
            return {}
        if not rows.answer_files:
            message = "There is no gold here. Declare the files or columns that hold the answers."
            raise FatalProblem(rows.main_file.path, "no-gold", message)
        passed_over: set[str] = set()
        gold = self._format.read_answers(self._answers(passed_over, reading), reading)
        if not gold and not reading.problems.errors:
            raise FatalProblem(reading.file, "no-gold", "There is no gold here: no row has an answer for this task.")
        passed_over.difference_update(gold)
        if passed_over:
            documents = f"{pluralize(len(passed_over), 'document')}: {listing(sorted(passed_over))}"
            message = f"There are other answers, but no {clip(self._answer_column())}, for {documents}."
            reading.warning(
                None, "missing-gold", f"{message} This task does not score them; fill in any that it should."
            )
        self.group.background = {name for name in self.group.texts if name not in gold}
        if self._format.no_row_is_an_answer and isinstance(rows, TableRows):
            self.group.background &= rows.ids_in([*rows.answer_files, *self._background_files])
        self.group.slices = {name: rows.cells(name) for name in self._declaration.slice_columns}
        if self._declaration.group_column:
            self.group.resampling_groups = rows.cells(self._declaration.group_column)
        return gold

    def _answers(self, passed_over: set[str], reading: Reading) -> Iterator[Answer]:
        """Yield the task's answers, and add to `passed_over` the documents of rows that have only others."""
        declared = {plain_heading(name): name for name in (*self._declaration.columns, *self._rows.answer_columns)}
        columns = [self._answer_column()]
        for name in self._format.other_columns:
            if plain_heading(name) not in declared:
                message = f"The task needs the column {clip(name)}. Declare it among the answer columns."
                raise FatalProblem(self._rows.main_file.path, "missing-column", message)
            columns.append(declared[plain_heading(name)])
        for file in self._rows.answer_files:
            if isinstance(self._rows, TableRows) and columns[0] not in self._rows.tables[file].columns:
                continue
            reading.file = file.path
            for line, document, (value, *others) in self._rows.answers(file, columns):
                if value or self._format.allows_empty:
                    yield line, document, value, others
                else:
                    passed_over.add(document)


def read_row_run(
    format: TableFormat, group: DocumentGroup, content: str, reading: Reading
) -> Mapping[str, Sequence[Annotation]]:
    """Return the annotations in a run's table or parallel file. A blank line answers nothing."""
    if not group.is_lines:
        return format.read_table(content, group.texts, reading, group.headings or Headings(answer=format.column))
    lines = fit_lines(content, len(group.texts), "the test set", reading)
    answers = ((number, str(number), line, ()) for number, line in enumerate(lines, 1) if line or format.allows_empty)
    return format.read_answers(answers, reading)


def could_be_row_run(format: TableFormat, group: DocumentGroup, content: str) -> bool:
    """Whether a file has the ids and a column of answers that a run for this group needs, or as many lines."""
    if group.is_lines:
        return count_lines(content) == len(group.texts)
    headings = group.headings or Headings(answer=format.column)
    columns = find_run_columns(content, headings, group.texts.__contains__, format.other_columns)
    return columns is not None and bool(columns.answers)
