"""Checks, loads and dumps the `[rankings.NAME]` tables of a definition file."""

from collections.abc import Iterator
from typing import Any

from challenge.definition.schema import Definition, RankingTable
from challenge.models import Challenge, Ranking
from challenge.services.rankings import set_ranked_tasks


def weight_faults(table: RankingTable, place: str) -> Iterator[str]:
    """Yield an error for each task that is named twice, and for weights that do not fit the tasks."""
    for name in dict.fromkeys(table.tasks):
        if table.tasks.count(name) > 1:
            yield f"{place}: task “{name}” is named twice. Name it once, and give it a weight."
    if isinstance(table.weights, dict):
        for name in table.weights:
            if name not in table.tasks:
                yield f"{place}: “{name}” has a weight, but is not among its tasks. Add it, or remove the weight."
    elif len(table.weights) != len(table.tasks):
        yield f"{place}: give one weight for each of its {len(table.tasks)} tasks, or give the weights by name."


def load_rankings(definition: Definition, challenge: Challenge) -> None:
    """Create or update the rankings. The tasks must be loaded already."""
    tasks = {task.name: task for task in challenge.tasks.all()}
    for name, table in definition.rankings.items():
        fields = table.model_dump(include={"title", "by"})
        ranking, _ = challenge.rankings.update_or_create(name=name, defaults=fields)
        weights = _weights_by_name(table)
        set_ranked_tasks(ranking, {tasks[task_name]: weight for task_name, weight in weights.items()})


def _weights_by_name(table: RankingTable) -> dict[str, float]:
    if isinstance(table.weights, dict):
        return {name: table.weights.get(name, 1) for name in table.tasks}
    return dict(zip(table.tasks, table.weights, strict=True))


def ranking_table(ranking: Ranking) -> dict[str, Any]:
    """Return a ranking as the file has it. Weights of 1 are left out."""
    weights = ranking.weights
    table: dict[str, Any] = {}
    if ranking.title:
        table["title"] = ranking.title
    table["tasks"] = [task.name for task in weights]
    table["by"] = ranking.by
    unusual_weights = {task.name: weight for task, weight in weights.items() if weight != 1}
    if unusual_weights:
        table["weights"] = unusual_weights
    return table
