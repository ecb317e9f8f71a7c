"""Keeps tables small and readable, whatever labels the runs hold. A stray label is one that the gold lacks."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import scoring
from scoring.analysis.errors import LabelDifference
from scoring.analysis.tables import Row, Table
from scoring.measures import ALL_LABELS
from scoring.wording import clip
from submissions.services.results.evidence import NOT_IN_GOLD

#: A table has a row for each of the most frequent stray labels, and one for all the others.
MOST_STRAY_LABELS = 50
OTHER_STRAY_LABELS = "(others not in the gold)"
#: A confusion matrix grows with the square of its labels, so even the gold's are limited.
MOST_CONFUSED_LABELS = 500
RARER_LABELS = "(rarer labels)"


def label_totals(runs: Sequence[scoring.Counts]) -> tuple[Counter[str], Counter[str]]:
    """Return how often the runs' gold has each label, and how often they predict each stray one."""
    in_gold: Counter[str] = Counter()
    stray: Counter[str] = Counter()
    for counts in runs:
        # The primary criterion may leave labels out.
        criterion = ALL_LABELS if ALL_LABELS in counts.criteria else None
        for label, metrics in counts.by_label(criterion).items():
            if metrics.gold:
                in_gold[label] += metrics.gold
            else:
                stray[label] += metrics.predicted
    return in_gold, stray


def label_names(runs: Sequence[scoring.Counts]) -> Callable[[str], str]:
    """Return a function that gives the name under which a label is shown. Labels may share one."""
    in_gold, stray = label_totals(runs)
    times_by_name: Counter[str] = Counter()
    for label, times in stray.items():
        times_by_name[_stray_name(label)] += times
    shown_strays = dict(times_by_name.most_common(MOST_STRAY_LABELS))

    def shown_as(label: str) -> str:
        if label in in_gold:
            return label
        name = _stray_name(label)
        return name if name in shown_strays else OTHER_STRAY_LABELS

    return shown_as


def _stray_name(label: str) -> str:
    """Return a stray label cut short, and without the number that keeps hidden ones apart."""
    if NOT_IN_GOLD in label:
        label = label.rpartition(" ")[0]
    return clip(label)


def bounded_confusion(runs: Sequence[scoring.Counts]) -> scoring.Confusion | None:
    """Return the runs' confusion matrix, with rare labels merged."""
    in_gold, _ = label_totals(runs)
    rare = in_gold.keys() - dict(in_gold.most_common(MOST_CONFUSED_LABELS)).keys()
    shown_as = label_names(runs)
    return scoring.confusion(runs, lambda label: RARER_LABELS if label in rare else shown_as(label))


def bounded_table(table: Table) -> Table:
    """Return the table with its rarer rows without gold merged into a last one. Its counts still add up."""
    without_gold = [row for row in table.rows if row.metrics.predicted and not row.metrics.gold]
    without_gold.sort(key=lambda row: -row.metrics.predicted)
    merged = {row.keys: row.metrics.predicted for row in without_gold[MOST_STRAY_LABELS:]}
    rows = []
    for row in table.rows:
        if row.metrics.gold:
            rows.append(row)
        elif row.keys not in merged:
            rows.append(replace(row, keys=tuple(map(clip, row.keys))))
    if merged:
        keys = (OTHER_STRAY_LABELS, *table.overall.keys[1:])
        metrics = scoring.Metrics.of(0, sum(merged.values()), 0)
        rows.append(Row(keys, metrics, table.overall.documents, 0 if table.units else None))
    return replace(table, rows=rows)


def bounded_differences(a: scoring.Counts, b: scoring.Counts) -> list[LabelDifference]:
    """Return the labels behind the difference between two runs, with the stray ones that share a name merged."""
    shown_as = label_names([a, b])
    by_name: dict[str, LabelDifference] = {}
    for label, in_a, in_b, contribution in scoring.label_differences(a, b):
        name = shown_as(label)
        if earlier := by_name.get(name):
            in_a = scoring.Metrics.of(0, earlier.a.predicted + in_a.predicted, 0)
            in_b = scoring.Metrics.of(0, earlier.b.predicted + in_b.predicted, 0)
            contribution += earlier.contribution
        by_name[name] = LabelDifference(name, in_a, in_b, contribution)
    return sorted(by_name.values(), key=lambda difference: -abs(difference.contribution))
