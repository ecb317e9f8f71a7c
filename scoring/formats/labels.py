"""Document classification: a table with an id and a label on each row."""

import re
import sys
from array import array
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from scoring.format import Annotation, Average, Breakdown, Criterion, Sample
from scoring.formats.readers.classes import LABEL, Classes, ClassReader, class_key
from scoring.formats.readers.table import COLUMN, Answer, TableFormat
from scoring.matching import match_equal
from scoring.measures import ALL_LABELS, UNANSWERED, Mean, Measure, class_measures
from scoring.options import Option
from scoring.problems import unsuitable_gold
from scoring.reading import Reading
from scoring.wording import clip, listing

_BETWEEN_LABELS = re.compile(r"[;,|]")
_GUIDE_TO_SEVERAL = """
A document may have several labels. Put semicolons between them, as in `smoker;drinker`, or give each a row. For a
document with none, leave the cell empty.
"""


class Labels(TableFormat):
    name = "labels"
    title = "Document labels in a table"
    accepts = (
        Option("average", "the primary metric is micro or macro F1", "micro", ("micro", "macro")),
        Option("classes", "the labels that exist (default: any)", (), changes_scores=False),
        Option("multi", "a document may have several labels, or none", False, signed_at_default=False),
        Option("only", "the classes that an average is over (default: all)", ()),
        COLUMN,
    )
    breakdowns: Sequence[Breakdown] = (Breakdown("class", "By class", ("label",)),)
    has_confusions = True
    statistics_reveal_gold = False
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

    def __init__(self, options: Mapping[str, Any] | None = None) -> None:
        super().__init__(options)
        self._only: frozenset[str] | None = None
        self.voting = "annotations" if self.options["multi"] else "plurality"
        if self.options["only"]:
            self.breakdowns = (*self.breakdowns, Breakdown(ALL_LABELS, "All classes", ("label",), ALL_LABELS))
        if self.options["multi"]:
            self.guide += _GUIDE_TO_SEVERAL  # type: ignore[misc]
            # Among several labels, no wrong one stands in the place of a certain right one.
            self.has_confusions = False  # type: ignore[misc]

    @property
    def criteria(self) -> list[Criterion]:
        criteria = [Criterion("exact", match_equal)]
        if self.options["only"]:
            criteria.append(Criterion(ALL_LABELS, match_equal))
        return criteria

    @property
    def measures(self) -> list[Measure]:
        if self.options["multi"]:
            return [*class_measures(self.average, one_label=False), Mean("accuracy", "accuracy")]
        return class_measures(self.average, all_classes=ALL_LABELS if self.options["only"] else None)

    @property
    def primary_labels(self) -> Collection[str] | None:
        return self._only

    @property
    def allows_empty(self) -> bool:
        return self.options["multi"]

    @property
    def average(self) -> Average:
        return self.options["average"]

    @property
    def vocabulary(self) -> dict[str, tuple[str, ...]]:
        if not self.options["classes"]:
            return {}
        return {LABEL: self.options["classes"]}

    def use_gold(self, documents: Iterable[Sequence[Annotation]]) -> None:
        """Find the gold's classes that the option `only` names."""
        if not self.options["only"]:
            return
        in_gold: set[str] = set()
        for annotations in documents:
            in_gold.update(annotation.label for annotation in annotations)
        classes = Classes(in_gold)
        only = []
        for word in self.options["only"]:
            meant = classes.meant_by(word)
            if len(meant) != 1:
                message = (
                    f"The option only names “{clip(word)}”. Choose from the gold's: {listing(sorted(in_gold), 20)}."
                )
                raise unsuitable_gold(message)
            only += meant
        self._only = frozenset(only)

    def statistics(self, gold: Sequence[Annotation], predicted: Sequence[Annotation]) -> dict[str, float]:
        """Under `multi`, return whether the labels are exactly the gold's. A missing row never is."""
        if not self.options["multi"]:
            return {}
        are_equal = {item.label for item in gold} == {item.label for item in predicted}
        return {"accuracy": int(are_equal and predicted is not UNANSWERED)}

    def read_answers(self, answers: Iterable[Answer], reading: Reading) -> Mapping[str, Sequence[Annotation]]:
        """Return each document's labels as the task spells them."""
        if self.options["multi"]:
            return _read_several_labels(list(answers), reading)
        return self._read_one_label(answers, reading)

    def _read_one_label(self, answers: Iterable[Answer], reading: Reading) -> dict[str, Sequence[Annotation]]:
        """Return each document's label. Its first row counts, and any further one is reported."""
        lines, documents, words = _by_column(answers)
        classes = ClassReader(zip(words, lines, strict=True), reading)
        labels: dict[str, Sequence[Annotation]] = {}
        first_lines: dict[str, int] = {}
        # There may be millions of documents, so those of one class share their annotation.
        shared: dict[str, Sequence[Annotation]] = {}
        for line, document, word in zip(lines, documents, words, strict=True):
            label = classes.label(word, line)
            if document in labels:
                # Going backwards leaves each document's first line. Most tables have no repeats, and are spared it.
                first_lines = first_lines or dict(zip(reversed(documents), reversed(lines), strict=True))
                first = labels[document][0].label
                # A check must agree with scoring, and may not know that the gold tells two spellings apart.
                agrees = label == first or (reading.is_run and class_key(label) == class_key(first))
                self.report_repeat(reading, line, first_lines[document], document, agrees)
                continue
            if label not in shared:
                shared[label] = (Annotation(label),)
            labels[document] = shared[label]
        return labels


def _by_column(answers: Iterable[Answer]) -> tuple[Sequence[int], list[str], list[str]]:
    """Return the answers' lines, documents and words, which take far less memory than the answers."""
    lines = array("I")
    documents = []
    words = []
    for line, document, word, _others in answers:
        lines.append(line)
        documents.append(document)
        words.append(sys.intern(str(word)))
    return lines, documents, words


def _read_several_labels(answers: list[Answer], reading: Reading) -> dict[str, list[Annotation]]:
    """Return the labels of all of each document's rows. One that is repeated counts once."""
    words = []
    labels: dict[str, set[str]] = {}
    for line, document, cell, _others in answers:
        labels[document] = set()
        words += [(word, line, document) for word in _split_cell(cell)]
    classes = ClassReader(((word, line) for word, line, _document in words), reading)
    for word, line, document in words:
        label = classes.label(word, line)
        if label in labels[document]:
            message = f"{clip(document)} has the label {clip(label)} already, so it is read once. Remove it."
            reading.warning(line, "repeated-line", message)
        labels[document].add(label)
    return {document: list(map(Annotation, sorted(names))) for document, names in labels.items()}


def _split_cell(cell: str) -> list[str]:
    """Return the labels in a cell, such as `a;b`, or `['a', 'b']` as pandas writes a list."""
    padding = None
    if cell.startswith("[") and cell.endswith("]"):
        cell = cell[1:-1]
        padding = " '\""
    words = [word.strip(padding) for word in _BETWEEN_LABELS.split(cell)]
    return [word for word in words if word]
