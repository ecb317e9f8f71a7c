"""Runs' stored counts, with everything taken out that must not reach the public."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import scoring
from challenge.models import Task
from scoring.measures import ALL_LABELS
from submissions.models import Evaluation

NOT_IN_GOLD = "(not in the gold)"


def public_counts(task: Task, evaluation_ids: Sequence[int]) -> list[scoring.Counts]:
    """Return these evaluations' counts in the order given, with no names of documents and no words a run made up."""
    vocabulary = set(chain.from_iterable(task.scoring_format.vocabulary.values()))
    rows = Evaluation.objects.filter(pk__in=evaluation_ids).values_list("pk", "counts")
    counts_by_id = {}
    for pk, stored in rows.iterator(chunk_size=10):
        counts = scoring.Counts.from_json(stored).without_names()
        counts_by_id[pk] = _without_made_up_words(counts, vocabulary)
    return _with_shared_criteria([counts_by_id[pk] for pk in evaluation_ids])


def _with_shared_criteria(runs: list[scoring.Counts]) -> list[scoring.Counts]:
    """Leave out each criterion that some run lacks, as those do that an earlier release scored."""
    trimmed = []
    for counts in runs:
        shared = [name for name in counts.criteria if all(name in other.cells for other in runs)]
        if shared != counts.criteria:
            counts = replace(counts, cells={name: counts.cells[name] for name in shared})
        trimmed.append(counts)
    return trimmed


def _without_made_up_words(counts: scoring.Counts, vocabulary: set[str]) -> scoring.Counts:
    """Replace each word of a label that is neither in the format's vocabulary nor in the gold.

    Where no scheme fixes the labels, a run's own could be anything: a piece of a note, or its team's name.
    """
    known_words = vocabulary | {""}
    # The primary criterion may leave labels out.
    criterion = ALL_LABELS if ALL_LABELS in counts.criteria else None
    for label_index, (gold, _, _) in counts.totals(criterion).items():
        if gold:
            known_words.update(counts.facets[label_index].values())

    labels = list(counts.labels)
    facets = list(counts.facets)
    times_used: Counter[str] = Counter()
    for index, original in enumerate(counts.facets):
        if all(original[column] in known_words for column in counts.label_columns):
            continue
        masked = dict(original)
        for name, word in original.items():
            if word not in known_words:
                masked[name] = NOT_IN_GOLD
        label = "/".join(masked[column] for column in counts.label_columns)
        # A number keeps such labels apart, since a macro average counts each label.
        times_used[label] += 1
        labels[index] = f"{label} {times_used[label]}"
        facets[index] = masked
    return replace(counts, labels=labels, facets=facets)
