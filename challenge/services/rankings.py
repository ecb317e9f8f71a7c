"""Stores which tasks a combined ranking has."""

from collections.abc import Mapping

from challenge.models import Ranking, Task


def set_ranked_tasks(ranking: Ranking, weights: Mapping[Task, float]) -> None:
    """Make these the ranking's tasks, in this order and with these weights. Call inside `editing`."""
    ranking.ranked_tasks.all().delete()
    for task, weight in weights.items():
        ranking.ranked_tasks.create(task=task, weight=weight)
