"""Finds the scores of a task that an earlier release computed from another reading of the same gold."""

from collections.abc import Hashable, Sequence
from typing import Any

import scoring
from challenge.models import DatasetVersion
from submissions.models import Evaluation, Run
from submissions.scores import without_rank_by

# The tasks whose stored scores this process has found to agree with its own, each with its signature and its gold's
# files. That holds for as long as the process runs the same code, and comparing takes a fifth as long as scoring.
_agreeing: set[Hashable] = set()


def runs_with_outdated_scores(fresh: Evaluation, gold: Sequence[DatasetVersion]) -> list[Run]:
    """Return the task's other runs that cannot stand beside this evaluation on `gold` until they are scored again.

    All of a task's scores agree with one another before a new one comes, so the oldest speaks for them all.
    """
    key = (fresh.run.task_id, fresh.signature, *[(version.pk, version.file.key) for version in gold])
    if key in _agreeing:
        return []
    others = Run.objects.scorable().filter(task=fresh.run.task_id, evaluation__isnull=False).exclude(pk=fresh.run_id)
    oldest = Evaluation.objects.filter(pk__in=others.values("evaluation")).first()
    if oldest is None:
        return []
    if set(oldest.gold.all()) != set(gold):
        return []  # A correction of the gold scores its runs again by itself.
    if without_rank_by(oldest.signature) != without_rank_by(fresh.signature):
        return []  # The format says that it has changed, so the organizers inspect a correction.
    if _reading_of_gold(oldest.counts) == _reading_of_gold(fresh.counts):
        _agreeing.add(key)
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
