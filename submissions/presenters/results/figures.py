"""Plotly figures, as data for results.js, which adds the colours of the page."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from submissions.presenters.results.cells import format_share

#: A plotly figure, or a part of one such as a trace or an axis.
Plotly = dict[str, Any]

# Okabe and Ito's colours. Series also differ in shape.
COLOURS = ("#0f8b8d", "#d55e00", "#7570b3", "#cc79a7", "#b58900", "#0072b2")
SHAPES = ("circle", "diamond", "square", "triangle-up", "x", "star")
SHADES = [[0, "rgba(15,139,141,0)"], [0.01, "rgba(15,139,141,0.1)"], [1, "rgba(15,139,141,0.75)"]]
LONGEST_TICK = 44
#: A heat map with more columns than this has no room to print its numbers.
MOST_NUMBERED_COLUMNS = 20
#: With more rows than this, each is drawn lower.
MOST_TALL_ROWS = 40


def dot_plot(
    labels: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
    measure: str,
    intervals: Sequence[Sequence[float]] = (),
) -> Plotly:
    """Draw a row for each label, with a dot for each series. `intervals` belong to a lone series."""
    traces = []
    for index, (name, values) in enumerate(series.items()):
        # The series are spread evenly over the middle half of a row, so that their dots do not hide each other.
        shift = 0.5 * ((index + 0.5) / len(series) - 0.5)
        trace = {
            "type": "scatter",
            "mode": "markers",
            "name": plain(name),
            "x": [None if value is None else round(value, 6) for value in values],
            "y": [round(row + shift, 3) for row in range(len(labels))],
            "text": [plain(label) for label in labels],
            "marker": {"color": COLOURS[index % len(COLOURS)], "symbol": SHAPES[index % len(SHAPES)], "size": 9},
            "hovertemplate": "%{text}: %{x:.4f}<extra></extra>",
        }
        traces.append(trace)
    if intervals:
        _add_error_bars(traces[0], intervals)
    x_axis = {"title": {"text": plain(measure)}, "zeroline": False}
    if len(series) == 1:
        row_height = 20 if len(labels) > MOST_TALL_ROWS else 28
        return _figure(traces, labels, row_height, x_axis)
    figure = _figure(traces, labels, 30, x_axis, showgrid=False)
    figure["layout"]["shapes"] = _lines_between_rows(len(labels))
    return figure


def _add_error_bars(trace: Plotly, intervals: Sequence[Sequence[float]]) -> None:
    above = []
    below = []
    for value, (low, high) in zip(trace["x"], intervals, strict=True):
        above.append(round(high - value, 6))
        below.append(round(value - low, 6))
    trace["error_x"] = {"array": above, "arrayminus": below, "color": COLOURS[0], "thickness": 1.5, "width": 3}


def _lines_between_rows(row_count: int) -> list[Plotly]:
    """Return the faint lines that keep each row's dots together."""
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": "rgba(128,128,128,0.3)", "width": 1}}
    return [line | {"y0": row - 0.5, "y1": row - 0.5} for row in range(1, row_count)]


def bar_chart(labels: Sequence[str], values: Sequence[float], measure: str) -> Plotly:
    """Draw a bar for each label, to either side of zero."""
    positive_colour, negative_colour = COLOURS[:2]
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": list(values),
        "y": list(range(len(labels))),
        "hovertext": [plain(label) for label in labels],
        "marker": {"color": [negative_colour if value < 0 else positive_colour for value in values]},
        "hovertemplate": "%{hovertext}: %{x:+.4f}<extra></extra>",
    }
    x_axis = {"title": {"text": measure}, "exponentformat": "none"}
    return _figure([trace], labels, 26, x_axis, showgrid=False)


def heat_map(
    row_labels: Sequence[str],
    column_labels: Sequence[str],
    shares: Sequence[Sequence[float]],
    x_title: str,
    y_title: str = "",
) -> Plotly:
    """Draw shares from 0 to 1 as shades, and print them as percentages where they fit."""
    percentages = []
    for row in shares:
        percentages.append([round(100 * share, 1) for share in row])
    highest = max(max(row) for row in percentages)
    trace = {
        "type": "heatmap",
        "z": percentages,
        "zmin": 0,
        "zmax": highest or 100,
        "colorscale": SHADES,
        "colorbar": {"ticksuffix": "%", "thickness": 10, "outlinewidth": 0, "lenmode": "pixels", "len": 120},
        "xgap": 1,
        "ygap": 1,
        "hovertemplate": "%{y}: %{z}%<extra></extra>",
    }
    x_axis = _label_axis(column_labels, title={"text": x_title}, showgrid=False)
    if len(column_labels) <= MOST_NUMBERED_COLUMNS:
        trace["text"] = [_printed(row) for row in shares]
        trace["texttemplate"] = "%{text}"
        trace["showscale"] = False
    else:
        every_fifth = slice(4, None, 5)
        x_axis["tickvals"] = x_axis["tickvals"][every_fifth]
        x_axis["ticktext"] = x_axis["ticktext"][every_fifth]
    row_height = 18 if len(row_labels) > MOST_TALL_ROWS else 34
    return _figure([trace], row_labels, row_height, x_axis, title={"text": y_title}, showgrid=False)


def _printed(shares: Sequence[float]) -> list[str]:
    """Return the texts for a heat map's row: as a table prints them, but with nothing for a share of 0."""
    return [plain(format_share(share)) if share else "" for share in shares]


def _figure(traces: list[Plotly], labels: Sequence[str], row_height: int, x_axis: Plotly, **y_options: Any) -> Plotly:
    """Lay the traces out with a row for each label, the first at the top."""
    from plotly import graph_objects

    has_legend = len(traces) > 1
    height = 90 + row_height * len(labels)
    if has_legend:
        height += 30
    top_down = [len(labels) - 0.5, -0.5]
    layout = {
        "template": "none",
        "height": height,
        "margin": {"l": 10, "r": 16, "t": 10, "b": 10},
        "xaxis": {"automargin": True, "fixedrange": True, **x_axis},
        "yaxis": _label_axis(labels, range=top_down, automargin=True, fixedrange=True, **y_options),
        "showlegend": has_legend,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
    return dict(graph_objects.Figure(traces, layout).to_plotly_json())


def _label_axis(labels: Sequence[str], **options: Any) -> Plotly:
    """Return an axis with a tick for each label.

    It goes by position, so that a team called 2010 or a repeated label is not read as a value.
    """
    ticks = []
    for label in labels:
        if len(label) > LONGEST_TICK:
            label = label[: LONGEST_TICK - 1] + "…"
        ticks.append(plain(label))
    return {"tickmode": "array", "tickvals": list(range(len(labels))), "ticktext": ticks, "zeroline": False, **options}


def plain(text: str) -> str:
    """Escape the text, since plotly reads labels as HTML."""
    return escape(text, quote=False)
