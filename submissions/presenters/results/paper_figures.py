"""The tab Figures: the top teams' F1 as grouped bars, with a series for each task or for each of its datasets."""

from collections.abc import Mapping, Sequence
from functools import partial
from string import ascii_lowercase
from typing import Any, NamedTuple

from challenge.models import Task
from scoring.analysis.tables import REST
from scoring.wording import pluralize
from submissions.policy.results import can_filter
from submissions.policy.subsets import Subset
from submissions.presenters.results.breakdowns import Breakdown, RowKey, key_columns, merged_row_keys, rows_by_key
from submissions.presenters.results.cells import NO_VALUE, Cell, Column, sentence_case
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.filters import filter_offer, scope_of
from submissions.presenters.results.forms import FiguresForm
from submissions.presenters.results.grouped_bars import MOST_SERIES, Bar, Group, Panel, grouped_bars
from submissions.presenters.results.scopes import Scope
from submissions.presenters.results.sections import Figure, Page, Section
from submissions.presenters.results.sheets import Sheet
from submissions.presenters.results.side_by_side import Pool, own_pool, pools_side_by_side, scope_of_pools
from submissions.services.results.analysis import Analysis, analyse_rows
from submissions.services.results.subsets import subsets_of

#: A figure draws the rows with the most gold. Its table has them all.
MOST_ROWS_DRAWN = 60

#: The bar of each series, or None where its gold has no such item, by the row's key.
Bars = dict[RowKey, list[Bar | None]]


class Series(NamedTuple):
    #: Begins the names of its columns in CSV and JSON.
    key: str
    title: str
    analysis: Analysis


def figures_page(context: ResultsContext) -> Page:
    board = context.board
    if not board.has_counts:
        return Page([Section("about", "", lead="This task has no labels to draw. The analysis has its measures.")])
    form = FiguresForm(board, filter_offer(context), context.query)
    if not form.is_valid():
        return Page([], form)
    if not board.top_teams(form.chosen_track, form.how_many):
        return Page([Section("about", "", lead="No team is ranked yet.")], form)

    own = own_pool(board, form.chosen_track, form.how_many, form.subset)
    if form.subset:
        pools = [own]
        series = [Series(board.task.name, f"{board.task} ({form.subset.title})", own.analysis)]
    else:
        pools, series = _choose_series(context, own, pools_side_by_side(context, own, form.chosen_track, form.how_many))
    teams = scope_of_pools(pools)
    hint = f"{teams.words} Their counts are added up for F1, and the gold is counted once."
    sections = [Section("about", "", hints=[hint])]
    for breakdown in own.analysis["figures"]:
        sections.append(_figure_section(board.task, breakdown, series, form.cleaned_data["min_gold"] or 0))
    page = Page(sections, form)
    page.describe(teams)
    if form.subset:
        page.describe(scope_of(form.subset))
    return page


def _choose_series(context: ResultsContext, own: Pool, pools: list[Pool]) -> tuple[list[Pool], list[Series]]:
    """Return the pools that are drawn, and their series. If a figure has no room for all, it keeps this task's."""
    for drawn in (pools, [own]):
        datasets = [_datasets_apart(context, pool) for pool in drawn]
        if sum(len(apart) or 1 for apart in datasets) > MOST_SERIES:
            continue
        series = []
        for pool, title, apart in zip(drawn, _short_titles(drawn), datasets, strict=True):
            series += _series_of(pool, title, apart)
        return drawn, series
    return [own], _series_of(own, str(own.board.task), [])


def _datasets_apart(context: ResultsContext, pool: Pool) -> list[Subset]:
    """Return the task's datasets in their order, if it has several and the visitor may see each alone."""
    task = pool.board.task
    subsets = [subset for subset in subsets_of(pool.board) if not subset.column]
    if not subsets or not can_filter(context.person, task, context.now):
        return []
    places = {dataset.name: place for place, dataset in enumerate(task.datasets.all())}
    return sorted(subsets, key=lambda subset: places.get(subset.dataset, len(places)))


def _short_titles(pools: Sequence[Pool]) -> list[str]:
    """Return the tasks' titles up to a colon, as in "Subtask A: extraction", if that tells them apart."""
    titles = [str(pool.board.task) for pool in pools]
    short = [title.partition(":")[0] for title in titles]
    return short if len(set(short)) == len(short) else titles


def _series_of(pool: Pool, title: str, datasets: Sequence[Subset]) -> list[Series]:
    """Return the pool as one series, or as one for each of these datasets, such as "Subtask B (dev)"."""
    task = pool.board.task
    if not datasets:
        return [Series(task.name, title, pool.analysis)]
    parts = {dataset.name: dataset.part for dataset in task.datasets.all()}
    names = [parts.get(subset.dataset) or subset.dataset for subset in datasets]
    if len(set(names)) < len(names):
        names = [subset.dataset for subset in datasets]
    series = []
    for subset, name in zip(datasets, names, strict=True):
        analysis = analyse_rows(pool.board, pool.teams, subset)
        series.append(Series(f"{task.name}_{subset.dataset}", f"{title} ({name})", analysis))
    return series


def _figure_section(task: Task, breakdown: Breakdown, series: Sequence[Series], min_gold: int) -> Section:
    """Return one figure with its table. `min_gold` applies to labels, and not to the rows that count units."""
    name = f"f1-by-{breakdown['name']}"
    title = f"F1, {breakdown['title'][:1].lower()}{breakdown['title'][1:]}"
    if breakdown["title"].startswith("By "):
        title = f"F1 by {breakdown['title'].removeprefix('By ')}"
    bars = _bars(breakdown, series)
    scope = []
    if min_gold and not breakdown["units"]:
        common = {key: row for key, row in bars.items() if _total_gold(row) >= min_gold}
        rare = pluralize(len(bars) - len(common), "label")
        left_out = f"Left out: {rare} with fewer than {min_gold:,} gold items in all."
        scope.append(Scope(f"min-gold-{min_gold}", left_out))
        bars = common
    if not bars:
        return Section(name, title, lead="There is nothing to draw.", hints=[fact.words for fact in scope])

    noun = task.document_noun
    units = breakdown["units"] or "items"
    per_document = f"Gold {units} per {noun.singular}"
    legend = f"n is the number of gold {units}"
    if "density" in breakdown["columns"]:
        legend += f". 1, 2 and 3+ are the gold {units} of that type in a {noun.singular}"
        legend += f"; what was predicted in {noun.plural} with none is in no bar"
    figure_title = f"{title}. {legend}"
    drawn = _with_most_gold(bars)
    if len(drawn) < len(bars):
        figure_title += f". The {len(drawn)} rows with the most gold are drawn"
    draw = partial(grouped_bars, [each.title for each in series], _panels(breakdown, drawn), "F1", per_document)
    figure = Figure(name, figure_title, draw, scope=scope)
    sheet = Sheet(name, title, _columns(task, breakdown, series), _rows(bars), note=f"{legend}.", folded=True)
    sheet.key_columns = len(breakdown["columns"])
    sheet.scope = scope
    return Section(name, title, [figure, sheet], hints=[fact.words for fact in scope])


def _bars(breakdown: Breakdown, series: Sequence[Series]) -> Bars:
    """Return the bars of each row in which any series has gold."""
    tables = [_same_table(breakdown, each.analysis) for each in series]
    rows_of_series = [rows_by_key(table) for table in tables]
    bars: Bars = {}
    for key in merged_row_keys(tables):
        row = [_bar(rows.get(key), each.analysis) for rows, each in zip(rows_of_series, series, strict=True)]
        if any(row) and key[0] != REST:
            bars[key] = row
    return bars


def _same_table(breakdown: Breakdown, analysis: Analysis) -> Breakdown:
    """Find this figure's table in another analysis. Under other options it may have none, and so no rows."""
    for table in analysis["figures"]:
        if (table["name"], table["columns"]) == (breakdown["name"], breakdown["columns"]):
            return dict(table)
    return {**breakdown, "rows": []}


def _bar(row: Mapping[str, Any] | None, analysis: Analysis) -> Bar | None:
    if row is None or not row["gold"]:
        return None
    gold = row.get("units", row["gold"] // analysis["runs"])
    return Bar(row["f1"], gold, gold / max(row["documents"], 1))


def _total_gold(row: Sequence[Bar | None]) -> int:
    return sum(bar.gold for bar in row if bar)


def _with_most_gold(bars: Bars) -> Bars:
    most_first = sorted(bars, key=lambda key: -_total_gold(bars[key]))
    kept = set(most_first[:MOST_ROWS_DRAWN])
    return {key: row for key, row in bars.items() if key in kept}


def _panels(breakdown: Breakdown, bars: Bars) -> list[Panel]:
    """Return a panel for each value of the last column if that makes panels, or else one without a title."""
    groups_by_panel: dict[str, list[Group]] = {title: [] for title in breakdown["panel_order"]}
    for key, row in bars.items():
        words = list(key)
        panel = words.pop() if breakdown["panels"] else ""
        *heading, label = [word.replace("_", " ") for word in words if word not in ("", NO_VALUE)] or words
        groups_by_panel.setdefault(panel, []).append(Group(" · ".join(heading), label, row))
    groups_by_panel = {title: groups for title, groups in groups_by_panel.items() if groups}
    if len(groups_by_panel) == 1:
        return [Panel(sentence_case(title), groups) for title, groups in groups_by_panel.items()]
    panels = []
    for number, (title, groups) in enumerate(groups_by_panel.items()):
        letter = ascii_lowercase[number % len(ascii_lowercase)]
        panels.append(Panel(f"({letter}) {sentence_case(title)}", groups))
    return panels


def _columns(task: Task, breakdown: Breakdown, series: Sequence[Series]) -> list[Column]:
    noun = task.document_noun
    columns = key_columns(breakdown, noun)
    for each in series:
        columns.append(Column(f"{each.key}_gold", "n", "count", each.title))
        columns.append(Column(f"{each.key}_gold_per_document", f"Per {noun.singular}", "decimal", each.title))
        columns.append(Column(f"{each.key}_f1", "F1", "score", each.title))
    return columns


def _rows(bars: Bars) -> list[list[Any]]:
    rows = []
    for key, row in bars.items():
        cells: list[Any] = list(key)
        for bar in row:
            if bar is None:
                cells += [None, None, None]
            else:
                cells += [bar.gold, bar.per_document, Cell(bar.f1, style="primary")]
        rows.append(cells)
    return rows
