"""Document classification: a table with an id and a label on each row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from scoring.format import Annotation, Average, Breakdown, Criterion, OneFileFormat, Sample
from scoring.formats.readers.table import Header, assume_header, find_header, read_rows
from scoring.matching import match_equal
from scoring.options import Option
from scoring.reading import Reading
from scoring.text import fold, fold_label
from scoring.wording import clip, listing, pluralize

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


class _Answer(NamedTuple):
    """The label that one row gives a document."""

    line: int
    document: str
    label: str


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
        if not self.options["classes"]:
            return {}
        return {"label": self.options["classes"]}

    def has_answers(self, content: str) -> bool:
        header = find_header(content)
        return header is not None and bool(header.label_columns)

    def is_input(self, content: str) -> bool:
        return find_header(content) is not None

    def without_answers(self, content: str) -> str:
        """Return the table with only its id and text columns, sorted by id."""
        header = find_header(content)
        if header is None:
            return ""
        released_columns = [header.id_column, *header.text_columns]
        rows = []
        for _line, cells in read_rows(content, header, reading=None):
            rows.append([cells[column] for column in released_columns])
        # Gold files are often sorted by label, so even their order is an answer.
        rows.sort()
        output = io.StringIO()
        separator = "\t" if header.separator == "\t" else ","
        writer = csv.writer(output, delimiter=separator, lineterminator="\n")
        writer.writerow(header.names[column] for column in released_columns)
        writer.writerows(rows)
        return output.getvalue()

    def read_texts(self, content: str, reading: Reading) -> dict[str, str]:
        """Return each document's text by its id, sorted. A text has a line for each text column, and may be empty."""
        header = find_header(content)
        if header is None:
            return {}
        texts = {}
        for _line, cells in read_rows(content, header, reading):
            text = "\n".join(cells[column] for column in header.text_columns)
            texts[cells[header.id_column]] = text.strip()
        return dict(sorted(texts.items()))

    def read_file(self, content: str, texts: Mapping[str, str], reading: Reading) -> dict[str, list[Annotation]]:
        ids = _DocumentIds(texts)
        header = _find_answer_header(content, ids, reading)
        if header is None:
            return {}
        answers, unknown_ids = _read_answers(content, header, ids, reading)
        labels = _label_of_each_document(answers, reading)
        unanswered = [name for name in texts if name not in labels]
        _report_unknown_ids(unknown_ids, unanswered, reading)
        return {name: [Annotation(label)] for name, label in labels.items()}


class _DocumentIds:
    """Finds the document that an id names. Letter case may differ, unless that alone tells two documents apart."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts
        self._by_folded: dict[str, str | None] = {}
        for name in texts:
            folded = fold(name)
            if folded in self._by_folded:
                self._by_folded[folded] = None
            else:
                self._by_folded[folded] = name

    def find(self, written_id: str) -> str | None:
        if written_id in self._texts:
            return written_id
        return self._by_folded.get(fold(written_id))


def _find_answer_header(content: str, ids: _DocumentIds, reading: Reading) -> Header | None:
    """Return the header of a table with exactly one label column. For any other, report why and return None."""
    header = find_header(content) or assume_header(content, ids.find)
    if header is None or not header.label_columns:
        line = header.line(content) if header else 1
        message = "The columns id and label were not found. Start the table with the row: id,label"
        reading.error(line, "missing-column", message)
        return None
    if len(header.label_columns) > 1:
        names = listing(header.names[column] for column in header.label_columns)
        message = f"Any of these columns could be the label: {names}. Keep one."
        reading.error(header.line(content), "ambiguous-column", message)
        return None
    return header


def _read_answers(
    content: str, header: Header, ids: _DocumentIds, reading: Reading
) -> tuple[list[_Answer], dict[str, int]]:
    """Return the rows about known documents, with their labels as written, and the first line of each unknown id."""
    answers = []
    unknown_ids: dict[str, int] = {}
    for line, cells in read_rows(content, header, reading):
        written_id = cells[header.id_column]
        word = cells[header.label_columns[0]]
        document = ids.find(written_id)
        if document is None:
            unknown_ids.setdefault(written_id, line)
            continue
        if not word:
            reading.error(line, "missing-label", "This row has no label. Give it one, or remove the row.")
            continue
        # A column of whole numbers with one gap in it is written by pandas as 1.0, 2.0.
        whole_number = _WHOLE_NUMBER.fullmatch(word)
        if whole_number:
            word = whole_number[1]
        answers.append(_Answer(line, document, word))
    return answers, unknown_ids


def _label_of_each_document(answers: list[_Answer], reading: Reading) -> dict[str, str]:
    """Return each document's label as the task spells it. Its first row counts, and any further one is reported."""
    spellings = _usual_spellings(answer.label for answer in answers)
    labels: dict[str, str] = {}
    first_lines: dict[str, int] = {}
    for line, document, word in answers:
        label = reading.label("label", spellings[word], line)
        if document not in labels:
            labels[document] = label
            first_lines[document] = line
        elif label != labels[document]:
            message = f"Line {first_lines[document]} gives {clip(document)} another label. Keep one of the rows."
            reading.error(line, "conflicting-id", message)
        else:
            message = f"This repeats line {first_lines[document]} and is read once. Remove it."
            reading.warning(line, "repeated-line", message)
    return labels


def _usual_spellings(words: Iterable[str]) -> dict[str, str]:
    """Return each word's most frequent spelling, so that a class is not named by whichever row comes first."""
    uses = Counter(words)
    rarest_first = sorted(uses, key=lambda word: (uses[word], word))
    # Each spelling overwrites the rarer ones of the same label.
    usual = {fold_label(word): word for word in rarest_first}
    return {word: usual[fold_label(word)] for word in uses}


def _report_unknown_ids(unknown_ids: dict[str, int], unanswered: list[str], reading: Reading) -> None:
    """Report the ids that name no document.

    One that a spreadsheet has evidently altered, such as 7 or 7.0 for an unanswered 007, is an error. The rest share
    one warning.
    """
    unanswered_by_number = {name.lstrip("0"): name for name in unanswered if name.isdecimal()}
    ignored = []
    for written_id, line in unknown_ids.items():
        number = written_id.removesuffix(".0").lstrip("0")
        meant = unanswered_by_number.get(number)
        if meant:
            message = f"The id {clip(written_id)} looks like {clip(meant)} turned into a number. Keep ids as text."
            reading.error(line, "altered-id", message)
        else:
            ignored.append(written_id)
    if ignored:
        first_line = unknown_ids[ignored[0]]
        message = f"Ignored {pluralize(len(ignored), 'row')} for no known document: {listing(ignored)}."
        reading.warning(first_line, "unknown-documents", f"{message} Check the ids and the test set.")
