"""Regression, similarity and risk: a table with an id and a real number on each row."""

from collections.abc import Iterable, Sequence
from typing import Any

from scoring.format import Annotation, Sample, Value
from scoring.formats.readers.decimals import NumberReader
from scoring.formats.readers.table import COLUMN, Answer, TableFormat
from scoring.measures import Auroc, Mean, Measure, Pearson, RootMean, Spearman
from scoring.problems import unsuitable_gold
from scoring.reading import Reading

_BOTH = ("gold", "predicted")
_CORRELATIONS = (
    Pearson("pearson", "Pearson's r", scale=(-1, 1), statistics=_BOTH),
    Spearman("spearman", "Spearman's rho", scale=(-1, 1), statistics=_BOTH),
)
_ERRORS = (
    Mean("mae", "MAE", higher_is_better=False, scale=(0, None), statistics=("error",)),
    RootMean("rmse", "RMSE", higher_is_better=False, scale=(0, None), statistics=("squared error",)),
)
_AUROC = Auroc("auroc", "AUROC", statistics=_BOTH)


class Numbers(TableFormat):
    name = "numbers"
    title = "A number for each document, in a table"
    answer_noun = "score"
    answer_headings = ("score", "value", "similarity", "rating")
    accepts = (COLUMN,)
    criteria = ()
    needs_every_answer = True
    guide = """\
Submit one table, as CSV or with tabs; it need not be zipped. Give it the columns `id` and `score`, and one row for
each document, in any order. Ids are text, so keep their leading zeros. An invented example:

```
id,score
001,4.5
002,0.75
```

Every document needs a number. With semicolons or tabs between the cells, it may have a decimal comma.
"""
    sample = Sample(
        gold={"test.csv": "id,text,score\n001,Agony.,9\n002,Barely there.,1\n003,Sore.,4\n004,Throbbing.,6\n"},
        run={"test.csv": "id,score\n001,7.5\n002,2\n003,5.5\n004,5\n"},
        scores={"spearman": 0.8, "mae": 1.25},
    )

    # Until the gold is read, it might be one of 0 and 1.
    _is_binary = True

    @property
    def measures(self) -> list[Measure]:
        measures: list[Measure] = [*_CORRELATIONS, *_ERRORS]
        if self._is_binary:
            measures.append(_AUROC)
        return measures

    def use_gold(self, documents: Iterable[Sequence[Any]]) -> None:
        """Note whether AUROC applies, and refuse a gold on which no run could be ranked."""
        values = set()
        for answers in documents:
            if not answers:
                raise unsuitable_gold("A scored document has no number. Give it one, or remove it.")
            values.add(answers[0].value)
        ranking = self.ranking_weights
        if _AUROC.name in ranking and values != {0, 1}:
            raise unsuitable_gold("auroc needs a gold of 0 and 1, with some of each. Rank by another measure.")
        if len(values) < 2 and any(measure.name in ranking for measure in _CORRELATIONS):
            raise unsuitable_gold(
                "The gold has one number throughout, so no run has a correlation. Rank by mae or rmse."
            )
        self._is_binary = values == {0, 1}

    def read_answers(self, answers: Iterable[Answer], reading: Reading) -> dict[str, Sequence[Annotation]]:
        """Return each document's number. Its first row counts, and any further one is reported."""
        reader = NumberReader(reading)
        numbers: dict[str, Value] = {}
        first_lines: dict[str, int] = {}
        for line, document, word, _others in answers:
            number = reader.read(word, line)
            if number is None:
                continue
            if document not in numbers:
                numbers[document] = Value(f"{number:.15g}", value=number)
                first_lines[document] = line
            else:
                agrees = number == numbers[document].value
                self.report_repeat(reading, line, first_lines[document], document, agrees)
        reader.finish()
        if reading.is_run and len(numbers) > 1 and len({number.value for number in numbers.values()}) == 1:
            message = "Every answer is the same number. Such a run has no correlation, and is not ranked by one."
            reading.warning(None, "constant-run", message)
        return {document: [number] for document, number in numbers.items()}

    def statistics(self, gold: Sequence[Value], predicted: Sequence[Value]) -> dict[str, float]:
        error = abs(predicted[0].value - gold[0].value)
        return {"gold": gold[0].value, "predicted": predicted[0].value, "error": error, "squared error": error**2}
