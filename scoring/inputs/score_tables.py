"""Reads a table of scores that were given outside, such as people's judgments of runs.

It has a column `run`, optionally `id` for the document, and a column for each measure. Any syntax of the table reader
will do.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from scoring.formats.readers.decimals import NumberReader
from scoring.formats.readers.table.columns import columns_named, find_id_column
from scoring.formats.readers.table.ids import DocumentIds
from scoring.formats.readers.table.table import Table, possible_tables
from scoring.inputs.files import SourceFile, safe_path
from scoring.limits import Limits
from scoring.measures import Measure
from scoring.problems import FatalProblem, InputError, Problem, ProblemCollector
from scoring.reading import Reading
from scoring.text import fold, tidy
from scoring.wording import clip, listing, pluralize

#: Stands for the document in a table without ids, whose values are totals.
WHOLE_RUN = ""


@dataclass
class ScoreTable:
    """What a table says. `values[run][measure][document]` is a number, and `problems` are the warnings."""

    values: dict[int, dict[str, dict[str, float]]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


class _Columns(NamedTuple):
    table: Table
    run: int
    document: int | None
    #: Each measure's column, by its name.
    measures: dict[str, int]


def read_score_table(
    file_name: str,
    data: bytes,
    measures: Sequence[Measure],
    run_names: Mapping[int, Collection[str]],
    documents: Collection[str],
) -> ScoreTable:
    """Read a table of these measures. `run_names` has, by a run's number, all that the table may call it.

    Rows for unknown runs or documents are left out, with warnings. If there are no `documents`, any id will do.
    Raises InputError for any other fault.
    """
    file = SourceFile(safe_path(file_name), len(data), lambda: data)
    try:
        content = tidy(file.text())
    except FatalProblem as fatal:
        raise InputError([fatal.problem]) from None
    problems = ProblemCollector()
    reading = Reading(problems, Limits(), allowed={})
    reading.file = file.name

    columns = _find_columns(content, measures, reading)
    problems.raise_errors()
    assert columns is not None
    rows = _RowReader(columns, run_names, documents, reading)
    for line, cells in columns.table.rows(columns.run, reading):
        rows.read(line, cells)
    rows.finish()
    problems.raise_errors()
    return ScoreTable(rows.values, problems.as_list())


def _find_columns(content: str, measures: Sequence[Measure], reading: Reading) -> _Columns | None:
    """Return the table whose header names the run and a measure. Report any heading that is unclear or unknown."""
    for table in possible_tables(content):
        run_columns = columns_named("run", table)
        found = {}
        for measure in measures:
            if columns := columns_named(measure.name, table) or columns_named(measure.title, table):
                found[measure.name] = columns
        if not run_columns or not found:
            continue
        document = find_id_column(table)
        document_columns = [] if document is None else columns_named(table.names[document], table)
        _report_headings(table, [run_columns, document_columns, *found.values()], reading)
        return _Columns(table, run_columns[0], document, {name: columns[0] for name, columns in found.items()})

    names = [measure.name for measure in measures]
    message = (
        f"The table needs a column headed run, and one for an outside measure of this task: {listing(names)}. "
        f"Start it with a row such as: run,id,{names[0]}"
    )
    reading.error(1, "missing-column", message)
    return None


def _report_headings(table: Table, columns_by_role: Sequence[list[int]], reading: Reading) -> None:
    used = set()
    for columns in columns_by_role:
        used.update(columns)
        if len(columns) > 1:
            heading = clip(table.names[columns[0]])
            reading.error(table.line, "ambiguous-column", f"Several columns are headed {heading}. Keep one.")
    unused = [name for column, name in enumerate(table.names) if name and column not in used]
    if unused:
        message = f"These columns are no outside measures of this task, and are left out: {listing(unused)}."
        reading.warning(table.line, "unknown-column", message)


def _without_point(word: str) -> str:
    """Return 7 for 7.0, as pandas writes a whole number in a column with gaps. Any other word stays."""
    whole = word.removesuffix(".0")
    return whole if whole.isdecimal() else word


class _RowReader:
    """Collects the rows' values. Call `finish` after the last."""

    def __init__(
        self, columns: _Columns, run_names: Mapping[int, Collection[str]], documents: Collection[str], reading: Reading
    ) -> None:
        self.values: dict[int, dict[str, dict[str, float]]] = {}
        self._columns = columns
        self._reading = reading
        self._documents = DocumentIds(set(documents)) if documents else None
        self._numbers = NumberReader(reading)
        self._runs_by_name: defaultdict[str, set[int]] = defaultdict(set)
        for run, names in run_names.items():
            for name in names:
                self._runs_by_name[fold(name)].add(run)
        # The lines of the rows that name no run, or several, by what they call it.
        self._unknown_runs: defaultdict[str, list[int]] = defaultdict(list)
        # Each run's first line, and what that calls it.
        self._first_rows: dict[int, tuple[int, str]] = {}
        # The line of each value, by its run, measure and document.
        self._lines: dict[tuple[int, str, str], int] = {}

    def read(self, line: int, cells: list[str]) -> None:
        written_run = cells[self._columns.run]
        runs = self._runs_called(written_run)
        if len(runs) != 1:
            self._unknown_runs[written_run].append(line)
            return
        [run] = runs
        self._first_rows.setdefault(run, (line, written_run))
        document = self._document_of(line, cells)
        if document is None:
            return
        for measure, column in self._columns.measures.items():
            if not cells[column]:
                self._reading.warning(line, "empty-cell", f"This row has no {measure}, so it counts as not judged.")
            elif (value := self._numbers.read(cells[column], line)) is not None:
                self._add(line, run, measure, document, value)

    def _runs_called(self, written: str) -> set[int]:
        name = fold(written)
        return self._runs_by_name.get(name) or self._runs_by_name.get(_without_point(name), set())

    def _document_of(self, line: int, cells: list[str]) -> str | None:
        """Return the document that a row is about. If it names none, report that and return None."""
        if self._columns.document is None:
            return WHOLE_RUN
        written = cells[self._columns.document]
        if not written:
            self._reading.error(line, "missing-id", "This row has no id. Give it one, or remove the row.")
            return None
        if self._documents is None:
            return written
        document = self._documents.find(written) or self._documents.find(_without_point(written))
        if document is None:
            message = f"No scored document has the id {clip(written)}, so this row is left out."
            self._reading.warning(line, "unknown-document", message)
        return document

    def _add(self, line: int, run: int, measure: str, document: str, value: float) -> None:
        values = self.values.setdefault(run, {}).setdefault(measure, {})
        first_line = self._lines.setdefault((run, measure, document), line)
        if first_line == line:
            values[document] = value
        elif values[document] == value:
            self._reading.warning(line, "repeated-line", f"This repeats line {first_line} and is read once.")
        else:
            cure = "Keep one row, with the mean if there were several raters."
            if document == WHOLE_RUN:
                cure = "Keep one row, or head the column of documents id."
            self._reading.error(line, "conflicting-id", f"Line {first_line} gives this another {measure}. {cure}")

    def finish(self) -> None:
        self._numbers.finish()
        self._report_unknown_runs()
        self._report_missing_documents()
        if not self.values and not self._reading.problems.errors:
            message = "No row has a score for a known run and document. Check the runs' names and the ids."
            self._reading.error(None, "no-scores", message)

    def _report_unknown_runs(self) -> None:
        for written, lines in self._unknown_runs.items():
            runs = sorted(self._runs_called(written))
            if runs:
                message = f"“{clip(written)}” could be any of the runs {listing([str(run) for run in runs])}."
                self._reading.error(lines[0], "ambiguous-run", f"{message} Name the run by its id or its code.")
                continue
            rows = pluralize(len(lines), "row")
            message = f"No scored run of this task has the id, name or code “{clip(written)}”. Left out: {rows}."
            self._reading.warning(lines[0], "unknown-run", message)

    def _report_missing_documents(self) -> None:
        """Warn of each run that lacks documents which the table judges for other runs."""
        judged: defaultdict[str, set[str]] = defaultdict(set)
        for _run, measure, document in self._lines:
            judged[measure].add(document)
        for run, by_measure in self.values.items():
            line, name = self._first_rows[run]
            for measure, values in by_measure.items():
                if missing := sorted(judged[measure].difference(values)):
                    lacks = f"“{clip(name)}” has no {measure} for {pluralize(len(missing), 'document')}"
                    self._reading.warning(line, "missing-documents", f"{lacks} that others have: {listing(missing)}.")
