"""What checking and scoring a run return."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from scoring.evaluation.counts import Counts
from scoring.evaluation.metrics import Metrics
from scoring.problems import Problem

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
        return all(problem.severity != "error" for problem in self.problems)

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
    """The result of scoring a run: its counts, from which every metric is computed, and the warnings about it."""

    counts: Counts
    problems: list[Problem]

    @property
    def signature(self) -> str:
        return self.counts.signature

    @cached_property
    def overall(self) -> Metrics:
        """The metrics under the primary criterion."""
        return self.counts.overall()

    @property
    def secondary(self) -> dict[str, Metrics]:
        """The metrics under each other criterion, by its name."""
        return {criterion: self.counts.overall(criterion) for criterion in self.counts.criteria[1:]}

    def as_dict(self) -> dict[str, Any]:
        """Return the JSON that `score --json` prints."""
        return {
            "signature": self.signature,
            "documents": len(self.counts.documents),
            **self._criterion_as_dict(None),
            "secondary": {criterion: self._criterion_as_dict(criterion) for criterion in self.counts.criteria[1:]},
            "problems": [problem.as_dict() for problem in self.problems],
        }

    def _criterion_as_dict(self, criterion: str | None) -> dict[str, Any]:
        labels = {label: metrics.as_dict() for label, metrics in self.counts.by_label(criterion).items()}
        return {"overall": self.counts.overall(criterion).as_dict(), "labels": labels}

    def label_rows(self, criterion: str | None = None) -> Rows:
        """Return the overall row, then a row for each label."""
        counts = self.counts
        label_cells = dict(zip(counts.labels, self._label_cells(), strict=True))
        overall_cells = ["OVERALL"] * len(counts.label_columns)
        rows = [[*overall_cells, *astuple(counts.overall(criterion))]]
        for label, metrics in counts.by_label(criterion).items():
            rows.append([*label_cells[label], *astuple(metrics)])
        return Rows([*counts.label_columns, *METRIC_COLUMNS], rows)

    def document_rows(self) -> Rows:
        """Return a row for each label that occurs in each document."""
        return Rows(["id", *self.counts.label_columns, *METRIC_COLUMNS], self._each_document_row())

    def _each_document_row(self) -> Iterator[list[Any]]:
        label_cells = self._label_cells()
        for document, label, gold, predicted, correct in self.counts.rows():
            metrics = Metrics.of(gold, predicted, correct)
            # `astuple` copies each value, which is slow for this many rows.
            yield [self.counts.documents[document], *label_cells[label], *vars(metrics).values()]

    def table(self, criterion: str | None = None) -> "pandas.DataFrame":
        """Return `label_rows` as a frame."""
        return self.label_rows(criterion).as_frame()

    def document_table(self) -> "pandas.DataFrame":
        """Return `document_rows` as a frame."""
        return self.document_rows().as_frame()

    def _label_cells(self) -> list[list[str]]:
        """Return, for each label, what stands for it in the label columns."""
        cells = []
        for facets in self.counts.facets:
            cells.append([facets[column] for column in self.counts.label_columns])
        return cells
