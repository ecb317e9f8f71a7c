"""An edition's subsets, and its leaderboard on each of them. Both are worked out with the edition."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import scoring
from challenge.models import Task
from scoring.ranking import rank_of
from submissions.models import Edition, Evaluation
from submissions.policy.subsets import Members, Subset, members_of_subsets, public_subsets
from submissions.services.results.board import Board
from submissions.services.results.evidence import read_evidence
from submissions.services.results.rows import BoardRow, Track

#: For each of an edition's subsets, by an evaluation's id as text: the fields of its `BoardRow` that differ there.
SubsetScores = list[dict[str, dict[str, Any]]]


def describe_subsets(task: Task, rows: Sequence[BoardRow]) -> list[Subset]:
    """Return the subsets that the results of these runs can be filtered by."""
    return list(_subsets_in(task, _evaluation_ids(rows)[:1]))


def score_subsets(task: Task, rows: Sequence[BoardRow], subsets: Sequence[Subset]) -> SubsetScores:
    """Score the ranked runs and the baselines on each subset."""
    return _score_subsets(task, _evaluation_ids(rows), subsets)


def _evaluation_ids(rows: Sequence[BoardRow]) -> tuple[int, ...]:
    """Return the evaluations of the rows that a leaderboard shows."""
    shown = [row for row in rows if row.listed and (row.rank or row.is_baseline)]
    return tuple(row.evaluation_id for row in shown if row.evaluation_id)


def _each_evidence(task: Task, evaluation_ids: Sequence[int]) -> Iterator[tuple[int, scoring.Evidence]]:
    stored_rows = Evaluation.objects.filter(pk__in=evaluation_ids).values_list("pk", "counts")
    for pk, stored in stored_rows.iterator(chunk_size=10):
        yield pk, read_evidence(task, stored)


def _subsets_in(task: Task, evaluation_ids: Sequence[int]) -> list[Subset]:
    versions = [dataset.version for dataset in task.datasets.all()]
    has_slices = any(version.declaration.get("slice_columns") for version in versions)
    if len(versions) < 2 and not has_slices:
        return []
    for _, evidence in _each_evidence(task, evaluation_ids):
        return public_subsets(evidence)
    return []


def _score_subsets(task: Task, evaluation_ids: Sequence[int], subsets: Sequence[Subset]) -> SubsetScores:
    if not subsets:
        return []
    scores: SubsetScores = [{} for _ in subsets]
    members: Members = {}
    for pk, evidence in _each_evidence(task, evaluation_ids):
        # All runs were scored on the same documents.
        members = members or members_of_subsets(evidence)
        for subset, by_evaluation in zip(subsets, scores, strict=True):
            by_evaluation[str(pk)] = _row_fields(evidence.select(members[subset]))
    return scores


def _row_fields(evidence: scoring.Evidence) -> dict[str, Any]:
    fields: dict[str, Any] = {"score": evidence.score, "scores": evidence.scores}
    if evidence.counts is not None:
        overall = evidence.counts.overall()
        fields |= {"precision": overall.precision, "recall": overall.recall, "f1": overall.f1}
    return fields


def subsets_of(board: Board) -> list[Subset]:
    """Return the subsets that an edition can be filtered by."""
    if board.edition is None:
        return []
    if "subsets" in board.stored:
        return [Subset(*fields) for fields in board.stored["subsets"]]
    return _subsets_of_release_0_1(board.edition.build, board.task, _evaluation_ids(board.all_rows)[:1])


@lru_cache(maxsize=256)
def _subsets_of_release_0_1(build: str, task: Task, evaluation_ids: tuple[int, ...]) -> list[Subset]:
    """Return the subsets of an edition that stores none. `build` only ties the cache's key to that edition."""
    return _subsets_in(task, evaluation_ids)


@lru_cache(maxsize=16)
def _subset_scores(
    build: str, task: Task, evaluation_ids: tuple[int, ...], subsets: tuple[Subset, ...]
) -> SubsetScores:
    """Return the scores that this build stored. Release 0.1 stored none, so they are worked out."""
    analysis = Edition.objects.filter(task=task, build=build).values_list("analysis", flat=True).first() or {}
    return analysis.get("subset_scores") or _score_subsets(task, evaluation_ids, subsets)


def tracks_on(board: Board, subset: Subset) -> list[Track]:
    """Return a final leaderboard's listed teams and baselines, scored and ranked on one subset. There are no tests."""
    assert board.edition is not None
    subsets = tuple(subsets_of(board))
    all_scores = _subset_scores(board.edition.build, board.task, _evaluation_ids(board.all_rows), subsets)
    scores = all_scores[subsets.index(subset)]
    tracks = []
    for track in board.tracks:
        rows = []
        for row in track.teams_and_baselines:
            if fields := scores.get(str(row.evaluation_id)):
                rows.append(replace(row, interval=None, secondary=[], **fields))
        rows = _ranked_again(rows, board.measure.higher_is_better)
        tracks.append(Track(track.name, rows, {"name": track.name, "teams": len(track.teams)}))
    return tracks


def _ranked_again(rows: Sequence[BoardRow], higher_is_better: bool) -> list[BoardRow]:
    """Return the rows best first, with ranks by their present scores. A team whose score is undefined has none."""
    best_first = sorted(rows, key=lambda row: -scoring.merit(row.score, higher_is_better))
    ranked = []
    scores_above: list[float] = []
    for row in best_first:
        rank = None
        if row.rank and row.score is not None:
            rank = rank_of(row.score, scores_above, higher_is_better)
            scores_above.append(row.score)
        ranked.append(replace(row, rank=rank))
    return ranked
