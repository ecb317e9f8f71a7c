"""What a task's outside measures must be like."""

import re
from collections.abc import Iterator

import scoring
from challenge.models import Task
from scoring.formats.files import NO_MEASURE
from scoring.measures.choice import WEIGHTED_MEAN
from scoring.wording import clip

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.@+-]{0,49}")
MOST_MEASURES = 30
LONGEST_TITLE = 80
# Columns of imported and exported tables.
RESERVED_NAMES = {"id", "run", "team", "rank", "track", "slot", WEIGHTED_MEAN}


def measure_faults(task: Task) -> Iterator[str]:
    """Yield what is wrong with the outside measures of a task whose format is usable, and with ranking by them."""
    faults = [*_faults_of_each(task), *_removed_measures(task)]
    if len(task.outside_measures) > MOST_MEASURES:
        faults.append(f"It has more than {MOST_MEASURES} outside measures. Keep those that the results should show.")
    if not task.measures:
        faults.append(NO_MEASURE)
    yield from faults
    if faults:
        return
    try:
        task.ranking_weights  # noqa: B018
    except scoring.UsageError as error:
        yield str(error)


def _faults_of_each(task: Task) -> Iterator[str]:
    taken = RESERVED_NAMES | {measure.name.lower() for measure in task.scoring_format.measures}
    for entry in task.outside_measures:
        name = entry["name"]
        title = entry.get("title", "")
        if not NAME.fullmatch(name):
            yield f"“{clip(name)}” cannot be a measure's name. Use up to 50 letters, digits and any of _ . @ + -"
        elif name.lower() in taken:
            yield f"The name “{name}” is taken, by another measure or by a column of the results. Choose another."
        if len(title) > LONGEST_TITLE or "|" in title or not title.isprintable():
            yield f"The title of measure “{clip(name)}” must have up to {LONGEST_TITLE} characters, and no |."
        taken.add(name.lower())


def _removed_measures(task: Task) -> Iterator[str]:
    for name in task.scorer_versions:
        if name not in task.outside:
            yield f"Runs have scores for the outside measure “{name}”, so it cannot be removed or renamed."
