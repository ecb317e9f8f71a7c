"""What checking and scoring a run return."""

from collections.abc import Iterable, Sequence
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
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]

    def as_frame(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(list(self.rows), columns=list(self.columns))


@dataclass(frozen=True)
class Check:
    problems: list[Problem]
    #: How many of the task's documents the run answers.
    documents: int

    @property
    def ok(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems)

    def as_dict(self) -> dict[str, Any]:
        return {"ok": self.ok, "documents": self.documents, "problems": [each.as_dict() for each in self.problems]}

    def table(self) -> "pandas.DataFrame":
        """A row for each problem."""
        return Rows([field.name for field in fields(Problem)], map(astuple, self.problems)).as_frame()


@dataclass(frozen=True)
class Score:
    counts: Counts
    problems: list[Problem]

    @property
    def signature(self) -> str:
        return self.counts.signature

    @cached_property
    def overall(self) -> Metrics:
        return self.counts.overall()

    @property
    def secondary(self) -> dict[str, Metrics]:
        return {criterion: self.counts.overall(criterion) for criterion in self.counts.criteria[1:]}

    def as_dict(self) -> dict[str, Any]:
        counts = self.counts

        def under(criterion: str | None) -> dict[str, Any]:
            labels = {label: metrics.as_dict() for label, metrics in counts.by_label(criterion).items()}
            return {"overall": counts.overall(criterion).as_dict(), "labels": labels}

        return {
            "signature": self.signature,
            "documents": len(counts.documents),
            **under(None),
            "secondary": {criterion: under(criterion) for criterion in counts.criteria[1:]},
            "problems": [problem.as_dict() for problem in self.problems],
        }

    def label_rows(self, criterion: str | None = None) -> Rows:
        """The overall row, then a row for each label."""
        counts = self.counts
        names = dict(zip(counts.labels, self._label_names(), strict=True))
        rows = [["OVERALL"] * len(counts.label_columns) + list(astuple(counts.overall(criterion)))]
        rows += [[*names[label], *astuple(metrics)] for label, metrics in counts.by_label(criterion).items()]
        return Rows([*counts.label_columns, *METRIC_COLUMNS], rows)

    def document_rows(self) -> Rows:
        """A row for each label that occurs in each document."""
        counts, names = self.counts, self._label_names()
        rows = (
            [counts.documents[document], *names[label], *vars(Metrics.of(*numbers)).values()]
            for document, label, *numbers in counts.rows()
        )
        return Rows(["id", *counts.label_columns, *METRIC_COLUMNS], rows)

    def table(self, criterion: str | None = None) -> "pandas.DataFrame":
        return self.label_rows(criterion).as_frame()

    def document_table(self) -> "pandas.DataFrame":
        return self.document_rows().as_frame()

    def _label_names(self) -> list[list[str]]:
        return [[facets[column] for column in self.counts.label_columns] for facets in self.counts.facets]
