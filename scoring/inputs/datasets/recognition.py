"""Recognizes the files of a dataset without being told its format, by asking the installed ones."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from scoring.format import Format, OneFileFormat, StandoffFormat
from scoring.formats import available_formats
from scoring.formats.conll import Conll
from scoring.inputs.datasets.inventory import Inventory, MultiDocumentFile
from scoring.inputs.declarations import Declaration
from scoring.inputs.files import SourceFile, is_accompanying_file
from scoring.inputs.layouts import SECOND_CHOICE_EXTENSIONS, kind_of
from scoring.inputs.near_gold import is_headed_like_a_table, is_nearly_gold, table_with_labels
from scoring.limits import Limits
from scoring.problems import FatalProblem, Problem, ProblemCollector
from scoring.reading import Reading
from scoring.text import fold, tidy
from scoring.wording import clip, listing

#: The kind of file that holds inputs and never an answer.
TEXT = "txt"

# Every dataset is read with at least these, the formats of release 0.1, in this order.
_FIRST_FORMATS = (
    *("brat-events", "i2b2-concepts", "i2b2-assertions", "i2b2-relations"),
    *("brat-entities", "brat-relations", "labels", "conll"),
)


def frozen_declaration(kinds: Collection[str]) -> Declaration:
    """Return the empty declaration that keeps reading a dataset as it was read when these kinds were found."""
    installed = available_formats()
    later_kinds = set(kinds).difference(installed[name].run_kind for name in _FIRST_FORMATS)
    later = [name for name, format in installed.items() if format.run_kind in later_kinds]
    return Declaration(formats=[*_FIRST_FORMATS, *later])


class InstalledFormats:
    """The formats with these names, or every installed one, with their default options. Raises FatalProblem."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        installed = available_formats()
        self.one_file: list[OneFileFormat] = []
        #: The standoff formats that read each kind of annotation file.
        self.standoff: dict[str, list[StandoffFormat]] = {}
        self.scheme_files: set[str | None] = set()
        #: The extensions of the files that any of them reads.
        self.extensions = {TEXT}
        for name in names or installed:
            if name not in installed:
                message = (
                    f"This dataset is read with the format {clip(name)}, which is not installed. Install it again."
                )
                raise FatalProblem(None, "missing-format", message)
            self._add(installed[name]())

    def _add(self, format: Format) -> None:
        self.scheme_files.add(format.scheme_file)
        if isinstance(format, OneFileFormat):
            self.one_file.append(format)
            self.extensions.update(format.extensions)
        if isinstance(format, StandoffFormat):
            self.standoff.setdefault(format.run_kind, []).append(format)
            self.extensions.add(format.run_kind)

    def find_multi_document_files(self, files: Iterable[SourceFile]) -> dict[SourceFile, MultiDocumentFile]:
        """Return the files that a one-file format claims. Content decides, since such gold is often called .txt."""
        found = {}
        for file in files:
            recognized = self.recognize(file)
            if recognized:
                found[file] = recognized
        return found

    def recognize(self, file: SourceFile) -> MultiDocumentFile | None:
        formats = [format for format in self.one_file if file.extension in format.extensions]
        if not formats:
            return None
        try:
            content = tidy(file.text())
        except FatalProblem as fatal:
            # A workbook that is no table is some other file.
            if fatal.problem.kind == "several-sheets":
                return None
            raise
        for format in formats:
            if format.has_answers(content):
                return MultiDocumentFile(format, has_answers=True)
        for format in formats:
            if is_nearly_gold(format, content):
                return MultiDocumentFile(format, has_answers=True)
        # A .txt file without answers is a note, even if it has one word on each line.
        if file.extension == TEXT:
            return None
        # CoNLL would take the first column of a table with unknown headings for tokens.
        if is_headed_like_a_table(content):
            formats = [format for format in formats if not isinstance(format, Conll)]
        for format in formats:
            if format.is_input(content):
                return MultiDocumentFile(format, has_answers=False)
        return None


def recognize(files: list[SourceFile], formats: InstalledFormats, problems: ProblemCollector) -> Inventory:
    """Return what the files of an undeclared dataset are."""
    inventory = Inventory(files)
    first_choices = [file for file in files if file.extension not in SECOND_CHOICE_EXTENSIONS]
    claimed = formats.find_multi_document_files(first_choices)
    if not claimed and not any(kind_of(file, formats.standoff) in formats.standoff for file in files):
        claimed = formats.find_multi_document_files(
            file for file in files if file.extension in SECOND_CHOICE_EXTENSIONS
        )
    claimed = _without_stray_conll(claimed)
    inventory.multi_document_files = claimed

    text_files = []
    for file in files:
        kind = kind_of(file, formats.standoff)
        if file in claimed:
            continue
        if file.name.lower() in formats.scheme_files:
            inventory.schemes.append(file)
        elif kind in formats.standoff:
            inventory.annotations.setdefault(kind, []).append(file)
        elif kind == TEXT and not is_accompanying_file(file):
            text_files.append(file)
        else:
            inventory.left_out[file] = "It was not recognized. To release it, declare it as an input, or attach it."
    _sort_text_files(text_files, inventory, problems)
    return inventory


def _without_stray_conll(claimed: dict[SourceFile, MultiDocumentFile]) -> dict[SourceFile, MultiDocumentFile]:
    """Drop what CoNLL claims as input beside another format's gold. Of a list of topics it would keep only the ids."""
    gold_formats = [recognized.format for recognized in claimed.values() if recognized.has_answers]
    if not gold_formats or any(isinstance(format, Conll) for format in gold_formats):
        return claimed
    return {file: recognized for file, recognized in claimed.items() if not isinstance(recognized.format, Conll)}


def annotated_stems(inventory: Inventory) -> set[str]:
    """Return the folded stems of the notes that have a standoff file."""
    annotated: set[str] = set()
    for annotation_files in inventory.annotations.values():
        for file in annotation_files:
            # 12.txt.con and 12.con.txt are about 12.txt too.
            annotated.update((fold(file.stem.strip()), fold(file.stem.rpartition(".")[0])))
    return annotated


def _sort_text_files(files: Sequence[SourceFile], inventory: Inventory, problems: ProblemCollector) -> None:
    """Add each .txt file to the notes, unless it might hold answers."""
    annotated = annotated_stems(inventory)
    doubtful = [file for file in files if fold(file.stem.strip()) not in annotated]
    named = _names_in_gold(inventory) if doubtful else None
    for file in doubtful:
        if named is not None and named.isdisjoint((fold(file.stem), fold(file.name))):
            inventory.left_out[file] = (
                "The gold does not name it, so it might hold answers. If it is an input, declare it."
            )
        else:
            report_table_with_labels(file, problems)
    inventory.notes = [file for file in files if file not in inventory.left_out]


def report_table_with_labels(file: SourceFile, problems: ProblemCollector) -> None:
    """Report a file that would go out whole, if it is a table that has answers."""
    table = table_with_labels(tidy(file.text()))
    if table:
        message = (
            f"This looks like a table with answers. Its columns are: {listing(table.names, 20)}. "
            "Declare its id, input and answer columns."
        )
        problems.add(Problem("error", file.path, table.line, message, "undeclared-table"))


def _names_in_gold(inventory: Inventory) -> set[str] | None:
    """Return the folded names of the documents in the gold of one-file formats, or None if there is no such gold."""
    names: set[str] | None = None
    for file, recognized in inventory.multi_document_files.items():
        if not recognized.has_answers:
            continue
        names = names or set()
        names.update(fold(name or file.stem) for name in texts_in(file, recognized))
    return names


def texts_in(file: SourceFile, recognized: MultiDocumentFile) -> Mapping[str, str]:
    """Return the text of each document in a file, by its name. Faults in the file are not reported."""
    reading = Reading(ProblemCollector(), Limits(), allowed={})
    return recognized.format.read_texts(tidy(file.text()), reading)
