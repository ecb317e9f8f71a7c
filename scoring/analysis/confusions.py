"""The confusion matrix: which labels were predicted in the place of which."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from scoring.analysis.runs import Runs, comparable_runs

if TYPE_CHECKING:
    import pandas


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
    every = comparable_runs(runs)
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
