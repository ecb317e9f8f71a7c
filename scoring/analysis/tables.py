"""Tables of results, from the counts of one run or the sum of several. Nothing here knows a format."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import TYPE_CHECKING, Any

from scoring.analysis.runs import LabelCounts, Runs, comparable_runs, overall, pooled_metrics
from scoring.evaluation.counts import Counts
from scoring.evaluation.metrics import Metrics
from scoring.evaluation.results import METRIC_COLUMNS, Rows
from scoring.format import Breakdown

if TYPE_CHECKING:
    import pandas

#: The cells that name a row, such as ("Alcohol", "trigger").
Keys = tuple[str, ...]

#: The key of the row that gathers the labels which `Breakdown.only` leaves out.
REST = "(all other)"
# How many units a document has.
_DENSITIES = ("0", "1", "2", "3+")


@dataclass(frozen=True)
class Row:
    """One row of a table, named by its `keys`.

    `metrics` are summed over the runs. `documents` and `units` describe the gold, which counts once.
    """

    keys: Keys
    metrics: Metrics
    documents: int
    units: int | None = None

    @property
    def units_per_document(self) -> float | None:
        if self.units is None:
            return None
        return self.units / max(self.documents, 1)


@dataclass(frozen=True)
class Table:
    """One breakdown of results. The counts of its `rows` sum to those of `overall`.

    `columns` are the headings of the rows' keys. `units` is a noun, such as "events", if the rows also count those.
    """

    name: str
    title: str
    columns: Keys
    criterion: str
    units: str | None
    rows: list[Row]
    overall: Row

    def as_dict(self) -> dict[str, Any]:
        """Return plain lists and dicts. Each row is flat, with the columns of `as_frame`."""
        return {
            **vars(self),
            "columns": list(self.columns),
            "rows": [self._row_as_dict(row) for row in self.rows],
            "overall": self._row_as_dict(self.overall),
        }

    def as_frame(self) -> "pandas.DataFrame":
        """Return a frame of the rows, without the overall one."""
        return Rows(self._headings(), map(self._cells, self.rows)).as_frame()

    def _row_as_dict(self, row: Row) -> dict[str, Any]:
        return dict(zip(self._headings(), self._cells(row), strict=True))

    def _headings(self) -> list[str]:
        headings = [*self.columns, "documents"]
        if self.units:
            headings += ["units", "units_per_document"]
        return headings + METRIC_COLUMNS

    def _cells(self, row: Row) -> list[Any]:
        cells: list[Any] = [*row.keys, row.documents]
        if self.units:
            cells += [row.units, row.units_per_document]
        return [*cells, *astuple(row.metrics)]


def breakdowns(runs: Runs) -> list[Table]:
    """Return the format's own tables, then one by label if it has none, and one by dataset if there are several."""
    all_runs = comparable_runs(runs)
    first = all_runs[0]
    wanted = list(first.breakdowns)
    by_label = Breakdown("label", "By label", tuple(first.label_columns))
    if not any(_has_same_rows(breakdown, by_label) for breakdown in wanted):
        wanted.append(by_label)
    tables = []
    for breakdown in wanted:
        if breakdown.density:
            tables.append(table_by_density(all_runs, breakdown))
        else:
            tables.append(_table_by_facets(all_runs, breakdown))
    if len(set(first.datasets)) > 1:
        tables.append(_table_by_dataset(all_runs))
    return tables


def _has_same_rows(one: Breakdown, other: Breakdown) -> bool:
    """Whether two breakdowns differ in nothing but their names and the order of their rows."""
    return replace(one, name=other.name, title=other.title, order=other.order) == other


def _table_by_facets(runs: list[Counts], breakdown: Breakdown) -> Table:
    """Return a table with a row for each combination of the facets in `breakdown.by`."""

    def row_keys(_document: int, facets: dict[str, str]) -> Keys:
        if breakdown.only:
            facet, value = breakdown.only
            if facets[facet] != value:
                return _padded_keys(REST, len(breakdown.by))
        return tuple([facets[name] for name in breakdown.by])

    units_by_group: Counter[str] = Counter()
    for (_document, group), number in _count_gold_units(runs[0], breakdown).items():
        units_by_group[group] += number
    rows = []
    for keys, metrics in _metrics_by_row(runs, breakdown, row_keys).items():
        units = units_by_group[keys[0]] if breakdown.units else None
        rows.append(Row(keys, metrics, len(runs[0].documents), units))
    return _finish_table(runs, breakdown, breakdown.by, rows, units_by_group.total())


def table_by_density(runs: list[Counts], breakdown: Breakdown, further_facets: Keys = ()) -> Table:
    """Return a table that splits each value of the first facet by how many of its units a document's gold has.

    The row ("Drug", "2") is about the Drug labels in documents with two Drug events. The row for 0 holds what was
    predicted where the gold has no such unit, so that the rows still add up. `further_facets` split each row again.
    """
    facet = breakdown.by[0]
    gold_units = _count_gold_units(runs[0], breakdown)

    def row_keys(document: int, facets: dict[str, str]) -> Keys:
        group = facets[facet]
        keys = (group, _density(gold_units.get((document, group), 0)))
        return keys + tuple([facets[name] for name in further_facets])

    documents: Counter[Keys] = Counter()
    units: Counter[Keys] = Counter()
    for (_document, group), number in gold_units.items():
        documents[group, _density(number)] += 1
        units[group, _density(number)] += number
    metrics_by_row = _metrics_by_row(runs, breakdown, row_keys)
    for group, *_ in metrics_by_row:
        documents_with_units = sum(documents[group, density] for density in _DENSITIES[1:])
        documents[group, "0"] = len(runs[0].documents) - documents_with_units
    rows = [Row(keys, metrics, documents[keys[:2]], units[keys[:2]]) for keys, metrics in metrics_by_row.items()]
    return _finish_table(runs, breakdown, (facet, "density", *further_facets), rows, units.total())


def _density(units: int) -> str:
    return _DENSITIES[min(units, 3)]


def _table_by_dataset(runs: list[Counts]) -> Table:
    """Return a table with a row for each dataset, even one in which nothing was annotated."""
    datasets = runs[0].datasets

    def row_keys(document: int, _facets: dict[str, str]) -> Keys:
        return (datasets[document],)

    breakdown = Breakdown("dataset", "By dataset", ("dataset",))
    metrics_by_row = _metrics_by_row(runs, breakdown, row_keys)
    rows = []
    for name, documents in Counter(datasets).items():
        metrics = metrics_by_row.get((name,), Metrics.of(0, 0, 0))
        rows.append(Row((name,), metrics, documents))
    return _finish_table(runs, breakdown, breakdown.by, rows, total_units=0)


def _count_gold_units(counts: Counts, breakdown: Breakdown) -> Counter[tuple[int, str]]:
    """Return how many of the breakdown's units the gold has, by document index and value of the first facet."""
    found: Counter[tuple[int, str]] = Counter()
    units = breakdown.units
    if not units:
        return found
    for document, label, gold, _predicted, _correct in counts.rows():
        facets = counts.facets[label]
        if gold and facets[units.facet] == units.value:
            group = facets[breakdown.by[0]]
            found[document, group] += gold
    return found


def _metrics_by_row(
    runs: list[Counts], breakdown: Breakdown, row_keys: Callable[[int, dict[str, str]], Keys]
) -> dict[Keys, Metrics]:
    """Sum the runs' counts into rows. `row_keys` names the row for a document's index and a label's facets."""
    # Within a row the runs and the labels stay apart, for a macro average.
    rows: dict[Keys, list[LabelCounts]] = {}
    for counts in runs:
        rows_of_run: dict[Keys, dict[str, list[int]]] = {}
        for document, label, gold, predicted, correct in counts.rows(breakdown.criterion):
            keys = row_keys(document, counts.facets[label])
            by_label = rows_of_run.setdefault(keys, {})
            total = by_label.setdefault(counts.labels[label], [0, 0, 0])
            total[0] += gold
            total[1] += predicted
            total[2] += correct
        for keys, by_label in rows_of_run.items():
            rows.setdefault(keys, []).append(by_label)
    return {keys: pooled_metrics(by_run, runs[0].average) for keys, by_run in rows.items()}


def _finish_table(runs: list[Counts], breakdown: Breakdown, columns: Keys, rows: list[Row], total_units: int) -> Table:
    """Return the table of these rows, sorted and with the overall row."""
    overall_row = Row(
        keys=_padded_keys("Overall", len(columns)),
        metrics=overall(runs, breakdown.criterion),
        documents=len(runs[0].documents),
        units=total_units if breakdown.units else None,
    )
    return Table(
        name=breakdown.name,
        title=breakdown.title,
        columns=columns,
        criterion=breakdown.criterion or runs[0].criteria[0],
        units=breakdown.units.noun if breakdown.units else None,
        rows=_sort_rows(rows, breakdown.order),
        overall=overall_row,
    )


def _sort_rows(rows: list[Row], order: Sequence[str]) -> list[Row]:
    """Sort by each key in turn: those in `order` first, then the others alphabetically, and `REST` last."""
    places = {key: place for place, key in enumerate(order)}
    unlisted = len(order)
    places[REST] = unlisted + 1

    def sort_key(row: Row) -> list[tuple[int, str]]:
        return [(places.get(key, unlisted), key) for key in row.keys]

    return sorted(rows, key=sort_key)


def _padded_keys(first: str, columns: int) -> Keys:
    """Return the keys of a row that has a name only in the first of its columns."""
    return (first,) + ("",) * (columns - 1)
