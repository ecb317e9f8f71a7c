"""The documents of a dataset that is declared as tables or as parallel lines."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scoring.formats.readers.table import TableFormat
from scoring.formats.readers.table.columns import (
    LABEL_HEADING,
    TEXT_HEADING,
    columns_like,
    columns_named,
    find_id_column,
    plain_heading,
)
from scoring.formats.readers.table.delimited import SPACES
from scoring.formats.readers.table.table import Table, possible_tables, tables_at_top
from scoring.inputs.declarations import Declaration
from scoring.inputs.files import SourceFile, is_accompanying_file
from scoring.inputs.roles import Roles
from scoring.problems import FatalProblem
from scoring.reading import Reading
from scoring.text import tidy
from scoring.wording import clip, listing, pluralize

#: The one column of answers that parallel lines have.
LINE_COLUMN = "line"


class DocumentRows(ABC):
    """Documents that are the rows or lines of a few files, joined by their ids. One with no answer is background."""

    #: The file that the documents are named after, all that were read, and those that hold answers.
    main_file: SourceFile
    files: list[SourceFile]
    answer_files: list[SourceFile]
    answer_columns: list[str]
    input_columns: Sequence[str] = ()
    #: Each document's text, by its id.
    texts: dict[str, str]

    @abstractmethod
    def answers(self, file: SourceFile, columns: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
        """Yield the line, the id and the cells under `columns` of each row of a file that has any answer."""

    def cells(self, column: str) -> dict[str, str]:
        """Return each document's cell in an input, slice or group column."""
        return {}


class DeclaredTable(NamedTuple):
    """A file that has the declared id column, and the index of each declared column that it has."""

    table: Table
    id_column: int
    columns: dict[str, int]

    @property
    def has_other_columns(self) -> bool:
        return any(column != self.id_column for column in self.columns.values())

    def rows(self, reading: Reading | None) -> Iterator[tuple[int, list[str]]]:
        needed_cells = max(self.columns.values(), default=0) + 1
        return self.table.rows(self.id_column, reading, needed_cells)


class TableRows(DocumentRows):
    """The tables of a dataset. `answers` are the task's columns, for a declaration that names no answer columns."""

    def __init__(self, roles: Roles, reading: Reading, answers: Sequence[str] = ()) -> None:
        self._declaration = declaration = roles.declaration
        self.answer_columns = list(declaration.answer_columns)
        if not self.answer_columns:
            self.answer_columns = [name for name in answers if name and name not in declaration.columns]
        self.tables = self._open_tables(roles)
        self.input_columns = list(declaration.input_columns) or self._add_implied_inputs(roles)
        self.files = list(self.tables)
        self.main_file = self.files[0]
        main = self.tables[self.main_file]
        self.id_heading = main.table.names[main.id_column]
        self.answer_files = []
        background = set(roles.background)
        for file, table in self.tables.items():
            if file not in background and not table.columns.keys().isdisjoint(self.answer_columns):
                self.answer_files.append(file)

        cached_columns = [*self.input_columns, *declaration.slice_columns, declaration.group_column]
        self._cells: dict[str, dict[str, str]] = {name: {} for name in cached_columns if name}
        ids: dict[str, str] = {}  # A set that keeps its order.
        for file, table in self.tables.items():
            reading.file = file.path
            self._read_cells(table, ids, reading)
        # Notes in files of their own are listed like the scored ones, which would otherwise stand out.
        for file in [*self._notes_like_those_named(roles.inputs, ids), *roles.background]:
            if file not in self.tables:
                ids.setdefault(file.name if _are_file_names(ids, file) else file.stem, "")
        inputs = [self._cells[name] for name in self.input_columns]
        self.texts = {name: "\n".join([cells.get(name, "") for cells in inputs]).strip() for name in sorted(ids)}

    def _open_tables(self, roles: Roles) -> dict[SourceFile, DeclaredTable]:
        """Return the named files that are tables, inputs first. If no answers are named, others are tried too."""
        named = [*roles.inputs, *roles.answers]
        tables = self._find_tables(named, is_alone=len(roles.files) == 1)
        for file in self._inputs_with_ids_of_their_own(roles, tables):
            del tables[file]
        if not tables and not roles.declaration.answers:
            tables = self._find_tables(roles.unnamed, is_alone=len(roles.files) == 1)
        if not tables:
            raise _no_table_error(roles)
        extensions = {file.extension for file in tables}
        for file, table in self._find_tables(roles.background, is_alone=False).items():
            if table.has_other_columns or file.extension in extensions:
                tables[file] = table
        return tables

    def _inputs_with_ids_of_their_own(self, roles: Roles, tables: dict[SourceFile, DeclaredTable]) -> list[SourceFile]:
        """Return the inputs that have ids but no other declared column, such as a collection. They go out whole.

        One such table is the documents' own if it is the only table, or if no input columns are declared.
        """
        only_ids = [file for file in roles.inputs if file in tables and not tables[file].has_other_columns]
        if len(only_ids) == 1 and (len(tables) == 1 or not self._declaration.input_columns):
            return []
        return only_ids

    def _add_implied_inputs(self, roles: Roles) -> list[str]:
        """Return the input columns of a declaration that names none, and add them to the tables' columns.

        They are all those of a table that is named as an input and has no answers. If no column at all is declared,
        they include those that are headed like texts.
        """
        names = []
        for file, (table, id_column, columns) in self.tables.items():
            if file in roles.inputs and columns.keys().isdisjoint(self.answer_columns):
                answers = columns_like(LABEL_HEADING, table)
                names += [name for column, name in enumerate(table.names) if column not in (id_column, *answers)]
            elif not roles.declaration.columns:
                names += [table.names[column] for column in columns_like(TEXT_HEADING, table)]
        answer_headings = {plain_heading(name) for name in self.answer_columns}
        names = [name for name in dict.fromkeys(names) if name and plain_heading(name) not in answer_headings]
        for table, _id_column, columns in self.tables.values():
            for name in names:
                if found := columns_named(name, table):
                    columns[name] = found[0]
        return names

    def _find_tables(self, files: Sequence[SourceFile], is_alone: bool) -> dict[SourceFile, DeclaredTable]:
        tables = {}
        for file in files:
            if not is_alone and file.extension not in TableFormat.extensions:
                continue
            try:
                table = self._find_header(file)
            except FatalProblem as fatal:
                # Beside other files, a workbook of several sheets may be an input like any other.
                if fatal.problem.kind == "several-sheets" and not is_alone:
                    continue
                raise
            if table:
                tables[file] = table
        return tables

    def _find_header(self, file: SourceFile) -> DeclaredTable | None:
        """Return the reading of a file that has the id column and most of the other declared columns."""
        best = None
        for table in possible_tables(tidy(file.text())):
            id_column = find_id_column(table, self._declaration.id_column)
            if id_column is None:
                continue
            columns = self._find_columns(file, table)
            declared = DeclaredTable(table, id_column, columns)
            has_others = declared.has_other_columns
            # Prose has lines that start with ID too.
            is_plausible = has_others or (table.is_at_top and file.extension != "txt")
            if is_plausible and (best is None or len(columns) > len(best.columns)):
                best = declared
            if has_others and len(columns) >= len(self._declaration.columns):
                break
        return best

    def _find_columns(self, file: SourceFile, table: Table) -> dict[str, int]:
        if not self.answer_columns:
            declared = {plain_heading(name) for name in self._declaration.columns}
            usual = [table.names[column] for column in columns_like(LABEL_HEADING, table)]
            self.answer_columns = [name for name in usual if plain_heading(name) not in declared]
        columns = {}
        for name in [*self._declaration.columns, *self.answer_columns]:
            found = columns_named(name, table)
            if len(found) > 1:
                message = f"Several columns are headed {clip(name)}. Give each its own heading."
                raise FatalProblem(file.path, "ambiguous-column", message, table.line)
            if found:
                columns[name] = found[0]
        return columns

    def _read_cells(self, table: DeclaredTable, ids: dict[str, str], reading: Reading) -> None:
        """Add a table's ids to `ids`, and keep its cells in the input, slice and group columns."""
        cached_columns = []
        for name, cells in self._cells.items():
            if name in table.columns:
                cached_columns.append((name, table.columns[name], cells))
        for line, row in table.rows(reading):
            document = row[table.id_column]
            ids[document] = ""
            for name, column, cells in cached_columns:
                if cells.setdefault(document, row[column]) != row[column]:
                    message = (
                        f"An earlier row gives {clip(document)} another {clip(name)}. Give each document its own id."
                    )
                    reading.error(line, "conflicting-id", message)

    def ids_in(self, files: Sequence[SourceFile]) -> set[str]:
        """Return the ids in the rows of those files that are tables, and the names of the others."""
        ids: set[str] = set()
        for file in files:
            if file in self.tables:
                table = self.tables[file]
                ids.update(row[table.id_column] for _line, row in table.rows(reading=None))
            else:
                ids.update((file.stem, file.name))
        return ids

    def _notes_like_those_named(self, files: Sequence[SourceFile], ids: dict[str, str]) -> list[SourceFile]:
        """Return the notes in each folder where the ids name one."""
        notes = [file for file in files if file.extension == "txt" and not is_accompanying_file(file)]
        folders = {tuple(file.folders) for file in notes if file.stem in ids or file.name in ids}
        return [file for file in notes if tuple(file.folders) in folders]

    @property
    def has_declared_inputs(self) -> bool:
        """Whether the input columns were named, and not just implied."""
        return bool(self._declaration.input_columns)

    def has_inputs(self, file: SourceFile) -> bool:
        return not self.tables[file].columns.keys().isdisjoint(self.input_columns)

    def heads_answers(self, file: SourceFile) -> bool:
        """Whether the first line of some other file heads one of the answer columns."""
        try:
            content = tidy(file.text())
        except FatalProblem:
            # It is a workbook that is no table.
            return False
        for table in tables_at_top(content):
            is_prose = table.separator == SPACES and len(table.names) > 1
            if not is_prose and any(columns_named(name, table) for name in self.answer_columns):
                return True
        return False

    def report_missing_columns(self, reading: Reading) -> None:
        """Report each declared column that no table has."""
        table = self.tables[self.main_file].table
        reading.file = self.main_file.path
        for name in self._declaration.columns:
            if not any(name in declared.columns for declared in self.tables.values()):
                message = f"There is no column {clip(name)}. The columns are: {listing(table.names, 20)}."
                reading.error(table.line, "missing-column", message)

    def cells(self, column: str) -> dict[str, str]:
        return self._cells[column]

    def answers(self, file: SourceFile, columns: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
        table = self.tables[file]
        answers = [table.columns[name] for name in self.answer_columns if name in table.columns]
        wanted = [table.columns.get(name) for name in columns]
        for line, row in table.rows(reading=None):
            if any(row[column] for column in answers):
                yield line, row[table.id_column], ["" if column is None else row[column] for column in wanted]


def _are_file_names(ids: dict[str, str], file: SourceFile) -> bool:
    """Whether a table names documents with the extension that this file has."""
    return next(iter(ids), "").lower().endswith(f".{file.extension}")


def _no_table_error(roles: Roles) -> FatalProblem:
    wanted = clip(roles.declaration.id_column or "id")
    message = f"No table has a column headed {wanted}. Declare the id column as it is headed."
    for file in [*roles.answers, *roles.inputs, *roles.unnamed]:
        if file.extension in TableFormat.extensions and (file.extension != "txt" or len(roles.files) == 1):
            for table in possible_tables(tidy(file.text())):
                columns = f"The columns are: {listing(table.names, 20)}."
                return FatalProblem(file.path, "missing-column", f"{message} {columns}", table.line)
    return FatalProblem(None, "missing-column", message)


class LineRows(DocumentRows):
    """Parallel files with a document on each line, whose id is its number. A file that comes alone is the answers."""

    def __init__(self, roles: Roles, reading: Reading) -> None:
        self.answer_files = roles.answers
        self.answer_columns = [LINE_COLUMN]
        if not _names_files(roles.declaration) and len(roles.files) == 1:
            self.answer_files = list(roles.files)
        self.files = [*roles.inputs, *self.answer_files]
        if not self.files:
            paths = listing(file.path for file in roles.files)
            message = f"Declare which of the parallel files are the inputs, and which the answers: {paths}."
            raise FatalProblem(None, "no-documents", message)
        self.main_file = self.files[0]
        count = len(split_lines(tidy(self.main_file.text())))
        self._lines = {}
        for file in self.files:
            reading.file = file.path
            self._lines[file] = fit_lines(tidy(file.text()), count, self.main_file.name, reading)
        if reading.problems.errors:
            count = min(len(lines) for lines in self._lines.values())
        self.texts = {}
        for index in range(count):
            self.texts[str(index + 1)] = "\n".join([self._lines[file][index] for file in roles.inputs]).strip()

    def answers(self, file: SourceFile, columns: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
        for number, line in enumerate(self._lines[file], 1):
            if line:
                yield number, str(number), [line]


def _names_files(declaration: Declaration) -> bool:
    return bool(declaration.inputs or declaration.answers)


def split_lines(content: str) -> list[str]:
    """Return the stripped lines. Only a line feed ends one, since a text may hold Unicode's other line ends."""
    if not content:
        return []
    return [line.strip() for line in content.removesuffix("\n").split("\n")]


def count_lines(content: str) -> int:
    """Return how many lines a parallel file has, up to the last that is not blank."""
    return content.rstrip().count("\n") + 1


def fit_lines(content: str, count: int, standard: str, reading: Reading) -> list[str]:
    """Return the `count` lines of a parallel file, or none if it has another number. Blank ones may follow them."""
    found = count_lines(content)
    if found <= count:
        *lines, rest = content.split("\n", count)
        # The last line need not end in a line feed.
        if len(lines) < count and rest:
            lines.append(rest)
        if len(lines) == count:
            return [line.strip() for line in lines]
        found = len(lines)
    message = f"This has {pluralize(found, 'line')}, but {clip(standard)} has {count:,}."
    cure = "Write one line for each document, in order, with no header and no line break inside one."
    reading.error(None, "line-count", f"{message} {cure}")
    return []
