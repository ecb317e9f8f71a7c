"""Results as tables for people. Names and messages come from users' files, so nothing is read as markup."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.progress import Progress as ProgressBar
from rich.table import Table
from rich.text import Text

from scoring.analysis.significance import Comparison
from scoring.evaluation.metrics import Metrics
from scoring.evaluation.results import Check, Score
from scoring.problems import Problem
from scoring.progress import Progress
from scoring.wording import clip, pluralize

_METRIC_HEADINGS = ("Gold", "Predicted", "Correct", "Precision", "Recall", "F1")
_ALPHA = 0.05


def _console(stderr: bool = False) -> Console:
    console = Console(markup=False, highlight=False, emoji=False, stderr=stderr, soft_wrap=True)
    if not console.is_terminal:
        # A file or a pipe has no edge at which to cut names short.
        console.width = 1000
    return console


@contextmanager
def progress_bar() -> Iterator[Progress]:
    with ProgressBar(console=_console(stderr=True), transient=True) as bar:
        task = bar.add_task("Working", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _table(words: Sequence[str], numbers: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(box=SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in words:
        table.add_column(heading, overflow="fold")
    for heading in numbers:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(clip(cell, 200)) for cell in row))
    return table


def _numbers(metrics: Metrics) -> list[str]:
    counts = [f"{count:,}" for count in (metrics.gold, metrics.predicted, metrics.correct)]
    return counts + [f"{ratio:.4f}" for ratio in (metrics.precision, metrics.recall, metrics.f1)]


def show_problems(problems: Sequence[Problem], stderr: bool = True) -> None:
    console = _console(stderr)
    for problem in problems:
        style = "bold red" if problem.severity == "error" else "yellow"
        console.print(Text.assemble((f"{problem.severity}: ", style), clip(str(problem), 5000)))


def show_check(check: Check) -> None:
    show_problems(check.problems, stderr=False)
    if check.ok:
        _console().print(f"The run is valid, and answers {pluralize(check.documents, 'document')}.")
    else:
        _console().print("The run has errors, and cannot be scored until they are mended.")


def show_score(score: Score) -> None:
    console, counts = _console(), score.counts
    for criterion in counts.criteria:
        rows = [[label, *_numbers(metrics)] for label, metrics in counts.by_label(criterion).items()]
        rows.append([f"Overall ({counts.average})", *_numbers(counts.overall(criterion))])
        heading = "Label" if len(counts.criteria) == 1 else f"Label ({criterion})"
        table = _table([heading], _METRIC_HEADINGS, rows)
        table.rows[-1].style = "bold"
        console.print(table, soft_wrap=False)
    documents = pluralize(len(counts.documents), "document")
    console.print(f"{counts.metric_name} {score.overall.f1:.4f} on {documents}; {score.signature}")
    show_problems(score.problems)


def show_comparison(comparison: Comparison) -> None:
    console = _console()
    runs = (
        [str(run.rank), run.name, f"{run.f1:.4f}", _interval(run.interval), f"{run.rank_distribution[0]:.1%}"]
        for run in comparison.runs
    )
    console.print(_table(["Rank", "Run"], [comparison.metric, "95% interval", "Ranked first"], runs), soft_wrap=False)
    pairs = (
        [pair.a, pair.b, f"{pair.difference:.4f}", _interval(pair.interval), _p(pair.p), _p(pair.p_holm)]
        for pair in comparison.pairs
    )
    console.print(_table(["A", "B"], ["A - B", "95% interval", "p  ", "Holm p  "], pairs), soft_wrap=False)
    settings = f"{comparison.repetitions:,} repetitions, seed {comparison.seed}"
    console.print(f"* p < {_ALPHA}. Two-sided paired {comparison.method} over documents, {settings}.")
    console.print(comparison.signature)
    show_problems(comparison.problems)


def _interval(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.4f} to {interval[1]:.4f}"


def _p(p: float) -> str:
    return f"{max(p, 0.0001):.4f} {'*' if p < _ALPHA else ' '}"
