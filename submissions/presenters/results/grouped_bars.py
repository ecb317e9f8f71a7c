"""The overview paper's kind of figure: F1 as grouped bars in stacked panels, with the gold's numbers beside them.

Sizes are in pixels of a figure that is 800 wide, as it is saved. Its letters have 12, which is 7 pt at 17 cm.
"""

import textwrap
from collections.abc import Sequence
from itertools import groupby
from math import ceil, floor, log10
from typing import NamedTuple

from submissions.presenters.results.figures import Plotly, plain

# Okabe and Ito's colours, in an order in which neighbours differ in grey too.
COLOURS = ("#0072b2", "#e69f00", "#f0e442", "#009e73", "#56b4e9", "#d55e00", "#dddddd", "#cc79a7")
MOST_SERIES = len(COLOURS)
OUTLINE = "#1d2527"
GUIDE_LINE = {"color": "rgba(128,128,128,0.7)", "width": 1}
LEGEND = {"orientation": "h", "bgcolor": "rgba(0,0,0,0)", "itemclick": False, "itemdoubleclick": False}

WIDTH = 800
SIDE_MARGIN = 54
LETTER_WIDTH = 6.8
LINE_HEIGHT = 16
NARROWEST_BAR = 11.5
PLOT_HEIGHT = 190
TITLE_HEIGHT = 24
#: A longer word is broken.
LONGEST_WORD = 16
MOST_LINES = 3
#: The share of a group's room that its bars fill.
BARS_SHARE = 0.9
#: The axis of F1. The numbers of gold items stand below its zero.
BOTTOM, TOP = -0.28, 1.05
F1_TICKS = (0, 0.2, 0.4, 0.6, 0.8, 1)


class Bar(NamedTuple):
    f1: float
    #: The number of gold items, and how many that is for each document.
    gold: int
    per_document: float


class Group(NamedTuple):
    """Bars that stand together: one for each series, or None. Neighbours may share a `heading` below their labels."""

    heading: str
    label: str
    bars: Sequence[Bar | None]


class Panel(NamedTuple):
    title: str
    groups: Sequence[Group]


def grouped_bars(series: Sequence[str], panels: Sequence[Panel], measure: str, per_document: str) -> Plotly:
    """Draw the panels one below another. `measure` is the title of the bars' axis, and `per_document` of the other."""
    from plotly import graph_objects

    rows = _wrapped(panels, _groups_per_row(panels, len(series)))
    slots = max(len(row.groups) for row in rows)
    letters = int((WIDTH - 2 * SIDE_MARGIN) / slots / LETTER_WIDTH)
    height = sum(TITLE_HEIGHT + PLOT_HEIGHT + _height_below(row, letters) for row in rows)
    legend_height = _legend_height(series)
    layout: Plotly = {
        "template": "none",
        "height": height + legend_height,
        "margin": {"l": SIDE_MARGIN, "r": SIDE_MARGIN, "t": legend_height, "b": 0, "autoexpand": False},
        "legend": LEGEND | {"x": 0.5, "xanchor": "center", "y": 1, "yanchor": "bottom"},
        # That of the marks stands over their axis, level with the first panel's title.
        "legend2": LEGEND | {"x": 1, "xanchor": "right", "y": 1, "yanchor": "top"},
        "barmode": "overlay",
        "annotations": [],
        "shapes": [],
        "meta": {"minWidth": WIDTH},
    }
    second_top = _round_up(max(bar.per_document for row in rows for bar in _bars_of(row)))
    traces = []
    top = height
    for index, row in enumerate(rows):
        top -= TITLE_HEIGHT
        bottom = top - PLOT_HEIGHT
        axes = _Axes(index)
        layout |= axes.group_axis(row, max(len(row.groups), slots // 2), letters)
        layout |= axes.f1_axis(measure, [bottom / height, top / height])
        layout |= axes.second_axis(per_document, second_top)
        _add_headings(layout, row, axes, letters, height)
        traces += _traces(series, row, axes, per_document)
        top = bottom - _height_below(row, letters)
    return dict(graph_objects.Figure(traces, layout).to_plotly_json())


class _Axes:
    """The three axes of one panel, by plotly's names for them."""

    def __init__(self, index: int) -> None:
        self.is_first = index == 0
        self.x = _numbered("x", index + 1)
        self.f1 = _numbered("y", 2 * index + 1)
        self.second = _numbered("y", 2 * index + 2)

    def group_axis(self, row: Panel, slots: int, letters: int) -> Plotly:
        """Return the axis along which the groups stand. It has room for `slots` of them."""
        axis = {
            "anchor": self.f1,
            "range": [-0.5, slots - 0.5],
            "tickvals": list(range(len(row.groups))),
            "ticktext": ["<br>".join(_lines(group.label, letters)) for group in row.groups],
            "tickangle": 0,
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
        }
        return {_layout_key(self.x): axis}

    def f1_axis(self, title: str, domain: list[float]) -> Plotly:
        """Return the axis on the left. `domain` is where the panel stands in the figure, from 0 to 1."""
        axis = {
            "anchor": self.x,
            "title": _axis_title(title),
            "domain": domain,
            "range": [BOTTOM, TOP],
            "tickvals": F1_TICKS,
            "tickformat": ".1f",
            "fixedrange": True,
        }
        return {_layout_key(self.f1): axis}

    def second_axis(self, title: str, top: float) -> Plotly:
        """Return the axis on the right, whose ticks stand level with those of F1."""
        axis = {
            "anchor": self.x,
            "overlaying": self.f1,
            "side": "right",
            "title": _axis_title(title),
            "range": [BOTTOM * top, TOP * top],
            "tickvals": [tick * top for tick in F1_TICKS],
            "ticktext": [f"{tick * top:g}" for tick in F1_TICKS],
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
        }
        return {_layout_key(self.second): axis}


def _numbered(letter: str, number: int) -> str:
    return letter if number == 1 else f"{letter}{number}"


def _layout_key(axis: str) -> str:
    """Turn "y2" into "yaxis2"."""
    return f"{axis[0]}axis{axis[1:]}"


def _axis_title(title: str) -> Plotly:
    return {"text": plain(title), "font": {"size": 12}, "standoff": 6}


def _traces(series: Sequence[str], row: Panel, axes: _Axes, per_document: str) -> list[Plotly]:
    """Return a panel's bars, the numbers below them, and the marks for the second axis."""
    width = BARS_SHARE / max(len(series), 2)
    on_axes = {"xaxis": axes.x, "yaxis": axes.f1, "showlegend": axes.is_first}
    traces = []
    all_placed: dict[float, Bar] = {}
    for index, name in enumerate(series):
        shift = (index - (len(series) - 1) / 2) * width
        placed = {}
        for position, group in enumerate(row.groups):
            if bar := group.bars[index]:
                placed[round(position + shift, 4)] = bar
        all_placed |= placed
        bars: Plotly = {
            "type": "bar",
            "name": plain(name),
            "x": list(placed),
            "y": [round(bar.f1, 6) for bar in placed.values()],
            "width": width,
            "marker": {"color": COLOURS[index], "line": {"color": OUTLINE, "width": 0.5}},
            "hovertemplate": "%{y:.4f}",
        }
        if not placed:  # plotly would leave an empty series out of the legend.
            bars |= {"x": [None], "y": [None]}
        traces.append(bars | on_axes)
    # Only bars can carry upright text, so each number has an unseen one.
    numbers = {
        "type": "bar",
        "x": list(all_placed),
        "y": [BOTTOM] * len(all_placed),
        "width": width,
        "marker": {"color": "rgba(0,0,0,0)"},
        "text": [str(bar.gold) for bar in all_placed.values()],
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": -90,
        "constraintext": "none",
        "hoverinfo": "skip",
    }
    marks = {
        "type": "scatter",
        "mode": "markers",
        "name": plain(f"{per_document} (right axis)"),
        "legend": "legend2",
        "x": list(all_placed),
        "y": [round(bar.per_document, 6) for bar in all_placed.values()],
        "marker": {"symbol": "diamond", "size": 6.5, "color": "#fff", "line": {"color": OUTLINE, "width": 1.2}},
        "hovertemplate": "%{y:.2f}",
    }
    return [*traces, numbers | on_axes | {"showlegend": False}, marks | on_axes | {"yaxis": axes.second}]


def _add_headings(layout: Plotly, row: Panel, axes: _Axes, letters: int, height: int) -> None:
    """Write a panel's title, the "n" before its numbers, and each heading below a line that spans its groups."""
    bottom, top = layout[_layout_key(axes.f1)]["domain"]
    text = {"showarrow": False, "xref": "paper", "yref": "paper"}
    before_numbers = {"x": 0, "xanchor": "right", "xshift": -6, "yref": axes.f1, "y": BOTTOM / 2}
    layout["annotations"].append(text | before_numbers | {"text": "<i>n</i>"})
    if row.title:
        title = {"text": f"<b>{plain(row.title)}</b>", "x": 0, "xanchor": "left", "y": top, "yanchor": "bottom"}
        layout["annotations"].append(text | title)
    level = bottom - _labels_height(row, letters) / height
    first = 0
    for heading, groups in _by_heading(row):
        last = first + len(groups) - 1
        if heading:
            span = {"x0": first - 0.44, "x1": last + 0.44, "y0": level, "y1": level}
            layout["shapes"].append({"type": "line", "xref": axes.x, "yref": "paper", "line": GUIDE_LINE, **span})
            place = {"xref": axes.x, "x": (first + last) / 2, "y": level, "yanchor": "top"}
            lines = _lines(heading, letters * len(groups))
            layout["annotations"].append(text | place | {"text": "<br>".join(lines)})
        first = last + 1


def _groups_per_row(panels: Sequence[Panel], series_count: int) -> int:
    """Return how many groups fit side by side, with room for their bars and for their labels' longest word."""
    longest_word = 1
    for panel in panels:
        for group in panel.groups:
            longest_word = max([longest_word, *map(len, group.label.split())])
    room = max(NARROWEST_BAR * max(series_count, 2), LETTER_WIDTH * (min(longest_word, LONGEST_WORD) + 1))
    return int((WIDTH - 2 * SIDE_MARGIN) / room)


def _wrapped(panels: Sequence[Panel], groups_per_row: int) -> list[Panel]:
    """Continue each panel that is too wide in further rows. Groups with one heading stay together if they fit."""
    rows = []
    for panel in panels:
        pieces: list[list[Group]] = [[]]
        for _, groups in _by_heading(panel):
            for start in range(0, len(groups), groups_per_row):
                together = groups[start : start + groups_per_row]
                if len(pieces[-1]) + len(together) > groups_per_row:
                    pieces.append([])
                pieces[-1] += together
        rows.append(Panel(panel.title, pieces[0]))
        rows += [Panel("", piece) for piece in pieces[1:]]
    return rows


def _by_heading(panel: Panel) -> list[tuple[str, list[Group]]]:
    return [(heading, list(groups)) for heading, groups in groupby(panel.groups, lambda group: group.heading)]


def _bars_of(panel: Panel) -> list[Bar]:
    return [bar for group in panel.groups for bar in group.bars if bar]


def _lines(text: str, letters: int) -> list[str]:
    """Return the text in escaped lines of at most so many letters."""
    return [plain(line) for line in textwrap.wrap(text, letters, max_lines=MOST_LINES, placeholder="…")]


def _labels_height(row: Panel, letters: int) -> int:
    return 10 + LINE_HEIGHT * max(len(_lines(group.label, letters)) for group in row.groups)


def _height_below(row: Panel, letters: int) -> int:
    """Return the height of a panel's labels and headings."""
    heading_lines = max(len(_lines(heading, letters * len(groups))) for heading, groups in _by_heading(row))
    return _labels_height(row, letters) + LINE_HEIGHT * heading_lines + 4


def _legend_height(names: Sequence[str]) -> int:
    """Return the height of a legend that wraps, if need be, into columns as wide as its widest entry."""
    widths = [50 + LETTER_WIDTH * len(name) for name in names]
    if sum(widths) < WIDTH - 2 * SIDE_MARGIN:
        return 34
    columns = max(1, int((WIDTH - 2 * SIDE_MARGIN) / max(widths)))
    return 14 + 22 * ceil(len(names) / columns)


def _round_up(highest: float) -> float:
    """Return the lowest top for an axis that reaches `highest` in five round steps."""
    if highest <= 0:
        return 1
    power = 10.0 ** floor(log10(highest))
    return min(power * factor for factor in (1, 1.5, 2, 2.5, 5, 10) if power * factor >= highest)
