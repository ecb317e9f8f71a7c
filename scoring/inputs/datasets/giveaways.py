"""Finds answers among what would go out as a dataset's inputs: in a note, a stray copy or a column."""

import re
from collections.abc import Iterable, Mapping

from scoring.formats.readers.table import TableFormat
from scoring.inputs.datasets.agreement import agree_when_renamed
from scoring.inputs.datasets.inventory import Inventory
from scoring.inputs.datasets.recognition import annotated_stems, texts_in
from scoring.inputs.files import SourceFile
from scoring.inputs.rows import TableRows
from scoring.problems import ProblemCollector
from scoring.text import fold, nonblank_lines, tidy
from scoring.wording import clip

_KIND = "answers-in-input"
# A file is a list of answers if this share of its lines are.
_SHARE_OF_ANSWER_LINES = 0.8
# Prose has an entity between two commas too, but also longer clauses than this.
_MOST_WORDS_IN_A_CELL = 6
# An entity's type and words, as BRAT and as i2b2 write them.
_BRAT_ENTITY = re.compile(r"^T\d+\s+(\S+) \d[\d ;]*\s(.*)", re.MULTILINE)
_I2B2_ENTITY = re.compile(r'^c="(.*?)" \d+:\d+ \d+:\d+\|\|\w="(.*?)"', re.MULTILINE)
_STANDOFF_LINE = re.compile(r'[TREAMN#]\d+\t|T\d+ +\S+ \d+ \d|c=".*" \d+:\d+')
_BETWEEN_CELLS = re.compile(r"[\t,;|]")


def report_giveaways(inventory: Inventory, problems: ProblemCollector) -> None:
    """Report each input that evidently holds answers."""
    if inventory.annotations:
        _report_lists_of_answers(inventory, problems)
        _report_copies_of_annotations(inventory, problems)
    if inventory.notes:
        _report_excerpts(inventory, problems)
    if isinstance(inventory.rows, TableRows):
        _report_answers_in_input_columns(inventory.rows, problems)


def _report_lists_of_answers(inventory: Inventory, problems: ProblemCollector) -> None:
    """Report each note without annotations whose lines are annotations, or name the gold's types, words or notes."""
    annotated = annotated_stems(inventory)
    doubtful = [note for note in inventory.notes if fold(note.stem.strip()) not in annotated]
    if not doubtful:
        return
    gold_words = _words_of_gold(inventory)
    for note in doubtful:
        if _lists_answers(tidy(note.text()), gold_words, annotated):
            message = (
                "This has no annotation file, and looks like a list of answers. Remove it, or leave it out of the "
                "declared inputs. If it is a note, add an empty annotation file for it."
            )
            problems.error(note.path, _KIND, message)


def _words_of_gold(inventory: Inventory) -> set[str]:
    """Return the folded types and words of all the entities."""
    words: set[str] = set()
    for files in inventory.annotations.values():
        for file in files:
            content = tidy(file.text())
            for entity in [*_BRAT_ENTITY.findall(content), *_I2B2_ENTITY.findall(content)]:
                words.update(fold(part.strip()) for part in entity)
    return words - {""}


def _lists_answers(content: str, gold_words: set[str], note_names: set[str]) -> bool:
    lines = [line.strip() for _number, line in nonblank_lines(content)]
    if not lines:
        return False
    if _STANDOFF_LINE.match(lines[0]) and _STANDOFF_LINE.match(lines[-1]):
        return True
    answer_lines = 0
    for line in lines:
        cells = [cell.strip(' "') for cell in _BETWEEN_CELLS.split(fold(line))]
        first_word = cells[0].partition(" ")[0].rstrip(":").removesuffix(".txt").removesuffix(".ann")
        names_a_note = bool(first_word) and first_word in note_names
        is_prose = any(len(cell.split()) > _MOST_WORDS_IN_A_CELL and cell not in gold_words for cell in cells)
        quotes_gold = not is_prose and not gold_words.isdisjoint(cells)
        if names_a_note or quotes_gold or _STANDOFF_LINE.match(line):
            answer_lines += 1
    # The first line may be a header.
    return answer_lines >= max(2, _SHARE_OF_ANSWER_LINES * (len(lines) - 1))


def _report_copies_of_annotations(inventory: Inventory, problems: ProblemCollector) -> None:
    """Report an editor's copies, such as 12.ann.bak and 12.ann~, which a pattern for a whole folder takes along."""
    kinds = "|".join(map(re.escape, inventory.annotations))
    name_of_copy = re.compile(rf"\.(?:{kinds})[.~#]", re.IGNORECASE)
    for file in inventory.other_inputs:
        if name_of_copy.search(file.name):
            message = "This is named like a copy of an annotation file. Remove it, or leave it out of the inputs."
            problems.error(file.path, _KIND, message)


def _report_excerpts(inventory: Inventory, problems: ProblemCollector) -> None:
    """Report a gold table whose undeclared texts are pieces of the notes. Those are what is to be found."""
    texts_by_table: dict[SourceFile, Mapping[str, str]] = {}
    for file, recognized in inventory.multi_document_files.items():
        if recognized.has_answers and recognized.gives_input and isinstance(recognized.format, TableFormat):
            texts_by_table[file] = texts_in(file, recognized)
    rows = inventory.rows
    if isinstance(rows, TableRows) and not rows.has_declared_inputs:
        for file in filter(rows.has_inputs, rows.answer_files):
            texts_by_table[file] = rows.texts
    for file, texts in texts_by_table.items():
        if note := _excerpted_note(texts, inventory.notes):
            message = (
                f"A text in this table is only a piece of {note.name}, so it may be an answer. "
                "Declare the input and answer columns."
            )
            problems.error(file.path, _KIND, message)


def _excerpted_note(texts: Mapping[str, str], notes: Iterable[SourceFile]) -> SourceFile | None:
    """Return the first note that holds the text of the row which names it, and more."""
    for note in notes:
        piece = " ".join((texts.get(note.stem) or texts.get(note.name, "")).split())
        if not piece:
            continue
        whole = " ".join(tidy(note.text()).split())
        if piece != whole and piece in whole:
            return note
    return None


def _report_answers_in_input_columns(rows: TableRows, problems: ProblemCollector) -> None:
    """Report a column beside the text that repeats an answer column, such as label_text beside label."""
    if len(rows.input_columns) < 2:
        return
    for file in rows.answer_files:
        columns = [column for column in rows.answer_columns if column in rows.tables[file].columns]
        answered = list(rows.answers(file, columns))
        for index, answer_column in enumerate(columns):
            for input_column in rows.input_columns:
                cells = rows.cells(input_column)
                pairs = [(row[index], cells.get(name, "")) for _line, name, row in answered if row[index]]
                is_copy = len(pairs) > 1 and all(answer == cell for answer, cell in pairs)
                if is_copy or agree_when_renamed(pairs):
                    message = (
                        f"The input column {clip(input_column)} gives away the answer column {clip(answer_column)}. "
                        "Take it out of the input columns."
                    )
                    problems.error(file.path, _KIND, message)
