"""Document classification: a table with an id and a label on each row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from scoring.format import Annotation, Average, Breakdown, Criterion, OneFileFormat, Sample
from scoring.matching import match_equal
from scoring.options import Option
from scoring.problems import clip, counted, listing
from scoring.reading import Reading
from scoring.text import filled_lines, fold, fold_label

_ID = re.compile(r"(doc|document|note|record)?id")
_LABEL = re.compile(r"(gold|predicted|pred)?(label|class)|prediction|predicted|pred")
# A release keeps only these and the id, since any other column might give the label away.
_TEXT = re.compile(r"(text|sentence)\d?|title|abstract|note|document|content|question|premise|hypothesis")
_SEPARATORS = "\t,;|"
_SPACES = " "
# Language models wrap their tables in these.
_FENCE = "```"
_TITLE_LINES = 30
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")
_FILLED = re.compile(r"\S[^\n]*")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_PADDED_QUOTE = re.compile(r'(?<!")" ++(?=[\t,;|\n]|$)')
_LONGEST_CELL = 2**31 - 1


class _Columns(NamedTuple):
    #: Where the header ends and the rows start.
    start: int
    separator: str
    names: list[str]
    id: int
    labels: list[int]
    texts: list[int]

    def line(self, content: str) -> int:
        return content.count("\n", 0, self.start) + 1


class Labels(OneFileFormat):
    name = "labels"
    title = "Document labels in a table"
    run_kind = "labels"
    extensions = ("csv", "tsv", "txt", "labels")
    input_description = "a .csv or .tsv table with a column headed id, and in the gold one headed label"
    accepts = (
        Option("average", "the primary metric is micro or macro F1", "micro", ("micro", "macro")),
        Option("classes", "the labels that exist (default: any)", (), changes_scores=False),
    )
    criteria = (Criterion("exact", match_equal),)
    breakdowns = (Breakdown("class", "By class", ("label",)),)
    has_spans = False
    has_confusions = True
    guide = """\
Submit one table, as CSV or with tabs; it need not be zipped. Give it the columns `id` and `label`, and one row for
each document, in any order. Ids are text, so keep their leading zeros. An invented example:

```
id,label
001,smoker
002,non-smoker
```

A document without a row counts as missed.
"""
    sample = Sample(
        gold={
            "test.csv": "id,text,label\n001,Lights up daily.,smoker\n002,Never has.,non-smoker\n"
            "003,A pack a week.,smoker\n"
        },
        run={"test.csv": "id,label\n001,smoker\n002,non-smoker\n003,non-smoker\n"},
        counts=(3, 3, 2),
    )

    @property
    def average(self) -> Average:
        return self.options["average"]

    @property
    def vocabulary(self) -> dict[str, tuple[str, ...]]:
        return {"label": self.options["classes"]} if self.options["classes"] else {}

    def has_answers(self, content: str) -> bool:
        columns = _find_header(content)
        return columns is not None and bool(columns.labels)

    def is_input(self, content: str) -> bool:
        return _find_header(content) is not None

    def without_answers(self, content: str) -> str:
        output = io.StringIO()
        if columns := _find_header(content):
            kept = [columns.id, *columns.texts]
            writer = csv.writer(output, delimiter="\t" if columns.separator == "\t" else ",", lineterminator="\n")
            writer.writerow(columns.names[at] for at in kept)
            # Gold files are often sorted by label, so even their order is an answer.
            writer.writerows(sorted([cells[at] for at in kept] for _, cells in _rows(content, columns, None)))
        return output.getvalue()

    def read_texts(self, content: str, reading: Reading) -> dict[str, str]:
        texts = {}
        if columns := _find_header(content):
            for _, cells in _rows(content, columns, reading):
                texts[cells[columns.id]] = "\n".join(cells[at] for at in columns.texts).strip()
        return dict(sorted(texts.items()))

    def read_file(self, content: str, texts: Mapping[str, str], reading: Reading) -> dict[str, list[Annotation]]:
        ids = _Ids(texts)
        columns = _find_header(content) or _without_header(content, ids)
        if columns is None or not columns.labels:
            message = "The columns id and label were not found. Start the table with the row: id,label"
            reading.error(columns.line(content) if columns else 1, "missing-column", message)
            return {}
        if len(columns.labels) > 1:
            names = listing(columns.names[at] for at in columns.labels)
            message = f"Any of these columns could be the label: {names}. Keep one."
            reading.error(columns.line(content), "ambiguous-column", message)
            return {}
        rows = []
        unknown: dict[str, int] = {}
        for line, cells in _rows(content, columns, reading):
            name, word = ids.find(cells[columns.id]), cells[columns.labels[0]]
            if name is None:
                unknown.setdefault(cells[columns.id], line)
            elif not word:
                reading.error(line, "missing-label", "This row has no label. Give it one, or remove the row.")
            else:
                # A column of whole numbers with one gap in it is written by pandas as 1.0, 2.0.
                number = _WHOLE_NUMBER.fullmatch(word)
                rows.append((line, name, number[1] if number else word))
        usual = _usual_spellings(word for _, _, word in rows)
        answers: dict[str, tuple[int, str]] = {}
        for line, name, word in rows:
            _answer(answers, name, reading.label("label", usual[word], line), line, reading)
        _report_unknown(unknown, [name for name in texts if name not in answers], reading)
        return {name: [Annotation(label)] for name, (_, label) in answers.items()}


class _Ids:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts
        self._folded: dict[str, str | None] = {}
        for name in texts:
            self._folded[fold(name)] = None if fold(name) in self._folded else name

    def find(self, word: str) -> str | None:
        return word if word in self._texts else self._folded.get(fold(word))


def _usual_spellings(words: Iterable[str]) -> dict[str, str]:
    """Each word's most frequent spelling, so that a class is not named by whichever row comes first."""
    uses = Counter(words)
    usual = {fold_label(word): word for word in sorted(uses, key=lambda word: (uses[word], word))}
    return {word: usual[fold_label(word)] for word in uses}


def _answer(answers: dict[str, tuple[int, str]], name: str, label: str, line: int, reading: Reading) -> None:
    first, earlier = answers.setdefault(name, (line, label))
    if earlier != label:
        reading.error(line, "conflicting-id", f"Line {first} gives {clip(name)} another label. Keep one of the rows.")
    elif first != line:
        reading.warning(line, "repeated-line", f"This repeats line {first} and is read once. Remove it.")


def _report_unknown(unknown: dict[str, int], unanswered: list[str], reading: Reading) -> None:
    numbers = {name.lstrip("0"): name for name in unanswered if name.isdecimal()}
    strangers = []
    for word, line in unknown.items():
        if meant := numbers.get(word.removesuffix(".0").lstrip("0")):
            message = f"The id {clip(word)} looks like {clip(meant)} turned into a number. Keep ids as text."
            reading.error(line, "altered-id", message)
        else:
            strangers.append(word)
    if strangers:
        message = f"Ignored {counted(len(strangers), 'row')} for no known document: {listing(strangers)}."
        reading.warning(unknown[strangers[0]], "unknown-documents", f"{message} Check the ids and the test set.")


def _plain(heading: str) -> str:
    return re.sub(r"[\s_#-]+", "", heading.lower())


def _first_rows(content: str) -> Iterator[tuple[int, int, str, list[str]]]:
    """The start and end of each early line, split in each way that it might be meant."""
    for found in islice(_FILLED.finditer(content), _TITLE_LINES):
        start = content.rfind("\n", 0, found.start()) + 1
        line = content[start : min(found.end(), start + 10_000)]
        separators = [separator for separator in _SEPARATORS if separator in line]
        for separator in separators:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            yield start, found.end(), separator, [cell.strip() for cell in cells]
        if not separators:
            yield start, found.end(), _SPACES, _split_at_space(line)


def _split_at_space(line: str) -> list[str]:
    return [cell.strip().strip('"') for cell in line.split(None, 1)]


def _find_header(content: str) -> _Columns | None:
    fallback = None
    for at, (_, end, separator, names) in enumerate(_first_rows(content)):
        ids, labels, texts = (
            [index for index, name in enumerate(names) if pattern.fullmatch(_plain(name))]
            for pattern in (_ID, _LABEL, _TEXT)
        )
        if ids:
            # A plain "id" outranks the likes of "note_id".
            columns = _Columns(end, separator, names, min(ids, key=lambda index: len(names[index])), labels, texts)
            if labels or texts:
                return columns
            # Prose has lines that start with ID too, so an id column alone must be at the very top.
            if at == 0 and (separator != _SPACES or len(names) == 1):
                fallback = columns
    return fallback


def _without_header(content: str, ids: _Ids) -> _Columns | None:
    for start, _, separator, cells in _first_rows(content):
        if len(cells) == 2 and ids.find(cells[0]):
            # With an earlier row that might be a header, the second column could be anything.
            return None if content[:start].strip() else _Columns(start, separator, ["id", "label"], 0, [1], [])
    return None


def _rows(content: str, columns: _Columns, reading: Reading | None) -> Iterator[tuple[int, list[str]]]:
    """The line and cells of each row, as many as the header has. Faulty rows are reported and left out."""
    width = len(columns.names)
    for line, raw in _records(content, columns):
        cells = [cell.strip() for cell in raw or ()]
        if raw is None:
            fault = "A quotation mark in this row is not closed. Double any that stands inside a quoted cell."
        elif not any(cells) or cells == columns.names or cells[0].startswith(_FENCE):
            continue
        elif any(cells[width:]):
            fault = "This row has more cells than the header. Put quotation marks round any that holds the separator."
        elif len(cells) <= columns.id or not cells[columns.id]:
            fault = "This row has no id. Give it one, or remove the row."
        else:
            yield line, cells + [""] * (width - len(cells))
            continue
        if reading:
            reading.error(line, "unreadable-line", fault)


def _records(content: str, columns: _Columns) -> Iterator[tuple[int, list[str] | None]]:
    """None stands for a row whose quotation marks are broken."""
    # A cell may hold a whole note, which the default limit is too small for.
    csv.field_size_limit(_LONGEST_CELL)
    first_line = columns.line(content)
    body = content[columns.start :]
    if columns.separator == _SPACES:
        split = _split_at_space if len(columns.names) > 1 else lambda line: next(csv.reader([line]))
        yield from ((first_line + number - 1, split(line)) for number, line in filled_lines(body))
        return
    # Tabs are often written with no quoting at all, and then a text may begin with a quotation mark.
    unquoted = columns.separator == "\t" and any(cells is None for _, cells in _parse(body, "\t", quoted=True))
    yield from ((first_line + skipped, cells) for skipped, cells in _parse(body, columns.separator, not unquoted))


def _parse(body: str, separator: str, quoted: bool) -> Iterator[tuple[int, list[str] | None]]:
    # Spaces after a closing quotation mark are untidy, not broken.
    lines = (_PADDED_QUOTE.sub('"', found[0]) for found in _LINE.finditer(body))
    reader = csv.reader(
        lines, delimiter=separator, quotechar='"' if quoted else None, skipinitialspace=True, strict=True
    )
    while True:
        skipped = reader.line_num
        try:
            yield skipped, next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield skipped, None
