"""The figure of a team's progress on a task: the score of each of its runs, and the best so far."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import scoring
from submissions.models import Run
from submissions.presenters.results.figures import COLOURS, Plotly
from submissions.scores import Score

HEIGHT = 260


class ScorePoint(NamedTuple):
    #: The run's place among its team's, from 1.
    number: int
    run: Run
    score: Score


def draw_score_history(points: Sequence[ScorePoint], measure: scoring.Measure) -> Plotly:
    """Draw a dot for each run, hollow unless it counts, and a line through the best counted score so far.

    The figure is a plain dictionary, so that the page where teams upload never waits for plotly's Python to load.
    """
    dots = {
        "type": "scatter",
        "mode": "markers",
        "name": "Run",
        "x": [point.number for point in points],
        "y": [point.score.value for point in points],
        "text": [_description(point) for point in points],
        "marker": {"color": COLOURS[0], "size": 7, "symbol": [_symbol(point.run) for point in points]},
        "hovertemplate": "%{text}<extra></extra>",
    }
    best_line = {
        "type": "scatter",
        "mode": "lines",
        "name": "Best so far",
        "x": dots["x"],
        "y": _best_so_far(points),
        "line": {"color": COLOURS[1], "shape": "hv", "width": 1.5},
        "hoverinfo": "skip",
        "zorder": 1,  # Hundreds of dots would hide it.
    }
    axis = {"automargin": True, "fixedrange": True, "zeroline": False}
    runs_between_ticks = 1 if points[-1].number <= 10 else None  # Otherwise plotly would label half runs.
    layout = {
        "height": HEIGHT,
        "margin": {"l": 10, "r": 16, "t": 10, "b": 10},
        "xaxis": axis | {"title": {"text": "Runs, in order of arrival"}, "dtick": runs_between_ticks},
        "yaxis": axis | {"title": {"text": escape(measure.title, quote=False)}},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
    return {"data": [best_line, dots], "layout": layout}


def _description(point: ScorePoint) -> str:
    """Return what hovering over a dot shows. It is escaped, since plotly reads it as HTML."""
    run = point.run
    return escape(f"{run.label} ({run.get_status_display().lower()}): {point.score}", quote=False)


def _symbol(run: Run) -> str:
    return "circle" if run.status == Run.Status.COUNTED else "circle-open"


def _best_so_far(points: Sequence[ScorePoint]) -> list[float | None]:
    best: Score | None = None
    values = []
    for point in points:
        is_better = best is None or point.score.merit > best.merit
        if is_better and point.run.status == Run.Status.COUNTED:
            best = point.score
        values.append(best.value if best else None)
    return values
