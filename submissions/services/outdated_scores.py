"""Finds the scores of a task that an earlier release computed from another reading of the same gold."""

from collections.abc import Hashable
from typing import Any

import scoring
from submissions.models import Evaluation, Run
from submissions.scores import without_rank_by

# The evaluations that this process has found to agree with its own, each as its id and the key of its run's file.
# That holds for as long as the process runs the same code, and comparing takes a fifth as long as scoring.
_agreeing: set[tuple[int, str]] = set()


def runs_with_outdated_scores(fresh: Evaluation) -> list[Run]:
    """Return the task's other runs that cannot stand beside this evaluation until they are scored again.

    All of a task's scores agree with one another before a new one comes, so the oldest speaks for them all.
    """
    others = Run.objects.scorable().filter(task=fresh.run.task_id, evaluation__isnull=False).exclude(pk=fresh.run_id)
    oldest = others.order_by("evaluation_id").values_list("evaluation_id", "file__key").first()
    if oldest is None or oldest in _agreeing:
        return []
    oldest_evaluation = Evaluation.objects.get(pk=oldest[0])
    if set(oldest_evaluation.gold.all()) != set(fresh.gold.all()):
        return []  # A correction of the gold scores its runs again by itself.
    if without_rank_by(oldest_evaluation.signature) != without_rank_by(fresh.signature):
        return []  # The format says that it has changed, so the organizers inspect a correction.
    if _reading_of_gold(oldest_evaluation.counts) == _reading_of_gold(fresh.counts):
        _agreeing.add(oldest)
        return []
    return list(others)


def _reading_of_gold(stored: dict[str, Any]) -> Hashable:
    """Return the documents of stored counts, and the facets and number of each label in the gold."""
    if stored.get("version") != 1:
        return None
    counts = scoring.Counts.from_json(stored)
    labels = set()
    for index, (gold, _predicted, _correct) in counts.totals().items():
        if gold and index >= 0:
            labels.add((frozenset(counts.facets[index].items()), gold))
    return tuple(counts.documents), frozenset(labels)
