"""Document classification: a table with an id and a label on each row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from scoring.format import Annotation, Average, Breakdown, Criterion, OneFileFormat, Sample
from scoring.formats.readers.table import assume_header, find_header, read_rows
from scoring.matching import match_equal
from scoring.options import Option
from scoring.reading import Reading
from scoring.text import fold, fold_label
from scoring.wording import clip, listing, pluralize

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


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
        columns = find_header(content)
        return columns is not None and bool(columns.labels)

    def is_input(self, content: str) -> bool:
        return find_header(content) is not None

    def without_answers(self, content: str) -> str:
        output = io.StringIO()
        if columns := find_header(content):
            kept = [columns.id, *columns.texts]
            writer = csv.writer(output, delimiter="\t" if columns.separator == "\t" else ",", lineterminator="\n")
            writer.writerow(columns.names[at] for at in kept)
            # Gold files are often sorted by label, so even their order is an answer.
            writer.writerows(sorted([cells[at] for at in kept] for _, cells in read_rows(content, columns, None)))
        return output.getvalue()

    def read_texts(self, content: str, reading: Reading) -> dict[str, str]:
        texts = {}
        if columns := find_header(content):
            for _, cells in read_rows(content, columns, reading):
                texts[cells[columns.id]] = "\n".join(cells[at] for at in columns.texts).strip()
        return dict(sorted(texts.items()))

    def read_file(self, content: str, texts: Mapping[str, str], reading: Reading) -> dict[str, list[Annotation]]:
        ids = _Ids(texts)
        columns = find_header(content) or assume_header(content, ids.find)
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
        for line, cells in read_rows(content, columns, reading):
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
        message = f"Ignored {pluralize(len(strangers), 'row')} for no known document: {listing(strangers)}."
        reading.warning(unknown[strangers[0]], "unknown-documents", f"{message} Check the ids and the test set.")
