"""Prints results as tables for people. Names and messages come from users' files, so nothing is read as markup."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.progress import Progress as ProgressBar
from rich.table import Table
from rich.text import Text

from scoring.analysis.choice_of_test import BOOTSTRAP, FEWEST_FOR_BOOTSTRAP, NO_TEST
from scoring.analysis.significance import Comparison
from scoring.evaluation.counts import Counts
from scoring.evaluation.metrics import Metrics
from scoring.evaluation.results import Check, Score
from scoring.measures import Measure
from scoring.problems import Problem
from scoring.progress import Progress
from scoring.wording import clip, pluralize

_METRIC_HEADINGS = ("Gold", "Predicted", "Correct", "Precision", "Recall", "F1")
_SIGNIFICANCE_LEVEL = 0.05


def _console(stderr: bool = False) -> Console:
    console = Console(markup=False, highlight=False, emoji=False, stderr=stderr, soft_wrap=True)
    if not console.is_terminal:
        # A file or a pipe has no edge at which to cut names short.
        console.width = 1000
    return console


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show a progress bar on standard error during a block, and give the function that moves it."""
    with ProgressBar(console=_console(stderr=True), transient=True) as bar:
        task = bar.add_task("Working", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _table(text_headings: Sequence[str], number_headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """Return a table with columns of text, which may wrap, and then columns of numbers, aligned right."""
    table = Table(box=SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in text_headings:
        table.add_column(heading, overflow="fold")
    for heading in number_headings:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        cells = [Text(clip(cell, 200)) for cell in row]
        table.add_row(*cells)
    return table


def _metric_cells(metrics: Metrics) -> list[str]:
    counts = [f"{count:,}" for count in (metrics.gold, metrics.predicted, metrics.correct)]
    ratios = [f"{ratio:.4f}" for ratio in (metrics.precision, metrics.recall, metrics.f1)]
    return counts + ratios


def show_problems(problems: Sequence[Problem], stderr: bool = True) -> None:
    """Print each problem on a line, after its severity."""
    console = _console(stderr)
    for problem in problems:
        style = "bold red" if problem.severity == "error" else "yellow"
        console.print(Text.assemble((f"{problem.severity}: ", style), clip(str(problem), 5000)))


def show_check(check: Check) -> None:
    """Print a run's problems, and whether it can be scored."""
    show_problems(check.problems, stderr=False)
    if check.ok and not check.documents:
        _console().print("The run is valid.")
    elif check.ok:
        _console().print(f"The run is valid, and answers {pluralize(check.documents, 'document')}.")
    else:
        _console().print("The run has errors, and cannot be scored until they are mended.")


def show_score(score: Score) -> None:
    """Print a table by label for each criterion and one of the measures, then the score and any warnings."""
    console = _console()
    evidence = score.evidence
    if score.counts:
        _show_counts(console, score.counts)
    rows = []
    for measure in evidence.measures:
        rows.append([measure.name, measure.direction, measure.show(score.scores[measure.name])])
    # The tables by label already show every measure of plain matching.
    if not score.counts or evidence.statistics or evidence.mean_over or "f1" not in score.scores:
        console.print(_table(["Measure", "Direction"], ["Score"], rows), soft_wrap=False)
    documents = pluralize(len(evidence.documents), "document")
    console.print(f"{_title(score.measure)} {score.measure.show(score.score)} on {documents}; {score.signature}")
    show_problems(score.problems)


def _title(measure: Measure) -> str:
    if measure.higher_is_better:
        return measure.title
    return f"{measure.title} ({measure.direction})"


def _show_counts(console: Console, counts: Counts) -> None:
    for criterion in counts.criteria:
        rows = [[label, *_metric_cells(metrics)] for label, metrics in counts.by_label(criterion).items()]
        rows.append([f"Overall ({counts.average})", *_metric_cells(counts.overall(criterion))])
        heading = "Label" if len(counts.criteria) == 1 else f"Label ({criterion})"
        table = _table([heading], _METRIC_HEADINGS, rows)
        table.rows[-1].style = "bold"
        console.print(table, soft_wrap=False)


def show_comparison(comparison: Comparison) -> None:
    """Print the ranking, the test of each pair, the settings and any warnings."""
    console = _console()
    console.print(_ranking_table(comparison), soft_wrap=False)
    if comparison.method == NO_TEST:
        console.print("One document allows no test and no interval.")
    else:
        console.print(_pair_table(comparison), soft_wrap=False)
        settings = f"{comparison.repetitions:,} repetitions, seed {comparison.seed}"
        console.print(f"* p < {_SIGNIFICANCE_LEVEL}. Two-sided paired {comparison.method} over documents, {settings}.")
    if comparison.method == BOOTSTRAP and comparison.units and comparison.units < FEWEST_FOR_BOOTSTRAP:
        few = f"fewer than {FEWEST_FOR_BOOTSTRAP} documents or groups (here {comparison.units})"
        console.print(f"With {few}, the bootstrap's p is too small. Add --test auto.")
    console.print(comparison.signature)
    show_problems(comparison.problems)


def _ranking_table(comparison: Comparison) -> Table:
    measure = comparison.measure
    rows = []
    for run in comparison.runs:
        ranked_first = f"{run.rank_distribution[0]:.1%}" if run.rank_distribution else ""
        rows.append([str(run.rank), run.name, measure.show(run.score), _interval(measure, run.interval), ranked_first])
    for name in comparison.unranked:
        rows.append(["-", name, measure.show(None), "", ""])
    return _table(["Rank", "Run"], [_title(measure), "95% interval", "Ranked first"], rows)


def _pair_table(comparison: Comparison) -> Table:
    measure = comparison.measure
    rows = []
    for pair in comparison.pairs:
        difference = [measure.show(pair.difference), _interval(measure, pair.interval)]
        rows.append([pair.a, pair.b, *difference, _p_cell(pair.p), _p_cell(pair.p_holm)])
    # The spaces after p stand over the stars.
    return _table(["A", "B"], ["A - B", "95% interval", "p  ", "Holm p  "], rows)


def _interval(measure: Measure, interval: tuple[float, float] | None) -> str:
    if interval is None:
        return ""
    return f"{measure.show(interval[0])} to {measure.show(interval[1])}"


def _p_cell(p: float) -> str:
    """Return a p-value, never rounded down to 0, with a star if it is significant."""
    star = "*" if p < _SIGNIFICANCE_LEVEL else " "
    return f"{max(p, 0.0001):.4f} {star}"
