"""A team's runs as its task page shows them: a page of the list, those that rank, and a figure of their scores."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from django.core.paginator import Page, Paginator

from challenge.models import Task
from submissions.models import Run
from submissions.policy.ranking import chosen_or_last
from submissions.policy.tracks import track_of
from submissions.presenters.results.cells import sentence_case
from submissions.presenters.results.measures import with_direction
from submissions.presenters.results.sections import Figure
from submissions.presenters.score_history import ScorePoint, draw_score_history

RUNS_PER_PAGE = 20
#: Fewer scores than this are read faster from the list, and spare the page a large script.
FEWEST_PLOTTED = 4


class ListedRun(NamedTuple):
    run: Run
    track: str


@dataclass(frozen=True)
class TeamRuns:
    #: Newest first.
    page: "Page[ListedRun]"
    #: The run that ranks in each track, where that is worth saying and gives no hidden score away.
    ranked: list[ListedRun]
    figure: Figure | None

    @classmethod
    def of(cls, task: Task, runs: list[Run], page_number: str | None, *, show_scores: bool) -> "TeamRuns":
        """Arrange a team's runs, which come oldest first."""
        listed = [ListedRun(run, track_of(run, task.challenge)) for run in runs]
        page = Paginator(listed[::-1], RUNS_PER_PAGE).get_page(page_number)
        points = _score_points(runs) if show_scores else []
        figure = None
        if len(points) >= FEWEST_PLOTTED:
            title = f"{sentence_case(with_direction(task.measure))} of each run"
            figure = Figure("progress", title, partial(draw_score_history, points, task.measure))

        ranked = []
        if task.ranked_run != Task.RankedRun.BEST:
            ranked = _chosen_or_last_runs(listed)
        elif figure:
            ranked = _best_runs(listed, points)
        return cls(page, ranked, figure)


def _score_points(runs: list[Run]) -> list[ScorePoint]:
    """Return a point for each run that has a score. Runs are numbered in their order of arrival."""
    points = []
    for number, run in enumerate(runs, 1):
        scores = run.scores
        if scores and scores.main.value is not None:
            points.append(ScorePoint(number, run, scores.main))
    return points


def _counted_by_track(listed: list[ListedRun]) -> dict[str, list[Run]]:
    by_track = defaultdict(list)
    for run, track in listed:
        if run.status == Run.Status.COUNTED:
            by_track[track].append(run)
    return by_track


def _chosen_or_last_runs(listed: list[ListedRun]) -> list[ListedRun]:
    return [ListedRun(chosen_or_last(runs), track) for track, runs in _counted_by_track(listed).items()]


def _best_runs(listed: list[ListedRun], points: list[ScorePoint]) -> list[ListedRun]:
    merits = {point.run: point.score.merit for point in points}
    best_runs = []
    for track, runs in _counted_by_track(listed).items():
        scored = [run for run in runs if run in merits]
        if scored:
            best_runs.append(ListedRun(max(scored, key=lambda run: merits[run]), track))
    return best_runs
