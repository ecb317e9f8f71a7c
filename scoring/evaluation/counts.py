"""A run's counts for each document and label: all that tables and significance tests are computed from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Protocol

from scoring.evaluation.metrics import Metrics
from scoring.format import Average, Breakdown, Units, metric_name
from scoring.problems import UsageError

#: Stands for all labels under a criterion that ignores them.
ANY_LABEL = -1
#: How many numbers `Counts.cells` has for each label of a document: its index, gold, predicted and correct.
NUMBERS_PER_LABEL = 4
_VERSION = 1


@dataclass(frozen=True)
class Counts:
    """How many annotations were gold, predicted and correct, for each criterion, document and label of one run.

    Counts hold no text, and describe themselves: reading them needs neither the files nor the format.

    `cells` maps each criterion, the primary first, to one flat list of numbers for each of `documents`. That list has
    four numbers for each label that occurs in the document, in the order of `labels`: the label's index there, then
    gold, predicted and correct. Flat lists keep the stored JSON small. For example:

        documents = ["a", "b"]
        labels = ["Dose", "Drug"]
        cells = {"exact": [[0, 2, 1, 1, 1, 3, 4, 3], []]}

    Document a has 2 gold, 1 predicted and 1 correct Dose, and 3 gold, 4 predicted and 3 correct Drug. Document b has
    nothing on either side. Under a criterion that ignores labels, the index is `ANY_LABEL`. `rows` unpacks all this.

    `confusions` has a list of three numbers for each mix-up: `[1, 0, 5]` says that Dose was predicted 5 times in the
    place of a gold Drug. It is None if the format has no confusion matrix.
    """

    signature: str
    average: Average
    #: Each document's unique name, and its dataset ("" if the gold was a single source).
    documents: list[str]
    datasets: list[str]
    labels: list[str]
    #: For each label, what breakdowns may group it by.
    facets: list[dict[str, str]]
    #: The facets that stand for a label in CSV files and pandas tables.
    label_columns: list[str]
    cells: dict[str, list[list[int]]]
    confusions: list[list[int]] | None
    breakdowns: list[Breakdown]

    @property
    def criteria(self) -> list[str]:
        """The names of the criteria, the primary first."""
        return list(self.cells)

    @property
    def metric_name(self) -> str:
        return metric_name(self.average)

    def _criterion_or_primary(self, criterion: str | None) -> str:
        if criterion is not None and criterion not in self.cells:
            raise UsageError(f"There is no criterion {criterion!r}. Choose from: {', '.join(self.cells)}.")
        return criterion or self.criteria[0]

    def rows(self, criterion: str | None = None) -> Iterator[tuple[int, int, int, int, int]]:
        """Yield document index, label index, gold, predicted and correct, wherever those counts are not all 0."""
        cells = self.cells[self._criterion_or_primary(criterion)]
        for document, numbers in enumerate(cells):
            for at in range(0, len(numbers), NUMBERS_PER_LABEL):
                yield document, numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]

    def totals(self, criterion: str | None = None) -> dict[int, list[int]]:
        """Return gold, predicted and correct, summed over all documents, by label index."""
        return self._totals[self._criterion_or_primary(criterion)]

    @cached_property
    def _totals(self) -> dict[str, dict[int, list[int]]]:
        return {criterion: _sum_by_label(cells) for criterion, cells in self.cells.items()}

    def overall(self, criterion: str | None = None) -> Metrics:
        """Return the metrics over all documents and labels, averaged as the format says."""
        return Metrics.over(self.totals(criterion).values(), self.average)

    def by_label(self, criterion: str | None = None) -> dict[str, Metrics]:
        """Return the metrics of each label that occurs. There are none under a criterion that ignores labels."""
        metrics = {}
        for index, total in sorted(self.totals(criterion).items()):
            if index != ANY_LABEL:
                metrics[self.labels[index]] = Metrics.of(*total)
        return metrics

    def by_document(self, criterion: str | None = None) -> dict[str, Metrics]:
        """Return the metrics of each document, micro-averaged within it."""
        label_counts: list[list[tuple[int, int, int]]] = [[] for _ in self.documents]
        for document, _label, gold, predicted, correct in self.rows(criterion):
            label_counts[document].append((gold, predicted, correct))
        return {name: Metrics.over(counts) for name, counts in zip(self.documents, label_counts, strict=True)}

    def order_by_gold(self) -> list[int]:
        """Return the documents' indices, sorted by dataset and gold counts: an order that does not tell their names."""
        gold_counts: list[list[tuple[str, int]]] = [[] for _ in self.documents]
        for document, label, gold, _predicted, _correct in self.rows():
            if gold:
                gold_counts[document].append((self.label_name(label), gold))

        def sort_key(document: int) -> tuple[str, list[tuple[str, int]]]:
            return self.datasets[document], sorted(gold_counts[document])

        return sorted(range(len(self.documents)), key=sort_key)

    def label_name(self, index: int) -> str:
        """Return the label with this index, or "" for `ANY_LABEL`."""
        if index == ANY_LABEL:
            return ""
        return self.labels[index]

    def without_names(self) -> "Counts":
        """Return a copy whose documents have numbers for names. Scores and p-values stay the same.

        They are numbered in `order_by_gold`, since a document's place in the usual order would name it too.
        """
        order = self.order_by_gold()
        cells = {}
        for criterion, by_document in self.cells.items():
            cells[criterion] = [by_document[document] for document in order]
        return replace(
            self,
            documents=[str(number) for number in range(1, len(order) + 1)],
            datasets=[self.datasets[document] for document in order],
            cells=cells,
        )

    def to_json(self) -> dict[str, Any]:
        """Return the stored form, as plain lists and dicts, which `from_json` reads.

        It has the fields of this class and a `version`, with two differences. `datasets` names each dataset once, and
        `document_datasets` has each document's index in it. `cells` becomes `criteria`, a list such as
        `[{"name": "exact", "cells": [...]}]`, since a database may not keep the order of keys.
        """
        dataset_names = list(dict.fromkeys(self.datasets))
        dataset_indices = {name: index for index, name in enumerate(dataset_names)}
        return {
            "version": _VERSION,
            "signature": self.signature,
            "average": self.average,
            "documents": self.documents,
            "datasets": dataset_names,
            "document_datasets": [dataset_indices[name] for name in self.datasets],
            "labels": self.labels,
            "facets": self.facets,
            "label_columns": self.label_columns,
            "criteria": [{"name": name, "cells": cells} for name, cells in self.cells.items()],
            "confusions": self.confusions,
            "breakdowns": [_breakdown_to_json(breakdown) for breakdown in self.breakdowns],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Counts":
        """Rebuild counts from what `to_json` gave. Raises UsageError if they are of another version."""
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
            breakdowns=[_breakdown_from_json(**fields) for fields in data["breakdowns"]],
        )


def _sum_by_label(cells: list[list[int]]) -> dict[int, list[int]]:
    """Return gold, predicted and correct by label index, summed over the documents of one criterion."""
    totals: dict[int, list[int]] = {}
    numbers = chain.from_iterable(cells)
    # Zipping one iterator with itself takes four numbers at a time.
    for label, gold, predicted, correct in zip(numbers, numbers, numbers, numbers, strict=True):
        total = totals.get(label)
        if total is None:
            total = totals[label] = [0, 0, 0]
        total[0] += gold
        total[1] += predicted
        total[2] += correct
    return totals


def _breakdown_to_json(breakdown: Breakdown) -> dict[str, Any]:
    fields = asdict(breakdown)
    for name, value in fields.items():
        if isinstance(value, tuple):
            fields[name] = list(value)
    return fields


def _breakdown_from_json(units: list[str] | None, **fields: Any) -> Breakdown:
    for name, value in fields.items():
        if isinstance(value, list):
            fields[name] = tuple(value)
    return Breakdown(units=Units(*units) if units else None, **fields)


class _Scored(Protocol):
    """Counts, or other evidence."""

    @property
    def signature(self) -> str: ...
    @property
    def documents(self) -> list[str]: ...
    @property
    def datasets(self) -> list[str]: ...


def require_comparable(runs: Sequence[_Scored]) -> None:
    """Raise UsageError unless there are runs, all scored in the same way on the same documents."""
    if not runs:
        raise UsageError("Give the counts of at least one run.")
    first = runs[0]
    for other in runs[1:]:
        if other.signature != first.signature:
            raise UsageError(f"These runs were scored differently: {first.signature} and {other.signature}.")
        if (other.documents, other.datasets) != (first.documents, first.datasets):
            raise UsageError("These runs were scored on different documents. Score them against the same gold.")
