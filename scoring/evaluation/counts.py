"""A run's counts for each document and label: all that tables and significance tests are computed from."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from scoring.evaluation.metrics import Metrics
from scoring.format import Average, Breakdown, Units, metric_name
from scoring.problems import UsageError

#: Stands for all labels under a criterion that ignores them.
ANY_LABEL = -1
_VERSION = 1


@dataclass(frozen=True)
class Counts:
    """Holds no text, and describes itself: reading it needs neither the files nor the format."""

    signature: str
    average: Average
    #: Each document's unique name, and its dataset ("" if the gold was a single source).
    documents: list[str]
    datasets: list[str]
    labels: list[str]
    #: For each label, what breakdowns may group it by.
    facets: list[dict[str, str]]
    label_columns: list[str]
    #: By criterion, the primary first: for each document, runs of label index, gold, predicted and correct.
    cells: dict[str, list[list[int]]]
    #: Gold label index, predicted label index, and how often that was predicted in its place. None if not tallied.
    confusions: list[list[int]] | None
    breakdowns: list[Breakdown]

    @property
    def criteria(self) -> list[str]:
        return list(self.cells)

    @property
    def metric_name(self) -> str:
        return metric_name(self.average)

    def _named(self, criterion: str | None) -> str:
        if criterion is not None and criterion not in self.cells:
            raise UsageError(f"There is no criterion {criterion!r}. Choose from: {', '.join(self.cells)}.")
        return criterion or self.criteria[0]

    def rows(self, criterion: str | None = None) -> Iterator[tuple[int, int, int, int, int]]:
        """Document index, label index, gold, predicted and correct, wherever those are not all 0."""
        for document, cells in enumerate(self.cells[self._named(criterion)]):
            for at in range(0, len(cells), 4):
                yield document, cells[at], cells[at + 1], cells[at + 2], cells[at + 3]

    def totals(self, criterion: str | None = None) -> dict[int, list[int]]:
        """Gold, predicted and correct over all documents, by label index."""
        return self._totals[self._named(criterion)]

    @cached_property
    def _totals(self) -> dict[str, dict[int, list[int]]]:
        return {criterion: _add_up(cells) for criterion, cells in self.cells.items()}

    def overall(self, criterion: str | None = None) -> Metrics:
        return Metrics.over(self.totals(criterion).values(), self.average)

    def by_label(self, criterion: str | None = None) -> dict[str, Metrics]:
        totals = sorted(self.totals(criterion).items())
        return {self.labels[label]: Metrics.of(*total) for label, total in totals if label != ANY_LABEL}

    def by_document(self, criterion: str | None = None) -> dict[str, Metrics]:
        """Micro-averaged within each document."""
        rows: list[list[list[int]]] = [[] for _ in self.documents]
        for document, _, *counts in self.rows(criterion):
            rows[document].append(counts)
        return {name: Metrics.over(counts) for name, counts in zip(self.documents, rows, strict=True)}

    def order_by_gold(self) -> list[int]:
        """The documents' indices, sorted by dataset and gold counts: an order that says nothing of which is which."""
        gold: list[list[tuple[str, int]]] = [[] for _ in self.documents]
        for document, label, count, _, _ in self.rows():
            if count:
                gold[document].append(("" if label == ANY_LABEL else self.labels[label], count))
        return sorted(range(len(gold)), key=lambda document: (self.datasets[document], sorted(gold[document])))

    def without_names(self) -> "Counts":
        """Numbered in `order_by_gold`, since a place would name a document too. Scores and p-values stay the same."""
        order = self.order_by_gold()
        return replace(
            self,
            documents=[str(number) for number in range(1, len(order) + 1)],
            datasets=[self.datasets[document] for document in order],
            cells={criterion: [cells[document] for document in order] for criterion, cells in self.cells.items()},
        )

    def to_json(self) -> dict[str, Any]:
        """Plain lists and dicts. Nothing depends on the order of keys, which a database may not keep."""
        datasets = {name: index for index, name in enumerate(dict.fromkeys(self.datasets))}
        return {
            "version": _VERSION,
            "signature": self.signature,
            "average": self.average,
            "documents": self.documents,
            "datasets": list(datasets),
            "document_datasets": [datasets[name] for name in self.datasets],
            "labels": self.labels,
            "facets": self.facets,
            "label_columns": self.label_columns,
            "criteria": [{"name": name, "cells": cells} for name, cells in self.cells.items()],
            "confusions": self.confusions,
            "breakdowns": [
                {key: list(value) if isinstance(value, tuple) else value for key, value in asdict(breakdown).items()}
                for breakdown in self.breakdowns
            ],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Counts":
        if data.get("version") != _VERSION:
            raise UsageError(f"These are not counts of version {_VERSION}, the one that this release reads.")
        return cls(
            signature=data["signature"],
            average=data["average"],
            documents=data["documents"],
            datasets=[data["datasets"][index] for index in data["document_datasets"]],
            labels=data["labels"],
            facets=data["facets"],
            label_columns=data["label_columns"],
            cells={criterion["name"]: criterion["cells"] for criterion in data["criteria"]},
            confusions=data["confusions"],
            breakdowns=[_breakdown(**fields) for fields in data["breakdowns"]],
        )


def _add_up(cells: list[list[int]]) -> dict[int, list[int]]:
    totals: dict[int, list[int]] = {}
    numbers = chain.from_iterable(cells)
    for label, gold, predicted, correct in zip(numbers, numbers, numbers, numbers, strict=True):
        total = totals.get(label) or totals.setdefault(label, [0, 0, 0])
        total[0] += gold
        total[1] += predicted
        total[2] += correct
    return totals


def _breakdown(units: list[str] | None, **rest: Any) -> Breakdown:
    fields: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in rest.items()}
    return Breakdown(units=Units(*units) if units else None, **fields)


def require_comparable(runs: list[Counts]) -> None:
    if not runs:
        raise UsageError("Give the counts of at least one run.")
    first = runs[0]
    for other in runs[1:]:
        if other.signature != first.signature:
            raise UsageError(f"These runs were scored differently: {first.signature} and {other.signature}.")
        if (other.documents, other.datasets) != (first.documents, first.datasets):
            raise UsageError("These runs were scored on different documents. Score them against the same gold.")
