"""Tables of results, from the counts of one run or the sum of several. Nothing here knows a format."""

from collections import Counter
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from typing import TYPE_CHECKING, Any

from scoring.analysis.runs import Runs, comparable_runs, overall
from scoring.evaluation.counts import Counts
from scoring.evaluation.metrics import Metrics
from scoring.evaluation.results import METRIC_COLUMNS, Rows
from scoring.format import Breakdown

if TYPE_CHECKING:
    import pandas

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
    every = comparable_runs(runs)
    declared = list(every[0].breakdowns)
    by_label = Breakdown("label", "By label", tuple(every[0].label_columns))
    if not any(replace(each, name="label", title=by_label.title, order=()) == by_label for each in declared):
        declared.append(by_label)
    tables = [(_by_density if each.density else _by_facets)(every, each) for each in declared]
    if len(set(every[0].datasets)) > 1:
        tables.append(_by_dataset(every))
    return tables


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
