"""Breakdowns from stored counts. Nothing here resamples, and nothing reads a run's file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import scoring
from challenge.models import Dataset, Task
from challenge.refusals import Invalid
from challenge.services.datasets import load_gold
from submissions.models import Evaluation

TOP_TEAMS = 3
NOT_IN_GOLD = "(not in the gold)"


def public_counts(task: Task, evaluation_ids: Sequence[int]) -> list[scoring.Counts]:
    """In the order given, with no names of documents and no words that a run made up."""
    vocabulary = set(chain.from_iterable(task.scoring_format.vocabulary.values()))
    stored = Evaluation.objects.filter(pk__in=evaluation_ids).values_list("pk", "counts")
    found = {
        pk: _without_own_words(scoring.Counts.from_json(counts).without_names(), vocabulary)
        for pk, counts in stored.iterator(chunk_size=10)
    }
    return [found[pk] for pk in evaluation_ids]


def _without_own_words(counts: scoring.Counts, vocabulary: set[str]) -> scoring.Counts:
    """Where no scheme fixes the labels, a run's own could be anything: a piece of a note, or its team's name."""
    in_gold = [counts.facets[label] for label, (gold, _, _) in counts.totals().items() if gold]
    known = vocabulary | {"", *(value for facets in in_gold for value in facets.values())}
    labels, facets = list(counts.labels), list(counts.facets)
    unknown = [at for at, own in enumerate(facets) if not known.issuperset(own[name] for name in counts.label_columns)]
    seen: Counter[str] = Counter()
    for at in unknown:
        facets[at] = {name: value if value in known else NOT_IN_GOLD for name, value in facets[at].items()}
        label = "/".join(facets[at][name] for name in counts.label_columns)
        seen[label] += 1
        labels[at] = f"{label} {seen[label]}"  # They stay apart, since a macro average counts each label.
    return replace(counts, labels=labels, facets=facets)


def analyse(runs: Sequence[scoring.Counts]) -> dict[str, Any]:
    """The format's tables and confusion matrix for one run, or for several with their counts summed."""
    # The first run stays apart because the tables count the gold's events in it.
    summed = [runs[0], _sum(runs[1:])] if len(runs) > 2 else list(runs)
    confusion = scoring.confusion(summed)
    return {
        "tables": [table.as_dict() for table in scoring.breakdowns(summed)],
        "average": runs[0].average,
        "confusion": confusion.as_dict() if confusion else None,
    }


def _sum(runs: Sequence[scoring.Counts]) -> scoring.Counts:
    """One run's worth of cells, so that the tables of a hundred runs cost little more than those of two."""
    import numpy
    import pandas

    facets = {label: own for counts in runs for label, own in zip(counts.labels, counts.facets, strict=True)}
    numbers = {label: at for at, label in enumerate(facets)}
    # The last place maps -1, which stands for any label, to itself.
    renumbered = [numpy.array([*(numbers[label] for label in counts.labels), -1]) for counts in runs]
    cells = {}
    for criterion in runs[0].criteria:
        frames = []
        for counts, new in zip(runs, renumbered, strict=True):
            own = counts.cells[criterion]
            rows = numpy.fromiter(chain.from_iterable(own), dtype=int).reshape(-1, 4)
            documents = numpy.repeat(numpy.arange(len(own)), [len(each) // 4 for each in own])
            frames.append(pandas.DataFrame(rows[:, 1:]).assign(document=documents, label=new[rows[:, 0]]))
        totals = pandas.concat(frames).groupby(["document", "label"]).sum().reset_index()
        merged: list[list[int]] = [[] for _ in runs[0].documents]
        for document, *cell in totals.to_numpy().tolist():
            merged[document] += cell
        cells[criterion] = merged
    confusions = [
        [int(new[gold]), int(new[predicted]), times]
        for counts, new in zip(runs, renumbered, strict=True)
        for gold, predicted, times in counts.confusions or ()
    ]
    tallied = None if runs[0].confusions is None else confusions
    return replace(runs[0], labels=list(facets), facets=list(facets.values()), cells=cells, confusions=tallied)


def corpus(task: Task, counts: scoring.Counts, *, training: bool) -> dict[str, Any]:
    """The gold's counts by label: in the task's datasets, and with `training` in those that teams were given.

    `notes` has the source, part and size of each of the challenge's datasets.
    """
    own = list(task.datasets.all())
    parts = [(dataset, _gold_of(task, dataset)) for dataset in _training_data(task) if training and dataset not in own]
    totals: dict[tuple[str, ...], Counter[str]] = {}
    names = []
    for dataset, source in [*parts, *((dataset, counts) for dataset in own)]:
        if source is None:
            continue
        names.append(dataset.name)
        several = len(set(source.datasets)) > 1
        for document, label, gold, _, _ in source.rows():
            if gold and (not several or source.datasets[document] == dataset.name):
                keys = tuple(source.facets[label].get(column, "") for column in counts.label_columns)
                totals.setdefault(keys, Counter())[dataset.name] += gold
    rows = [[*keys, *(totals[keys][name] for name in names)] for keys in sorted(totals)]
    notes = [
        [each.source or ("All" if each.part else str(each)), each.part or "notes", each.version.document_count]
        for each in task.challenge.datasets.select_related("current")
    ]
    return {"columns": counts.label_columns, "datasets": names, "rows": rows, "notes": notes}


def _training_data(task: Task) -> list[Dataset]:
    """Only gold that was out before the deadline, so the table tells nothing about another task's answers."""
    releases = task.challenge.releases.with_parts().filter(retracted_at=None, at__at__lt=task.due.at)
    kind = task.scoring_format.run_kind
    given = {dataset for release in releases if kind in release.files for dataset in release.datasets.all()}
    return sorted((each for each in given if not each.version.file.purged_at), key=lambda dataset: dataset.pk)


def _gold_of(task: Task, dataset: Dataset) -> scoring.Counts | None:
    try:
        return load_gold(task, [dataset.version]).score_itself().counts
    except Invalid:
        return None  # It is annotated for another task.
