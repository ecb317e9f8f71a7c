"""Breakdowns from stored evidence. Nothing here resamples, and nothing reads a run's file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import scoring
from challenge.models import Task
from scoring.analysis.tables import table_by_density
from submissions.policy.subsets import Subset
from submissions.services.results.board import Board
from submissions.services.results.evidence import counts_in, public_evidence
from submissions.services.results.ranking_measure import ranks_by_f1
from submissions.services.results.rows import BoardRow
from submissions.services.results.stray_labels import bounded_confusion, bounded_table, label_totals
from submissions.services.results.summing import sum_counts

#: What `analyse` returns.
Analysis = Mapping[str, Any]
#: How many teams are analysed together, unless a visitor asks for another number. An edition stores their analysis.
TOP_TEAMS = 3


def analyse(evidence: Sequence[scoring.Evidence], subset: Subset | None = None) -> dict[str, Any]:
    """Return the format's tables and confusion matrix for one run, or for several with their counts summed.

    The result is JSON: `{"tables": [...], "average": "micro", "confusion": {...}}`. A format without a confusion
    matrix has None there, and one that matches no items has no tables either. Where the tables do not tell how the
    score that ranks differs between datasets, `datasets` has a list for each run, as `_scores_by_dataset` gives it.
    With counts, it also has the number of `runs`, the gold's `labels`, and the tables of the paper's `figures`.

    If the evidence is that of a `subset`, it is not split by dataset: such a piece could be a single document.
    """
    analysis = _analyse_counts(counts_in(evidence))
    if subset:
        analysis["tables"] = [table for table in analysis["tables"] if table["name"] != "dataset"]
        analysis["scores"] = [run.scores for run in evidence]
    elif evidence and not ranks_by_f1(evidence[0]) and len(set(evidence[0].datasets)) > 1:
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
    # A macro average must know which run has which labels.
    if len(runs) > 2 and runs[0].average == "micro":
        # The first run stays apart because the tables count the gold's events in it.
        summed = [runs[0], sum_counts(runs[1:])]
    tables = [bounded_table(table) for table in scoring.breakdowns(summed)]
    confusion = bounded_confusion(summed)
    in_gold, _ = label_totals(runs[:1])
    return {
        "tables": [table.as_dict() for table in tables],
        "average": runs[0].average,
        "confusion": confusion.as_dict() if confusion else None,
        "runs": len(runs),
        "labels": sorted(in_gold),
        "figures": _figure_tables(summed, tables),
    }


def _figure_tables(runs: list[scoring.Counts], tables: Sequence[scoring.Table]) -> list[dict[str, Any]]:
    """Return a table for each of the format's own breakdowns, with the column that makes its `panels`, or "".

    Where a breakdown counts units and has a second facet, as events have roles, that facet makes the panels. It
    splits the breakdown by density too, and needs no figure of its own.
    """
    declared = runs[0].breakdowns
    panels = ""
    order: tuple[str, ...] = ()
    for breakdown in declared:
        if breakdown.units and len(breakdown.by) == 2 and not breakdown.density:
            panels = breakdown.by[1]
            order = breakdown.order
    figures = []
    for breakdown, table in zip(declared, tables, strict=False):
        if breakdown.by == (panels,):
            continue
        if breakdown.density and panels:
            table = bounded_table(table_by_density(runs, replace(breakdown, order=order), (panels,)))
        has_panels = table.columns[-1] == panels
        figures.append(table.as_dict() | {"panels": panels if has_panels else "", "panel_order": list(order)})
    # A format that declares none has the table by label.
    return figures or [tables[0].as_dict() | {"panels": "", "panel_order": []}]


def analyse_top_teams(board: Board, track: str, how_many: int, subset: Subset | None = None) -> Analysis:
    """Return the analysis of a track's top teams together. Final results have that of the usual number ready."""
    teams = board.top_teams(track, how_many)
    is_usual = subset is None and teams == board.top_teams(track, TOP_TEAMS)
    # What release 0.1 stored has no bound on stray labels. Its editions are those without subsets.
    is_stored = "subsets" in board.stored and board.stored["final"]
    # The stored analysis may hold a team that has been hidden since.
    if is_usual and is_stored and board.edition and not board.edition.unlisted:
        return dict(board.edition.analysis["top"][track])
    return analyse_rows(board, teams, subset)


def analyse_rows(board: Board, rows: Sequence[BoardRow], subset: Subset | None = None) -> Analysis:
    """Return the analysis of these runs together. It is cached until the edition is built again."""
    assert board.edition is not None
    evaluation_ids = tuple(row.evaluation_id for row in rows)
    return _cached_analysis(board.edition.build, board.task, evaluation_ids, subset)


@lru_cache(maxsize=256)
def _cached_analysis(build: str, task: Task, evaluation_ids: tuple[int, ...], subset: Subset | None) -> Analysis:
    """Analyse these evaluations. `build` is only there to tie the cache's key to one edition."""
    return analyse(public_evidence(task, evaluation_ids, subset), subset)
