"""Checks that a challenge's combined rankings make sense, whether a ranking or one of its tasks was edited."""

from collections.abc import Iterator

from challenge.models import Challenge

FEWEST_TASKS = 2
# As in the definition file.
LARGEST_WEIGHT = 1_000_000_000


def ranking_faults(challenge: Challenge) -> Iterator[str]:
    """Yield an error for each ranking that has too few tasks, or averages scores that point different ways."""
    for ranking in challenge.rankings.all():
        tasks = list(ranking.weights)
        if len(tasks) < FEWEST_TASKS:
            yield f"Ranking “{ranking.name}” has nothing to combine. Give it at least two tasks."
        if ranking.averages_ranks:
            continue
        task_by_direction = {task.measure.higher_is_better: task for task in tasks}
        if len(task_by_direction) > 1:
            yield (
                f"Ranking “{ranking.name}” cannot average scores: higher is better in task "
                f"“{task_by_direction[True].name}”, and lower in “{task_by_direction[False].name}”. "
                'Rank by the mean of ranks (by = "mean-rank").'
            )


def ranking_warnings(challenge: Challenge) -> Iterator[str]:
    """Yield a warning for each ranking that averages scores on different scales."""
    for ranking in challenge.rankings.all():
        scales = {task.measure.scale for task in ranking.weights}
        if len(scales) > 1 and not ranking.averages_ranks:
            yield (
                f"Ranking “{ranking.name}” averages scores on different scales, so the widest may decide it. "
                'Consider the mean of ranks (by = "mean-rank").'
            )
