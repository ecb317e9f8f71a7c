"""Sorts the files of a dataset as its declaration says."""

from scoring.formats.rankings import Rankings
from scoring.formats.readers.table import TableFormat
from scoring.inputs.datasets.inventory import Inventory, MultiDocumentFile
from scoring.inputs.datasets.recognition import TEXT, InstalledFormats, recognize, report_table_with_labels
from scoring.inputs.declarations import Declaration
from scoring.inputs.files import SourceFile, is_accompanying_file
from scoring.inputs.layouts import kind_of
from scoring.inputs.ranking_layout import RankingLayout
from scoring.inputs.roles import Roles
from scoring.inputs.rows import DocumentRows, LineRows, TableRows
from scoring.problems import ProblemCollector
from scoring.reading import Reading
from scoring.text import fold, tidy


def take_inventory(
    files: list[SourceFile], declaration: Declaration, formats: InstalledFormats, reading: Reading
) -> Inventory:
    """Return what the files of a dataset are: as declared, or else as recognized. Raises FatalProblem."""
    if declaration.is_empty:
        return recognize(files, formats, reading.problems)
    roles = Roles(files, declaration)
    roles.report_unused_patterns(reading.problems)
    inventory = Inventory(files, background=set(roles.background))
    inventory.rows = _read_rows(roles, formats, reading)
    in_rows = set(inventory.rows.files if inventory.rows else ())
    for file in roles.answers:
        if file not in in_rows:
            _add_answer(file, inventory, formats, gives_input=not declaration.inputs)
    for file in [*roles.inputs, *roles.background]:
        if file not in in_rows:
            _add_input(file, inventory, formats, reading.problems)
    for file in roles.unnamed:
        if file not in in_rows:
            inventory.left_out[file] = "The declaration does not name it."
    inventory.topics = _find_topics(inventory, roles)
    _check_background_names(roles, in_rows, reading.problems)
    _check_background_kinds(inventory, reading.problems)
    return inventory


def _read_rows(roles: Roles, formats: InstalledFormats, reading: Reading) -> DocumentRows | None:
    """Return the dataset's parallel lines or tables, if it has any."""
    if roles.declaration.lines:
        return LineRows(roles, reading)
    if not roles.declaration.columns and not any(_is_gold_table(file, formats) for file in roles.answers):
        return None
    rows = TableRows(roles, reading)
    rows.report_missing_columns(reading)
    return rows


def _is_gold_table(file: SourceFile, formats: InstalledFormats) -> bool:
    recognized = formats.recognize(file)
    return recognized is not None and recognized.has_answers and isinstance(recognized.format, TableFormat)


def _add_answer(file: SourceFile, inventory: Inventory, formats: InstalledFormats, gives_input: bool) -> None:
    kind = kind_of(file, formats.standoff)
    if kind in formats.standoff:
        inventory.annotations.setdefault(kind, []).append(file)
        return
    recognized = formats.recognize(file)
    if recognized and recognized.has_answers:
        inventory.multi_document_files[file] = recognized._replace(gives_input=gives_input)
    else:
        inventory.other_answers.append(file)


def _add_input(file: SourceFile, inventory: Inventory, formats: InstalledFormats, problems: ProblemCollector) -> None:
    """Add an input or background file. One that evidently holds answers never goes out as it is."""
    kind = kind_of(file, formats.standoff)
    if kind in formats.standoff:
        message = f"This holds annotations. Declare it among the answers, and release it with the kind {kind}."
        problems.error(file.path, "input-and-answer", message)
        return
    if file.name.lower() in formats.scheme_files:
        inventory.schemes.append(file)
        return
    recognized = formats.recognize(file)
    if recognized and recognized.has_answers and not isinstance(recognized.format, TableFormat):
        inventory.multi_document_files[file] = recognized
    elif recognized and recognized.has_answers:
        message = "This table has a column of answers. Declare its id, input and answer columns."
        problems.error(file.path, "undeclared-table", message)
    elif file in inventory.background and (like_gold := _input_like_gold(file, inventory)):
        inventory.multi_document_files[file] = like_gold
    else:
        if file.extension in (TEXT, "csv", "tsv"):
            report_table_with_labels(file, problems)
        if kind == TEXT and not is_accompanying_file(file):
            inventory.notes.append(file)
        else:
            inventory.other_inputs.append(file)
        _report_answer_columns(file, inventory, problems)


def _input_like_gold(file: SourceFile, inventory: Inventory) -> MultiDocumentFile | None:
    """Return a background file as an input of the gold's one-file format, so that it is rewritten like the gold."""
    gold = next(iter(inventory.multi_document_files.values()), None)
    if gold and file.extension in gold.format.extensions and gold.format.is_input(tidy(file.text())):
        return MultiDocumentFile(gold.format, has_answers=False)
    return None


def _report_answer_columns(file: SourceFile, inventory: Inventory, problems: ProblemCollector) -> None:
    """Report a file that would go out whole, since it lacks the id column, though it has a declared answer column."""
    if not isinstance(inventory.rows, TableRows) or file.extension not in TableFormat.extensions:
        return
    if inventory.rows.heads_answers(file):
        message = "This has a column of answers, but not the id column. Give it that, or leave it out of the inputs."
        problems.error(file.path, "undeclared-table", message)


def _find_topics(inventory: Inventory, roles: Roles) -> dict[SourceFile, dict[str, str]]:
    """Return the topics among the inputs, if the answers are judgments."""
    for recognized in inventory.multi_document_files.values():
        if isinstance(recognized.format, Rankings):
            return RankingLayout(recognized.format).find_topics([*inventory.notes, *inventory.other_inputs], roles)
    return {}


def _check_background_names(roles: Roles, in_rows: set[SourceFile], problems: ProblemCollector) -> None:
    """Report files that need their folders to be told apart, since folders would also tell which are background."""
    if not roles.background:
        return
    by_name: dict[str, SourceFile] = {}
    for file in [*roles.inputs, *roles.answers, *roles.background]:
        if file in in_rows:
            continue
        namesake = by_name.setdefault(fold(file.name), file)
        if namesake is not file:
            message = f"{namesake.path} has the same name, and folders would show which documents are background."
            problems.error(file.path, "duplicate-file", f"{message} Rename one of them.")


def _check_background_kinds(inventory: Inventory, problems: ProblemCollector) -> None:
    """Report background files of a type that no scored input has, such as notes beside a table that holds the texts."""
    files = [*inventory.notes, *inventory.other_inputs, *inventory.multi_document_files]
    scored_extensions = {file.extension for file in files if file not in inventory.background}
    reported = set()
    for file in files:
        if file.extension not in scored_extensions and file.extension not in reported:
            reported.add(file.extension)
            message = f"Only background comes as .{file.extension} files, so teams could pick it out."
            problems.error(file.path, "odd-background", f"{message} Save it like the scored documents.")
