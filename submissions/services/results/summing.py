"""Adds up the counts of many runs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import scoring
from scoring.evaluation.counts import ANY_LABEL, NUMBERS_PER_LABEL


def sum_counts(runs: Sequence[scoring.Counts]) -> scoring.Counts:
    """Add several runs' counts up into one, so that the tables of a hundred runs cost little more than those of two."""
    facets_by_label: dict[str, dict[str, str]] = {}
    for counts in runs:
        facets_by_label.update(zip(counts.labels, counts.facets, strict=True))
    labels = list(facets_by_label)
    index_of = {label: index for index, label in enumerate(labels)}

    # For each run, a list that turns its own index of a label into the common one.
    new_indexes = []
    for counts in runs:
        indexes = [index_of[label] for label in counts.labels]
        new_indexes.append([*indexes, ANY_LABEL])  # As the last item, -1 turns into itself.

    return replace(
        runs[0],
        labels=labels,
        facets=list(facets_by_label.values()),
        cells={criterion: _sum_cells(runs, new_indexes, criterion) for criterion in runs[0].criteria},
        confusions=_join_confusions(runs, new_indexes),
    )


def _sum_cells(runs: Sequence[scoring.Counts], new_indexes: list[list[int]], criterion: str) -> list[list[int]]:
    """Add up the runs' cells under one criterion, for each document and label."""
    import numpy
    import pandas

    frames = []
    for counts, new_index in zip(runs, new_indexes, strict=True):
        cells_by_document = counts.cells[criterion]
        table = numpy.fromiter(chain.from_iterable(cells_by_document), dtype=int).reshape(-1, NUMBERS_PER_LABEL)
        rows_per_document = [len(cells) // NUMBERS_PER_LABEL for cells in cells_by_document]
        documents = numpy.repeat(numpy.arange(len(cells_by_document)), rows_per_document)
        labels = numpy.array(new_index)[table[:, 0]]
        item_counts = pandas.DataFrame(table[:, 1:])
        frames.append(item_counts.assign(document=documents, label=labels))
    totals = pandas.concat(frames).groupby(["document", "label"]).sum().reset_index()

    summed: list[list[int]] = [[] for _ in runs[0].documents]
    for document, label, gold, predicted, correct in totals.to_numpy().tolist():
        summed[document] += [label, gold, predicted, correct]
    return summed


def _join_confusions(runs: Sequence[scoring.Counts], new_indexes: list[list[int]]) -> list[list[int]] | None:
    """Return all the runs' confusions in one list, or None if the format tallies none."""
    if runs[0].confusions is None:
        return None
    joined = []
    for counts, new_index in zip(runs, new_indexes, strict=True):
        for gold, predicted, times in counts.confusions or ():
            joined.append([new_index[gold], new_index[predicted], times])
    return joined
