"""Checks that a challenge's set-up makes sense, whichever of its items was edited."""

from collections.abc import Iterator, Sequence

import scoring
from challenge.models import Challenge, Release, Task
from challenge.policy.agreements import needed_agreements
from challenge.policy.answers import INPUTS
from challenge.policy.leaks import background_leaks, partial_leaks
from challenge.policy.outside_measures import measure_faults
from challenge.policy.release_faults import kinds_in_datasets
from challenge.policy.votes import vote_faults


def setup_faults(tasks: Sequence[Task], releases: Sequence[Release], challenge: Challenge) -> Iterator[str]:
    """Yield an error for each item that makes no sense in itself. The other checks assume that there are none."""
    opens = challenge.registration_opens
    closes = challenge.registration_closes
    if opens and closes and closes.at <= opens.at:
        yield "Registration would close before it opens. Move one of its two milestones."
    if challenge.papers_required and not challenge.has_papers:
        yield "Papers are required, but have no deadline. Choose when they are due."
    for task in tasks:
        try:
            scoring.get_format(task.format, task.scoring_options)
        except scoring.UsageError as error:
            yield f"Task “{task.name}”: {error}"
        else:
            for fault in [*measure_faults(task), *vote_faults(task)]:
                yield f"Task “{task.name}”: {fault}"
        if not task.datasets.all():
            yield f"Task “{task.name}” has no dataset. Choose what it is scored on."
        if task.due.at <= task.opens.at:
            yield f"Task “{task.name}” would be due no later than it opens. Move “{task.due.name}” later."
        if task.results and task.results.at < task.due.at:
            yield f"Task “{task.name}” would publish results before it is due. Move “{task.results.name}” later."
    for release in releases:
        if release.until and release.until.at <= release.at.at:
            yield f"Release “{release.name}” would close no later than it opens. Move “{release.until.name}” later."
        yield from _name_clashes(release)
    yield from _early_ends(tasks, releases)


def _early_ends(tasks: Sequence[Task], releases: Sequence[Release]) -> Iterator[str]:
    """Yield an error for each agreement that would end while a task or a release still needs it."""
    for task in tasks:
        for agreement in needed_agreements(task.datasets.all()):
            end = agreement.destroy_by
            if end and end.at < task.due.at:
                fault = f"Agreement “{agreement.name}” would end before task “{task.name}” is due."
                yield f"{fault} Move “{end.name}” later."
    for release in releases:
        for agreement in needed_agreements([*release.datasets.all(), release]):
            end = agreement.destroy_by
            if end and end.at <= release.at.at and not release.retracted_at:
                fault = f"Agreement “{agreement.name}” would have ended when release “{release.name}” opens."
                yield f"{fault} Move “{end.name}” later."


def _name_clashes(release: Release) -> Iterator[str]:
    """Yield an error for each attachment whose name something else in the release's zip has, in any letter case."""
    taken = {"sha256sums"}
    taken.update(dataset.name.casefold() for dataset in release.datasets.all())
    for attachment in release.attachments.all():
        if attachment.name.casefold() in taken:
            yield f"Release “{release.name}” already holds something called “{attachment.name}”. Rename the attachment."
        taken.add(attachment.name.casefold())


def limit_warnings(tasks: Sequence[Task]) -> Iterator[str]:
    """Yield a warning for each daily limit that can never apply, as when `max_runs` was left at its default."""
    for task in tasks:
        if task.max_runs_per_day and task.max_runs_per_day >= task.max_runs:
            yield (
                f"Task “{task.name}” allows {task.max_runs_per_day} runs a day, but only {task.max_runs} in all. "
                "For a development phase, raise the runs per team (max_runs)."
            )


def release_warnings(tasks: Sequence[Task], releases: Sequence[Release]) -> Iterator[str]:
    """Yield a warning for each release that gives a little away, or holds less than it seems to."""
    yield from partial_leaks(tasks, releases)
    yield from background_leaks(tasks, releases)
    yield from content_warnings(releases)


def content_warnings(releases: Sequence[Release]) -> Iterator[str]:
    """Yield a warning for kinds of file that are not there, datasets that add nothing, and ids without a text."""
    for release in releases:
        absent = sorted(set(release.files) - kinds_in_datasets(release))
        if absent:
            yield f"Release “{release.name}” asks for {', '.join(absent)} files, which its datasets do not hold."
        for version in release.versions:
            dataset = f"dataset “{version.dataset.name}”"
            if not version.is_read or version.faults_of(release.files):
                continue
            if set(release.files).isdisjoint(version.release_kinds):
                yield f"Release “{release.name}” holds nothing of {dataset}, which has none of its kinds of file."
            elif release.files == [INPUTS] and not version.has_all_texts:
                count = version.documents.filter(identity="").count()
                yield f"Release “{release.name}” holds no text for {count:,} of the documents of {dataset}."
