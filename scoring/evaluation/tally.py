"""Turns matchings into counts."""

from collections import Counter
from collections.abc import Sequence

from scoring.evaluation.counts import ANY_LABEL, Counts
from scoring.format import Annotation, Format, Pairs
from scoring.inputs.corpus import Document
from scoring.matching import match_equal

_Cells = dict[str | None, list[int]]


class Tally:
    """Counts one run, a document at a time, so that its annotations need not all be in memory."""

    def __init__(self, format: Format, documents: Sequence[Document]) -> None:
        self._format = format
        self._criteria = format.criteria
        self._documents = documents
        self._cells: dict[Document, list[_Cells]] = {}
        self._confusions: Counter[tuple[str, str]] = Counter()

    def add(self, document: Document, predicted: Sequence[Annotation]) -> None:
        wanted, offered = self._format.counted(document.gold), self._format.counted(predicted)
        tables = self._cells[document] = []
        for criterion in self._criteria:
            pairs = criterion.match(document.gold, predicted) if wanted and offered else ()
            if not tables:
                self._add_confusions(wanted, offered, pairs)
            if criterion.by_label:
                tables.append(_by_label(wanted, offered, pairs))
            else:
                tables.append({None: [len(wanted), len(offered), len(pairs)]} if wanted or offered else {})

    def _add_confusions(self, wanted: Sequence[Annotation], offered: Sequence[Annotation], pairs: Pairs) -> None:
        if self._format.has_confusions and len(pairs) < min(len(wanted), len(offered)):
            matched = {item for pair in pairs for item in pair}
            # Sorted, so that the tally does not depend on the order of lines.
            missed, spurious = (
                sorted((item for item in side if item not in matched), key=lambda item: item.label)
                for side in (wanted, offered)
            )
            swaps = match_equal(missed, spurious, self._format.place)
            self._confusions.update((gold.label, other.label) for gold, other in swaps if gold.label != other.label)

    def counts(self) -> Counts:
        format, documents = self._format, self._documents
        for document in documents:
            if document not in self._cells:
                self.add(document, ())
        names = {label for tables in self._cells.values() for table in tables for label in table if label is not None}
        facets = {label: format.facets(label) for label in names}
        labels = sorted(names, key=lambda label: ([facets[label][column] for column in format.label_columns], label))
        index: dict[str | None, int] = {None: ANY_LABEL, **{label: at for at, label in enumerate(labels)}}
        confusions = sorted([index[gold], index[other], times] for (gold, other), times in self._confusions.items())
        return Counts(
            signature=format.signature,
            average=format.average,
            documents=[document.name for document in documents],
            datasets=[document.dataset for document in documents],
            labels=labels,
            facets=[facets[label] for label in labels],
            label_columns=list(format.label_columns),
            cells={
                criterion.name: [_flat(self._cells[document][at], index) for document in documents]
                for at, criterion in enumerate(self._criteria)
            },
            confusions=confusions if format.has_confusions else None,
            breakdowns=list(format.breakdowns),
        )


def _by_label(wanted: Sequence[Annotation], offered: Sequence[Annotation], pairs: Pairs) -> _Cells:
    cells: _Cells = {}
    for column, items in enumerate((wanted, offered)):
        for item in items:
            cell = cells.get(item.label)
            if cell is None:
                cell = cells[item.label] = [0, 0, 0]
            cell[column] += 1
    for item, _ in pairs:
        cells[item.label][2] += 1
    return cells


def _flat(cells: _Cells, index: dict[str | None, int]) -> list[int]:
    flat = []
    for label in sorted(cells, key=index.__getitem__):
        flat.append(index[label])
        flat += cells[label]
    return flat
