"""The confusion matrix: which labels were predicted in the place of which."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from scoring.analysis.runs import Runs, comparable_runs
from scoring.measures import ALL_LABELS

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Confusion:
    """A confusion matrix: `cells[g][p]` counts how often label p was predicted in the place of gold label g.

    Both are indices in `labels`. With its number in `missed`, a row sums to that label's gold count. With its number
    in `spurious`, a column sums to that label's predicted count.
    """

    labels: list[str]
    cells: list[list[int]]
    missed: list[int]
    spurious: list[int]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def as_frame(self) -> "pandas.DataFrame":
        """Return a frame with gold labels down, predicted labels across, and `(none)` last on both."""
        import pandas

        names = [*self.labels, "(none)"]
        rows = [[*row, missed] for row, missed in zip(self.cells, self.missed, strict=True)]
        rows.append([*self.spurious, 0])
        return pandas.DataFrame(
            rows, index=pandas.Index(names, name="gold"), columns=pandas.Index(names, name="predicted")
        )


def confusion(runs: Runs, shown_as: Callable[[str], str] = str) -> Confusion | None:
    """Return the confusion matrix of the runs' summed counts, or None if the format has none.

    `shown_as` renames each label. Those that get the same name are merged, which keeps the matrix small.
    """
    all_runs = comparable_runs(runs)
    if all_runs[0].confusions is None:
        return None
    # The primary criterion may leave labels out.
    criterion = ALL_LABELS if ALL_LABELS in all_runs[0].criteria else None
    cells: Counter[tuple[str, str]] = Counter()
    missed: Counter[str] = Counter()
    spurious: Counter[str] = Counter()
    for counts in all_runs:
        for original, metrics in counts.by_label(criterion).items():
            label = shown_as(original)
            cells[label, label] += metrics.correct
            missed[label] += metrics.gold - metrics.correct
            spurious[label] += metrics.predicted - metrics.correct
        # A confusion was counted above as one missed and one spurious item, and now moves into its cell.
        for gold_index, predicted_index, times in counts.confusions or ():
            gold = shown_as(counts.labels[gold_index])
            predicted = shown_as(counts.labels[predicted_index])
            cells[gold, predicted] += times
            missed[gold] -= times
            spurious[predicted] -= times
    labels = sorted(missed)
    matrix = []
    for gold in labels:
        matrix.append([cells[gold, predicted] for predicted in labels])
    return Confusion(labels, matrix, [missed[label] for label in labels], [spurious[label] for label in labels])
