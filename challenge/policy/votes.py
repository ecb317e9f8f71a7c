"""Which tasks can have a majority vote of their top teams."""

from collections.abc import Iterator

from challenge.models import Task

FEWEST_VOTERS = 3
MOST_VOTERS = 25


def vote_faults(task: Task) -> Iterator[str]:
    """Yield what is wrong with the majority vote of a task whose format is usable."""
    if not task.majority_vote:
        return
    if not FEWEST_VOTERS <= task.majority_vote <= MOST_VOTERS:
        yield f"A majority vote takes {FEWEST_VOTERS} to {MOST_VOTERS} teams. Set it to 0 to have none."
    if not task.scoring_format.voting:
        yield f"No majority vote is possible in the format {task.format}. Set it to 0."
    elif task.outside_ranking:
        yield "A majority vote cannot be scored by an outside measure, which ranks this task. Set it to 0."
