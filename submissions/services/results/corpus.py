"""The figures about the corpus that an edition stores: its notes by source, and its gold by label."""

from collections import Counter, defaultdict
from typing import Any

import scoring
from challenge.models import Dataset, Task
from challenge.policy.training_data import training_data
from challenge.refusals import Invalid
from challenge.services.datasets import load_gold


def describe_corpus(task: Task, counts: scoring.Counts | None, *, with_training: bool) -> dict[str, Any]:
    """Count the gold by label in the task's datasets, and `with_training` in those that teams were given.

    `counts` are any run's, since they all hold the gold's. Each of the result's `rows` has a label's `columns` and
    then its count in each of the `datasets`. `notes` has the source, part and size of the challenge's datasets::

        {"columns": ["label"], "datasets": ["train", "test"], "rows": [["Drug", 310, 95]],
         "notes": [["Clinic", "train", 120], ["Clinic", "test", 40]]}

    Without counts, there are only the `notes`.
    """
    # Background notes are left out only with the task's results, and only from its own datasets.
    finished = set(task.datasets.all()) if with_training else set()
    notes = []
    for dataset in task.challenge.datasets.select_related("current"):
        notes.append(_notes_row(dataset, task, scored_only=dataset in finished))
    if counts is None:
        return {"notes": notes}
    counts_by_dataset = _gold_counts(task, counts, with_training)
    totals: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for name, source in counts_by_dataset.items():
        spans_datasets = len(set(source.datasets)) > 1
        for document, label, gold, _, _ in source.rows():
            is_elsewhere = spans_datasets and source.datasets[document] != name
            if not gold or is_elsewhere:
                continue
            facets = source.facets[label]
            label_words = tuple(facets.get(column, "") for column in counts.label_columns)
            totals[label_words][name] += gold

    names = list(counts_by_dataset)
    rows = []
    for label_words in sorted(totals):
        per_dataset = [totals[label_words][name] for name in names]
        rows.append([*label_words, *per_dataset])
    return {"columns": counts.label_columns, "datasets": names, "rows": rows, "notes": notes}


def _gold_counts(task: Task, run_counts: scoring.Counts, with_training: bool) -> dict[str, scoring.Counts]:
    """Return, by the name of a dataset, counts that hold its gold. Training data comes first."""
    test_data = list(task.datasets.all())
    counts_by_dataset = {}
    if with_training:
        for dataset in training_data(task):
            if dataset in test_data:
                continue
            try:
                counts = load_gold(task, [dataset.version]).score_itself().counts
            except Invalid:
                continue  # It is annotated for another task.
            assert counts is not None
            counts_by_dataset[dataset.name] = counts
    for dataset in test_data:
        counts_by_dataset[dataset.name] = run_counts
    return counts_by_dataset


def _notes_row(dataset: Dataset, task: Task, *, scored_only: bool) -> list[Any]:
    """Return the dataset's source, its part and its number of notes, with stand-ins for what is not given."""
    version = dataset.version
    count = version.scored_count if scored_only else version.document_count
    if dataset.source:
        source = dataset.source
    elif dataset.part:
        source = "All"
    else:
        source = str(dataset)
    return [source, dataset.part or task.document_noun.plural, count]
