"""Chooses what a release of some kinds holds, and takes the answers out of the files that must not show them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from scoring.formats.readers.table import TableFormat
from scoring.formats.readers.table.columns import Columns, plain_heading
from scoring.inputs.datasets.giveaways import report_giveaways
from scoring.inputs.datasets.inventory import Inventory, MultiDocumentFile
from scoring.inputs.datasets.items import ANSWERS, BRAT, ENTITIES, carried_items, column_item, entity_lines
from scoring.inputs.datasets.recognition import TEXT
from scoring.inputs.datasets.released_tables import answer_table, input_table, table_name
from scoring.inputs.files import SourceFile
from scoring.inputs.layouts import content_for
from scoring.inputs.roles import FileFinder
from scoring.inputs.rows import DocumentRows, TableRows
from scoring.reading import Reading
from scoring.text import fold
from scoring.wording import listing, pluralize


class Member(NamedTuple):
    """One file of a release. `note` says how it differs from the `sources` that it is made of."""

    name: str
    kind: str
    sources: Sequence[SourceFile]
    read: Callable[[], bytes]
    note: str = ""


class Contents:
    """What a release of these kinds holds. Faults that could let an answer out are reported to `reading`."""

    def __init__(self, inventory: Inventory, kinds: Collection[str], reading: Reading) -> None:
        self._inventory = inventory
        self._kinds = kinds
        self._reading = reading
        self._members: list[Member] = []
        self._has_text = False
        self._has_answers = False
        # The tables that go out with nothing but ids, each with its headings.
        self._tables_of_ids: dict[SourceFile, list[str]] = {}

        self._add_whole(inventory.schemes, "scheme")
        if TEXT in kinds:
            self._add_whole([*inventory.notes, *inventory.other_inputs], TEXT)
            self._has_text = bool(inventory.notes or inventory.other_inputs)
        for kind, files in inventory.annotations.items():
            self._add_annotations(kind, files)
        for file, recognized in inventory.multi_document_files.items():
            self._add_multi_document_file(file, recognized)
        if isinstance(inventory.rows, TableRows):
            self._add_tables(inventory.rows)
        elif inventory.rows:
            self._add_lines(inventory.rows)
        if ANSWERS in kinds:
            self._add_whole(inventory.other_answers, ANSWERS)
        if TEXT in kinds and not reading.problems.errors:
            report_giveaways(inventory, reading.problems)
        if TEXT in kinds and not self._has_text and not (self._tables_of_ids and self._has_answers):
            self._report_no_text()

    def _asks_for(self, kind: str) -> bool:
        return kind in self._kinds or ANSWERS in self._kinds

    def _add_whole(self, files: Iterable[SourceFile], kind: str) -> None:
        self._members += [Member(file.name, kind, [file], file.read) for file in files]

    def _add_annotations(self, kind: str, files: Sequence[SourceFile]) -> None:
        if self._asks_for(kind):
            self._add_whole(files, kind)
            self._add_empty_annotations(kind, kind, files)
        elif kind == BRAT and ENTITIES in self._kinds:
            for file in files:
                self._members.append(Member(file.name, ENTITIES, [file], partial(_entities, file), "Only the T lines."))
            self._add_empty_annotations(kind, ENTITIES, files)

    def _add_empty_annotations(self, extension: str, kind: str, files: Sequence[SourceFile]) -> None:
        """Give each background note that has no annotation file an empty one, and warn that even that may tell."""
        annotated = {fold(file.stem) for file in files}
        background = [note for note in self._inventory.notes if note in self._inventory.background]
        unannotated = [note for note in background if fold(note.stem) not in annotated]
        for note in unannotated:
            self._members.append(Member(f"{note.stem}.{extension}", kind, [note], bytes, "Empty."))
        if unannotated:
            documents = pluralize(len(unannotated), "background document")
            message = (
                f"The .{extension} files of {documents} are empty, so teams may tell them from the scored ones. "
                "If this goes out before the results, annotate them too, even by a system."
            )
            self._reading.problems.warning(None, "bare-background", message)

    def _add_multi_document_file(self, file: SourceFile, recognized: MultiDocumentFile) -> None:
        format = recognized.format
        shows_answers = recognized.has_answers and self._asks_for(format.run_kind)
        if not shows_answers and not (TEXT in self._kinds and recognized.gives_input):
            return
        content = content_for(format, file)
        self._reading.file = file.path
        if TEXT in self._kinds and any(format.read_texts(content, self._reading).values()):
            self._has_text = True
        name = file.name
        note = "Without its answers." if recognized.has_answers else ""
        if isinstance(format, TableFormat) and (columns := format.find_columns(content)):
            self._tables_of_ids[file] = columns.table.names
            name = table_name(file)
            note = _only_columns(columns.names([columns.id, *columns.inputs]), columns.table.names)
            if columns.answers and not shows_answers:
                # A row that ends before its answer is left out of the release, which must not pass in silence.
                needed_cells = max(columns.id, *columns.inputs, *columns.answers) + 1
                if not self._reading.problems.errors:
                    self._check_one_text_each(columns, needed_cells)
        if shows_answers:
            self._has_answers = True
            self._add_whole([file], format.run_kind)
        else:
            self._members.append(Member(name, TEXT, [file], partial(_without_answers, file, recognized), note))

    def _check_one_text_each(self, columns: Columns, needed_cells: int) -> None:
        """Report an id with several texts. Those are likely the mentions that are to be found."""
        texts: dict[str, list[str]] = {}
        for line, cells in columns.table.rows(columns.id, self._reading, needed_cells):
            text = [cells[column] for column in columns.inputs]
            if texts.setdefault(cells[columns.id], text) != text:
                message = "An earlier row gives this id another text, so the texts may be answers."
                self._reading.error(line, "conflicting-id", f"{message} Declare the input and answer columns.")
                return

    def _answer_columns(self, rows: DocumentRows) -> list[str]:
        carried = carried_items(map(column_item, rows.answer_columns), self._kinds)
        return [name for name in rows.answer_columns if column_item(name) in carried]

    def _add_lines(self, rows: DocumentRows) -> None:
        if TEXT in self._kinds:
            self._add_whole([file for file in rows.files if file not in rows.answer_files], TEXT)
            self._has_text = any(rows.texts.values())
        if self._answer_columns(rows):
            self._add_whole(rows.answer_files, ANSWERS)

    def _add_tables(self, rows: TableRows) -> None:
        """Add one table of all the inputs, and one of answers for each that has them. A lone table stays one."""
        answer_columns = self._answer_columns(rows)
        inputs = list(rows.input_columns) if TEXT in self._kinds else []
        name = table_name(rows.main_file)
        if TEXT in self._kinds:
            self._has_text = self._has_text or any(rows.texts.values())
            self._has_answers = self._has_answers or bool(answer_columns)
            self._tables_of_ids[rows.main_file] = rows.tables[rows.main_file].table.names
            if len(rows.files) == 1 and answer_columns:
                write = partial(answer_table, rows, rows.main_file, answer_columns, with_inputs=True)
                note = _only_columns([rows.id_heading, *inputs, *answer_columns], _headings(rows, rows.files))
                self._members.append(Member(name, ANSWERS, rows.files, write, note))
                return
            note = _only_columns([rows.id_heading, *inputs], _headings(rows, rows.files))
            sources = [file for file in rows.files if file is rows.main_file or rows.has_inputs(file)]
            self._members.append(Member(name, TEXT, sources, partial(input_table, rows), note))
        for file in rows.answer_files:
            columns = [column for column in answer_columns if column in rows.tables[file].columns]
            if not columns:
                continue
            suffix = "-answers" if TEXT in self._kinds and table_name(file) == name else ""
            write = partial(answer_table, rows, file, columns, with_inputs=False)
            note = _only_columns([rows.id_heading, *columns], _headings(rows, [file]))
            self._members.append(Member(table_name(file, suffix), ANSWERS, [file], write, note))

    def _report_no_text(self) -> None:
        problems = self._reading.problems
        for file, names in self._tables_of_ids.items():
            message = f"A release of this table would hold ids, and no text. Its columns are: {listing(names, 20)}."
            problems.error(file.path, "no-text", f"{message} Declare which of them are input columns.")
        if not self._tables_of_ids:
            problems.error(None, "no-text", "A release of the inputs would hold no text. Declare the dataset's inputs.")

    def by_path(self) -> list[tuple[str, Member]]:
        """Return each member with its path in the release, sorted by that path.

        Folders are kept only where names need them, or where they tell nothing: a folder for each class would give
        the labels away, and one for the background would show it.
        """
        inventory = self._inventory
        notes_share_names = len({fold(note.stem) for note in inventory.notes}) < len(inventory.notes)
        uses_of_name = Counter(fold(member.name) for member in self._members)
        harmless_folders = _harmless_folders(inventory)
        paths = []
        for member in self._members:
            file = member.sources[0]
            folders = harmless_folders.get(file, [])
            if notes_share_names or uses_of_name[fold(member.name)] > 1:
                folders = file.folders
            paths.append(("/".join([*folders, member.name]), member))
        return sorted(paths, key=lambda path_and_member: path_and_member[0])


def _harmless_folders(inventory: Inventory) -> dict[SourceFile, list[str]]:
    """Return the folders of those other inputs that lie together with all others of their extension."""
    if not inventory.other_inputs:
        return {}
    wrappers = FileFinder(inventory.files).wrappers
    folders_by_extension: dict[str, set[tuple[str, ...]]] = {}
    for file in [*inventory.other_inputs, *inventory.multi_document_files]:
        folders_by_extension.setdefault(file.extension, set()).add(tuple(file.folders))
    harmless = {}
    for file in inventory.other_inputs:
        if len(folders_by_extension[file.extension]) == 1:
            harmless[file] = file.folders[wrappers:]
    return harmless


def _headings(rows: TableRows, files: Iterable[SourceFile]) -> list[str]:
    headings = []
    for file in files:
        headings += rows.tables[file].table.names
    return headings


def _only_columns(names: Sequence[str], headings: Sequence[str]) -> str:
    """Say which columns of a table go out, and which of its `headings` do not."""
    note = f"Only the columns {listing(names, 20)}, sorted by id."
    released = {plain_heading(name) for name in names}
    others = [name for name in dict.fromkeys(headings) if name and plain_heading(name) not in released]
    if others:
        return f"{note} Without {listing(others, 20)}."
    return note


def _entities(file: SourceFile) -> bytes:
    return entity_lines(file.text()).encode()


def _without_answers(file: SourceFile, recognized: MultiDocumentFile) -> bytes:
    return recognized.format.without_answers(content_for(recognized.format, file)).encode()
