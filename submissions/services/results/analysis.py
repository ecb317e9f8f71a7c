"""Breakdowns from stored evidence. Nothing here resamples, and nothing reads a run's file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

import scoring
from challenge.models import Task
from submissions.services.results.board import Board
from submissions.services.results.evidence import counts_in, public_evidence
from submissions.services.results.ranking_measure import ranks_by_f1
from submissions.services.results.rows import BoardRow

#: What `analyse` returns.
Analysis = Mapping[str, Any]
#: How many teams are analysed together, unless a visitor asks for another number. An edition stores their analysis.
TOP_TEAMS = 3
#: In `Counts.cells`, each label takes four numbers: its index, and the gold, predicted and correct items.
_NUMBERS_PER_LABEL = 4
#: In `Counts.cells`, the index that stands for all labels together.
_ANY_LABEL = -1


def analyse(evidence: Sequence[scoring.Evidence]) -> dict[str, Any]:
    """Return the format's tables and confusion matrix for one run, or for several with their counts summed.

    The result is JSON: `{"tables": [...], "average": "micro", "confusion": {...}}`. A format without a confusion
    matrix has None there, and one that matches no items has no tables either. Where the tables do not tell how the
    score that ranks differs between datasets, `datasets` has a list for each run, as `_scores_by_dataset` gives it.
    """
    analysis = _analyse_counts(counts_in(evidence))
    if evidence and not ranks_by_f1(evidence[0]) and len(set(evidence[0].datasets)) > 1:
        analysis["datasets"] = [_scores_by_dataset(run) for run in evidence]
    return analysis


def _scores_by_dataset(evidence: scoring.Evidence) -> list[dict[str, Any]]:
    datasets = []
    for name, part in evidence.by_dataset.items():
        datasets.append({"name": name, "documents": len(part.documents), "scores": part.scores})
    return datasets


def _analyse_counts(runs: Sequence[scoring.Counts]) -> dict[str, Any]:
    if not runs:
        return {"tables": [], "average": None, "confusion": None}
    summed = list(runs)
    if len(runs) > 2:
        # The first run stays apart because the tables count the gold's events in it.
        summed = [runs[0], _sum_counts(runs[1:])]
    confusion = scoring.confusion(summed)
    return {
        "tables": [table.as_dict() for table in scoring.breakdowns(summed)],
        "average": runs[0].average,
        "confusion": confusion.as_dict() if confusion else None,
    }


def analyse_top_teams(board: Board, track: str, how_many: int) -> Analysis:
    """Return the analysis of a track's top teams together. The usual number of them comes ready with the edition."""
    teams = board.top_teams(track, how_many)
    # The stored analysis may hold a team that has been hidden since.
    if board.edition and not board.edition.unlisted and teams == board.top_teams(track, TOP_TEAMS):
        return dict(board.edition.analysis["top"][track])
    return analyse_rows(board, teams)


def analyse_rows(board: Board, rows: Sequence[BoardRow]) -> Analysis:
    """Return the analysis of these runs together. It is cached for a published edition, which never changes."""
    assert board.edition is not None
    evaluation_ids = tuple(row.evaluation_id for row in rows)
    if board.number:
        return _cached_analysis(board.edition.build, board.task, evaluation_ids)
    return analyse(public_evidence(board.task, evaluation_ids))


@lru_cache(maxsize=256)
def _cached_analysis(build: str, task: Task, evaluation_ids: tuple[int, ...]) -> Analysis:
    """Analyse these evaluations. `build` is only there to tie the cache's key to one edition."""
    return analyse(public_evidence(task, evaluation_ids))


def _sum_counts(runs: Sequence[scoring.Counts]) -> scoring.Counts:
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
        new_indexes.append([*indexes, _ANY_LABEL])  # As the last item, -1 turns into itself.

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
        table = numpy.fromiter(chain.from_iterable(cells_by_document), dtype=int).reshape(-1, _NUMBERS_PER_LABEL)
        rows_per_document = [len(cells) // _NUMBERS_PER_LABEL for cells in cells_by_document]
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
