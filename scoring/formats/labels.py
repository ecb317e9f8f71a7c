"""Document classification: a table with an id and a label on each row."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from scoring.format import Annotation, Average, Breakdown, Criterion, Sample
from scoring.formats.readers.table import COLUMN, Answer, TableFormat
from scoring.matching import match_equal
from scoring.options import Option
from scoring.reading import Reading
from scoring.text import fold_label
from scoring.wording import clip

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


class Labels(TableFormat):
    name = "labels"
    title = "Document labels in a table"
    accepts = (
        Option("average", "the primary metric is micro or macro F1", "micro", ("micro", "macro")),
        Option("classes", "the labels that exist (default: any)", (), changes_scores=False),
        COLUMN,
    )
    criteria = (Criterion("exact", match_equal),)
    breakdowns = (Breakdown("class", "By class", ("label",)),)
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

    def read_answers(self, answers: Iterable[Answer], reading: Reading) -> dict[str, Sequence[Annotation]]:
        """Return each document's label as the task spells it. Its first row counts, and any further one is reported."""
        rows = [(line, document, _without_point_zero(word)) for line, document, word, _others in answers]
        spellings = _usual_spellings(word for _line, _document, word in rows)
        labels: dict[str, Sequence[Annotation]] = {}
        first_lines: dict[str, int] = {}
        for line, document, word in rows:
            label = reading.label("label", spellings[word], line)
            if document not in labels:
                labels[document] = [Annotation(label)]
                first_lines[document] = line
            elif label != labels[document][0].label:
                message = f"Line {first_lines[document]} gives {clip(document)} another label. Keep one of the rows."
                reading.error(line, "conflicting-id", message)
            else:
                message = f"This repeats line {first_lines[document]} and is read once. Remove it."
                reading.warning(line, "repeated-line", message)
        return labels


def _without_point_zero(word: str) -> str:
    """Return 1 for 1.0, as pandas writes a column of whole numbers that has a gap."""
    whole_number = _WHOLE_NUMBER.fullmatch(word)
    return whole_number[1] if whole_number else word


def _usual_spellings(words: Iterable[str]) -> dict[str, str]:
    """Return each word's most frequent spelling, so that a class is not named by whichever row comes first."""
    uses = Counter(words)
    rarest_first = sorted(uses, key=lambda word: (uses[word], word))
    # Each spelling overwrites the rarer ones of the same label.
    usual = {fold_label(word): word for word in rarest_first}
    return {word: usual[fold_label(word)] for word in uses}
