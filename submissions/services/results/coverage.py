"""Says which runs and how many documents an edition's outside measures cover, where that is not all of them."""

from collections import defaultdict
from collections.abc import Sequence

import scoring
from challenge.models import Task
from scoring.wording import pluralize
from submissions.models import OutsideResult
from submissions.services.results.rows import BoardRow


def describe_coverage(task: Task, rows: Sequence[BoardRow], documents: int) -> list[str]:
    """Return sentences for the public, which name no team. `documents` is the number that are scored."""
    if not task.shown_outside_measures:
        return []
    results = OutsideResult.objects.filter(evaluations__in=[row.evaluation_id for row in rows])
    samples: defaultdict[str, set[frozenset[str]]] = defaultdict(set)
    for name, values in results.values_list("measure", "values").iterator(chunk_size=10):
        if values:
            samples[name].add(frozenset(values))
    sentences = []
    for measure in task.shown_outside_measures:
        sentences += _runs_covered(task, measure, rows)
        sentences += _documents_covered(task, measure, samples[measure.name], documents)
    return sentences


def _runs_covered(task: Task, measure: scoring.Measure, rows: Sequence[BoardRow]) -> list[str]:
    judged = [row for row in rows if row.scores.get(measure.name) is not None]
    if len(judged) == len(rows):
        return []
    teams = {row.team_id for row in rows if row.team_id}
    judged_teams = {row.team_id for row in judged if row.team_id}
    sentence = (
        f"{measure.title} is known for {len(judged):,} of {pluralize(len(rows), 'run')}, "
        f"from {len(judged_teams):,} of {pluralize(len(teams), 'team')}."
    )
    if measure.name in task.outside_ranking:
        sentence += " The other runs have no rank, and are listed under “All runs”."
    return [sentence]


def _documents_covered(task: Task, measure: scoring.Measure, samples: set[frozenset[str]], documents: int) -> list[str]:
    sizes = sorted(len(sample) for sample in samples)
    if not sizes or (len(samples) == 1 and sizes[0] >= documents):
        return []
    noun = task.document_noun
    if len(samples) == 1:
        return [f"{measure.title} is the mean over a sample of {noun.counted(sizes[0])}, the same for each run."]
    size = noun.counted(sizes[-1])
    if sizes[0] != sizes[-1]:
        size = f"{sizes[0]:,} to {size}"
    sentence = f"{measure.title} is the mean over a sample of {size}, which differs between runs."
    if measure.name in task.outside_ranking:
        sentence += f" Two runs are tested on the {noun.plural} that both have."
    return [sentence]
