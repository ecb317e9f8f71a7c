"""Plotly figures, as data for results.js, which adds the colours of the page."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

# Okabe and Ito's colours. Series also differ in shape.
COLOURS = ("#0f8b8d", "#d55e00", "#7570b3", "#cc79a7", "#b58900", "#0072b2")
SHAPES = ("circle", "diamond", "square", "triangle-up", "x", "star")
SHADES = [[0, "rgba(15,139,141,0)"], [0.01, "rgba(15,139,141,0.1)"], [1, "rgba(15,139,141,0.75)"]]
LONGEST_TICK = 44
MOST_NUMBERED_COLUMNS = 20


def _text(words: str) -> str:
    """Plotly reads labels as HTML."""
    return escape(words, quote=False)


def _categories(labels: Sequence[str], **more: Any) -> dict[str, Any]:
    """An axis by position, so that a team called 2010 or a repeated label is not read as a value."""
    ticks = [_text(label if len(label) <= LONGEST_TICK else label[: LONGEST_TICK - 1] + "…") for label in labels]
    return {"tickmode": "array", "tickvals": list(range(len(labels))), "ticktext": ticks, "zeroline": False, **more}


def _figure(
    traces: list[dict[str, Any]], rows: Sequence[str], row_height: int, x: dict[str, Any], **y: Any
) -> dict[str, Any]:
    from plotly import graph_objects

    layout = {
        "template": "none",
        "height": 90 + 30 * (len(traces) > 1) + row_height * len(rows),
        "margin": {"l": 10, "r": 16, "t": 10, "b": 10},
        "xaxis": {"automargin": True, "fixedrange": True, **x},
        "yaxis": _categories(rows, range=[len(rows) - 0.5, -0.5], automargin=True, fixedrange=True, **y),
        "showlegend": len(traces) > 1,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
    return dict(graph_objects.Figure(traces, layout).to_plotly_json())


def dots(
    rows: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
    measure: str,
    intervals: Sequence[Sequence[float]] = (),
) -> dict[str, Any]:
    """A row for each label, with a dot for each series. Intervals belong to a lone series."""
    traces: list[dict[str, Any]] = []
    for at, (name, values) in enumerate(series.items()):
        shift = 0.5 * ((at + 0.5) / len(series) - 0.5)
        traces.append({
            "type": "scatter",
            "mode": "markers",
            "name": _text(name),
            "x": [None if value is None else round(value, 6) for value in values],
            "y": [round(row + shift, 3) for row in range(len(rows))],
            "text": [_text(row) for row in rows],
            "marker": {"color": COLOURS[at % len(COLOURS)], "symbol": SHAPES[at % len(SHAPES)], "size": 9},
            "hovertemplate": "%{text}: %{x:.4f}<extra></extra>",
        })  # fmt: skip
    if intervals:
        ends = list(zip(traces[0]["x"], intervals, strict=True))
        traces[0]["error_x"] = {
            "array": [round(high - value, 6) for value, (_, high) in ends],
            "arrayminus": [round(value - low, 6) for value, (low, _) in ends],
            "color": COLOURS[0],
            "thickness": 1.5,
            "width": 3,
        }
    x = {"title": {"text": measure}, "zeroline": False}
    if len(series) == 1:
        return _figure(traces, rows, 20 if len(rows) > 40 else 28, x)
    # Lines between the rows keep each row's dots together.
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": "rgba(128,128,128,0.3)", "width": 1}}
    figure = _figure(traces, rows, 30, x, showgrid=False)
    figure["layout"]["shapes"] = [rule | {"y0": row - 0.5, "y1": row - 0.5} for row in range(1, len(rows))]
    return figure


def bars(rows: Sequence[str], values: Sequence[float], measure: str) -> dict[str, Any]:
    """Bars to either side of zero."""
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": list(values),
        "y": list(range(len(rows))),
        "hovertext": [_text(row) for row in rows],
        "marker": {"color": [COLOURS[value < 0] for value in values]},
        "hovertemplate": "%{hovertext}: %{x:+.4f}<extra></extra>",
    }
    return _figure([trace], rows, 26, {"title": {"text": measure}, "exponentformat": "none"}, showgrid=False)


def shares(
    rows: Sequence[str], columns: Sequence[str], cells: Sequence[Sequence[float]], across: str, down: str = ""
) -> dict[str, Any]:
    """A heat map of shares from 0 to 1, which also prints them as percentages where they fit."""
    percent = [[round(100 * share, 1) for share in row] for row in cells]
    trace = {
        "type": "heatmap",
        "z": percent,
        "zmin": 0,
        "zmax": max(map(max, percent)) or 100,
        "colorscale": SHADES,
        "colorbar": {"ticksuffix": "%", "thickness": 10, "outlinewidth": 0, "lenmode": "pixels", "len": 120},
        "xgap": 1,
        "ygap": 1,
        "hovertemplate": "%{y}: %{z}%<extra></extra>",
    }
    x = _categories(columns, title={"text": across}, showgrid=False)
    if len(columns) <= MOST_NUMBERED_COLUMNS:
        printed = [[f"{value:.0f}" if value >= 0.5 else "" for value in row] for row in percent]
        trace |= {"text": printed, "texttemplate": "%{text}", "showscale": False}
    else:
        x |= {"tickvals": x["tickvals"][4::5], "ticktext": x["ticktext"][4::5]}
    return _figure([trace], rows, 18 if len(rows) > 40 else 34, x, title={"text": down}, showgrid=False)
