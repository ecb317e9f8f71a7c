"""Tables of results, from the counts of one run or the sum of several. Nothing here knows a format."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from scoring.counts import Counts, require_comparable
from scoring.format import Breakdown
from scoring.metrics import Metrics
from scoring.results import METRIC_COLUMNS, Rows

if TYPE_CHECKING:
    import pandas

Runs = Counts | Sequence[Counts]
Keys = tuple[str, ...]

REST = "(all other)"
_DENSITIES = ("0", "1", "2", "3+")


@dataclass(frozen=True)
class Row:
    """`metrics` add up over runs. `documents` and `units` describe the gold, and do not."""

    keys: Keys
    metrics: Metrics
    documents: int
    units: int | None = None

    @property
    def units_per_document(self) -> float | None:
        return None if self.units is None else self.units / max(self.documents, 1)


@dataclass(frozen=True)
class Table:
    """Its rows' counts sum to `overall`. `columns` head the rows' keys, and `units` names what they also count."""

    name: str
    title: str
    columns: Keys
    criterion: str
    units: str | None
    rows: list[Row]
    overall: Row

    def as_dict(self) -> dict[str, Any]:
        """Flat rows, as in `as_frame`, with the overall row apart."""
        columns = self._columns()
        return {
            **vars(self),
            "columns": list(self.columns),
            "rows": [dict(zip(columns, self._cells(row), strict=True)) for row in self.rows],
            "overall": dict(zip(columns, self._cells(self.overall), strict=True)),
        }

    def as_frame(self) -> "pandas.DataFrame":
        return Rows(self._columns(), map(self._cells, self.rows)).as_frame()

    def _columns(self) -> list[str]:
        return [*self.columns, "documents", *(("units", "units_per_document") if self.units else ()), *METRIC_COLUMNS]

    def _cells(self, row: Row) -> list[Any]:
        units = (row.units, row.units_per_document) if self.units else ()
        return [*row.keys, row.documents, *units, *astuple(row.metrics)]


def breakdowns(runs: Runs) -> list[Table]:
    """The format's own tables, one by label unless it has that, and one by dataset if there are several."""
    every = _as_list(runs)
    declared = list(every[0].breakdowns)
    by_label = Breakdown("label", "By label", tuple(every[0].label_columns))
    if not any(replace(each, name="label", title=by_label.title, order=()) == by_label for each in declared):
        declared.append(by_label)
    tables = [(_by_density if each.density else _by_facets)(every, each) for each in declared]
    if len(set(every[0].datasets)) > 1:
        tables.append(_by_dataset(every))
    return tables


def _as_list(runs: Runs) -> list[Counts]:
    every = [runs] if isinstance(runs, Counts) else list(runs)
    require_comparable(every)
    return every


def _by_facets(runs: list[Counts], breakdown: Breakdown) -> Table:
    def keys(_: int, facets: dict[str, str]) -> Keys:
        if breakdown.only and facets[breakdown.only[0]] != breakdown.only[1]:
            return (REST, *[""] * (len(breakdown.by) - 1))
        return tuple([facets[name] for name in breakdown.by])

    units: Counter[str] = Counter()
    for (_, group), number in _gold_units(runs[0], breakdown).items():
        units[group] += number
    documents = len(runs[0].documents)
    rows = [
        Row(keys, metrics, documents, units[keys[0]] if breakdown.units else None)
        for keys, metrics in _sums(runs, breakdown, keys).items()
    ]
    return _table(runs, breakdown, breakdown.by, rows, units.total())


def _by_density(runs: list[Counts], breakdown: Breakdown) -> Table:
    """The row for 0 holds what was predicted where the gold has no such unit, so that the rows still add up."""
    facet = breakdown.by[0]
    found = _gold_units(runs[0], breakdown)
    documents: Counter[Keys] = Counter()
    units: Counter[Keys] = Counter()

    def keys(document: int, facets: dict[str, str]) -> Keys:
        return facets[facet], _DENSITIES[min(found.get((document, facets[facet]), 0), 3)]

    for (document, group), number in found.items():
        documents[keys(document, {facet: group})] += 1
        units[keys(document, {facet: group})] += number
    sums = _sums(runs, breakdown, keys)
    for group, _ in sums:
        documents[group, "0"] = len(runs[0].documents) - sum(documents[group, each] for each in _DENSITIES[1:])
    rows = [Row(keys, metrics, documents[keys], units[keys]) for keys, metrics in sums.items()]
    return _table(runs, breakdown, (facet, "density"), rows, units.total())


def _by_dataset(runs: list[Counts]) -> Table:
    datasets = runs[0].datasets
    breakdown = Breakdown("dataset", "By dataset", ("dataset",))
    sums = _sums(runs, breakdown, lambda document, _: (datasets[document],))
    rows = [Row((name,), sums.get((name,), Metrics.of(0, 0, 0)), size) for name, size in Counter(datasets).items()]
    return _table(runs, breakdown, breakdown.by, rows, 0)


def _gold_units(counts: Counts, breakdown: Breakdown) -> Counter[tuple[int, str]]:
    """By document and value of the first facet."""
    found: Counter[tuple[int, str]] = Counter()
    if units := breakdown.units:
        for document, label, gold, _, _ in counts.rows():
            facets = counts.facets[label]
            if gold and facets[units.facet] == units.value:
                found[document, facets[breakdown.by[0]]] += gold
    return found


def _sums(runs: list[Counts], breakdown: Breakdown, keys: Callable[[int, dict[str, str]], Keys]) -> dict[Keys, Metrics]:
    groups: dict[Keys, dict[str, list[int]]] = {}
    for counts in runs:
        for document, label, gold, predicted, correct in counts.rows(breakdown.criterion):
            labels = groups.setdefault(keys(document, counts.facets[label]), {})
            total = labels.setdefault(counts.labels[label], [0, 0, 0])
            total[0] += gold
            total[1] += predicted
            total[2] += correct
    return {keys: Metrics.over(labels.values(), runs[0].average) for keys, labels in groups.items()}


def _table(runs: list[Counts], breakdown: Breakdown, columns: Keys, rows: list[Row], units: int) -> Table:
    places = {key: at - len(breakdown.order) for at, key in enumerate(breakdown.order)} | {REST: 1}
    rows.sort(key=lambda row: [(places.get(key, 0), key) for key in row.keys])
    keys = ("Overall", *[""] * (len(columns) - 1))
    metrics = overall(runs, breakdown.criterion)
    total = Row(keys, metrics, len(runs[0].documents), units if breakdown.units else None)
    criterion = breakdown.criterion or runs[0].criteria[0]
    noun = breakdown.units.noun if breakdown.units else None
    return Table(breakdown.name, breakdown.title, columns, criterion, noun, rows, total)


def overall(runs: Runs, criterion: str | None = None) -> Metrics:
    """The metrics of the runs' summed counts."""
    every = _as_list(runs)
    labels: dict[str, list[int]] = {}
    for counts in every:
        for index, numbers in counts.totals(criterion).items():
            label = counts.labels[index] if index >= 0 else ""
            labels[label] = [a + b for a, b in zip(labels.get(label, (0, 0, 0)), numbers, strict=True)]
    return Metrics.over(labels.values(), every[0].average)


@dataclass(frozen=True)
class Confusion:
    """`cells[g][p]` counts gold label g predicted as p in the same place. With `missed`, a row sums to its gold
    count; with `spurious`, a column sums to its predicted count."""

    labels: list[str]
    cells: list[list[int]]
    missed: list[int]
    spurious: list[int]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def as_frame(self) -> "pandas.DataFrame":
        """Gold labels down, predicted labels across, and `(none)` last on both."""
        import pandas

        names = [*self.labels, "(none)"]
        rows = [[*row, missed] for row, missed in zip(self.cells, self.missed, strict=True)] + [[*self.spurious, 0]]
        return pandas.DataFrame(rows, pandas.Index(names, name="gold"), pandas.Index(names, name="predicted"))


def confusion(runs: Runs) -> Confusion | None:
    """The confusion matrix, if the format has one."""
    every = _as_list(runs)
    if every[0].confusions is None:
        return None
    cells: Counter[tuple[str, str]] = Counter()
    missed: Counter[str] = Counter()
    spurious: Counter[str] = Counter()
    for counts in every:
        for label, metrics in counts.by_label().items():
            cells[label, label] += metrics.correct
            missed[label] += metrics.gold - metrics.correct
            spurious[label] += metrics.predicted - metrics.correct
        for gold, predicted, times in counts.confusions or ():
            cells[counts.labels[gold], counts.labels[predicted]] += times
            missed[counts.labels[gold]] -= times
            spurious[counts.labels[predicted]] -= times
    labels = sorted(missed)
    matrix = [[cells[gold, predicted] for predicted in labels] for gold in labels]
    return Confusion(labels, matrix, [missed[label] for label in labels], [spurious[label] for label in labels])


class LabelDifference(NamedTuple):
    """`contribution` is this label's part of the difference in the primary metric; the parts sum to the whole."""

    label: str
    a: Metrics
    b: Metrics
    contribution: float


def label_differences(a: Counts, b: Counts) -> list[LabelDifference]:
    """The labels behind the difference between two runs, the weightiest first."""
    require_comparable([a, b])
    one, other = a.by_label(), b.by_label()
    # Each label is charged for its errors, so that false positives of a label with no gold show where they arise.
    losses_a, losses_b = _losses(a, one), _losses(b, other)
    nothing = Metrics.of(0, 0, 0)
    differences = [
        LabelDifference(
            label, one.get(label, nothing), other.get(label, nothing), losses_b.get(label, 0) - losses_a.get(label, 0)
        )
        for label in sorted({*one, *other})
    ]
    return sorted(differences, key=lambda each: -abs(each.contribution))


def _losses(counts: Counts, labels: dict[str, Metrics]) -> dict[str, float]:
    """Each label's part of 1 − F1."""
    if counts.average == "macro":
        return {label: (1 - metrics.f1) / len(labels) for label, metrics in labels.items()}
    size = sum(metrics.gold + metrics.predicted for metrics in labels.values())
    return {label: metrics.errors / size for label, metrics in labels.items()}


def hardest_documents(runs: Runs, label: str | None = None) -> list[tuple[str, Metrics]]:
    """The documents with errors, those with the most missed and spurious items first; for one label if it is given."""
    every = _as_list(runs)
    found: dict[int, list[Sequence[int]]] = {}
    for counts in every:
        for document, index, *numbers in counts.rows():
            if label is None or counts.labels[index] == label:
                found.setdefault(document, []).append(numbers)
    documents = [(every[0].documents[at], Metrics.over(numbers)) for at, numbers in found.items()]
    return sorted((each for each in documents if each[1].errors), key=lambda each: (-each[1].errors, each[0]))
