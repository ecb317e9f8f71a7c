"""What checking and scoring a run return."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from scoring.evaluation.counts import Counts
from scoring.evaluation.evidence import Evidence
from scoring.evaluation.metrics import Metrics
from scoring.measures import Measure
from scoring.problems import Problem, UsageError, has_errors

if TYPE_CHECKING:
    import pandas

METRIC_COLUMNS = [field.name for field in fields(Metrics)]


class Rows(NamedTuple):
    """The headings and rows of a table, before it becomes a CSV file or a pandas frame."""

    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]

    def as_frame(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(list(self.rows), columns=list(self.columns))


@dataclass(frozen=True)
class Check:
    """The result of checking a run without the gold. It can be scored if it is `ok`: no problem is an error."""

    problems: list[Problem]
    #: How many of the task's documents the run answers.
    documents: int

    @property
    def ok(self) -> bool:
        return not has_errors(self.problems)

    def as_dict(self) -> dict[str, Any]:
        """Return the JSON that `validate --json` prints."""
        problems = [problem.as_dict() for problem in self.problems]
        return {"ok": self.ok, "documents": self.documents, "problems": problems}

    def table(self) -> "pandas.DataFrame":
        """Return a frame with a row for each problem."""
        columns = [field.name for field in fields(Problem)]
        return Rows(columns, map(astuple, self.problems)).as_frame()


@dataclass(frozen=True)
class Score:
    """The result of scoring a run: its `evidence`, from which every score is computed, and the warnings about it.

    `counts` is None if the format is not about matching. There are then no `overall` metrics, and none by label.
    """

    counts: Counts | None
    problems: list[Problem]
    _evidence: Evidence | None = None

    @classmethod
    def of(cls, evidence: Evidence, problems: list[Problem]) -> "Score":
        return cls(evidence.counts, problems, evidence)

    @cached_property
    def evidence(self) -> Evidence:
        return self._evidence or Evidence.of_counts(self._required_counts())

    def _required_counts(self) -> Counts:
        if self.counts is None:
            raise UsageError("This format has no counts, precision, recall or F1. Use score or scores.")
        return self.counts

    @property
    def signature(self) -> str:
        return self.evidence.signature

    @property
    def measure(self) -> Measure:
        """The measure that ranks."""
        return self.evidence.measure

    @property
    def score(self) -> float | None:
        """The score that ranks, or None if it is undefined."""
        return self.evidence.score

    @property
    def scores(self) -> dict[str, float | None]:
        """Every measure's score by its name, the one that ranks first."""
        return self.evidence.scores

    @cached_property
    def overall(self) -> Metrics:
        """The metrics under the primary criterion."""
        return self._required_counts().overall()

    @property
    def secondary(self) -> dict[str, Metrics]:
        """The metrics under each other criterion, by its name."""
        if self.counts is None:
            return {}
        return {criterion: self.counts.overall(criterion) for criterion in self.counts.criteria[1:]}

    def as_dict(self) -> dict[str, Any]:
        """Return the JSON that `score --json` prints."""
        data = {"signature": self.signature, "documents": len(self.evidence.documents), **self.evidence.summary()}
        if self.counts is not None:
            data |= _criterion_as_dict(self.counts, None)
            data["secondary"] = {name: _criterion_as_dict(self.counts, name) for name in self.counts.criteria[1:]}
        data["problems"] = [problem.as_dict() for problem in self.problems]
        return data

    def measure_rows(self) -> Rows:
        """Return a row for each measure."""
        measures = {measure.name: measure for measure in [self.measure, *self.evidence.measures]}
        rows = [[name, score, measures[name].higher_is_better] for name, score in self.scores.items()]
        return Rows(["measure", "score", "higher_is_better"], rows)

    def label_rows(self, criterion: str | None = None) -> Rows:
        """Return the overall row, then a row for each label. Without counts, return `measure_rows`."""
        counts = self.counts
        if counts is None:
            return self.measure_rows()
        label_cells = dict(zip(counts.labels, _label_cells(counts), strict=True))
        overall_cells = ["OVERALL"] * len(counts.label_columns)
        rows = [[*overall_cells, *astuple(counts.overall(criterion))]]
        for label, metrics in counts.by_label(criterion).items():
            rows.append([*label_cells[label], *astuple(metrics)])
        return Rows([*counts.label_columns, *METRIC_COLUMNS], rows)

    def document_rows(self) -> Rows:
        """Return a row for each label that occurs in each document. Without counts, a row has a document's scores."""
        if self.counts is not None:
            return Rows(["id", *self.counts.label_columns, *METRIC_COLUMNS], _each_document_row(self.counts))
        names = [measure.name for measure in self.evidence.measures if measure.per_document]
        columns = [self.evidence.document_scores(name).values() for name in names]
        return Rows(["id", *names], zip(self.evidence.documents, *columns, strict=True))

    def table(self, criterion: str | None = None) -> "pandas.DataFrame":
        """Return `label_rows` as a frame."""
        return self.label_rows(criterion).as_frame()

    def document_table(self) -> "pandas.DataFrame":
        """Return `document_rows` as a frame."""
        return self.document_rows().as_frame()


def _criterion_as_dict(counts: Counts, criterion: str | None) -> dict[str, Any]:
    labels = {label: metrics.as_dict() for label, metrics in counts.by_label(criterion).items()}
    return {"overall": counts.overall(criterion).as_dict(), "labels": labels}


def _each_document_row(counts: Counts) -> Iterator[list[Any]]:
    label_cells = _label_cells(counts)
    for document, label, gold, predicted, correct in counts.rows():
        metrics = Metrics.of(gold, predicted, correct)
        # `astuple` copies each value, which is slow for this many rows.
        yield [counts.documents[document], *label_cells[label], *vars(metrics).values()]


def _label_cells(counts: Counts) -> list[list[str]]:
    """Return, for each label, what stands for it in the label columns."""
    cells = []
    for facets in counts.facets:
        cells.append([facets[column] for column in counts.label_columns])
    return cells
