"""Whether a task's runs were all scored by one scorer, and by the one that is installed."""

from collections.abc import Mapping

from django.db.models import Q, QuerySet

from challenge.models import Task
from submissions.models import OutsideResult, Rescore, Run
from submissions.policy.outside import present_gold_key, results_in_use, results_of
from submissions.policy.ranking import eligible_runs
from submissions.scores import without_rank_by


def installed_scorer(task: Task) -> str:
    """Return the signature that a run of the task would get now, apart from what ranks."""
    return without_rank_by(task.scoring_format.signature)


def scorers_used(task: Task) -> set[str]:
    """Return the signatures of the current scores of the task's runs, apart from what ranks.

    A run that is being scored again, as after its reinstatement, is left out.
    """
    runs = Run.objects.scorable().filter(task=task, work=Run.Work.DONE, evaluation__isnull=False).order_by()
    signatures = runs.values_list("evaluation__signature", flat=True).distinct()
    return {without_rank_by(signature) for signature in signatures}


def has_scores_of_another_scorer(task: Task) -> bool:
    """Whether the task's format has changed, as by a new `version`, since one of its runs was scored."""
    if not task.has_usable_format:
        return False
    return not scorers_used(task) <= {installed_scorer(task)}


def mixes_scorers(task: Task) -> bool:
    """Whether the task's runs were scored differently, so that they must not be ranked together."""
    return len(scorers_used(task)) > 1


def new_scorer_versions(task: Task) -> dict[str, str]:
    """Return, by outside measure, the version of its latest result if that is neither in use nor yet asked about."""
    versions = {}
    results = OutsideResult.objects.filter(run__task=task, replaced_at=None, source=OutsideResult.Source.JUDGE)
    for name, in_use in task.scorer_versions.items():
        latest = results.filter(measure=name, gold_key=present_gold_key(task)).defer("values").last()
        if latest is None or latest.scorer_version == in_use:
            continue
        later_corrections = task.rescores.filter(created_at__gte=latest.created_at)
        if not any(latest.scorer_version in _versions_of(name, rescore) for rescore in later_corrections):
            versions[name] = latest.scorer_version
    return versions


def _versions_of(name: str, rescore: Rescore) -> list[str]:
    """Return the versions of a measure's scorer between which a correction decides."""
    if name not in rescore.fields_after.get("scorer_versions", {}):
        return []
    return [fields["scorer_versions"][name] for fields in (rescore.fields_before, rescore.fields_after)]


def runs_lacking_versions(task: Task, versions: Mapping[str, str]) -> QuerySet[Run]:
    """Return the runs in the results that would lose a score if these scorer versions, by measure, were used."""
    lacks_one = Q(pk=None)
    for name in versions:
        has_score = Q(pk__in=results_in_use(task).filter(measure=name).values("run"))
        gets_score = Q(pk__in=results_of(task, versions).filter(measure=name).values("run"))
        lacks_one |= has_score & ~gets_score
    return eligible_runs(task).filter(lacks_one)
