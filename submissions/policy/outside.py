"""Which runs lack the results of outside measures, and whether a task's results wait for them."""

from collections.abc import Iterable, Mapping

from django.db.models import Exists, OuterRef, Q, QuerySet

from challenge.models import Challenge, Job, Task
from submissions.models import Judging, OutsideResult, Run
from submissions.models.outside import gold_key
from submissions.models.runs import SCORABLE_STATUSES
from submissions.policy.ranking import eligible_runs


def present_gold_key(task: Task) -> str:
    return gold_key(dataset.version for dataset in task.datasets.all())


def results_of(task: Task, scorer_versions: Mapping[str, str]) -> QuerySet[OutsideResult]:
    """Return the results for the task's present gold from these scorer versions, which are by measure."""
    wanted = Q(pk=None)
    for name, version in scorer_versions.items():
        wanted |= Q(measure=name, scorer_version=version)
    return OutsideResult.objects.filter(wanted, run__task=task, replaced_at=None, gold_key=present_gold_key(task))


def results_in_use(task: Task) -> QuerySet[OutsideResult]:
    return results_of(task, task.scorer_versions)


def judged_measures(task: Task) -> list[str]:
    """Return the names of the outside measures that judges give: all but those that are imported."""
    if not task.outside:
        return []
    imports = OutsideResult.objects.filter(run__task=task, source=OutsideResult.Source.IMPORT, replaced_at=None)
    imported = set(imports.values_list("measure", flat=True))
    judged = OutsideResult.objects.filter(run__task=task, source=OutsideResult.Source.JUDGE)
    imported.difference_update(judged.values_list("measure", flat=True))
    return [name for name, measure in task.outside.items() if not measure.imported and name not in imported]


def lacking(runs: QuerySet[Run], results: QuerySet[OutsideResult], names: Iterable[str]) -> QuerySet[Run]:
    """Return the runs for which `results` do not have all these measures."""
    lacks_one = Q(pk=None)
    for name in names:
        lacks_one |= ~Q(pk__in=results.filter(measure=name).values("run"))
    return runs.filter(lacks_one)


def failures(task: Task) -> QuerySet[Judging]:
    """Return the judgings against the present gold that failed."""
    return Judging.objects.filter(run__task=task, state=Judging.State.FAILED, gold_key=present_gold_key(task))


def outside_obstacles(task: Task) -> list[str]:
    """Return why the results wait for outside measures that rank.

    A judge must have scored every run. An import may cover only some, and the others then have no rank.
    """
    if not task.outside_ranking:
        return []
    results = results_in_use(task)
    judged = judged_measures(task)
    failed_baselines = failures(task).filter(run__status=Run.Status.BASELINE).values("run")
    runs = eligible_runs(task).exclude(pk__in=failed_baselines)
    reasons = []
    for name in task.outside_ranking:
        title = task.outside[name].measure.title
        waiting = lacking(runs, results, [name]).count()
        if not waiting:
            continue
        if name in judged:
            noun = "run waits" if waiting == 1 else "runs wait"
            reasons.append(
                f"{waiting:,} {noun} for {title}, which ranks. Run “sharedtask judge”, or import the scores."
            )
        elif not results.filter(measure=name).exists():
            reasons.append(f"The scores for {title}, which ranks, have not been imported yet.")
    return reasons


def runs_to_judge(task: Task, scorer_versions: Mapping[str, str]) -> QuerySet[Run]:
    """Return the runs that lack a result from these scorer versions (by measure), but for those that they failed on."""
    failed_run_ids = []
    for failure in failures(task).defer("output"):
        if any(scorer_versions.get(name) == failure.scorer_version for name in failure.measures):
            failed_run_ids.append(failure.run_id)
    runs = task.runs.scorable().exclude(work=Job.Work.FAILED).exclude(pk__in=failed_run_ids)
    return lacking(runs, results_of(task, scorer_versions), scorer_versions)


def runs_waiting_for_a_judge(task: Task) -> QuerySet[Run]:
    """Return the runs that lack a judged measure in the version that is in use, or else in the last judge's."""
    last_judge = task.judges.order_by("seen_at").last()
    likely_version = last_judge.scorer_version if last_judge else ""
    versions = {name: task.scorer_versions.get(name, likely_version) for name in judged_measures(task)}
    return runs_to_judge(task, versions)


def failed_run_ids(challenge: Challenge) -> set[int]:
    """Return the runs on which a judge's last word was a failure, unless they have been put back since."""
    judgings = Judging.objects.filter(run__task__challenge=challenge)
    still_out = Q(state=Judging.State.TAKEN_OUT, run__status=Run.Status.WITHDRAWN)
    scored_later = judgings.filter(run=OuterRef("run"), pk__gt=OuterRef("pk"), state=Judging.State.DONE)
    failed = judgings.filter(still_out | Q(state=Judging.State.FAILED, run__status__in=SCORABLE_STATUSES))
    return set(failed.exclude(Exists(scored_later)).values_list("run", flat=True))
