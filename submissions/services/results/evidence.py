"""Runs' stored evidence: ranked as their task says, and with everything taken out that must not reach the public."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import scoring
from challenge.models import Task
from scoring.measures import ALL_LABELS
from scoring.measures.choice import weights_as_word
from submissions.models import Evaluation, OutsideResult
from submissions.policy.subsets import Subset
from submissions.scores import without_rank_by
from submissions.services.results.restriction import restricted

NOT_IN_GOLD = "(not in the gold)"
_RANK_BY = "rank-by:"


def read_evidence(task: Task, stored: Mapping[str, Any]) -> scoring.Evidence:
    """Return an evaluation's evidence, ranked by the task's measure whichever ranked when it was scored."""
    evidence = _with_outside_measures(scoring.Evidence.from_json(stored), task).ranked_by(task.ranking_weights)
    signature = _with_present_rank_by(evidence.signature, task)
    counts = evidence.counts and replace(evidence.counts, signature=signature)
    return replace(evidence, signature=signature, counts=counts)


def _with_outside_measures(evidence: scoring.Evidence, task: Task) -> scoring.Evidence:
    """Put the task's outside measures last, as it now describes them. One that the run lacks has no score."""
    if not task.outside_measures:
        return evidence
    by_name = {measure.name: measure for measure in evidence.measures}
    for measure in task.shown_outside_measures:
        stored = by_name.pop(measure.name, measure)
        by_name[measure.name] = replace(stored, title=measure.title, higher_is_better=measure.higher_is_better)
    return replace(evidence, measures=list(by_name.values()))


def _with_present_rank_by(signature: str, task: Task) -> str:
    """Return a stored signature with what ranks, and the versions of outside scorers, as the task has them now."""
    parts = without_rank_by(signature).split("|")
    if task.outside_ranking:
        parts.append(_RANK_BY + weights_as_word(task.ranking_weights))
    elif task.rank_by:
        for position, part in enumerate(task.scoring_format.signature.split("|")):
            if part.startswith(_RANK_BY):
                parts.insert(position, part)
    for name, version in sorted(task.scorer_versions.items()):
        if version:
            parts.append(f"{name}-scorer:{version}")
    return "|".join(parts)


def public_evidence(task: Task, evaluation_ids: Sequence[int], subset: Subset | None = None) -> list[scoring.Evidence]:
    """Return these evaluations' evidence in the order given, with no names of documents and no words a run made up.

    Figures that sum over documents may be shown. Before showing more, see `Evidence.reveals_gold`.
    With a `subset`, it has only those documents.
    """
    rows = Evaluation.objects.filter(pk__in=evaluation_ids).values_list("pk", "counts")
    documents = _documents_with_values(evaluation_ids) if task.has_only_outside_measures else []
    evidence_by_id = {}
    # Runs on one gold share these, which are slow to work out.
    known_words: set[str] = set()
    ordered_documents: list[str] = []
    order: list[int] = []
    for pk, stored in rows.iterator(chunk_size=10):
        evidence = read_evidence(task, stored)
        if documents:
            evidence = _over_documents(evidence, documents)
        known_words = known_words or words_of_gold(task, evidence)
        evidence = with_known_words(evidence, known_words)
        if subset:
            evidence = restricted(evidence, subset)
        if evidence.documents != ordered_documents:
            ordered_documents = evidence.documents
            order = evidence.nameless_order()
        evidence_by_id[pk] = evidence.without_names(order)
    runs = [evidence_by_id[pk] for pk in evaluation_ids]
    return [_with_shared_criteria(evidence, runs) for evidence in runs]


def words_of_gold(task: Task, evidence: scoring.Evidence) -> set[str]:
    """Return the words of labels that are in the format's vocabulary or in the gold."""
    counts = evidence.counts
    if counts is None:
        return set()
    words = {"", *chain.from_iterable(task.scoring_format.vocabulary.values())}
    # The primary criterion may leave labels out.
    criterion = ALL_LABELS if ALL_LABELS in counts.criteria else None
    for label_index, (gold, _, _) in counts.totals(criterion).items():
        if gold:
            words.update(counts.facets[label_index].values())
    return words


def with_known_words(evidence: scoring.Evidence, known_words: set[str]) -> scoring.Evidence:
    """Return the evidence without any word of a label that its run made up."""
    if evidence.counts is None:
        return evidence
    return replace(evidence, counts=_without_made_up_words(evidence.counts, known_words))


def _documents_with_values(evaluation_ids: Sequence[int]) -> list[str]:
    """Return the documents that any of these evaluations' outside results has a value for."""
    names: set[str] = set()
    for values in OutsideResult.objects.filter(evaluations__in=evaluation_ids).values_list("values", flat=True):
        names.update(values)
    return sorted(names)


def _over_documents(evidence: scoring.Evidence, documents: list[str]) -> scoring.Evidence:
    """Return the evidence of a format that reads no documents over these, so that runs can be compared."""
    statistics = {}
    for name, values in evidence.statistics.items():
        by_document = dict(zip(evidence.documents, values, strict=True))
        statistics[name] = [by_document.get(document) for document in documents]
    return replace(evidence, documents=documents, datasets=[""] * len(documents), statistics=statistics)


def _with_shared_criteria(evidence: scoring.Evidence, runs: list[scoring.Evidence]) -> scoring.Evidence:
    """Leave out each criterion that one of the runs lacks, as those do that an earlier release scored."""
    counts = evidence.counts
    if counts is None:
        return evidence
    shared = []
    for name in counts.criteria:
        if all(other.counts and name in other.counts.cells for other in runs):
            shared.append(name)
    if shared == counts.criteria:
        return evidence
    lacking = set(counts.criteria).difference(shared)
    measures = [measure for measure in evidence.measures if getattr(measure, "criterion", None) not in lacking]
    counts = replace(counts, cells={name: counts.cells[name] for name in shared})
    return replace(evidence, counts=counts, measures=measures)


def counts_in(runs: Sequence[scoring.Evidence]) -> list[scoring.Counts]:
    """Return the runs' counts. There are none in a format that matches no items."""
    return [evidence.counts for evidence in runs if evidence.counts is not None]


def _without_made_up_words(counts: scoring.Counts, known_words: set[str]) -> scoring.Counts:
    """Replace each word of a label that is not among the known ones.

    Where no scheme fixes the labels, a run's own could be anything: a piece of a note, or its team's name.
    """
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
