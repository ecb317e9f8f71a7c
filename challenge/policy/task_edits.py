"""Which edits of a task are ruled out by what has already happened: downloads, runs, and scores that are out."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from challenge.models import Task
from challenge.policy.answers import downloads_of, revealing_packages
from challenge.policy.tasks import blind_scores_are_out


@dataclass(frozen=True)
class GoldFacts:
    """All that a task's scores rest on.

    `basis` holds the format and the datasets' ids, and `scoring` the options and what ranks. `versions` has the ids of
    the dataset versions in use.
    """

    basis: tuple[object, ...]
    scoring: tuple[object, ...]
    versions: frozenset[int]

    @classmethod
    def of(cls, task: Task) -> "GoldFacts":
        datasets = task.datasets.all()
        return cls(
            basis=(task.format, {dataset.pk for dataset in datasets}),
            scoring=(task.scoring_options, task.rank_by, task.outside_ranking),
            versions=frozenset(dataset.version.pk for dataset in datasets),
        )


@dataclass(frozen=True)
class TaskFacts:
    """A snapshot of a task, taken before an edit to see what the edit changes.

    `mode` holds the feedback and whether it is a practice task. `early_downloads` is empty unless a stored challenge
    handed out answers that the rule of its time did not see.
    """

    due: datetime
    gold: GoldFacts
    max_runs: int
    ranked_run: str
    mode: tuple[object, ...]
    has_runs: bool
    scores_out: bool
    early_downloads: frozenset[int]

    @classmethod
    def of(cls, task: Task, now: datetime) -> "TaskFacts":
        return cls(
            due=task.due.at,
            gold=GoldFacts.of(task),
            max_runs=task.max_runs,
            ranked_run=task.ranked_run,
            mode=(task.feedback, task.practice),
            has_runs=task.first_run_at is not None,
            scores_out=blind_scores_are_out(task, now),
            early_downloads=_early_downloads(task),
        )


def forbidden_edits(task: Task, before: TaskFacts | None, *, rescored: bool) -> Iterator[str]:
    """Yield a message for each change to the task that is no longer allowed.

    `before` is None for a new task. `rescored` says that the edit also replaces the runs' evaluations.
    """
    moved_later = before is not None and task.due.at > before.due
    yield from _forbidden_by_downloads(task, moved_later, before.early_downloads if before else frozenset())
    if before is None or not before.has_runs:
        return
    if moved_later and before.scores_out:
        yield f"The scores of task “{task.name}” are out, so its deadline cannot move later. Allow unofficial runs."
    faults = list(_forbidden_by_runs(task, before, rescored))
    yield from faults
    if faults and not task.runs.exclude(team=None).exists():
        yield f"The only runs of task “{task.name}” are baselines. Remove them under All runs, and it can change again."


def _early_downloads(task: Task) -> frozenset[int]:
    """Return the ids of the downloads of the task's answers that came before their team's deadline."""
    if not task.has_usable_format:
        return frozenset()
    packages = revealing_packages(task)
    if not packages:
        return frozenset()
    is_early = Q(at__lt=task.due.at)
    for extension in task.extensions.all():
        is_early |= Q(team=extension.team_id, at__lt=extension.until)
    return frozenset(downloads_of(packages).filter(is_early).values_list("pk", flat=True))


def _forbidden_by_downloads(task: Task, moved_later: bool, early_before: frozenset[int]) -> Iterator[str]:
    """Yield what downloads of the answers rule out. Those that were early before the edit are not the edit's fault."""
    packages = revealing_packages(task)
    if not packages:
        return
    downloads = downloads_of(packages)
    if not moved_later:
        downloads = downloads.exclude(pk__in=early_before)
    first = downloads.select_related("package__release").first()
    if first is None:
        return
    if moved_later or first.at < task.due.at:
        yield (
            f"The answers to task “{task.name}” were downloaded in release “{first.package.release.name}” on "
            f"{task.challenge.local(first.at)}, so its deadline cannot move later or lie after that. "
            "To take more runs, allow unofficial runs or make it a practice task."
        )
    for extension in task.extensions.all():
        if downloads.filter(team=extension.team, at__lt=extension.until).exists():
            yield f"Team “{extension.team}” would hold the answers to task “{task.name}” during its extension."


def _forbidden_by_runs(task: Task, before: TaskFacts, rescored: bool) -> Iterator[str]:
    name = task.name
    gold = GoldFacts.of(task)
    if gold.basis != before.gold.basis:
        yield f"Task “{name}” has runs, so its format and datasets are fixed. Add another task instead."
    elif gold.scoring != before.gold.scoring and not rescored:
        yield (
            f"Task “{name}” has runs, so its options and the measure that ranks it change only by a correction that "
            "you inspect first. In the admin, open the task and choose “Correct the scorer”."
        )
    elif gold.versions != before.gold.versions and not rescored:
        yield (
            f"Task “{name}” has runs, so its gold changes only by a correction that you inspect first. "
            "In the admin, open the dataset and choose “Upload a new version”."
        )
    if task.max_runs < before.max_runs:
        yield f"Task “{name}” has runs, so its limit of {before.max_runs} cannot be lowered."
    if task.ranked_run != before.ranked_run:
        yield f"Task “{name}” has runs, so teams go on ranking by their {before.ranked_run} run, as they were told."
    if (task.feedback, task.practice) != before.mode:
        yield f"Task “{name}” has runs, so it cannot switch between blind and live, or official and practice."
