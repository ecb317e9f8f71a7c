"""Records the results of outside measures, and puts them into runs' evaluations, where every page reads them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from statistics import fmean

from django.db import transaction

import scoring
from challenge.models import DatasetVersion, Task, User
from challenge.refusals import Conflict, Invalid
from challenge.services.datasets import gold_versions
from challenge.services.locks import lock_as_organizer
from scoring.measures.outside import OutsideScore, score_fault
from scoring.wording import clip
from submissions.models import Evaluation, OutsideResult, Run
from submissions.models.outside import gold_key
from submissions.scores import stored_scores

__all__ = [
    "OutsideScore",
    "documents_of",
    "record_result",
    "refresh_evaluation",
    "score_faults",
    "with_outside_results",
]


@transaction.atomic
def record_result(
    actor: User | None,
    run: Run,
    scores: Mapping[str, OutsideScore],
    now: datetime,
    *,
    source: str,
    scorer_version: str = "",
    gold: Sequence[DatasetVersion] | None = None,
) -> list[OutsideResult]:
    """Store the run's scores, by measure, in place of any from the same gold and scorer version. The caller audits.

    A measure's first result decides which version of its scorer is in use. A result from another version, or for
    other gold than the task's, is stored and changes no score.
    """
    lock_as_organizer(actor, run.task.challenge)
    run = _locked(run)
    task = run.task
    if run.evaluation is None:
        raise Conflict("not_scored", f"{run} has not been scored by the site yet. Try again when it is.")
    faults = score_faults(task, scores, documents_of(run.evaluation))
    if faults:
        raise Invalid(*faults)

    key = gold_key(gold or gold_versions(task))
    results = []
    for name, score in scores.items():
        identity = {"measure": name, "gold_key": key, "scorer_version": scorer_version}
        run.outside_results.filter(replaced_at=None, **identity).update(replaced_at=now)
        total = fmean(score.values.values()) if score.values else score.total
        assert total is not None
        result = run.outside_results.create(
            total=total, values=dict(score.values), source=source, created_by=actor, created_at=now, **identity
        )
        results.append(result)
        task.scorer_versions.setdefault(name, scorer_version)
    task.save(update_fields=["scorer_versions"])
    refresh_evaluation(run, now)
    return results


def _locked(run: Run) -> Run:
    """Lock the run's row, so that the worker cannot replace its evaluation meanwhile, and return it as it now is."""
    return Run.objects.select_for_update(no_key=True).get(pk=run.pk)


def documents_of(evaluation: Evaluation) -> list[str]:
    """Return the names of the documents that values may be given for. With none, as in `files`, any name will do."""
    return scoring.Evidence.from_json((evaluation.base or evaluation).counts).documents


def score_faults(task: Task, scores: Mapping[str, OutsideScore], documents: Sequence[str]) -> list[str]:
    """Return a sentence for each of these scores that cannot be stored."""
    faults = []
    for name, score in scores.items():
        if name not in task.outside:
            faults.append(f"Task “{task.name}” has no outside measure “{clip(name)}”.")
        elif fault := score_fault(name, score, documents):
            faults.append(fault)
    return faults


def refresh_evaluation(run: Run, now: datetime) -> None:
    """Give the run a new evaluation if the outside results in use are not those of its present one."""
    if run.evaluation is None:
        return
    evaluation = with_outside_results(run.evaluation, run.task.scorer_versions, now)
    Run.objects.filter(pk=run.pk).update(evaluation=evaluation)


def with_outside_results(evaluation: Evaluation, scorer_versions: Mapping[str, str], now: datetime) -> Evaluation:
    """Return an evaluation like this one, with the results for its gold from these scorer versions (by measure).

    It is this one if it has just those. Otherwise it is stored, but does not become the run's current one.
    """
    base = evaluation.base or evaluation
    declared = base.run.task.outside
    if not declared:
        return base
    gold = list(base.gold.all())
    results = []
    for result in base.run.outside_results.filter(replaced_at=None, gold_key=gold_key(gold), measure__in=declared):
        if scorer_versions.get(result.measure) == result.scorer_version:
            results.append(result)
    if not results:
        return base
    if set(results) == set(evaluation.outside_results.defer("values")):
        return evaluation

    evidence = _with_documents_named_in(results, scoring.Evidence.from_json(base.counts))
    for result in results:
        measure = declared[result.measure].measure
        if result.values:
            # Nobody here knows what a value tells of its document's answer.
            evidence = replace(evidence.with_values(measure, result.values), statistics_reveal_gold=True)
        else:
            evidence = evidence.with_total(measure, result.total)
    combined = base.run.evaluations.create(
        base=base,
        signature=base.signature,
        counts=evidence.to_json(),
        scores=stored_scores(evidence),
        precision=base.precision,
        recall=base.recall,
        f1=base.f1,
        created_at=now,
    )
    combined.gold.add(*gold)
    combined.outside_results.add(*results)
    return combined


def _with_documents_named_in(results: Sequence[OutsideResult], evidence: scoring.Evidence) -> scoring.Evidence:
    """Give the evidence of a format that reads no documents those that the results have values for."""
    if evidence.documents:
        return evidence
    names: set[str] = set()
    for result in results:
        names.update(result.values)
    return replace(evidence, documents=sorted(names), datasets=[""] * len(names), shuffle=None)
