"""What a challenge's set-up must satisfy after every edit, whichever part was edited."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

import scoring
from challenge.models import Challenge, Release, Task, Team
from challenge.policy.answers import (
    answer_downloads,
    is_half_or_more,
    release_exposure,
    team_answer_downloads,
    text_hashes,
)
from challenge.policy.tasks import blind_scores_are_out, deadline
from challenge.refusals import ALLOWED, Verdict

LISTED_DOCUMENTS = 20


@dataclass(frozen=True)
class TaskFacts:
    """A task as it stood before an edit."""

    name: str
    due: datetime
    scoring: tuple[object, ...]
    versions: frozenset[int]
    max_runs: int
    kind: tuple[object, ...]
    has_runs: bool
    scores_out: bool

    @classmethod
    def of(cls, task: Task, now: datetime) -> "TaskFacts":
        datasets = task.datasets.all()
        return cls(
            name=task.name,
            due=task.due.at,
            scoring=(task.format, task.options, {dataset.pk for dataset in datasets}),
            versions=frozenset(dataset.version.pk for dataset in datasets),
            max_runs=task.max_runs,
            kind=(task.feedback, task.practice),
            has_runs=task.first_run_at is not None,
            scores_out=blind_scores_are_out(task, now),
        )


def setup_faults(tasks: Sequence[Task], releases: Sequence[Release], challenge: Challenge) -> Iterator[str]:
    """Parts that make no sense in themselves. The other checks assume that there are none."""
    opens, closes = challenge.registration_opens, challenge.registration_closes
    if opens and closes and closes.at <= opens.at:
        yield "Registration would close before it opens. Move one of its two milestones."
    for task in tasks:
        try:
            scoring.get_format(task.format, task.options)
        except scoring.UsageError as error:
            yield f"Task “{task.name}”: {error}"
        if not task.datasets.all():
            yield f"Task “{task.name}” has no dataset. Choose what it is scored on."
        if task.due.at <= task.opens.at:
            yield f"Task “{task.name}” would be due no later than it opens. Move “{task.due.name}” later."
        if task.results and task.results.at < task.due.at:
            yield f"Task “{task.name}” would publish results before it is due. Move “{task.results.name}” later."
    for release in releases:
        present = {kind for dataset in release.datasets.all() for kind in dataset.version.kinds}
        if not present.intersection(release.files):
            yield (
                f"Release “{release.name}” would be empty. Choose datasets, and kinds of file that they hold "
                f"({', '.join(sorted(present)) or 'none'})."
            )


def early_answers(tasks: Sequence[Task], releases: Sequence[Release], challenge: Challenge) -> Iterator[str]:
    for release, task in _opening_before_due(tasks, releases):
        if release_exposure(release, task).reveals:
            yield (
                f"Release “{release.name}” would hand out the answers to task “{task.name}” on "
                f"{challenge.local(release.at.at)}, before that task is due on {challenge.local(task.due.at)}. "
                "Open the release at the deadline or later, or leave the answer files out of it."
            )
    for task in tasks:
        early = {release.name: release_exposure(release, task) for release, _ in _opening_before_due([task], releases)}
        together = {document for exposure in early.values() for document in exposure.documents}
        if is_half_or_more(together, task) and not any(exposure.reveals for exposure in early.values()):
            names = ", ".join(f"“{name}”" for name, exposure in early.items() if exposure.documents)
            yield (
                f"Releases {names} together would hand out the answers to task “{task.name}” before it is due: "
                f"they carry them for {len(together)} of its documents. Take those documents out of their datasets."
            )


def warnings(tasks: Sequence[Task], releases: Sequence[Release]) -> Iterator[str]:
    for release, task in _opening_before_due(tasks, releases):
        exposure = release_exposure(release, task)
        if exposure.documents and not exposure.reveals:
            more = len(exposure.documents) - LISTED_DOCUMENTS
            names = ", ".join(exposure.documents[:LISTED_DOCUMENTS]) + (f" and {more} more" if more > 0 else "")
            yield (
                f"Release “{release.name}” opens before task “{task.name}” is due and carries answers for "
                f"{len(exposure.documents)} of its documents: {names}."
            )
    for release in releases:
        present = {kind for dataset in release.datasets.all() for kind in dataset.version.kinds}
        if absent := sorted(set(release.files) - present):
            yield f"Release “{release.name}” asks for {', '.join(absent)} files, which its datasets do not hold."


def feedback_leaks(tasks: Sequence[Task]) -> Iterator[str]:
    """Scores that come back at once let a team tune on the documents that they are computed on."""
    for blind in (task for task in tasks if not task.is_live and not task.practice):
        hidden = text_hashes(blind.datasets.all())
        for other in tasks:
            at_once = (other.is_live or other.practice) and other.opens.at < blind.due.at
            afterwards = other.unofficial_runs and other.due.at < blind.due.at
            if (at_once or afterwards) and (shared := hidden & text_hashes(other.datasets.all())):
                yield (
                    f"Task “{other.name}” is scored on {len(shared)} of the {len(hidden)} documents of the blind task "
                    f"“{blind.name}”, so teams can tune on them. Score it on training data instead."
                )


def _opening_before_due(tasks: Sequence[Task], releases: Sequence[Release]) -> Iterator[tuple[Release, Task]]:
    for release in releases:
        yield from ((release, task) for task in tasks if not release.retracted_at and release.at.at < task.due.at)


def forbidden_edits(task: Task, before: TaskFacts | None, now: datetime, *, rescored: bool) -> Iterator[str]:
    """Edits that what has already happened forbids: downloads, runs and scores that teams have seen."""
    moved_later = before is not None and task.due.at > before.due
    first = answer_downloads(task).select_related("package__release").first()
    if first and (moved_later or first.at < task.due.at):
        yield (
            f"The answers to task “{task.name}” were downloaded in release “{first.package.release.name}” on "
            f"{task.challenge.local(first.at)}, so its deadline cannot move later or lie after that. "
            "To take more runs, allow unofficial runs or make it a practice task."
        )
    for extension in task.extensions.all():
        if first and answer_downloads(task).filter(team=extension.team, at__lt=extension.until).exists():
            yield f"Team “{extension.team}” would hold the answers to task “{task.name}” during its extension."
    if before is None or not before.has_runs:
        return
    after = TaskFacts.of(task, now)
    if moved_later and before.scores_out:
        yield f"The scores of task “{task.name}” are out, so its deadline cannot move later. Allow unofficial runs."
    if after.scoring != before.scoring:
        yield f"Task “{task.name}” has runs, so its format, options and datasets are fixed. Add another task instead."
    elif after.versions != before.versions and not rescored:
        yield (
            f"Task “{task.name}” has runs, so its gold changes only by a correction that you inspect first. "
            "In the admin, open the dataset and choose “Upload a new version”."
        )
    if after.max_runs < before.max_runs:
        yield f"Task “{task.name}” has runs, so its limit of {before.max_runs} cannot be lowered."
    if after.kind != before.kind:
        yield f"Task “{task.name}” has runs, so it cannot switch between blind and live, or official and practice."


def can_extend(task: Task, team: Team, until: datetime, now: datetime) -> Verdict:
    if until <= max(task.due.at, now):
        earliest = task.challenge.local(max(task.due.at, now))
        return Verdict("too_early", f"An extension must end after {earliest}. Choose a later time.")
    if until <= deadline(task, team):
        return ALLOWED
    # By `until`, not `now`: a request that read the clock later may have taken the lock earlier.
    return _lacks_answers(task, team, until) and _scores_are_hidden(task, max(now, task.scores_shown_at or now))


def can_still_compete(task: Task, team: Team, arrival: datetime) -> Verdict:
    """Whether an organizer may count a run that the team had ready at `arrival`, whatever its deadline."""
    return _lacks_answers(task, team, arrival) and _scores_are_hidden(task, arrival)


def _lacks_answers(task: Task, team: Team, until: datetime) -> Verdict:
    if download := team_answer_downloads(task, team).filter(at__lte=until).first():
        return Verdict(
            "has_answers",
            f"Team “{team}” has had the answers to “{task}” since {task.challenge.local(download.at)}. "
            "So it cannot be extended, and only runs that arrived before then can count.",
        )
    return ALLOWED


def _scores_are_hidden(task: Task, instant: datetime) -> Verdict:
    if blind_scores_are_out(task, instant):
        return Verdict("scores_out", f"The scores of “{task}” were out by then. Allow unofficial runs instead.")
    return ALLOWED
